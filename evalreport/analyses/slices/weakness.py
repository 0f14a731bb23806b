"""Whether a model does worse in a slice than in the others, or has no skill in any."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from evalreport.analyses.slices.risks import Risks, labels_are_cut
from evalreport.analyses.slices.subgroups import Subgroups
from evalreport.core.rows import Codes, rows_by_code
from evalreport.protocols.task import Task
from evalreport.results.estimates import CONFIDENCE, Estimate
from evalreport.results.slices import NoSkill
from evalreport.stats.distributions import critical_value, two_sided_p
from evalreport.stats.influence import Undefined
from evalreport.stats.intervals import Spread
from evalreport.stats.measure import estimate, spread
from evalreport.stats.metric import Metric
from evalreport.stats.scored import Scored
from evalreport.training.predictions import ModelRun

MOST_PEERS = 40_000  # rows that stand for the other slices


@dataclass
class Weakness:
    """Tests one model's slices by the leading metric."""

    task: Task
    metric: Metric
    whole: Any  # a `Scored` with the tallies that the task provides
    run: ModelRun

    def p_values(self, subgroups: Subgroups, risks: Risks) -> dict[str, float]:
        """Of each value's shortfall, one-sided. It must be short of the others, and not by its strata alone.

        A value is held to the mean of the others, and not to the whole: if the column itself helps to predict, the
        ranking is worse within every one of its values than overall.
        """
        spreads, overall = subgroups.spreads(self.metric), estimate(self.metric, self.whole).value
        if len(spreads) < 2 or overall is None:
            return {}
        merit, p_values = self.metric.merit, {}
        for name, others in subgroups.others(spreads).items():
            own = spreads[name]
            p_value = self._shortfall(self.metric, own, *others) if merit(own.value) < merit(overall) else 0.5
            if p_value < 1 - CONFIDENCE:
                p_value = 0.5 if self._is_excused(risks, name) else max(p_value, self._standardised(subgroups, name))
            p_values[name] = p_value
        return p_values

    def _is_excused(self, risks: Risks, name: str) -> bool:
        if not ("probability" in self.task.provides and self.whole.output.is_probability):
            return False
        is_of_scores = self.metric.needs != "labels" or self.whole.cached(
            labels_are_cut, lambda: labels_are_cut(self.run)
        )
        return is_of_scores and risks.explain(name, self.whole)

    def _shortfall(self, metric: Metric, own: Spread, expected: float, variance: float) -> float:
        info = metric.info(self.whole.default_average)
        shortfall = info.merit(expected) - info.merit(own.value)
        # Minimum effect size: the metric's own, or 50% more error if that is less.
        least = min(
            metric.definition.smallest_gap(expected), math.inf if info.ideal is None else abs(info.ideal - expected) / 2
        )
        # A small slice is skewed, so the larger of its variances at the two values is taken.
        variance += max(own.variance_at(expected), own.variance_at(own.value))
        is_short = shortfall > max(least, abs(own.bias)) and variance > 0
        return two_sided_p((shortfall - abs(own.bias)) / math.sqrt(variance) if is_short else 0.0, own.freedom) / 2

    @cached_property
    def _peers(self) -> Codes:
        """Evenly spaced rows of each stratum."""
        most = max(MOST_PEERS // self.whole.sample.n_strata, 50)
        return np.concatenate([rows[:: len(rows) // most + 1] for rows in rows_by_code(self.whole.sample.strata)])

    def _standardised(self, subgroups: Subgroups, name: str) -> float:
        """The test against the other rows, as they would be with this slice's shares of the strata, and its costs."""
        own, cut = subgroups.scored[name], subgroups.partition
        rows = self._peers[cut.codes[self._peers] != cut.names.index(name)]
        peers = self.whole.take(rows[own.stratum_weight[self.whole.sample.strata[rows]] > 0])
        metric = self.metric
        if not metric.definition.takes_weights:
            robust = [self.task.metric(each) for each in self.task.robust_metrics]
            metric = next((each for each in robust if each.needs == metric.needs), robust[0])
        elif len(peers.sample.strata):
            peers = peers.standardised_to(own)
        if not len(peers.sample.strata):
            return 0.5
        try:
            expected = spread(metric, peers)
            return self._shortfall(metric, spread(metric, own), expected.value, expected.variance_at(expected.value))
        except Undefined:
            return 0.5


def skill_within(subgroups: Subgroups, whole: Scored) -> NoSkill | None:
    """The mean skill within the values, if it is as by chance, and surely under half of that over all rows."""
    metric = subgroups.task.first_usable(subgroups.task.robust_metrics, whole.output.meets)
    measured = {name: part for name, part in subgroups.scored.items() if np.count_nonzero(part.stratum_rows) > 1}
    if len(measured) < 2 or sum(part.size for part in measured.values()) < 0.5 * whole.size:
        return None

    def chance(scored: Scored) -> float:
        return 0.5 if metric.needs == "scores" else 1 / int(np.count_nonzero(scored.stratum_rows))

    overall, spreads = estimate(metric, whole), subgroups.spreads(metric)
    if overall.value is None or overall.low is None or overall.low <= chance(whole) or measured.keys() - spreads.keys():
        return None
    shares = np.array([part.size - part.stratum_rows.max() / part.sample.repeats for part in measured.values()])
    shares /= shares.sum()
    level = float(shares @ [chance(part) for part in measured.values()])
    value = float(shares @ [spreads[name].value for name in measured])
    variances = [spreads[name].variance_at(chance(part)) for name, part in measured.items()]
    half = critical_value(CONFIDENCE) * math.sqrt(shares**2 @ variances)
    if (
        value - level > max(half, metric.definition.smallest_gap(level))
        or value + half - level > (overall.value - chance(whole)) / 2
    ):
        return None
    within = Estimate(value=value, low=value - half, high=value + half, method="delta", n=whole.size)
    return NoSkill(metric=metric.name, overall=overall.value, within=within)
