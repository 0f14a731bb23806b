"""What a metric is. All that the statistics may know of one stands in its `Definition`."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from evalreport.core.rows import MetricSpec
from evalreport.results.estimates import Direction, MetricInfo
from evalreport.stats.influence import Formula

AVERAGES = ("macro", "micro", "weighted")


@dataclass(frozen=True)
class Definition:
    """A metric: how it reads, what it needs, its arithmetic, and how it is compared."""

    title: str
    meaning: str
    equation: str
    formula: Formula
    needs: str  # an ability of a model, in its task's words
    better: Direction = "higher"
    minimum: float | None = 0.0
    maximum: float | None = 1.0
    summed_maximum: float | None = None  # in place of the maximum, where it is a sum over several parts
    ideal: float | None = None  # for "nearer"; otherwise the better end of the range
    effect_size: float = 0.02  # the smallest difference that matters,
    has_units: bool = False  # as a share of the value, if that is in the target's units
    needs_costs: bool = False  # the config must say what mistakes cost
    method: str = "delta"  # the name of its interval
    per_part: bool = False  # it is of one part against the rest, and so takes `_macro`, `_micro` and `_weighted`
    by_fold: bool = False  # cross-validation averages it over folds, since scores of different fits have other scales,
    fewest_in_fold: int = 0  # unless a fold would have fewer rows than this of some stratum
    depends_on_fit: bool = True  # the training rows move it as much as the test rows do, which shared folds cannot show
    takes_weights: bool = True  # even where the data has none
    paired_test: Callable[[Any, Any], Any] | None = None  # two `PairedSide`s to a `Difference`; else the delta method
    variance_growth: Callable[[Any, Any], float] | None = None  # of a skewed difference, from two `Scored`: see `TTest`
    not_against_constant: str | None = None  # why a test against a constant answer would mislead

    def smallest_gap(self, level: float) -> float:
        """The minimum effect size, for values near `level`."""
        return self.effect_size * (abs(level) if self.has_units else 1)


@dataclass(frozen=True)
class Metric:
    """A metric under the name that the config wrote."""

    name: str
    definition: Definition
    suffix: str | None = None  # macro, micro or weighted
    averages: Mapping[str, str] = field(default_factory=dict, compare=False)  # as in its `Catalogue`

    @property
    def needs(self) -> str:
        """What a model must be able to give."""
        return self.definition.needs

    def average(self, default: str | None) -> str | None:
        """How it is averaged over parts, given the `default_average` of what is scored."""
        return (self.suffix or default) if self.definition.per_part else None

    def bare(self) -> "Metric":
        """The metric without its averaging suffix."""
        return replace(self, name=self.name[: -len(self.suffix) - 1], suffix=None) if self.suffix else self

    def info(self, default_average: str | None = None) -> MetricInfo:
        """How to present it."""
        d, average = self.definition, self.average(default_average)
        maximum = (d.summed_maximum or d.maximum) if default_average in AVERAGES else d.maximum
        return MetricInfo(
            title=f"{average} {d.title}" if average in AVERAGES else d.title,
            meaning=d.meaning + self.averages.get(average or "", ""),
            formula=d.equation,
            better=d.better,
            ideal={"higher": maximum, "lower": d.minimum, "nearer": d.ideal}.get(d.better),
            minimum=d.minimum,
            maximum=maximum,
        )

    def merit(self, value: float) -> float:
        """A number that is larger the better the value is."""
        return self.info().merit(value)


@dataclass(frozen=True)
class Disparity:
    """The ratio of the lowest rate to the highest, or the widest gap in any of some rates."""

    title: str
    meaning: str
    equation: str
    rates: tuple[str, ...]
    is_ratio: bool = False

    def info(self) -> MetricInfo:
        """How to present it."""
        return MetricInfo(
            title=self.title,
            meaning=self.meaning,
            formula=self.equation,
            better="higher" if self.is_ratio else "lower",
            ideal=float(self.is_ratio),
            minimum=0.0,
            maximum=1.0,
        )


def metric_name(spec: MetricSpec) -> str:
    """The name under which a metric is reported."""
    return spec if isinstance(spec, str) else getattr(spec, "__name__", type(spec).__name__).strip("<>")


def spec_named(name: str, listed: Sequence[MetricSpec]) -> MetricSpec:
    """What a gate's metric stands for: the listed function of that name, or else the name."""
    return next((spec for spec in listed if metric_name(spec) == name), name)
