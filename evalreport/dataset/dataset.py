"""A table whose columns have been read, checked and given their roles."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Literal

import numpy as np
from numpy.typing import NDArray

from evalreport.columns.roles.subjects import Subjects
from evalreport.config import ModelConfig
from evalreport.core.rows import Codes, Column, Dates, Floats, Mask, Output, Rows
from evalreport.protocols.task import Task
from evalreport.results.inputs import DataInfo
from evalreport.sources.arrays import ArrowArray

if TYPE_CHECKING:
    import pandas as pd

    from evalreport.dataset.originals import Originals

MOST_PERIODS = 2000


@dataclass(frozen=True)
class Crossing:
    """Rows that belong together by a column, and that the split puts on both sides all the same."""

    role: Literal["group", "time"]
    column: str
    why: str  # a clause on why it could not take that role
    scores: tuple[float, float] | None = (
        None  # for time: the task's first robust metric on shuffled rows, and on later ones
    )


@dataclass(frozen=True)
class Precedent:
    """What earlier runs of a report settled from the data, and this one keeps to."""

    group: str | None = None
    time: str | None = None
    bins: dict[str, list[float]] = field(default_factory=dict)
    may_rebin: bool = False  # the run is accepted, so bins that no longer fit the data are drawn anew


@dataclass(frozen=True)
class Dataset:
    """The usable rows of a dataset, followed by those of a separate test file. Every array has one entry a row."""

    task: Task
    sample: Rows  # the truth and the design of every row
    info: DataInfo
    models: dict[str, ModelConfig] = field(default_factory=dict)  # the config's, with one for each value of `by`
    # Every column that a model may be given: numbers, booleans, text and dates, with NaN or NaT for gaps.
    frame: "pd.DataFrame | None" = None  # None when all models are stored predictions
    frame_as_given: "pd.DataFrame | None" = None  # the same as Python gave it, for users' own estimators
    originals: "Originals | None" = None  # the same before any cleaning, kept only for models that come fitted
    features: list[str] = field(default_factory=list)  # the columns of `frame` worth training on
    time: Floats | Dates | None = None
    subjects: list[Subjects] = field(default_factory=list)  # the surest first
    dates: dict[str, Dates] = field(default_factory=dict)  # the columns that may turn out to be the time
    crossings: list[Crossing] = field(default_factory=list)
    precedent: Precedent = field(default_factory=Precedent)
    row_keys: NDArray[np.uint32] | None = None  # a checksum of each row's identifier
    is_test: Mask | None = None  # from `split.column` or `split.test`
    stored: dict[str, Output] = field(default_factory=dict)  # by model, as given: no decision has been made
    slices: dict[str, Column] = field(default_factory=dict)  # single columns, as the config wrote them
    shown: dict[str, Column] = field(default_factory=dict)  # the columns that `examples` asks for
    spelled_dates: dict[str, dict[str, np.datetime64]] = field(default_factory=dict)  # some cells as they were written
    ids: ArrowArray | None = None  # the cells of `dataset.id`
    row_number: Codes | None = None  # from 1, among the file's data rows; None when no row was left out
    images: NDArray[np.uint8] | None = None  # (rows, height, width), 0 to 255, for built-in pictures


def periods(time: Floats | Dates) -> Codes:
    """Times as at most some thousands of periods, each of about as many rows. Rows of one time share a period."""
    moments = time.view(np.int64) if time.dtype.kind == "M" else time
    starts = np.sort(moments[:: max(len(moments) // MOST_PERIODS, 1)])
    return np.unique(starts).searchsorted(moments, "right").astype(np.int16)
