"""How each family of estimators grows with its input: the terms of its complexity, without their constants.

`init` reads this too, so it imports no estimator. A parameter that is absent or None has its library's default.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from itertools import pairwise
from math import exp, log2, sqrt
from typing import Any, NamedTuple, Self

import numpy as np

Parameters = Mapping[str, Any]

FLOAT = 8  # bytes
NODE = 64  # bytes of a node of scikit-learn's trees, beside its value for each stratum
UNLIMITED = 1e12
MOST_COLUMNS_IN_A_TREE = 15  # of neighbours; with more, scikit-learn computes every distance


@dataclass(frozen=True)
class Extent:
    """The size of an estimator's input, after encoding."""

    rows: float
    columns: float
    strata: int
    nonzero: float | None = None  # in each row, if the matrix is sparse
    shares: tuple[float, ...] = ()  # of the strata, unless they are equal

    def with_rows(self, share: float) -> Self:
        """A share of its rows."""
        return replace(self, rows=max(self.rows * share, 1))

    @property
    def perplexity(self) -> float:
        """The number of equal strata that would be as hard to guess."""
        return 2 ** -sum(share * log2(share) for share in self.shares if share) if self.shares else self.strata

    @property
    def filled(self) -> float:
        """The stored values in each row."""
        return self.columns if self.nonzero is None else min(self.nonzero, self.columns)

    @property
    def scores(self) -> int:
        """The linear scores, or boosted trees in each round, that the strata take."""
        return self.strata if self.strata > 2 else 1

    @property
    def size(self) -> float:
        """Bytes. A sparse matrix keeps an index beside each value."""
        return self.rows * self.filled * (FLOAT if self.nonzero is None else FLOAT + 4)


class Terms(NamedTuple):
    """Counts of operations, each of which has a measured rate, and bytes."""

    fit: tuple[float, ...]
    apply: tuple[float, ...]  # for each row predicted
    working: float  # held during the fit alone
    kept: float = 0  # by the fitted estimator
    scratch: float = 0  # for each row predicted


def amount(params: Parameters, default: float, *names: str, of: float = 1) -> float:
    """The first of some synonyms that is a positive number. Given `of`, a float up to 1 is a share of that."""
    for value in map(params.get, names):
        if isinstance(value, int | float | np.integer | np.floating) and value > 0:
            is_share = value <= 1 and isinstance(value, float | np.floating)
            return float(value * of if is_share else UNLIMITED if value > UNLIMITED else value)
    return default


def _trees(x: Extent, params: Parameters, trees: float, rows: float, tried: Any, *, at_random: bool) -> Terms:
    """CART sorts `tried` columns at each level, and scores each cut over all strata. Random cuts need neither."""
    named = {"sqrt": sqrt(x.columns), "log2": log2(x.columns + 1)}
    tried = min(named.get(str(tried)) or amount({"": tried}, x.columns, "", of=x.columns), x.columns)
    most = min(
        rows / (1.4 * amount(params, 1, "min_samples_leaf", of=x.rows)),
        rows * 2.5 / amount(params, 2, "min_samples_split", of=x.rows),
        2 ** min(amount(params, 60, "max_depth"), 60),
        amount(params, UNLIMITED, "max_leaf_nodes"),
    )
    # Leaves for each row: of a usual target, for the time, and of a hard one, for the memory, which must not run out.
    usual = (0.9 if at_random else 0.7) * (1 - x.perplexity ** (-0.8 if at_random else -0.4))
    hard = max(usual, min((1.1 if at_random else 0.65) * (1 - 1 / x.perplexity), 0.9))
    leaves = min(rows * usual, most)
    # A word splits off few rows, so trees of text are deep.
    depth = min(log2(leaves + 1) if x.nonzero is None else sqrt(leaves + 1), amount(params, UNLIMITED, "max_depth"))
    visits = trees * rows * depth * tried * x.filled / x.columns
    sorts, cuts = (visits, 0) if at_random else (visits * log2(rows + 1), visits * x.strata)
    searches = 0 if x.nonzero is None else trees * leaves * tried * log2(x.columns + 1)
    fit = (trees, trees * x.rows, sorts, cuts, trees * leaves * x.strata, searches)
    kept = trees * 2 * min(rows * hard, most) * (NODE + FLOAT * x.strata)
    return Terms(fit, (trees * depth, trees * x.strata), x.size / 2 + 80 * x.rows + kept / trees, kept)


def tree(x: Extent, params: Parameters) -> Terms:
    return _trees(x, params, 1, x.rows, params.get("max_features"), at_random=False)


