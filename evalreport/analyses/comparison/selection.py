"""How much the best of many models is flattered by having been picked on the rows that score it."""

from contextlib import suppress
from itertools import combinations

import numpy as np

from evalreport.analyses.context import Context
from evalreport.stats.influence import Undefined
from evalreport.stats.measure import estimate
from evalreport.stats.paired import PairedSide, compare

FEWEST_MODELS = 3
DRAWS = 4000
WORTH_SAYING = 0.1  # of the half-width of the best model's interval


def optimism(context: Context) -> float | None:
    """Bootstrap bias correction (Tsamardinos and others, 2018), drawn from the estimates' normal approximation.

    A resample picks a model, and the rows that it left out score that model. Their errors are equal and opposite.
    """
    if len(context.contestants) < FEWEST_MODELS:
        return None
    metric, best = context.leading, estimate(context.leading, context.scored[context.leaderboard[0]])
    sides = [PairedSide(metric, s) for s in context.contestants.values() if estimate(metric, s).value is not None]
    if len(sides) < FEWEST_MODELS or metric.definition.better == "nearer" or best.low is None or best.high is None:
        return None
    variances = np.zeros((len(sides), len(sides)))
    for (i, a), (j, b) in combinations(enumerate(sides), 2):
        with suppress(Undefined):
            is_copy = a.value == b.value and np.array_equal(a.influences, b.influences)
            variances[i, j] = variances[j, i] = 0.0 if is_copy else compare(a, b).variance
    centring = np.eye(len(sides)) - 1 / len(sides)  # noise that all models share does not move the choice
    scales, axes = np.linalg.eigh(-centring @ variances @ centring / 2)
    root = axes * np.sqrt(np.maximum(scales, 0)) @ axes.T
    noise = np.random.default_rng(0).normal(size=(DRAWS, len(sides))) @ root
    noise = np.concatenate([noise, -noise])
    merits = np.array([metric.merit(side.value) for side in sides])
    picked = (merits + noise).argmax(axis=1)
    bias = float(merits.max() - np.mean(merits[picked] - noise[np.arange(len(noise)), picked]))
    return bias if bias > WORTH_SAYING * (best.high - best.low) / 2 else None
