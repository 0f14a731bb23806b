"""How well each column predicts the stratum alone."""

from typing import Any

import numpy as np
import pandas as pd

from evalreport.core.rows import Codes, Floats, Mask, Rows
from evalreport.stats.sampling import balanced_rows, stratified_ranks

ROWS_SCANNED = 2000
FEWEST_IN_A_STRATUM = 10
KNOTS = (0, 0.05, 0.25, 0.5, 0.75, 0.95, 1)


def column_strengths(frame: pd.DataFrame, sample: Rows, seed: int) -> dict[str, float]:
    """The balanced accuracy of each column alone, by a lookup table learnt on half the rows and tried on the rest."""
    rng = np.random.default_rng(seed)
    usable = np.flatnonzero(np.bincount(sample.strata)[sample.strata] >= FEWEST_IN_A_STRATUM)
    if not len(usable) or np.ptp(sample.strata[usable]) == 0:
        return {}
    size = max(ROWS_SCANNED, FEWEST_IN_A_STRATUM * sample.n_strata)
    rows = usable[balanced_rows(sample.strata[usable], size, rng)]
    is_first = stratified_ranks(sample.take(rows), rng) % 2 == 0
    if is_first.all():
        return {}
    _, strata, totals = np.unique(sample.strata[rows], return_inverse=True, return_counts=True)
    weight = 1 / (totals[strata] * len(totals))
    strengths = {}
    for name in frame.columns:
        values, is_category = as_numbers(frame[name].take(rows))
        strengths[name] = 0.0
        for known in (is_first, ~is_first):
            bins = np.unique(values, return_inverse=True)[1] if is_category else _bins(values, strata, known)
            votes = np.zeros((bins.max() + 1, len(totals)))
            np.add.at(votes, (bins[known], strata[known]), weight[known])
            strengths[name] += float(weight[~known & (votes.argmax(axis=1)[bins] == strata)].sum())
    return strengths


def _bins(values: Floats, strata: Codes, known: Mask) -> Codes:
    """Each value's nearest knot, the knots being quantiles of each stratum. Gaps have a bin of their own."""
    is_gap = np.isnan(values)
    given, given_strata = values[known & ~is_gap], strata[known & ~is_gap]
    counts = np.bincount(given_strata)
    counts = counts[counts > 0]
    places = (np.cumsum(counts) - counts)[:, None] + np.outer(counts - 1, KNOTS).astype(int)
    knots = np.unique(given[np.lexsort([given, given_strata])][places])
    return np.where(is_gap, 0, 1 + np.searchsorted(knots[:-1] / 2 + knots[1:] / 2, values))


def as_numbers(cells: "pd.Series[Any]") -> tuple[Floats, bool]:
    """A column as numbers with NaN for gaps, and whether they are the codes of categories."""
    if cells.dtype.kind == "M":
        cells = (cells - cells.min()).dt.total_seconds()
    if cells.dtype.kind in "biuf":
        return cells.to_numpy(dtype=float, na_value=np.nan), False
    codes, _ = pd.factorize(cells, sort=True)
    return np.where(codes < 0, np.nan, codes), True