def forest(x: Extent, params: Parameters, *, at_random: bool = False) -> Terms:
    drawn = amount(params, x.rows, "max_samples", of=x.rows)
    distinct = x.rows * (1 - exp(-drawn / x.rows)) if params.get("bootstrap", not at_random) else x.rows
    trees, tried = amount(params, 100, "n_estimators"), params.get("max_features", "sqrt")
    return _trees(x, params, trees, distinct, tried, at_random=at_random)


def random_cuts(x: Extent, params: Parameters) -> Terms:
    return forest(x, params, at_random=True)


def exact_boosting(x: Extent, params: Parameters) -> Terms:
    trees, depth = amount(params, 100, "n_estimators") * x.scores, amount(params, 3, "max_depth")
    rows = x.rows * amount(params, 1, "subsample")
    fit = (trees, trees * x.rows, trees * rows * log2(rows + 1) * min(depth, log2(rows + 1)) * x.filled)
    return Terms(fit, (trees * depth,), x.size + 4 * FLOAT * x.rows * x.scores)


def _histograms(x: Extent, rounds: float, leaves: float) -> Terms:
    """Each leaf scans a histogram of each column, and each level passes over the rows."""
    trees, leaves = rounds * x.scores, min(leaves, 1 + x.rows / 20)
    depth, used = log2(leaves + 1), min(x.columns, x.rows * x.filled / 200)  # rare words are never split on
    passes = trees * x.rows * depth
    fit = (trees * leaves, trees * leaves * used, passes, passes * x.filled, x.rows * x.filled)
    working = 1.5 * x.size + 3 * FLOAT * x.rows * x.scores + leaves * used * 256 * 20
    return Terms(fit, (trees * depth,), working, trees * 2 * leaves * NODE)


def _leaves(params: Parameters, leaves: float, depth: float) -> float:
    most = amount(params, leaves, "max_leaf_nodes", "num_leaves", "max_leaves")
    return min(most, 2 ** min(amount(params, depth, "max_depth", "depth"), 60))


def histogram_boosting(x: Extent, params: Parameters) -> Terms:
    rounds, stopping = amount(params, 100, "max_iter"), params.get("early_stopping", "auto")
    if stopping is True or (stopping == "auto" and x.rows > 10_000):
        rounds = min(rounds, 10 + 7 / amount(params, 0.1, "learning_rate"))
    return _histograms(x, rounds, _leaves(params, 31, 60))


def lightgbm(x: Extent, params: Parameters) -> Terms:
    return _histograms(x, amount(params, 100, "num_iterations", "n_estimators"), _leaves(params, 31, 60))


def xgboost(x: Extent, params: Parameters) -> Terms:
    rounds = amount(params, 100, "n_estimators") * amount(params, 1, "num_parallel_tree")
    return _histograms(x, rounds, min(_leaves(params, UNLIMITED, 6), 1 + x.rows / x.strata / 20))


def catboost(x: Extent, params: Parameters) -> Terms:
    rounds = amount(params, 1000, "iterations", "n_estimators", "num_boost_round", "num_trees")
    terms = _histograms(x, rounds, _leaves(params, UNLIMITED, 6))
    return terms._replace(fit=(*terms.fit, rounds * x.rows * x.filled, rounds * x.rows * x.scores**2))


def _passes(x: Extent, passes: float) -> Terms:
    """A linear model that is fitted by passes over the rows."""
    cells = x.rows * x.filled
    is_sparse = x.nonzero is not None
    each = (1, x.rows * x.scores, cells, cells * x.scores * (1 + 9 * is_sparse), x.columns * x.scores)
    return Terms(tuple(passes * term for term in each), (x.filled * x.scores, x.strata), x.size / 4)


def logistic(x: Extent, params: Parameters) -> Terms:
    terms = _passes(x, min(amount(params, 100, "max_iter"), 10 * log2(x.strata) + 12 * x.filled**0.4))
    return terms._replace(working=FLOAT * x.scores * (2.2 * x.rows + 40 * x.columns) + 50 * x.rows)


def stochastic(x: Extent, params: Parameters) -> Terms:
    return _passes(x, min(amount(params, 1000, "max_iter"), 10 * log2(x.filled + 1)))


def liblinear(x: Extent, params: Parameters) -> Terms:
    return stochastic(x, params)._replace(working=16 * x.rows * (x.filled + 6))


