"""Whether two sets of rows plainly differ in a column: surely, and by enough to matter."""

import numpy as np

from evalreport.core.rows import Codes, Floats, Mask

FEWEST_ROWS = 10  # in the smaller set
# The distance between normal distributions a quarter of a standard deviation apart, which is where Stuart (2010),
# after Rubin (2001), calls two groups imbalanced.
LEAST_DISTANCE = 0.1
LEVEL = 0.01  # of the tests of all columns together
_MOST_BINS = 10
_FEWEST_EXPECTED = 5  # Cochran's rule for the chi-squared test


def quantile_bins(values: Floats, is_other: Mask) -> Codes:
    """Numbers in bins of about as many rows, fewer for a small set. A gap is -1."""
    known = ~np.isnan(values)
    count = int(np.clip(min(is_other.sum(), (~is_other).sum()) // (4 * _FEWEST_EXPECTED), 2, _MOST_BINS))
    distinct = np.unique(values[known])
    edges = distinct if len(distinct) <= _MOST_BINS else np.quantile(values[known], np.arange(1, count) / count)
    return np.where(known, np.searchsorted(edges, values) + np.searchsorted(edges, values, "right"), -1)


def imbalance(codes: Codes, is_other: Mask, tests: int) -> float | None:
    """The total variation distance of two sets, if it is plain. Pearson's test is Bonferroni-adjusted for `tests`."""
    from scipy.special import chdtrc

    size = int(codes.max()) + 2
    counts = np.array([np.bincount(codes[rows].astype(np.intp) + 1, minlength=size) for rows in (~is_other, is_other)])
    rows = counts.sum(axis=1, keepdims=True)
    is_common = counts.sum(axis=0) * rows.min() / rows.sum() >= _FEWEST_EXPECTED
    counts = np.column_stack([counts[:, is_common], counts[:, ~is_common].sum(axis=1)])
    expected = rows * counts.sum(axis=0) / rows.sum()
    is_tested = expected.min(axis=0) >= 1
    counts, expected = counts[:, is_tested], expected[:, is_tested]
    if counts.shape[1] < 2 or chdtrc(counts.shape[1] - 1, ((counts - expected) ** 2 / expected).sum()) > LEVEL / tests:
        return None
    # Noise alone makes the shares of many small bins differ, so each difference is shrunk by its variance.
    variances = (counts.sum(axis=0) / rows.sum()) * (1 - counts.sum(axis=0) / rows.sum()) * (1 / rows).sum()
    distance = float(np.sqrt(np.maximum(np.diff(counts / rows, axis=0) ** 2 - variances, 0)).sum() / 2)
    return distance if distance >= LEAST_DISTANCE else None
