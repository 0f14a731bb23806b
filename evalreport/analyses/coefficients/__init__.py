"""A linear model's coefficients, in the units of the user's columns."""

from typing import Literal

from msgspec import Struct

from evalreport.protocols.analysis import Analysis

# Log-odds of one part; the log of a part's probability over the geometric mean of all; or a score without a unit.
LinearScale = Literal["log_odds", "multinomial", "score", "prediction"]


class Coefficient(Struct, kw_only=True):
    """What a term adds to the linear predictor: the mean over the folds and, if there are several, the range."""

    label: str | None = None  # the part that it is for, if the task has parts
    mean: float
    low: float | None = None
    high: float | None = None
    margin: float | None = None  # half of its 95% interval, where each fit left out one fold and nothing else


class ModelTerm(Struct, kw_only=True):
    """A rise of one standard deviation in a column, or one of its values against another."""

    column: str
    deviation: float | None = None  # the standard deviation, to three digits. Over it, a coefficient is per unit
    unit: str | None = None  # of the deviation, if it is not the column's own: "year"
    value: str | None = None
    reference: str | None = None
    coefficients: list[Coefficient] = []  # of many parts, those with the largest
    unused: int = 0  # the folds in which it is 0, as after selection


class LinearModel(Struct, kw_only=True):
    """One model's terms. Those that move its answers most, over the data, come first."""

    scale: LinearScale = "score"
    terms: list[ModelTerm] = []
    omitted: dict[str, str] = {}  # the columns without a term, each with the reason
    folds: int = 0
    before_calibration: bool = False
    notes: list[str] = []  # on what was skipped to bound the cost and the size
    reason: str | None = None  # why the model has none


class LinearModels(Struct):
    """Its fields of the results."""

    coefficients: dict[str, LinearModel] = {}


ANALYSIS = Analysis(
    place=156,
    shows="A linear model's coefficients, as odds ratios where they are such (only on request: they reveal the model)",
    result=LinearModels,
    is_default=False,
)
