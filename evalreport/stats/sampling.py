"""Seeded stratified sampling, in NumPy alone, so that stored predictions can use it too."""

import numpy as np

from evalreport.core.rows import Codes, Floats, Rows


def stratified_ranks(sample: Rows, rng: np.random.Generator, *, stratify: bool = True) -> Codes:
    """Each row's rank when ordered by stratum, then at random. The rows of a group share one rank.

    Taking every k-th rank gives a stratified split. StratifiedGroupKFold would loop over the groups in Python, and
    gives nearly the same folds for every seed.
    """
    strata = sample.strata if stratify else np.zeros_like(sample.strata)
    if sample.group is None:
        return _shuffled_ranks(strata, rng)
    _, group, sizes = np.unique(sample.group, return_inverse=True, return_counts=True)
    rarity = np.bincount(strata).argsort(kind="stable").argsort()
    rarest = np.full(len(sizes), sample.n_strata)
    np.minimum.at(rarest, group, rarity[strata])
    magnitude = np.log2(sizes).astype(int)
    return _shuffled_ranks(rarest * 64 + magnitude, rng)[group]


def _shuffled_ranks(strata: Codes, rng: np.random.Generator) -> Codes:
    shuffled = rng.permutation(len(strata))
    ranks = np.empty_like(shuffled)
    ranks[shuffled[strata[shuffled].argsort(kind="stable")]] = np.arange(len(strata))
    return ranks


def proportional_rows(strata: Codes, count: int, rng: np.random.Generator) -> Codes:
    """About `count` rows that keep the shares of the strata, with at least one row of each."""
    totals = np.bincount(strata)
    return _draw(strata, np.ceil(totals * count / len(strata)), rng)


def balanced_rows(strata: Codes, count: int, rng: np.random.Generator) -> Codes:
    """About `count` rows, with the strata as equal in size as they can be."""
    totals = np.bincount(strata)
    sizes = np.sort(totals)
    before = np.cumsum(sizes) - sizes
    cap = np.max((count - before) / np.arange(len(sizes), 0, -1))
    return _draw(strata, np.full(len(totals), max(np.ceil(cap), 1)), rng)


def _draw(strata: Codes, quotas: Floats, rng: np.random.Generator) -> Codes:
    totals = np.bincount(strata)
    place_in_stratum = _shuffled_ranks(strata, rng) - (np.cumsum(totals) - totals)[strata]
    return np.flatnonzero(place_in_stratum < quotas[strata])
