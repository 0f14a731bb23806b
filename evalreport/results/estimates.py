"""Metrics with their intervals, and the verdicts that rest on them."""

from typing import Literal

from msgspec import Struct, field

BASELINE = "baseline"
CONFIDENCE = 0.95

Direction = Literal["higher", "lower", "nearer", "unknown"]  # "nearer" is to an ideal; "unknown" is for custom metrics
Severity = Literal["critical", "warning", "note"]


class Estimate(Struct, kw_only=True):
    """A value with its 95% interval, or no value and the reason."""

    value: float | None = None
    low: float | None = None
    high: float | None = None
    method: str | None = None
    n: int = 0
    reason: str | None = None


class Line(Struct, kw_only=True):
    """Points thinned for drawing, in drawing order, with a pointwise 95% band where there is one."""

    x: list[float]
    y: list[float]
    low: list[float] = []
    high: list[float] = []


class Slice(Struct, frozen=True):
    """One value of a slicing column or, for a measure of disparity, all its values."""

    column: str
    value: str | None


class MetricRow(Estimate, kw_only=True):
    """One metric of one model: overall, for a class, or within a slice."""

    model: str
    metric: str
    label: str | None = field(default=None, name="class")
    slice: Slice | None = None


class MetricInfo(Struct, kw_only=True):
    """How to present a metric."""

    title: str  # as within a sentence: "ROC AUC", "macro F1", "log loss"
    meaning: str  # one plain sentence
    formula: str
    better: Direction
    ideal: float | None
    minimum: float | None
    maximum: float | None

    def merit(self, value: float) -> float:
        """A number that is larger the better the value is."""
        if self.better == "nearer":
            return -abs(value - (self.ideal or 0.0))
        return -value if self.better == "lower" else value


class Comparison(Struct, kw_only=True):
    """A paired difference, `a` minus `b`. `a` stands above `b` on the leaderboard; the baseline is always `b`."""

    a: str
    b: str
    metric: str
    difference: float | None = None
    low: float | None = None
    high: float | None = None
    confidence: float = CONFIDENCE  # of the interval: higher where it allows for the number of pairs, as the test does
    test: str | None = None  # docs/statistics.md lists them
    p_value: float | None = None
    p_adjusted: float | None = None
    ahead: str | None = None  # the better model, if the adjusted test tells them apart
    detectable: float | None = None  # if it does not: the difference that these rows would show four times in five
    rows_needed: int | None = None  # and about how many rows would show the observed difference as often
    reason: str | None = None  # why there is no difference, no test, or no model ahead although they differ


class Finding(Struct, kw_only=True):
    """Something to worry about."""

    code: str
    severity: Severity
    message: str
    advice: str
    model: str | None = None
    columns: list[str] = []  # that it is about
    ignored: bool = False  # the config lists it as understood

    @property
    def heading(self) -> str:
        """The word that stands before its message."""
        return "Understood" if self.ignored else self.severity.capitalize()


class CheckResult(Struct, kw_only=True):
    """Whether one kind of finding was looked for."""

    code: str
    subject: str  # as within a list: "leaked columns"
    skipped: str | None = None  # why it could not be
