"""Operating points."""

from msgspec import Struct

from evalreport.protocols.analysis import Analysis
from evalreport.results.estimates import Estimate


class OperatingPoints(Struct, kw_only=True):
    """Exact counts of the rows flagged (score at least the cut-off) at some hundreds of rising cut-offs."""

    cutoffs: list[float]  # the last flags nothing
    true_positives: list[float]
    false_positives: list[float]
    positives: float
    negatives: float
    current: int  # the place of the model's threshold, or of the nearest thing to one
    table: list[int]  # the places of about ten cut-offs worth printing, `current` among them


class ThresholdStudy(Struct, kw_only=True):
    """What moving the threshold would do."""

    false_positive_cost: float = 1.0
    false_negative_cost: float = 1.0
    costs_given: bool = False
    points: dict[str, OperatingPoints]
    cost: dict[str, Estimate] = {}  # of a row on average, for each model's own decisions, where costs were given


class Thresholds(Struct):
    """Its fields of the results."""

    threshold_study: ThresholdStudy | None = None


ANALYSIS = Analysis(
    place=60,
    shows="What each cut-off costs and catches (two classes)",
    result=Thresholds,
    needs=("ranking", "confusion"),
    requires=("confusion",),
)
