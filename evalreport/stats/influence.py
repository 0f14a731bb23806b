"""A metric's influence function: its first-order expansion in the rows' weights, from which
every interval and paired test follows.

This is the delta method, or infinitesimal jackknife: what resampling the rows would find, without the resamples.
Rows that a metric cannot tell apart share a cell, so the work depends on the number of cells and not of rows.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np

from evalreport.core.rows import Codes, Floats, Rows


class Undefined(Exception):
    """A metric has no value here. The message is the reason, for the reader."""


@dataclass(frozen=True)
class Cells:
    """A partition of the rows."""

    weight: Floats
    square: Floats  # the sum of the squared weights
    strata: Codes
    locate: Callable[[], Codes]  # the cell of each row; only groups and paired tests need it

    @classmethod
    def of_rows(cls, sample: Rows) -> "Cells":
        """Each row in a cell of its own."""
        weight = np.ones(len(sample.strata)) if sample.weight is None else sample.weight
        return cls(weight, weight * weight, sample.strata, lambda: np.arange(len(weight)))


@dataclass(frozen=True)
class Expansion:
    """How a metric moves with the weight of each cell. A leading axis holds the points of a curve.

    For an interval, the counts are first padded with pseudo-counts of each kind of outcome. A test set without
    a single mistake then still has a spread, and the spread is right for the mistakes that it might have held.
    """

    cells: Cells
    slope: Floats  # at the padded counts
    centre: Any  # the metric at the padded counts
    padding: Any = 0.0  # the variance that the padding adds
    dilution: Any = 1.0  # padded over real weight: it undoes the variance shrinkage caused by the pseudo-counts
    bias: Any = 0.0  # how far above the truth a small sample may put the estimate; negative for below
    floor: float = 0.0  # one over the most rows that the estimate can be worth, however little they vary
    is_jackknife: bool = False  # the cells are blocks of rows, each with one weight
    by_cluster: Sequence[tuple[Floats, Floats]] = ()  # a jackknife's influences and leverages, for each clustering

    @classmethod
    def padded(cls, cells: Cells, slope: Floats, centre: Any, extra: Floats, unit: Floats) -> "Expansion":
        """An expansion whose cells were padded with `extra` weight, in rows that weigh `unit` each."""
        padding = slope**2 * (extra * unit)
        real = np.bincount(cells.strata, cells.weight)
        of_stratum = 1 + np.bincount(cells.strata, extra) / np.where(real > 0, real, np.inf)
        parts = padding + slope**2 * cells.square
        dilution = (parts @ of_stratum[cells.strata]) / np.maximum(parts.sum(axis=-1), 1e-300)
        return cls(cells, slope, centre, padding.sum(axis=-1), dilution)

    @property
    def variance(self) -> Any:
        """What the real rows contribute, if they are independent."""
        return self.slope**2 @ self.cells.square

    def row_slopes(self) -> Floats:
        """The slope of each row."""
        return self.slope[..., self.cells.locate()]


class Formula(Protocol):
    """The arithmetic of a metric, on its task's own kind of `Scored`. `average` is that of `Metric.average`."""

    def value(self, scored: Any, average: str | None) -> Any:
        """The exact value on all rows. Raises `Undefined`."""

    def expand(self, scored: Any, average: str | None, pad: float) -> Expansion:
        """The expansion, with `pad` times the usual padding."""
