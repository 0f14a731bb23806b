"""The values of each slicing, which gates and later runs read."""

from typing import Literal

from msgspec import Struct

from evalreport.results.estimates import Estimate


class SliceValue(Struct, kw_only=True):
    """A value of a slicing column. Its metrics are in `Results.metrics`."""

    value: str
    kind: Literal["value", "missing", "pooled"] = "value"  # "pooled" holds the values that are too rare to name
    rows: int
    prevalence: float | None = None
    weak: list[str] = []  # the models that do worse here than overall by the leading metric, after adjustment


class SliceGap(Struct, kw_only=True):
    """A gap in a rate between two values of a column. Its interval allows for every pair of values."""

    model: str
    metric: str  # selection_rate or an error rate; a large gap may also be of accuracy or calibration
    highest: str
    lowest: str
    rates: dict[str, Estimate]
    gap: Estimate
    promised: dict[str, float] = {}  # for calibration, whose `rates` are the observed shares


class NoSkill(Struct, kw_only=True):
    """A model that tells the values of a column apart, and nothing within them."""

    metric: str  # roc_auc or, without scores, balanced_accuracy
    overall: float
    within: Estimate


class Slicing(Struct, kw_only=True):
    """A slicing column."""

    column: str  # crossed columns are joined by " × "
    values: list[SliceValue]
    dated: bool = False  # its values are periods, which come and go
    note: str | None = None  # how values were binned, folded or withheld
    gaps: list[SliceGap] = []  # the widest
    large_gaps: list[SliceGap] = []  # those that are large and sure
    no_skill: dict[str, NoSkill] = {}  # by model
