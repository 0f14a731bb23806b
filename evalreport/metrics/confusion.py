"""The confusion matrix, which is all that label metrics need."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from evalreport.predictions import Codes, Floats

_CHUNK = 1 << 16  # rows; small enough to stay in the processor's cache


class Counts(NamedTuple):
    """Each class against the rest. The last axis is the class."""

    tp: Any
    fp: Any
    fn: Any
    tn: Any

    @classmethod
    def of(cls, matrix: Floats) -> "Counts":
        """The counts of a matrix whose rows are the truth."""
        tp = matrix.diagonal()
        wrong = matrix - np.diag(tp)
        fp, fn = wrong.sum(axis=0), wrong.sum(axis=1)
        tn = matrix.sum() - tp - fp - fn
        return cls(tp, fp, fn, np.where(tn > 1e-13 * matrix.sum(), tn, 0.0))  # rounding must not invent a row

    @property
    def actual(self) -> Any:
        """The weight that is in the class."""
        return self.tp + self.fn

    @property
    def flagged(self) -> Any:
        """The weight that was predicted to be."""
        return self.tp + self.fp


@dataclass(frozen=True)
class Confusion:
    """Sums of weights, and of squared weights, by true class (rows) and predicted class (columns)."""

    weight: Floats
    square: Floats

    @classmethod
    def of(cls, truth: Codes, predicted: Codes, weight: Floats | None, n_classes: int) -> "Confusion":
        """Count the rows."""
        size = n_classes**2
        sums = np.zeros((2, size))
        step = max(_CHUNK, 4 * size)
        for start in range(0, len(truth), step):
            rows = slice(start, start + step)
            cell = cell_of(truth[rows], predicted[rows], n_classes)
            if weight is None:
                sums += np.bincount(cell, minlength=size)
            else:
                sums += np.bincount(cell, weight[rows], size), np.bincount(cell, weight[rows] ** 2, size)
        return cls(*sums.reshape(2, n_classes, n_classes))

    @cached_property
    def counts(self) -> Counts:
        """Each class against the rest."""
        return Counts.of(self.weight)

    @cached_property
    def _squares(self) -> Counts:
        return Counts.of(self.square)

    def against_rest(self, label: int) -> "Confusion":
        """The two-class matrix in which `label` is class 1."""
        weight, square = (
            np.array([[c.tn[label], c.fp[label]], [c.fn[label], c.tp[label]]]) for c in (self.counts, self._squares)
        )
        return Confusion(weight, square)


def cell_of(truth: Codes, predicted: Codes, n_classes: int) -> Codes:
    """Each row's place in the flattened matrix."""
    return truth.astype(np.intp) * n_classes + predicted
