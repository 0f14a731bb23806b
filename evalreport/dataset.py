"""A table whose columns have been read, checked and given their roles."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from evalreport.predictions import Codes, Floats, Mask, Output, Sample
from evalreport.results import DataInfo

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True)
class Categories:
    """A column of text. Codes index `names`, which are sorted; -1 is a missing cell."""

    codes: Codes
    names: list[str]


Dates = NDArray[np.datetime64]
Column = Categories | Floats | Dates  # missing cells are NaN and NaT


@dataclass(frozen=True)
class Dataset:
    """The usable rows of a dataset, followed by those of a separate test file. Every array has one entry a row."""

    classes: list[str]
    sample: Sample  # truth, weight and group of every row
    info: DataInfo
    find_class: Callable[[str], int | None] = lambda label: None  # allowing for case and number spelling
    labels: dict[str, str] = field(default_factory=dict)  # display names, by class
    # Every column that a model may be given: numbers, booleans, text and dates, with NaN or NaT for gaps.
    frame: "pd.DataFrame | None" = None  # None when all models are stored predictions
    frame_as_given: "pd.DataFrame | None" = None  # the same as Python gave it, for users' own estimators
    features: list[str] = field(default_factory=list)  # the columns of `frame` worth training on
    time: Floats | Dates | None = None
    is_test: Mask | None = None  # from `split.column` or `split.test`
    stored: dict[str, Output] = field(default_factory=dict)  # by model, as given: no cut-off has been applied
    slices: dict[str, Column] = field(default_factory=dict)  # by the name that the config wrote
    shown: dict[str, Column] = field(default_factory=dict)  # the columns that `examples` asks for
    row_number: Codes | None = None  # from 1, among the file's data rows; None when no row was left out
    images: NDArray[np.uint8] | None = None  # (rows, height, width), 0 to 255, for built-in pictures
