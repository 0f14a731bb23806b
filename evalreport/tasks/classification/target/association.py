"""How some numbers go with a property of their rows."""

from typing import NamedTuple

import numpy as np

from evalreport.core.rows import Floats, Mask
from evalreport.stats.measure import point_value
from evalreport.tallies.sample import ClassOutput, ClassSample
from evalreport.tallies.scored import ClassScored
from evalreport.tasks.classification.metrics.catalogue import CATALOGUE

_MOST_ROWS = 50_000  # that are ranked; of more, a random sample


class RankTest(NamedTuple):
    """The Mann-Whitney test, without the correction for ties, which makes it conservative."""

    auc: float
    z: float


def rank_test(values: Floats, is_member: Mask) -> RankTest:
    """Whether the members have the higher values."""
    if len(values) > _MOST_ROWS:
        rows = np.random.default_rng(0).integers(len(values), size=_MOST_ROWS)
        values, is_member = values[rows], is_member[rows]
    members = int(is_member.sum())
    if not (pairs := members * (len(values) - members)):
        return RankTest(0.5, 0.0)
    scored = ClassScored(ClassSample(is_member.astype(np.int8), 2, 1), ClassOutput(score=values))
    auc = point_value(CATALOGUE.find("roc_auc"), scored)
    return RankTest(auc, (auc - 0.5) / float(np.sqrt((len(values) + 1) / (12 * pairs))))


def is_cut(values: Floats, is_above: Mask) -> bool:
    """Whether one threshold parts some rows from the others, but for ties on it."""
    above, below = values[is_above], values[~is_above]
    return bool(len(above) and len(below) and below.max() <= above.min() and below.min() < above.max())


def is_overstated(probability: Floats, is_member: Mask) -> bool:
    """Whether a class's share falls short of its mean probability by over 0.2, and by four standard errors."""
    shortfall = probability.sum() - is_member.sum()
    error = np.sqrt(max((probability * (1 - probability)).sum(), 1.0))
    return bool(shortfall > max(0.2 * len(probability), 4 * error))
