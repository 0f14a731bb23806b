"""A score column sorted once. Every curve, threshold and ranking metric is read from its cumulative counts."""

from bisect import bisect_left
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from evalreport.core.rows import Codes, Floats, Mask

_CHUNK = 1 << 14  # cells; small enough to stay in the processor's cache
# Where a coarse ranking cuts each class: evenly, and ever more finely towards both ends, where large losses lie.
_TAIL = np.geomspace(1e-7, 1e-2, 40)
_QUANTILES = np.concatenate([_TAIL, np.linspace(0, 1, 257), 1 - _TAIL])


@dataclass(eq=False, repr=False)
class Ranking:
    """Cells of rows, from the highest score down. Entry j of a cumulative array covers the first j cells."""

    score: Floats  # the lowest score in each cell
    typical: Floats  # the middle one
    tp: Floats  # cumulative weight of positives
    fp: Floats
    tp_square: Floats  # cumulative squared weights
    fp_square: Floats

    @classmethod
    def of(cls, score: Floats, is_positive: Mask, weight: Floats | None) -> "Ranking":
        """One cell for each distinct score."""
        if score.strides == (0,):  # one constant, broadcast
            sums = [_sums(weight, side) for side in (is_positive, ~is_positive)]
            tp, tp_square, fp, fp_square = (np.array([0.0, total]) for side in sums for total in side)
            return cls(score[:1], score[:1], tp, fp, tp_square, fp_square)
        return cls._of_counts(score, is_positive) if weight is None else cls._of_weights(score, is_positive, weight)

    @classmethod
    def _of_counts(cls, score: Floats, is_positive: Mask) -> "Ranking":
        """Sorting values is several times faster than sorting indices, and unweighted rows need no more."""
        rising = np.negative(score)
        positives = rising.compress(is_positive)
        rising.sort()
        positives.sort()
        tp, fp, cells = np.zeros(len(score) + 1), np.zeros(len(score) + 1), 0
        for start in range(0, len(score), _CHUNK):  # in place: at ten million rows, new arrays cost more than the sort
            ends = start + _run_ends(rising[start : start + _CHUNK + 1])[1:]
            ends = ends[ends <= start + _CHUNK]
            if not len(ends):
                continue
            distinct, here = rising[ends - 1], slice(cells + 1, cells + 1 + len(ends))
            found = positives[int(tp[cells]) : positives.searchsorted(distinct[-1], "right")]
            tp[here] = tp[cells] + np.bincount(distinct.searchsorted(found), minlength=len(ends)).cumsum()
            fp[here] = ends - tp[here]
            rising[cells : cells + len(ends)] = -distinct
            cells += len(ends)
        distinct, tp, fp = rising[:cells], tp[: cells + 1], fp[: cells + 1]
        return cls(distinct, distinct, tp, fp, tp, fp)

    @classmethod
    def _of_weights(cls, score: Floats, is_positive: Mask, weight: Floats) -> "Ranking":
        order = np.argsort(score)[::-1]
        falling, weight = score[order], weight[order]
        ends = _run_ends(falling)
        positive = weight * is_positive[order]
        negative = weight - positive
        sums = (cumulative(side)[ends] for side in (positive, negative, positive**2, negative**2))
        distinct = falling[ends[:-1]]
        return cls(distinct, distinct, *sums)

    @property
    def size(self) -> int:
        """The number of cells."""
        return len(self.score)

    @cached_property
    def positive(self) -> Floats:
        """The weight of positives in each cell."""
        return self.tp[1:] - self.tp[:-1]

    @cached_property
    def negative(self) -> Floats:
        """The weight of negatives in each cell."""
        return self.fp[1:] - self.fp[:-1]

    @property
    def positives(self) -> float:
        """The weight of all positives."""
        return float(self.tp[-1])

    @property
    def negatives(self) -> float:
        """The weight of all negatives."""
        return float(self.fp[-1])

    @property
    def weight(self) -> float:
        """The weight of all rows."""
        return self.positives + self.negatives

    @property
    def span(self) -> float:
        """The weight of the rows in a view."""
        return float(self.tp[-1] - self.tp[0] + self.fp[-1] - self.fp[0])

    def cells(self, start: int, stop: int) -> "Ranking":
        """A view of some neighbouring cells, whose cumulative arrays do not start at zero."""
        sums = (side[start : stop + 1] for side in (self.tp, self.fp, self.tp_square, self.fp_square))
        return Ranking(self.score[start:stop], self.typical[start:stop], *sums)

    def total(self, term: Callable[["Ranking"], Any]) -> Any:
        """The sum of `term` over runs of cells, so that no temporary array is as long as the ranking."""
        if self.size <= _CHUNK:
            return term(self)
        return sum(term(self.cells(start, start + _CHUNK)) for start in range(0, self.size, _CHUNK))

    def flagged_by(self, cutoffs: Any) -> Any:
        """How many cells have a score of at least each cut-off."""
        return self.size - _search_falling(self.score, cutoffs)

    def locate(self, score: Floats) -> Codes:
        """The cell of each row."""
        if self.size == 1:
            return np.zeros(len(score), np.int32)
        return np.searchsorted(-self.score, -score).astype(np.int32)

    def merged(self, ends: Codes) -> "Ranking":
        """The ranking with its cells joined, so that they end at `ends` only."""
        ends = np.sort(np.concatenate([[0, self.size], ends]))
        ends = ends[_run_ends(ends)[:-1]]  # `np.unique` hashes, which is many times slower
        sums = (side[ends] for side in (self.tp, self.fp, self.tp_square, self.fp_square))
        return Ranking(self.score[ends[1:] - 1], self.typical[(ends[:-1] + ends[1:] - 1) // 2], *sums)

    def compact(self) -> "Ranking":
        """Runs of negatives joined into one cell each. No ranking metric or curve changes."""
        with_positives = np.flatnonzero(self.tp[1:] > self.tp[:-1])
        return self.merged(np.concatenate([with_positives, with_positives + 1]))

    def coarse(self, above: int) -> "Ranking":
        """Some hundreds of cells, if there are more than `above`: enough for a variance or a drawing."""
        if self.size <= above:
            return self
        ends = np.concatenate([side.searchsorted(_QUANTILES * side[-1]) for side in (self.tp, self.fp)])
        return self.merged(np.concatenate([ends, np.maximum(ends - 1, 0)]))  # a large tie keeps a cell to itself

    def plus(self, positive: Floats, negative: Floats) -> "Ranking":
        """The ranking with more weight in each cell."""
        tp, fp = self.tp + cumulative(positive), self.fp + cumulative(negative)
        return Ranking(self.score, self.typical, tp, fp, self.tp_square, self.fp_square)


class Mirrored(Ranking):
    """A ranking as the other of two classes sees it. Its arrays are made only if a formula needs them whole."""

    def __init__(self, source: Ranking) -> None:
        self.source = source

    def __getattr__(self, array: str) -> Floats:
        return getattr(self._whole, array)  # type: ignore[no-any-return]

    @cached_property
    def _whole(self) -> Ranking:
        return self.cells(0, self.size)

    @property
    def size(self) -> int:
        """The number of cells."""
        return self.source.size

    @property
    def positives(self) -> float:
        """The weight of all positives."""
        return self.source.negatives

    @property
    def negatives(self) -> float:
        """The weight of all negatives."""
        return self.source.positives

    def cells(self, start: int, stop: int) -> Ranking:
        """Some neighbouring cells."""
        whole, part = self.source, self.source.cells(max(self.size - stop, 0), self.size - start)
        fields = "fp", "tp", "fp_square", "tp_square"
        sums = (getattr(whole, field)[-1] - getattr(part, field)[::-1] for field in fields)
        return Ranking(-part.score[::-1], -part.typical[::-1], *sums)


def cumulative(values: Floats) -> Floats:
    """Running sums, from zero."""
    sums = np.zeros(len(values) + 1)
    np.cumsum(values, out=sums[1:])
    return sums


def _run_ends(ordered: Floats | Codes) -> Codes:
    """Zero, then the place after each run of equal values."""
    changes = np.ones(len(ordered) + 1, dtype=bool)
    np.not_equal(ordered[1:], ordered[:-1], out=changes[1:-1])
    return np.flatnonzero(changes)


def _sums(weight: Floats | None, rows: Mask) -> tuple[float, float]:
    if weight is None:
        return (float(np.count_nonzero(rows)),) * 2
    weight = weight[rows]
    return float(weight.sum()), float(weight @ weight)


def _search_falling(falling: Floats, values: Any) -> Any:
    """How many of `falling` are below each value. NumPy would copy a reversed view before searching it."""
    rising = falling[::-1]
    return np.array([bisect_left(rising, value) for value in values], dtype=np.intp)
