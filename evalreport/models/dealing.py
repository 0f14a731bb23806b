"""Seeded ways to share out rows, in NumPy alone, so that stored predictions can use them too."""

import numpy as np

from evalreport.predictions import Codes, Floats, Sample


def queue_places(sample: Sample, rng: np.random.Generator, *, stratify: bool = True) -> Codes:
    """Each row's place in a random queue where like stands beside like, and the rows of a group share one place.

    Taking every k-th place gives a stratified split. StratifiedGroupKFold would loop over the groups in Python, and
    gives nearly the same folds for every seed.
    """
    strata = sample.truth if stratify else np.zeros_like(sample.truth)
    if sample.group is None:
        return _shuffled_ranks(strata, rng)
    _, group, sizes = np.unique(sample.group, return_inverse=True, return_counts=True)
    rarity = np.bincount(strata).argsort(kind="stable").argsort()
    rarest = np.full(len(sizes), sample.n_classes)
    np.minimum.at(rarest, group, rarity[strata])
    magnitude = np.log2(sizes).astype(int)
    return _shuffled_ranks(rarest * 64 + magnitude, rng)[group]


def _shuffled_ranks(strata: Codes, rng: np.random.Generator) -> Codes:
    shuffled = rng.permutation(len(strata))
    ranks = np.empty_like(shuffled)
    ranks[shuffled[strata[shuffled].argsort(kind="stable")]] = np.arange(len(strata))
    return ranks


def proportional_rows(truth: Codes, count: int, rng: np.random.Generator) -> Codes:
    """About `count` rows that keep the balance of the classes, with at least one of each."""
    totals = np.bincount(truth)
    return _draw(truth, np.ceil(totals * count / len(truth)), rng)


def balanced_rows(truth: Codes, count: int, rng: np.random.Generator) -> Codes:
    """About `count` rows, with the classes as equal in size as they can be."""
    totals = np.bincount(truth)
    sizes = np.sort(totals)
    before = np.cumsum(sizes) - sizes
    cap = np.max((count - before) / np.arange(len(sizes), 0, -1))
    return _draw(truth, np.full(len(totals), max(np.ceil(cap), 1)), rng)


def _draw(truth: Codes, quotas: Floats, rng: np.random.Generator) -> Codes:
    totals = np.bincount(truth)
    place_in_class = _shuffled_ranks(truth, rng) - (np.cumsum(totals) - totals)[truth]
    return np.flatnonzero(place_in_class < quotas[truth])
