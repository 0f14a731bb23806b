"""Cluster-robust variance: the CR2 estimator, with the degrees of freedom of Bell and McCaffrey (2002)."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from evalreport.core.rows import Floats, Rows
from evalreport.stats.design import Clustering
from evalreport.stats.influence import Expansion
from evalreport.stats.scored import Scored

MOST_CORRELATION = 0.6  # between neighbouring blocks of time; so few blocks cannot tell more from a trend


@dataclass(frozen=True)
class ClusterSums:
    """A metric's influence values, added up within each cluster. A leading axis holds the points of a curve."""

    influence: Floats
    leverage: Floats  # each cluster's share of the rows that bear on the metric
    is_serial: bool

    @classmethod
    def of(cls, expansion: Expansion, sample: Rows, clustering: Clustering) -> "ClusterSums":
        """The sums over each cluster."""
        cell, codes, count = expansion.cells.locate(), clustering.codes, clustering.count
        of_cells = np.vstack([_cell_leverage(expansion), expansion.slope])
        if (cells := of_cells.shape[1]) * count < len(codes):  # few clusters: one pass over the rows serves every sum
            sums = of_cells @ np.bincount(codes * cells + cell, sample.weight, count * cells).reshape(count, cells).T
        else:
            of_rows = (each.take(cell) for each in of_cells)
            sums = np.array([np.bincount(codes, it if sample.weight is None else it * sample.weight) for it in of_rows])
        return cls(sums[1:].reshape(*expansion.slope.shape[:-1], -1), sums[0] / sums[0].sum(), clustering.is_serial)

    def __sub__(self, other: "ClusterSums") -> "ClusterSums":
        return ClusterSums(self.influence - other.influence, (self.leverage + other.leverage) / 2, self.is_serial)

    @property
    def is_one_cluster(self) -> bool:
        """Whether a single cluster bears the whole metric, which leaves no variance between clusters to see."""
        return bool(self.leverage.max() > 1 - 1e-9)

    @property
    def variance(self) -> Any:
        """The variance of the metric. Centring on the estimate shrinks each cluster's sum by its leverage."""
        centred = self.influence - self.influence.sum(axis=-1, keepdims=True) * self.leverage
        variance = centred**2 @ (1 / (1 - self.leverage))
        if not self.is_serial:
            return variance
        # The long-run variance of an AR(1) series (Andrews and Monahan, 1992).
        lagged = (centred[..., 1:] * centred[..., :-1]).sum(axis=-1)
        correlation = np.clip(lagged / np.maximum((centred**2).sum(axis=-1), 1e-300), 0, MOST_CORRELATION)
        return variance * (1 + correlation) / (1 - correlation)

    @property
    def freedom(self) -> float:
        """One less than the number of clusters if they are equal, and fewer the more they differ."""
        h = self.leverage
        q = h**2 / (1 - h)
        return max(1.0, 1 / float(h @ h + q @ (q.sum() - q)))


def cluster_sums(expansion: Expansion, scored: Scored) -> list[ClusterSums]:
    """For each way in which the rows are clustered."""
    clusterings = scored.design.clusterings
    if expansion.is_jackknife:
        return [ClusterSums(*sums, it.is_serial) for sums, it in zip(expansion.by_cluster, clusterings, strict=True)]
    return [ClusterSums.of(expansion, scored.sample, each) for each in clusterings]


def _cell_leverage(expansion: Expansion) -> Floats:
    """For a unit of weight in each cell. A stratum counts by its part of the variance, which may be none."""
    cells, squares = expansion.cells, (np.atleast_2d(expansion.slope) ** 2).mean(axis=0)
    bears = squares > 1e-18 * squares.max()
    variance, weight = (np.bincount(cells.strata, part) for part in (squares * cells.square, bears * cells.weight))
    leverage = np.asarray(bears * (variance / np.where(weight > 0, weight, 1))[cells.strata])
    return leverage if leverage @ cells.weight > 0 else np.ones(len(squares))
