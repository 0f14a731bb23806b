"""Whether two models differ on the same rows."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple, Protocol

import numpy as np

from evalreport.core.rows import Floats
from evalreport.results.estimates import CONFIDENCE
from evalreport.stats.clusters import ClusterSums, cluster_sums
from evalreport.stats.distributions import critical_value, two_sided_p
from evalreport.stats.influence import Expansion, Undefined
from evalreport.stats.measure import exact_value, expand, fold_values, spread
from evalreport.stats.metric import Metric

PADDING_FADES = 4  # rows of the smallest stratum, at which half of the pseudo-counts' variance is left
MOST_REPEATS = 3  # that count in the corrected t-test: further ones only reshuffle the same rows
NO_VARIANCE = 1e-24  # a variance that is only rounding


class Difference(Protocol):
    """The first model minus the second. At any level, its interval excludes 0 just when its test rejects."""

    @property
    def value(self) -> float: ...
    @property
    def test(self) -> str: ...
    @property
    def variance(self) -> float: ...
    @property
    def p_value(self) -> float: ...
    def bounds(self, confidence: float = CONFIDENCE) -> tuple[float, float]: ...


class Variance(NamedTuple):
    """An estimate of a variance, with its degrees of freedom."""

    value: float
    freedom: float = math.inf


@dataclass(frozen=True)
class TTest:
    """A difference that must stand out from each of several estimates of its variance.

    A skewed one must pass a score test too: on its long side, the variance is that of the value under test.
    """

    value: float
    test: str
    variances: list[Variance]
    widest: float = math.inf  # the metric's range
    growth: float = 0.0  # the slope of the variance in the difference; its sign says which side is long

    @property
    def variance(self) -> float:
        """The largest estimate."""
        return max(self.variances).value

    @property
    def p_value(self) -> float:
        """The largest of their p-values."""
        plain = (two_sided_p(self.value / math.sqrt(v), freedom) for v, freedom in self.variances if v > 0)
        gained = max(-self.value * self.growth, 0.0)
        return max(*plain, two_sided_p(self.value / math.sqrt(self.variance + gained)) if gained else 0.0)

    def bounds(self, confidence: float = CONFIDENCE) -> tuple[float, float]:
        """The widest of their intervals."""
        half = max(critical_value(confidence, freedom) * math.sqrt(v) for v, freedom in self.variances)
        z = critical_value(confidence)
        shift = z * abs(self.growth) / 2
        long = max(half, z * (shift + math.sqrt(self.variance + shift**2)))
        below, above = (long if self.growth * side > 0 else half for side in (-1, 1))
        return max(self.value - below, -self.widest), min(self.value + above, self.widest)


class PairedSide:
    """One model's part in the comparisons by one metric, worked out once for all its pairs."""

    def __init__(self, metric: Metric, scored: Any) -> None:
        self.metric, self.scored = metric, scored  # its task's own kind of `Scored`

    @cached_property
    def value(self) -> float:
        """The metric. Raises `Undefined`."""
        return float(exact_value(self.metric, self.scored))

    @cached_property
    def by_fold(self) -> Floats:
        """The metric on each fold."""
        return np.array(fold_values(self.metric, self.scored), dtype=float)

    @cached_property
    def expansion(self) -> Expansion:
        """Its expansion, without padding."""
        return expand(self.metric, self.scored, pad=0)

    @cached_property
    def influences(self) -> Floats:
        """Of each row or jackknife block, scaled so that their squares add up to an unbiased variance."""
        if self.expansion.is_jackknife:
            return self.expansion.slope
        sample, slopes = self.scored.sample, self.expansion.row_slopes()
        influences = slopes if sample.weight is None else slopes * sample.weight
        return np.asarray(influences * np.sqrt(_bessel(self.scored.stratum_rows))[sample.strata])

    @cached_property
    def cluster_sums(self) -> list[ClusterSums]:
        """For each way in which the rows are clustered."""
        return cluster_sums(self.expansion, self.scored)


def _bessel(count: Floats) -> Floats:
    return np.asarray(count / np.maximum(count - 1, 1))


def compare(a: PairedSide, b: PairedSide, test_to_train: float | None = None) -> Difference:
    """Test a pair. `test_to_train` is the ratio of a fold's rows, when either model was fitted anew in each fold."""
    definition, _ = a.metric.definition, a.value - b.value  # the reason for an undefined value comes first
    if definition.not_against_constant and b.scored.is_constant:
        raise Undefined(definition.not_against_constant)
    if test_to_train is not None and (over_folds := _corrected_variance(a, b, test_to_train)):
        return t_test(a, b, "corrected_t" if a.scored.sample.repeats <= MOST_REPEATS else "capped_t", [over_folds])
    found: Difference = (definition.paired_test or delta_test)(a, b)
    return found


