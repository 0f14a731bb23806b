"""Tail areas and quantiles. SciPy takes a tenth of a second to import, so it is left alone where it changes nothing."""

import math
from statistics import NormalDist

_AS_GOOD_AS_NORMAL = 5_000  # degrees of freedom


def critical_value(confidence: float, freedom: float = math.inf) -> float:
    """The two-sided quantile of Student's t."""
    if freedom > _AS_GOOD_AS_NORMAL:
        return NormalDist().inv_cdf((1 + confidence) / 2)
    from scipy.special import stdtrit

    return float(stdtrit(freedom, (1 + confidence) / 2))


def two_sided_p(statistic: float, freedom: float = math.inf) -> float:
    """The chance of a t statistic at least this far from zero."""
    if freedom > _AS_GOOD_AS_NORMAL:
        return math.erfc(abs(statistic) / math.sqrt(2))
    from scipy.special import stdtr

    return float(2 * stdtr(freedom, -abs(statistic)))


def sign_test_p(wins: int, losses: int) -> float:
    """The exact chance that fair coins split at least this unevenly."""
    if abs(wins - losses) > 40 * math.sqrt(wins + losses):  # smaller than any float
        return 0.0
    from scipy.special import bdtr

    return min(1.0, 2 * float(bdtr(min(wins, losses), wins + losses, 0.5)))


def clopper_pearson(hits: int, trials: int, confidence: float) -> tuple[float, float]:
    """The exact interval of a proportion."""
    tail = (1 - confidence) / 2
    if min(hits, trials - hits) > _AS_GOOD_AS_NORMAL:  # Wilson's, with a correction for continuity
        z = critical_value(confidence)
        low, high = (
            (count + z**2 / 2 + side * z * math.sqrt(count * (1 - count / trials) + z**2 / 4)) / (trials + z**2)
            for side, count in ((-1, hits - 0.5), (1, hits + 0.5))
        )
        return low, high
    from scipy.special import betaincinv

    low = float(betaincinv(hits, trials - hits + 1, tail)) if hits else 0.0
    return low, float(betaincinv(hits + 1, trials - hits, 1 - tail)) if hits < trials else 1.0


def holm(p_values: list[float]) -> list[float]:
    """P-values adjusted so that the chance of any false alarm among them stays at the level used."""
    adjusted, floor = [1.0] * len(p_values), 0.0
    for rank, place in enumerate(sorted(range(len(p_values)), key=p_values.__getitem__)):
        adjusted[place] = floor = max(floor, min(1.0, (len(p_values) - rank) * p_values[place]))
    return adjusted
