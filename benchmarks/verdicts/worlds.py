"""Simulated test sets whose rows depend on each other. Their noise is logistic, and that of `simulation` normal."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.signal import lfilter
from scipy.special import expit

from evalreport.stats.measure import estimate, exact_value
from evalreport.tallies.sample import ClassOutput, ClassSample
from evalreport.tallies.scored import ClassScored
from evalreport.tasks.classification.metrics.catalogue import CATALOGUE


def two_classes(truth: np.ndarray, odds: np.ndarray, **design: Any) -> ClassScored:
    """A model from its log-odds."""
    return ClassScored(
        ClassSample(truth.astype(int), 2, 1, **design), ClassOutput((odds > 0).astype(int), expit(odds), True)
    )


def _odds(truth: np.ndarray, common: np.ndarray, shared: float, skill: float, rng: np.random.Generator) -> np.ndarray:
    noise = np.sqrt(1 - shared**2) * rng.logistic(0, 0.55, len(truth)) + shared * common
    return skill * (noise + skill * (truth - 0.5)) - 0.4


@dataclass(frozen=True)
class Subjects:
    """Groups with their own rates, and with noise in common."""

    count: int
    size: float
    evenness: float = np.inf  # the shape of the gamma distribution of their sizes
    rates: float = 0.0  # the spread of their log-odds
    shared: float = 0.0
    skill: float = 1.4
    one_class_each: bool = False

    def draw(self, rng: np.random.Generator) -> ClassScored:
        """One test set."""
        shares = (
            rng.gamma(self.evenness, 1 / self.evenness, self.count) if self.evenness < np.inf else np.ones(self.count)
        )
        group = np.arange(self.count).repeat(np.ceil(shares * self.size).astype(int))
        chance = rng.random(self.count)[group] if self.one_class_each else rng.random(len(group))
        truth = chance < expit(self.rates * rng.normal(size=self.count)[group] - 0.6)
        odds = _odds(truth, rng.normal(size=self.count)[group], self.shared, self.skill, rng)
        return two_classes(truth, odds, group=group)


@dataclass(frozen=True)
class Series:
    """Times whose rate and noise wander."""

    times: int
    rows: int  # at each
    persistence: float  # from one time to the next

    def draw(self, rng: np.random.Generator) -> ClassScored:
        """One test set."""
        time, phi = np.arange(self.times).repeat(self.rows), self.persistence
        rate, common = lfilter([np.sqrt(1 - phi**2)], [1, -phi], rng.normal(size=(2, self.times + 2000)))[
            :, 2000 + time
        ]
        truth = rng.random(len(time)) < expit(1.2 * rate - 0.6)
        return two_classes(truth, _odds(truth, common, 0.6, 1.4, rng), period=time)


def pooled(tests: Iterable[ClassScored]) -> ClassScored:
    """Many test sets as one, which stands for their population."""
    tests = list(tests)
    truth = np.concatenate([it.sample.truth for it in tests])
    return ClassScored(ClassSample(truth, 2, 1), ClassOutput.join([it.output for it in tests]))


def coverage(world: Any, metrics: Sequence[str], draws: int, rng: np.random.Generator) -> list[tuple[float, float]]:
    """By metric: how often the interval holds the truth, and its median width over the estimates' own 95% range."""
    tests = [world.draw(rng) for _ in range(draws)]
    everyone = getattr(world, "everyone", None) or pooled(
        world.draw(rng) for _ in range(min(2_000_000 // tests[0].size, 2000))
    )
    found = []
    for metric in map(CATALOGUE.find, metrics):
        estimates = [it for it in (estimate(metric, test) for test in tests) if it.low is not None]
        value, low, high = np.array([(it.value, it.low, it.high) for it in estimates]).T
        truth, ideal = exact_value(metric, everyone), np.ptp(np.quantile(value, [0.025, 0.975]))
        found.append((float(np.mean((low <= truth) & (truth <= high))), float(np.median(high - low) / ideal)))
    return found
