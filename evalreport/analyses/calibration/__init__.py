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


class Remedy(Struct, kw_only=True):
    """What `calibrate` would do for a miscalibrated model. Each pair is before and after, on the same rows."""

    method: str  # the better one
    brier: tuple[float, float]
    ece: tuple[float, float]
    gain: Estimate  # the fall in the Brier score

    @property
    def helps(self) -> bool:
        """Whether the gain is beyond chance."""
        return (self.gain.low or 0) > 0

    @property
    def ends(self) -> Estimate:
        """The Brier scores as bounds, so that they are shown with the digits that tell them apart."""
        return Estimate(low=min(self.brier), high=max(self.brier))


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
    smooth: Line | None = None  # the observed share against the probability, at round values
    observed_to_expected: Estimate | None = None
    remedy: Remedy | None = None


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