def ridge(x: Extent, params: Parameters) -> Terms:
    cells = x.rows * x.filled
    gram = cells * (min(x.rows, x.columns) if x.nonzero is None else 2000 * x.scores)  # or conjugate gradients
    working = 2 * x.size + 3 * FLOAT * x.rows * x.scores
    return Terms((1, cells, gram, x.rows * x.scores), (x.filled * x.scores, x.strata), working)


def discriminant(x: Extent, params: Parameters) -> Terms:
    cells = x.rows * x.columns
    fit = (1, cells, cells * min(x.rows, x.columns), x.rows * x.strata)
    return Terms(fit, (x.columns * x.scores, x.strata), 5 * FLOAT * cells)


def quadratic(x: Extent, params: Parameters) -> Terms:
    cells, square = x.rows * x.columns, x.strata * x.columns**2
    fit = (x.strata, cells, cells * x.columns, x.rows * x.strata, square * x.columns)
    return Terms(fit, (square, x.strata * x.columns, x.strata), 2 * x.size / x.strata, FLOAT * square)


def bayes(x: Extent, params: Parameters) -> Terms:
    return Terms((x.strata, x.rows * x.filled, x.rows * x.strata), (x.filled * x.strata, x.strata), x.size)


def kernel_machine(x: Extent, params: Parameters) -> Terms:
    """libsvm, with a fixed share of the rows as support vectors. It votes over every pair of strata."""
    pairs, vectors = x.strata**2 / 2, x.rows * (1 - 1 / x.perplexity)
    work = x.rows * vectors * (4.2 if params.get("probability") is True else 1)  # five more fits, on 80% of the rows
    work *= max(amount(params, 1, "C"), 1) ** (0.7 if params.get("kernel") == "linear" else 0.3)
    work = min(work, 2 * pairs * x.rows * amount(params, UNLIMITED, "max_iter"))
    spill = min(x.rows / x.strata / 10_000, 1)  # past the cache, kernels are computed again
    dense, merged = (x.columns, 0) if x.nonzero is None else (0, x.filled)  # sparse rows are merged by index
    fit = (pairs, work, work * dense, work * merged, work * spill)
    cache = min(amount(params, 200, "cache_size") * 2**20, 4 * (2 * x.rows / x.strata) ** 2)
    kept = x.size + 2 * FLOAT * vectors * x.strata
    apply = (vectors, vectors * dense, vectors * merged, vectors * x.strata, pairs)
    return Terms(fit, apply, cache, kept, 3 * FLOAT * pairs)


def neighbours(x: Extent, params: Parameters) -> Terms:
    """A k-d tree prunes less with each column."""
    if x.columns <= MOST_COLUMNS_IN_A_TREE and x.nonzero is None and params.get("algorithm") != "brute":
        visited = min(x.rows, 4 * sqrt(amount(params, 5, "n_neighbors")) * x.rows ** min(0.1 + x.columns / 18, 0.85))
        return Terms((x.rows, x.rows * x.columns * log2(x.rows + 1)), (visited * x.columns, 0, 0, 0), 0, 1.5 * x.size)
    apply = (0, x.rows, x.rows * x.columns, 0) if x.nonzero is None else (0, 0, 0, x.rows)
    return Terms((x.rows, 0), apply, 0, x.size)


def network(x: Extent, params: Parameters) -> Terms:
    sizes = params.get("hidden_layer_sizes", 100)
    hidden = [amount({"": it}, 100, "") for it in (sizes if isinstance(sizes, list | tuple) else [sizes])]
    layers = [x.filled, *hidden, x.scores]
    weights = sum(before * after for before, after in pairwise(layers))
    stored = weights + (x.columns - x.filled) * layers[1]
    # It stops when the loss settles, which takes fewer passes over more rows.
    seen = x.rows * min(amount(params, 200, "max_iter"), 30 if params.get("early_stopping") else 25e3 / sqrt(x.rows))
    batches = seen / min(amount(params, 200, "batch_size"), x.rows)
    fit = (batches * len(layers), batches * stored, seen * weights, seen * sum(layers[1:]))
    units = sum(layers[1:])
    return Terms(fit, (weights, units), x.size + 2 * x.rows * x.scores, 6 * FLOAT * stored, FLOAT * units)


def gaussian_process(x: Extent, params: Parameters) -> Terms:
    square = x.scores * x.rows**2
    apply = (square, x.scores * x.rows * x.columns)
    return Terms((square, square * x.rows), apply, 4 * FLOAT * x.rows**2, FLOAT * square, 3 * FLOAT * x.rows)
