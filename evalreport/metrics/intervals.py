"""Wilson's score interval, carried over to any metric through the variance of its expansion."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from evalreport.metrics.distributions import critical_value
from evalreport.metrics.expansion import Expansion
from evalreport.metrics.scored import Scored
from evalreport.predictions import Floats, Sample
from evalreport.results import CONFIDENCE


@dataclass(frozen=True)
class Spread:
    """How an estimate varies. As for a proportion, the variance shrinks towards each end of the metric's range."""

    value: Any
    scale: Any  # the variance, over the room to the ends of the range
    minimum: float | None
    maximum: float | None
    freedom: float = math.inf
    bias: Any = 0.0
    unseen: Any = 0.0  # the part of the variance that comes from padding
    reaches_out: bool = False  # for ranking metrics and weights; a plain proportion keeps Wilson's interval

    @classmethod
    def of(
        cls, value: Any, expansion: Expansion, scored: Scored, minimum: float | None, maximum: float | None
    ) -> "Spread":
        """The spread of a metric on some rows, from its expansion with the padding that their design calls for."""
        (inflation, freedom), clump = design_effect(expansion, scored), scored.design.clump
        unseen = expansion.padding * clump * expansion.dilution
        variance = expansion.variance * inflation * expansion.dilution + unseen
        scale = variance / np.maximum(_room(expansion.centre, minimum, maximum), 1e-300)
        if maximum is not None:  # constant scores rank by chance alone, which is as sure as a proportion of all rows
            scale = np.where(scale > 1e-20, scale, 1 / scored.size)
            scale = np.clip(scale, expansion.floor * inflation, 1e6)
        return cls(value, scale, minimum, maximum, freedom, expansion.bias * np.sqrt(inflation), unseen)

    def variance_at(self, truth: Any) -> Any:
        """The variance of the estimate, were this the true value."""
        return self.scale * _room(truth, self.minimum, self.maximum)

    def bounds(self, confidence: float = CONFIDENCE) -> tuple[Any, Any]:
        """Every true value from which the estimate would be no surprise."""
        k = critical_value(confidence, self.freedom) ** 2 * self.scale
        if self.minimum is None:
            return self.value - np.sqrt(k), self.value + np.sqrt(k)
        above = self.value - self.minimum
        if self.maximum is None:
            middle, half = above + k / 2, np.sqrt(k * np.maximum(above, 0) + k**2 / 4)
        else:
            width, room = self.maximum - self.minimum, np.maximum(_room(self.value, self.minimum, self.maximum), 0)
            middle, half = (above + k * width / 2) / (1 + k), np.sqrt(k * room + (k * width / 2) ** 2) / (1 + k)
        low, high = self.minimum + middle - half, self.minimum + middle + half
        if self.reaches_out and self.maximum is not None:
            low, high = self._towards(self.minimum, low), self._towards(self.maximum, high)
        low, high = low - np.maximum(self.bias, 0), high - np.minimum(self.bias, 0)
        return np.clip(low, self.minimum, self.value), np.clip(high, self.value, self.maximum)

    def _towards(self, end: float, bound: Any) -> Any:
        """A few events from an end of the range, Wilson's bound stops short. This follows Poisson's there."""
        events = (self.value - end) / ((self.maximum or 0) - (self.minimum or 0)) / self.scale
        return end + (bound - end) * events**2 / (events**2 + 2.5)


def _room(value: Any, minimum: float | None, maximum: float | None) -> Any:
    return (1.0 if minimum is None else value - minimum) * (1.0 if maximum is None else maximum - value)


def unit_influences(expansion: Expansion, sample: Sample) -> Floats:
    """How much each independent unit moves the metric: each row or, with groups, each group."""
    if expansion.is_jackknife:
        return expansion.slope
    rows = expansion.row_slopes() if sample.weight is None else expansion.row_slopes() * sample.weight
    if sample.group is None:
        return rows
    sums = np.array([np.bincount(sample.group, row) for row in np.atleast_2d(rows)], dtype=float)
    return sums.reshape(*rows.shape[:-1], -1)


def design_effect(expansion: Expansion, scored: Scored) -> tuple[Any, float]:
    """How many times groups and repeats enlarge the variance, and the degrees of freedom that are left."""
    sample = scored.sample
    if expansion.is_jackknife:
        return sample.repeats if sample.group is None else 1, len(expansion.slope) - 1
    if sample.group is None:
        return sample.repeats, math.inf
    squares = unit_influences(expansion, sample) ** 2
    bearing = np.count_nonzero(squares > 1e-18 * squares.max(), axis=-1)  # recall rests on the groups with positives
    groups = min(scored.design.groups, max(2, int(np.max(bearing)))) if squares.any() else scored.design.groups
    between = squares.sum(axis=-1) * groups / (groups - 1)
    return np.maximum(sample.repeats, between / np.maximum(expansion.variance, 1e-300)), groups - 1
