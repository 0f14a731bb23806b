"""Calibration."""

from msgspec import Struct

from evalreport.protocols.analysis import Analysis
from evalreport.results.estimates import Estimate, Line


class ReliabilityBin(Struct, kw_only=True):
    """The rows whose probability lies in a range."""

    start: float
    end: float
    predicted: float
    observed: Estimate


class Calibration(Struct, kw_only=True):
    """One model's probabilities: of the positive class or, above two classes, of the most likely one."""

    bins: list[ReliabilityBin]
    ece: Estimate
    slope: Estimate
    intercept: Estimate
    brier: Estimate
    baseline_brier: float | None
    discerning: bool = True  # the model's ROC AUC is surely above 0.5
    net_benefit: Line | None = None  # two classes; x is the threshold
    net_benefit_of_all: Line | None = None  # of flagging every row


class Histogram(Struct, kw_only=True):
    """The share of each side's rows in each bin of score. Above two classes the sides are right and wrong answers."""

    edges: list[float]
    positive: list[float]
    negative: list[float]


class Calibrations(Struct):
    """Its fields of the results."""

    calibration: dict[str, Calibration] = {}
    histograms: dict[str, Histogram] = {}


ANALYSIS = Analysis(
    place=130,
    shows="Whether the probabilities can be taken at face value",
    result=Calibrations,
    needs=("probability", "ranking"),
)
