"""Thresholds that hold a recall or a precision on new rows, with 95% confidence.

Each cut-off gets an exact one-sided binomial test of its rate against the aim. Weights, groups and time enter through
the effective number of rows (Korn and Graubard, 1998).
"""

import math
from itertools import pairwise

import numpy as np

from evalreport.core.rows import Floats, Mask
from evalreport.results.estimates import CONFIDENCE
from evalreport.stats.distributions import critical_value
from evalreport.stats.measure import spread
from evalreport.tallies.ranking.ranking import Ranking
from evalreport.tallies.sample import ClassOutput, ClassSample
from evalreport.tallies.scored import ClassScored
from evalreport.tasks.classification.metrics.catalogue import CATALOGUE

ALPHA = 1 - CONFIDENCE
START_RATIO = 4  # of the rows flagged at one start of the tests of precision to those at the one before


def fewest_rows(aim: float) -> int:
    """The positives that it takes to be sure of a rate, if not one of them is a mistake."""
    return math.ceil(math.log(ALPHA) / math.log(aim))


def sure_cells(rate: str, aim: float, r: Ranking, sample: ClassSample, score: Floats, plain: int) -> int | None:
    """How many cells to flag, or None if no cut-off is sure. Flagging `plain` cells meets the aim on these rows."""
    search = _for_recall if rate == "recall" else _for_precision
    effect = _design_effect(rate, sample, score >= r.score[max(plain, 1) - 1])
    return search(r, aim, effect * sample.repeats) if r.positives else None


def _for_recall(r: Ranking, aim: float, effect: float) -> int | None:
    """The Neyman-Pearson umbrella algorithm (Tong, Feng and Li, 2018): an order statistic of the positives' scores."""
    cells = np.flatnonzero(r.positive > 0) + 1
    hits, squares = r.tp[cells], r.tp_square[cells]
    p_values = _p_values(hits, r.positives - hits, squares, r.tp_square[-1] - squares, aim, effect)
    passed = _leading((p_values <= ALPHA)[::-1])
    return int(cells[-passed]) if passed else None


def _for_precision(r: Ranking, aim: float, effect: float) -> int | None:
    """Fixed-sequence testing from the highest score down, with several starts (Angelopoulos and others, 2021).

    Precision need not fall with the threshold, and the first rows are too few to show much. So the level is divided
    among the starts, and a sequence that reaches the next start hands its part on (Wiens's fallback procedure, 2003).
    """
    hits, alarms, squares = r.tp[1:], r.fp[1:], (r.tp_square[1:], r.fp_square[1:])
    p_values = _p_values(hits, alarms, *squares, aim, effect)
    rows = np.maximum.accumulate((hits + alarms) ** 2 / (squares[0] + squares[1])) / effect
    least = 2 * fewest_rows(aim)
    most = max(rows[min(int((hits + alarms).searchsorted(r.positives / aim)), r.size - 1)], least)
    sizes = least * START_RATIO ** np.arange(1 + int(math.log(most / least, START_RATIO)), dtype=float)
    if most < 2 * least:  # so few positives that even a perfect model flags fewer rows than that
        sizes = np.array([least / 2 - 1e-9])
    starts, level, found = np.unique(rows.searchsorted(sizes)), 0.0, None
    for start, stop in pairwise([*starts.tolist(), r.size]):
        level += ALPHA / len(starts)
        passed = _leading(p_values[start:stop] <= level)
        found = start + passed if passed else found
        level *= start + passed == stop
    return found


def _leading(passes: Mask) -> int:
    """How many tests pass before the first that fails."""
    return len(passes) if passes.all() else int(passes.argmin())


def _p_values(
    right: Floats, wrong: Floats, right_square: Floats, wrong_square: Floats, aim: float, effect: float
) -> Floats:
    """The chance of each share of right answers, or a higher one, if the true share were only the aim."""
    from scipy.special import betainc

    total = right + wrong
    share = right / total
    # Kish's effective rows, or those of the share's own variance if the heavy rows are on one side and make it larger.
    variance = ((1 - share) ** 2 * right_square + share**2 * wrong_square) / total**2
    own = np.where(variance > 1e-30, share * (1 - share) / np.maximum(variance, 1e-30), np.inf)
    rows = np.minimum(total**2 / (right_square + wrong_square), own) / effect
    p_values = np.where(share > aim, np.exp(-2 * rows * (share - aim) ** 2), 1.0)  # Hoeffding's bound settles most
    near = np.flatnonzero((share > aim) & (p_values > 1e-6))
    p_values[near] = betainc(share[near] * rows[near], (1 - share[near]) * rows[near] + 1, aim)
    return p_values


def _design_effect(rate: str, sample: ClassSample, flagged: Mask) -> float:
    """What groups and time add to the variance of the rate at one cut-off, with the doubt that few of them leave."""
    if sample.group is None and sample.period is None:
        return 1.0
    scored = ClassScored(sample, ClassOutput((flagged == (sample.positive == 1)).view(np.int8)))
    if not scored.stratum_rows[sample.positive or 0]:
        return 1.0
    found, two_sided = spread(CATALOGUE.find(rate), scored), 1 - 2 * ALPHA
    widening = (critical_value(two_sided, found.freedom) / critical_value(two_sided)) ** 2
    return max(1.0, float(widening * found.scale / found.least_scale))
