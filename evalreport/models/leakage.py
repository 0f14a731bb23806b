"""Signs that the test rows are too easy: a column that gives the target away, and rows on both sides of a split."""

import numpy as np
import pandas as pd

from evalreport.models.dealing import balanced_rows, queue_places
from evalreport.models.encoding import Table
from evalreport.models.splits import Fold
from evalreport.predictions import Codes, Floats, Mask, Sample

ROWS_SCANNED = 2000
FEWEST_OF_A_CLASS = 10
KNOTS = (0, 0.05, 0.25, 0.5, 0.75, 0.95, 1)
CERTAIN = 0.998
SUSPICIOUS = 0.97  # a leak with a few errors in it, if no honest column comes near
NEAR = 0.9
UNLIKELY_TWIN = 0.05
AGREEMENT_OF_COPIES = 0.9


def column_strengths(table: Table, sample: Sample, seed: int) -> dict[str, float]:
    """The balanced accuracy of each column alone, by a lookup table learnt on half the rows and tried on the rest."""
    rng = np.random.default_rng(seed)
    usable = np.flatnonzero(np.bincount(sample.truth)[sample.truth] >= FEWEST_OF_A_CLASS)
    if not len(usable) or np.ptp(sample.truth[usable]) == 0:
        return {}
    size = max(ROWS_SCANNED, FEWEST_OF_A_CLASS * sample.n_classes)
    rows = usable[balanced_rows(sample.truth[usable], size, rng)]
    is_first = queue_places(sample.take(rows), rng) % 2 == 0
    if is_first.all():
        return {}
    _, truth, totals = np.unique(sample.truth[rows], return_inverse=True, return_counts=True)
    weight = 1 / (totals[truth] * len(totals))
    table, strengths = table.take(rows), {}
    for place, name in enumerate(table.columns):
        values, is_category = table.column(place)
        strengths[name] = 0.0
        for known in (is_first, ~is_first):
            bins = np.unique(values, return_inverse=True)[1] if is_category else _bins(values, truth, known)
            votes = np.zeros((bins.max() + 1, len(totals)))
            np.add.at(votes, (bins[known], truth[known]), weight[known])
            strengths[name] += float(weight[~known & (votes.argmax(axis=1)[bins] == truth)].sum())
    return strengths


def _bins(values: Floats, truth: Codes, known: Mask) -> Codes:
    """Each value's nearest knot, the knots being quantiles of each class. Gaps have a bin of their own."""
    is_gap = np.isnan(values)
    given, classes = values[known & ~is_gap], truth[known & ~is_gap]
    counts = np.bincount(classes)
    counts = counts[counts > 0]
    places = (np.cumsum(counts) - counts)[:, None] + np.outer(counts - 1, KNOTS).astype(int)
    knots = np.unique(given[np.lexsort([given, classes])][places])
    return np.where(is_gap, 0, 1 + np.searchsorted(knots[:-1] / 2 + knots[1:] / 2, values))


def find_leaks(strengths: dict[str, float]) -> list[str]:
    """The columns that give the target away. Where others come near, the task is only an easy one."""
    stands_apart = not any(NEAR <= strength < SUSPICIOUS for strength in strengths.values())
    return [name for name, strength in strengths.items() if strength >= (SUSPICIOUS if stands_apart else CERTAIN)]


def count_duplicates(table: Table, truth: Codes, folds: list[Fold]) -> int:
    """How many test rows have a twin among their training rows, beyond what chance explains."""
    if not (table.columns and folds):
        return 0
    twin, _ = pd.factorize(pd.util.hash_pandas_object(pd.DataFrame(table.values, copy=False), index=False))
    if twin.max() + 1 == len(twin):
        return 0
    expected = _expected_twins(table, truth)
    is_unlikely = expected < UNLIKELY_TWIN
    labelled = twin * (int(truth.max()) + 1) + truth
    # Columns that depend on each other make more twins than expected. Unlike copies, those often differ in class.
    twins, agreeing = np.bincount(twin)[twin] - 1, _occurrences(labelled) - 1
    telling = is_unlikely & (twins > 0)
    if not telling.any() or np.mean(agreeing[telling] / twins[telling]) < AGREEMENT_OF_COPIES:
        return 0
    found, chance = 0, 0.0
    for fold in folds:
        test = fold.test[is_unlikely[fold.test]]
        found += int(np.count_nonzero(np.isin(labelled[test], labelled[fold.train])))
        chance += float(expected[test].sum())
    return found - round(chance) if found > chance + 3 * np.sqrt(chance) else 0


def _occurrences(keys: Codes) -> Codes:
    codes, _ = pd.factorize(keys)
    return np.bincount(codes)[codes]


def _expected_twins(table: Table, truth: Codes) -> Floats:
    """For each row, how many others of its class would equal it if the columns were independent."""
    others = np.maximum(np.bincount(truth)[truth] - 1, 1)
    expected = others.astype(float)
    for place in range(len(table.columns)):
        value, _ = pd.factorize(table.column(place)[0], use_na_sentinel=False)
        expected *= (_occurrences(value * (int(truth.max()) + 1) + truth) - 1) / others
    return expected
