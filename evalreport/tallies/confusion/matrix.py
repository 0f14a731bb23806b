"""The confusion matrix, which is all that label metrics need."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from evalreport.core.rows import Codes, Floats

_CHUNK = 1 << 16  # rows; small enough to stay in the processor's cache


class Counts(NamedTuple):
    """Each class against the rest. The last axis is the class.

    Of two classes, a row with no valid answer is a mistake on its own side, and is in no class's precision. Of more, it
    is a false negative of its own class alone.
    """

    tp: Any
    fp: Any
    fn: Any
    tn: Any
    unanswered_positive: Any = 0.0
    unanswered_negative: Any = 0.0

    @classmethod
    def of(cls, matrix: Floats) -> "Counts":
        """The counts of a matrix whose rows are the truth, and whose last column holds the invalid answers."""
        tp = matrix.diagonal()
        wrong = matrix.copy()
        np.fill_diagonal(wrong, 0.0)
        if len(matrix) == 2:
            fn, unanswered = wrong[:, :2].sum(axis=1), wrong[:, 2]
            return cls(tp, fn[::-1], fn, tp[::-1], unanswered, unanswered[::-1])
        fp, fn = wrong.sum(axis=0)[:-1], wrong.sum(axis=1)
        tn = matrix.sum() - tp - fp - fn
        tn = np.where(tn > 1e-13 * matrix.sum(), tn, 0.0)  # rounding must not invent a row
        return cls(tp, fp, fn, tn, 0 * tp, 0 * tp)

    @property
    def actual(self) -> Any:
        """The weight that is in the class."""
        return self.tp + self.missed

    @property
    def rest(self) -> Any:
        """The weight that is not."""
        return self.tn + self.uncleared

    @property
    def flagged(self) -> Any:
        """The weight that was predicted to be in the class."""
        return self.tp + self.fp

    @property
    def missed(self) -> Any:
        """The mistakes among the rows of the class."""
        return self.fn + self.unanswered_positive

    @property
    def uncleared(self) -> Any:
        """The mistakes among the other rows."""
        return self.fp + self.unanswered_negative


@dataclass(frozen=True)
class Confusion:
    """Sums of weights, and of squared weights, by true class (rows) and answer: each class, then none of them."""

    weight: Floats
    square: Floats

    @classmethod
    def of(cls, truth: Codes, predicted: Codes, weight: Floats | None, n_classes: int) -> "Confusion":
        """Count the rows."""
        size = n_classes * (n_classes + 1)
        sums = np.zeros((2, size))
        step = max(_CHUNK, 4 * size)
        for start in range(0, len(truth), step):
            rows = slice(start, start + step)
            cell = cell_of(truth[rows], predicted[rows], n_classes)
            if weight is None:
                sums += np.bincount(cell, minlength=size)
            else:
                sums += np.bincount(cell, weight[rows], size), np.bincount(cell, weight[rows] ** 2, size)
        return cls(*sums.reshape(2, n_classes, n_classes + 1))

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
            np.array([[c.tn, c.fp, c.unanswered_negative], [c.fn, c.tp, c.unanswered_positive]])
            for c in (Counts(*(part[label] for part in whole)) for whole in (self.counts, self._squares))
        )
        return Confusion(weight, square)


def cell_of(truth: Codes, predicted: Codes, n_classes: int) -> Codes:
    """Each row's place in the flattened matrix."""
    return truth.astype(np.intp) * (n_classes + 1) + predicted
