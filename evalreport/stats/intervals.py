"""Wilson's score interval, carried over to any metric through the variance of its expansion."""

import math
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from evalreport.results.estimates import CONFIDENCE
from evalreport.stats.clusters import cluster_sums
from evalreport.stats.distributions import critical_value
from evalreport.stats.influence import Expansion
from evalreport.stats.scored import Scored

FEW_MISTAKES = 2.0  # independent ones. So few cannot show how mistakes cluster.


@dataclass(frozen=True)
class Spread:
    """How an estimate varies. As for a proportion, the variance shrinks towards each end of the metric's range."""

    value: Any
    scale: Any  # the variance, over the room to the ends of the range
    minimum: float | None
    maximum: float | None
    freedom: float = math.inf
    bias: Any = 0.0
    unseen: Any = 0.0  # the part of the variance that comes from the pseudo-counts
    least_scale: Any = 0.0  # that of independent rows: clusters never make an interval narrower
    poisson_tails: bool = False  # near an end of the range, the bound follows Poisson's

    @classmethod
    def of(
        cls, value: Any, expansion: Expansion, scored: Scored, minimum: float | None, maximum: float | None
    ) -> "Spread":
        """The spread of a metric on some rows, from its expansion with the padding that their design calls for."""
        repeats = scored.design.repeats
        effect, freedom = design_effect(expansion, scored)
        if expansion.is_jackknife:
            scale = max(expansion.variance * repeats, 1e-300)
            freedom = min(freedom, len(expansion.slope) - 1)
            return cls(value, scale * effect, minimum, maximum, freedom, least_scale=scale)
        unseen = expansion.padding * repeats * expansion.dilution
        variance = expansion.variance * repeats * expansion.dilution + unseen
        scale = variance / np.maximum(_room(expansion.centre, minimum, maximum), 1e-300)
        if (
            minimum is not None and maximum is not None
        ):  # constant scores rank by chance alone, which is as sure as a proportion of all rows
            scale = np.where(scale > 1e-20, scale, 1 / scored.size)
            scale = np.clip(scale, expansion.floor * repeats, 1e6)
        bias = expansion.bias * np.sqrt(repeats * np.maximum(effect, 1))
        return cls(value, scale * effect, minimum, maximum, freedom, bias, unseen, scale)

    def variance_at(self, value: Any) -> Any:
        """The variance of the estimate, were this the true value."""
        return np.maximum(self.scale, self.least_scale) * _room(value, self.minimum, self.maximum)

    def bounds(self, confidence: float = CONFIDENCE) -> tuple[Any, Any]:
        """Every true value from which the estimate would be no surprise."""
        k = critical_value(confidence, self.freedom) ** 2 * self.scale
        k = np.maximum(k, critical_value(confidence) ** 2 * self.least_scale)
        if self.minimum is None and self.maximum is None:
            return self.value - np.sqrt(k), self.value + np.sqrt(k)
        if self.minimum is None:  # as R² is: the mirror image of a loss
            assert self.maximum is not None
            low, high = replace(self, value=-self.value, minimum=-self.maximum, maximum=None, bias=-self.bias).bounds(
                confidence
            )
            return -high, -low
        above = self.value - self.minimum
        if self.maximum is None:
            middle, half = above + k / 2, np.sqrt(k * np.maximum(above, 0) + k**2 / 4)
        else:
            width, room = self.maximum - self.minimum, np.maximum(_room(self.value, self.minimum, self.maximum), 0)
            middle, half = (above + k * width / 2) / (1 + k), np.sqrt(k * room + (k * width / 2) ** 2) / (1 + k)
        low, high = self.minimum + middle - half, self.minimum + middle + half
        if self.poisson_tails and self.maximum is not None:
            low, high = self._towards(self.minimum, low), self._towards(self.maximum, high)
        low, high = low - np.maximum(self.bias, 0), high - np.minimum(self.bias, 0)
        return np.clip(low, self.minimum, self.value), np.clip(high, self.value, self.maximum)

    def _towards(self, end: float, bound: Any) -> Any:
        """A few events from an end of the range, Wilson's bound stops short. This follows Poisson's there."""
        share = (self.value - end) / ((self.maximum or 0) - (self.minimum or 0))
        events = share / np.maximum(self.scale, self.least_scale)
        return end + (bound - end) * events**2 / (events**2 + 2.5)


def _room(value: Any, minimum: float | None, maximum: float | None) -> Any:
    return (1.0 if minimum is None else value - minimum) * (1.0 if maximum is None else maximum - value)


def design_effect(expansion: Expansion, scored: Scored) -> tuple[Any, float]:
    """How many times clusters enlarge the variance of independent rows, and the degrees of freedom of that figure.

    While few mistakes have been seen, it is shrunk up towards the design effect of the stratum.
    """
    repeats, found = scored.design.repeats, []
    for clustering, sums in zip(scored.design.clusterings, cluster_sums(expansion, scored), strict=True):
        prior = clustering.stratum_effect / repeats
        if sums.is_one_cluster:
            found.append((max(prior, 1.0), math.inf))
            continue
        independent = np.maximum(expansion.variance * repeats, 1e-300)
        effect = sums.variance / independent
        scarcity = FEW_MISTAKES * np.maximum(effect, 1) * expansion.padding * repeats
        doubt = (scarcity / np.maximum(scarcity, independent)) ** 2
        found.append((effect + doubt * np.maximum(prior - effect, 0), sums.freedom))
    if not found:
        return 1.0, math.inf
    # Groups and time cross, so their excesses over independent rows add up (Cameron, Gelbach and Miller, 2011).
    (effect, freedom), *others = sorted(
        found, key=lambda it: -(critical_value(CONFIDENCE, it[1]) ** 2) * np.mean(it[0])
    )
    return effect + sum(np.maximum(other - 1, 0) for other, _ in others), freedom
