"""What a fitted estimator does with a column."""

from dataclasses import dataclass, field
from typing import Any, Literal

import pandas as pd


@dataclass(frozen=True)
class ColumnUse:
    """The first step, on one path through an estimator, that reads a column's values."""

    kind: Literal["numbers", "categories", "hashed", "documents", "opaque"]
    known: list[Any] = field(default_factory=list)  # the categories that it saw, None and NaN among them
    marker: Any = None  # what it takes for a gap, if that is not NaN
    is_imputed: bool = False
    as_objects: bool = False  # it saw numbers among text, and fails on a column of numbers alone
    as_dtype: bool = False  # it needs a pandas categorical
    is_closed: bool = False  # it takes no other category, not even an unused one
    is_single: bool = False  # it was fitted on float32, and compares in float64


def is_gap(value: Any) -> bool:
    """Whether a value is None, NaN, NaT or NA."""
    return pd.api.types.is_scalar(value) and bool(pd.isna(value))
