"""Operating points."""

from typing import Literal

from msgspec import Struct

from evalreport.core.display import price
from evalreport.protocols.analysis import Analysis
from evalreport.results.estimates import Comparison, Estimate


class OperatingPoints(Struct, kw_only=True):
    """Exact counts of the rows flagged (score at least the cut-off) at some hundreds of rising cut-offs."""

    cutoffs: list[float]  # the last flags nothing
    true_positives: list[float]
    false_positives: list[float]
    positives: float
    negatives: float
    current: int  # the place of the model's threshold, or of the nearest thing to one
    table: list[int]  # the places of about ten cut-offs worth printing, `current` among them
    # What each price multiplies, where it is not the count: the sum of a column of costs over the rows.
    alarm_costs: list[float] = []
    miss_costs: list[float] = []

    @property
    def priced(self) -> tuple[list[float], list[float]]:
        """At each cut-off, what the price of a false alarm multiplies, and what that of a miss does."""
        misses = self.miss_costs or [self.positives - hits for hits in self.true_positives]
        return self.alarm_costs or self.false_positives, misses


class ThresholdStudy(Struct, kw_only=True):
    """What moving the threshold would do."""

    false_positive_cost: float = 1.0  # 1 where each row has its own
    false_negative_cost: float = 1.0
    costs_given: bool = False
    points: dict[str, OperatingPoints]
    cost: dict[str, Estimate] = {}  # of a row on average, for each model's own decisions, where costs were given
    columns: dict[str, str] = {}  # that hold costs, by kind of mistake
    metric: str | None = None  # the name under which the cost is listed, if it is
    against_baseline: dict[str, Comparison] = {}  # by model: its cost less the baseline's, or minus its saving
    baseline_flags: Literal["all", "none", "random"] | None = None
    budget: float | None = None  # the share of rows that may be flagged, where costs were given
    rests_on_few_rows: bool = False  # they carry most of a class's costs, so the intervals may be too narrow

    def price(self, kind: str) -> str:
        """What a `false_positive` or a `false_negative` costs, within a sentence."""
        return price(self.columns.get(kind) or getattr(self, f"{kind}_cost"))


class Thresholds(Struct):
    """Its fields of the results."""

    threshold_study: ThresholdStudy | None = None


ANALYSIS = Analysis(
    place=60,
    shows="What each cut-off costs and catches (two classes)",
    result=Thresholds,
    needs=("ranking", "confusion"),
    requires=("confusion", "comparison"),
)