def t_test(a: PairedSide, b: PairedSide, name: str, variances: list[Variance]) -> TTest:
    """The pair's difference, held to some estimates of its variance."""
    info = a.metric.info(a.scored.default_average)
    widest = math.inf if info.minimum is None or info.maximum is None else info.maximum - info.minimum
    growth = a.metric.definition.variance_growth
    return TTest(a.value - b.value, name, variances, widest, growth(a.scored, b.scored) if growth else 0.0)


def delta_test(a: PairedSide, b: PairedSide, is_near_perfect: bool = False) -> TTest:
    """The test of any metric, from the difference of the two influence functions."""
    variances = _with_design(a, b, row_variance(a, b), is_near_perfect)
    if max(variances).value < NO_VARIANCE:
        raise Undefined("The difference does not vary from row to row.")
    return t_test(a, b, "paired_jackknife" if a.expansion.is_jackknife else "paired_delta", variances)


def with_refits(difference: Difference, without_each_block: Sequence[float]) -> Difference:
    """A difference under cross-validation, held to its delete-a-block jackknife variance too.

    Each value is the difference when a block of rows neither trains nor tests. The jackknife overstates a variance
    (Efron and Stein, 1981), so it is referred to the normal distribution, as Nadeau and Bengio's conservative Z is.
    """
    values = np.array(without_each_block)
    if np.isnan(values).any():
        raise Undefined("The metric is undefined when the models are refitted without some of the rows.")
    jackknife = Variance(float((len(values) - 1) * values.var()))
    if isinstance(difference, TTest):
        return replace(difference, test="refit_jackknife", variances=[*difference.variances, jackknife])
    return TTest(difference.value, "refit_jackknife", [Variance(difference.variance), jackknife])


def _corrected_variance(a: PairedSide, b: PairedSide, test_to_train: float) -> Variance | None:
    """Nadeau and Bengio's variance of the mean difference over folds. None if the folds do not vary."""
    folds = a.by_fold - b.by_fold
    folds = folds[~np.isnan(folds)]
    if len(folds) < 2 or np.ptp(folds) < 1e-12:
        return None
    count = len(folds) * min(1, MOST_REPEATS / a.scored.sample.repeats)
    return Variance(float((1 / count + test_to_train) * folds.var(ddof=1)), max(count - 1, 1))


def row_variance(a: PairedSide, b: PairedSide) -> Variance:
    """On independent rows, with Satterthwaite's degrees of freedom: few when few rows carry the difference."""
    sample, cells = a.scored.sample, a.expansion.cells
    is_exact = b.scored.has_exact_strata(a.metric.definition.has_units)
    if b.scored.is_constant and is_exact and not a.expansion.is_jackknife:
        # A constant answer moves with the stratum alone, so the pair needs no pass over the rows.
        other = b.expansion
        pull = np.bincount(other.cells.strata, other.slope * other.cells.weight, sample.n_strata)
        by_stratum = pull / np.maximum(a.scored.stratum_weight, 1e-300)
        squares = (a.expansion.slope - by_stratum[cells.strata]) ** 2 * _bessel(a.scored.stratum_rows)[cells.strata]
        variance, units = squares @ cells.square, len(sample.strata)
        fourth = (squares * cells.square / np.maximum(cells.weight, 1e-300)) ** 2 @ cells.square
    else:
        squares = np.square(a.influences - b.influences)
        variance, fourth, units = squares.sum(), squares @ squares, len(squares)
    if units < 2:
        raise Undefined("There is only one row or group.")
    unevenness = float(fourth) / max(float(variance) ** 2, 1e-300) - 1 / units
    return Variance(float(variance), min(units - 1, 2 / max(unevenness, 1e-300)))


def _with_design(a: PairedSide, b: PairedSide, over_rows: Variance, is_near_perfect: bool) -> list[Variance]:
    """The variance on independent rows, then between the clusters of each kind."""
    design = a.scored.design
    independent = over_rows.value * design.repeats
    # A stratum of a few rows cannot show how the models differ on others, so the pseudo-counts' variance is added.
    unseen = sum(float(spread(side.metric, side.scored).unseen) for side in (a, b))
    if independent > NO_VARIANCE and not is_near_perfect:
        unseen /= 1 + (a.scored.rarest / design.pad / PADDING_FADES) ** 2
    pairs = [ours - theirs for ours, theirs in zip(a.cluster_sums, b.cluster_sums, strict=True)]
    if any(sums.is_one_cluster for sums in pairs):
        raise Undefined("The rows that decide this metric are all in one group or block of time.")
    excess = [max(float(sums.variance) - independent, 0.0) for sums in pairs]
    between = [
        Variance(float(sums.variance) + sum(excess) - own, sums.freedom)
        for sums, own in zip(pairs, excess, strict=True)
    ]
    return [Variance(independent + unseen, over_rows.freedom), *between]
