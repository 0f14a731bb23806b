"""Whether two models differ on the same rows."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from evalreport.metrics import labels, ranks
from evalreport.metrics.distributions import critical_value, sign_test_p, two_sided_p
from evalreport.metrics.expansion import Expansion, Undefined
from evalreport.metrics.intervals import unit_influences
from evalreport.metrics.measure import exact_value, expand, fold_values, spread
from evalreport.metrics.names import Metric
from evalreport.metrics.scored import Scored
from evalreport.predictions import Floats
from evalreport.results import CONFIDENCE

_ENOUGH = 20  # rows of the rarest class, for DeLong's test as published and for the padding to fade
_NOTHING = 1e-24  # a variance that is only rounding


@dataclass(frozen=True)
class Difference:
    """The first model minus the second."""

    value: float
    low: float
    high: float
    test: str
    p_value: float


class Contender:
    """One model's part in the comparisons by one metric, worked out once for all its pairs."""

    def __init__(self, metric: Metric, scored: Scored) -> None:
        self.metric, self.scored = metric, scored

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
        """Of each row, group or block, scaled so that their squares add up to an unbiased variance."""
        sample, influences = self.scored.sample, unit_influences(self.expansion, self.scored.sample)
        if self.expansion.is_jackknife:
            return influences
        if sample.group is None:
            return np.asarray(influences * np.sqrt(_bessel(self.scored.class_rows))[sample.truth])
        groups = influences[np.bincount(sample.group) > 0]
        return np.asarray(groups * np.sqrt(_bessel(len(groups))))


def _bessel(count: Floats | int) -> Floats:
    return np.asarray(count / np.maximum(count - 1, 1))


def compare(a: Contender, b: Contender, test_to_train: float | None = None) -> Difference:
    """Test a pair. `test_to_train` is the ratio of a fold's rows, when either model was fitted anew in each fold."""
    difference = a.value - b.value
    sample, design, formula = a.scored.sample, a.scored.design, a.metric.definition.formula
    if formula is ranks.KS and b.scored.is_constant:
        raise Undefined("Even random scores have a KS statistic above the baseline's 0.")
    if test_to_train is not None and (over_folds := _corrected_t(a, b, test_to_train)):
        return over_folds
    independent = sample.group is None and sample.repeats == 1
    if formula is labels.ACCURACY and independent and sample.weight is None:
        return _mcnemar(a, b)
    variance, freedom = _paired_variance(a, b)
    rarest = a.scored.rarest / design.pad
    is_auc = formula in (ranks.ROC_AUC, ranks.GINI) and a.metric.average(sample.n_classes) == "positive"
    if is_auc and independent and design.unevenness < 1 + 1e-9 and rarest > _ENOUGH - 1 and variance > _NOTHING:
        return _t_test(a, difference, variance, math.inf, "delong")
    # A class of a few rows cannot show how the models would differ on others, so the padding's variance is added.
    unseen = sum(float(spread(model.metric, model.scored).unseen) for model in (a, b))
    if variance > _NOTHING:
        unseen /= 1 + (rarest / _ENOUGH) ** 2
    variance = variance * (sample.repeats if sample.group is None else 1) + unseen
    if variance < _NOTHING:
        raise Undefined("The difference does not vary from row to row.")
    test = "delong" if is_auc else "paired_jackknife" if a.expansion.is_jackknife else "paired_delta"
    return _t_test(a, difference, variance, freedom, test)


def _corrected_t(a: Contender, b: Contender, test_to_train: float) -> Difference | None:
    """Nadeau and Bengio's test of the folds' mean difference. None if the folds do not vary."""
    folds = a.by_fold - b.by_fold
    folds = folds[~np.isnan(folds)]
    if len(folds) < 2 or np.ptp(folds) < 1e-12:
        return None
    variance = (1 / len(folds) + test_to_train) * folds.var(ddof=1)
    found, pooled = _t_test(a, float(folds.mean()), variance, len(folds) - 1, "corrected_t"), a.value - b.value
    p_value = found.p_value if pooled * found.value > 0 else 1.0  # the folds must bear out the leaderboard
    return Difference(pooled, min(found.low, pooled), max(found.high, pooled), found.test, p_value)


def _t_test(a: Contender, difference: float, variance: float, freedom: float, test: str) -> Difference:
    half = critical_value(CONFIDENCE, freedom) * math.sqrt(variance)
    info = a.metric.info(a.scored.n_classes)
    widest = math.inf if info.minimum is None or info.maximum is None else info.maximum - info.minimum
    low, high = max(difference - half, -widest), min(difference + half, widest)
    return Difference(difference, low, high, test, two_sided_p(difference / math.sqrt(variance), freedom))


def _mcnemar(a: Contender, b: Contender) -> Difference:
    """The exact test, with Bonett and Price's interval."""
    truth = a.scored.sample.truth
    a_right, b_right = a.scored.predicted == truth, b.scored.predicted == truth
    wins, losses = int(np.count_nonzero(a_right > b_right)), int(np.count_nonzero(b_right > a_right))
    rows, difference = len(truth) + 2, a.value - b.value
    centre = (wins - losses) / rows
    half = critical_value(CONFIDENCE) * math.sqrt(((wins + losses + 2) / rows - centre**2) / rows)
    low, high = max(min(centre - half, difference), -1.0), min(max(centre + half, difference), 1.0)
    return Difference(difference, low, high, "mcnemar", sign_test_p(wins, losses))


def _paired_variance(a: Contender, b: Contender) -> tuple[float, float]:
    """The variance of the difference, and Satterthwaite's degrees of freedom: few when few units carry it."""
    sample, cells = a.scored.sample, a.expansion.cells
    if b.scored.is_constant and sample.group is None and not a.expansion.is_jackknife:
        # A constant answer moves with the true class alone, so the pair needs no pass over the rows.
        other = b.expansion
        pull = np.bincount(other.cells.truth, other.slope * other.cells.weight, sample.n_classes)
        by_class = pull / np.maximum(a.scored.class_weight, 1e-300)
        squares = (a.expansion.slope - by_class[cells.truth]) ** 2 * _bessel(a.scored.class_rows)[cells.truth]
        variance, units = squares @ cells.square, len(sample.truth)
        fourth = (squares * cells.square / np.maximum(cells.weight, 1e-300)) ** 2 @ cells.square
    else:
        squares = np.square(a.influences - b.influences)
        variance, fourth, units = squares.sum(), squares @ squares, len(squares)
    if units < 2:
        raise Undefined("There is only one row or group.")
    unevenness = float(fourth) / max(float(variance) ** 2, 1e-300) - 1 / units
    return float(variance), min(units - 1, 2 / max(unevenness, 1e-300))
