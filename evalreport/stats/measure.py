"""A metric's value and interval for one model."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, TypeVar

import numpy as np

from evalreport.results.estimates import Estimate
from evalreport.stats.influence import Expansion, Undefined
from evalreport.stats.intervals import Spread
from evalreport.stats.metric import AVERAGES, Metric
from evalreport.stats.scored import Scored


def fold_values(metric: Metric, scored: Scored) -> list[Any]:
    """The value on each fold; None where it is undefined."""
    values = []
    for fold in scored.folds:
        try:
            values.append(exact_value(metric, fold))
        except Undefined:
            values.append(None)
    return values


_S = TypeVar("_S", bound=Scored)


def folds_to_average(metric: Metric, scored: _S) -> list[_S]:
    """The folds over which a metric is averaged; or, where it is pooled, all the rows as one."""
    return scored.folds_to_rank(metric.definition.fewest_in_fold) if metric.definition.by_fold else [scored]


def exact_value(metric: Metric, scored: Scored) -> Any:
    """The value on all rows or, for a metric of ranks under cross-validation, its mean over the folds that have one."""
    if why := scored.output.lacks(metric.needs):
        raise Undefined(why)
    if len(folds_to_average(metric, scored)) > 1:
        if values := [value for value in fold_values(metric, scored) if value is not None]:
            return np.mean(values, axis=0)
        metric.definition.formula.value(scored, metric.average(scored.default_average))  # it may have a better reason
        raise Undefined("No fold has the rows that it needs.")
    return metric.definition.formula.value(scored, metric.average(scored.default_average))


def point_value(metric: Metric, scored: Scored) -> float:
    """The value alone; NaN if it is undefined."""
    try:
        return float(exact_value(metric, scored))
    except Undefined:
        return math.nan


def defined_mean(values: Sequence[float]) -> float | None:
    """The mean of the values that are defined, if any are."""
    defined = [value for value in values if np.isfinite(value)]
    return float(np.mean(defined)) if defined else None


def expand(metric: Metric, scored: Scored, pad: float) -> Expansion:
    """The metric's expansion on all rows, pooled over folds."""
    return metric.definition.formula.expand(scored, metric.average(scored.default_average), pad)


def spread(metric: Metric, scored: Scored) -> Spread:
    """The value, with how it varies. Raises `Undefined`."""
    return scored.cached((metric.definition, metric.average(scored.default_average)), lambda: _spread(metric, scored))


def _spread(metric: Metric, scored: Scored) -> Spread:
    info = metric.info(scored.default_average)
    value = exact_value(metric, scored)
    if (
        info.minimum is not None and info.maximum is not None
    ):  # a perfect score must be exactly 1, whatever rounding the sums picked up
        value = np.clip(np.round(value, 14), info.minimum, info.maximum)
    try:
        expansion = expand(metric, scored, pad=scored.design.pad)
    except Undefined:  # a custom function has a value, but fails on part of the rows
        return Spread(value, 0.0, None, None)
    found = Spread.of(value, expansion, scored, info.minimum, info.maximum)
    if not metric.definition.by_fold:
        return found
    return replace(
        found, bias=found.bias * fold_growth(len(folds_to_average(metric, scored)), found.bias), poisson_tails=True
    )


def fold_growth(folds: int, bias: Any) -> Any:
    """How much larger the small-sample bias is in a mean over folds than on all rows together."""
    return folds ** np.where(bias > 0, 1, 0.5)


def estimate(metric: Metric, scored: Scored) -> Estimate:
    """The value with its interval, or the reason why there is none."""
    rows, method = scored.size, metric.definition.method
    try:
        found = spread(metric, scored)
    except Undefined as why:
        return Estimate(n=rows, reason=str(why))
    if scored.is_constant and _is_fixed(metric, scored):
        return Estimate(value=float(found.value), n=rows)
    return as_estimate(
        found, rows, "delta" if metric.average(scored.default_average) in AVERAGES else method_for(method, scored)
    )


def method_for(method: str, scored: Scored) -> str:
    """An interval is Wilson's own only on unweighted, independent rows."""
    is_plain = scored.sample.weight is None and scored.design.is_simple
    return "delta" if method == "wilson" and not is_plain else method


def _is_fixed(metric: Metric, scored: Scored) -> bool:
    """Whether a constant answer has this value whatever the shares of the strata, as with its ROC AUC of 0.5."""
    present = np.flatnonzero(scored.stratum_rows)
    if len(present) < 2 or metric.definition.has_units or not metric.definition.takes_weights:
        return False
    rows = scored.cached(_is_fixed, lambda: np.array([(scored.sample.strata == each).argmax() for each in present]))
    sample, output = replace(scored.sample.take(rows), group=None, period=None, repeats=1), scored.output.take(rows)
    shares = scored.stratum_weight[present] / scored.stratum_weight.sum()
    one, other = (
        point_value(metric, scored.of(replace(sample, weight=shares * tilt), output)) for tilt in (1, 1 + present)
    )
    return abs(one - other) < 1e-12


def as_estimate(spread: Spread, rows: int, method: str) -> Estimate:
    """A spread as the results hold it. An interval of no width claims too much, and is left out."""
    low, high = spread.bounds()
    if not max(1e-12 * abs(spread.value), 1e-100) < high - low < math.inf:
        return Estimate(value=float(spread.value), n=rows)
    return Estimate(value=float(spread.value), low=float(low), high=float(high), method=method, n=rows)
