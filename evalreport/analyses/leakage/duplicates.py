"""Rows that stand on both sides of a split."""

import numpy as np
import pandas as pd

from evalreport.core.rows import Codes, Floats
from evalreport.training.splitting.folds import Fold

UNLIKELY_TWIN = 0.05
AGREEMENT_OF_COPIES = 0.9


def count_duplicates(frame: pd.DataFrame, strata: Codes, folds: list[Fold]) -> int:
    """How many test rows have a twin among their training rows, beyond what chance explains."""
    if not (len(frame.columns) and folds):
        return 0
    twin, _ = pd.factorize(pd.util.hash_pandas_object(frame, index=False))
    if twin.max() + 1 == len(twin):
        return 0
    expected = _expected_twins(frame, strata)
    is_unlikely = expected < UNLIKELY_TWIN
    labelled = twin * (int(strata.max()) + 1) + strata
    # Columns that depend on each other make more twins than expected. Unlike copies, those often differ in stratum.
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


def _expected_twins(frame: pd.DataFrame, strata: Codes) -> Floats:
    """For each row, how many others of its stratum would equal it if the columns were independent."""
    others = np.maximum(np.bincount(strata)[strata] - 1, 1)
    expected = others.astype(float)
    for _, cells in frame.items():
        value, _ = pd.factorize(cells, use_na_sentinel=False)
        expected *= (_occurrences(value * (int(strata.max()) + 1) + strata) - 1) / others
    return expected
