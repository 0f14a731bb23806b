"""Folds, and the ways in which some rows can be cut into them."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from evalreport.core.rows import Codes, Mask, Rows
from evalreport.results.inputs import SplitInfo
from evalreport.stats.sampling import stratified_ranks

INNER_FOLDS = 3


@dataclass(frozen=True)
class Fold:
    """Places in the dataset. Training rows keep scikit-learn's order, on which a forest's draws depend."""

    train: Codes
    test: Codes


@dataclass(frozen=True)
class Split:
    """The folds of one evaluation, repeat after repeat. There are none when every row is scored as it is."""

    folds: list[Fold]
    info: SplitInfo

    @property
    def first_repeat(self) -> list[Fold]:
        """Folds whose test rows do not overlap."""
        return self.folds[: self.info.folds]


@dataclass(frozen=True)
class Subset:
    """Some rows of the dataset, with all that decides how they may be split."""

    index: Codes
    sample: Rows
    time: NDArray[Any] | None

    def take(self, places: Codes) -> Self:
        """Some of these rows."""
        time = None if self.time is None else self.time[places]
        return replace(self, index=self.index[places], sample=self.sample.take(places), time=time)

    def fold(self, train: Mask, test: Mask) -> Fold:
        """A fold of these rows. A group that reaches into the test rows gives up its training rows."""
        if self.sample.group is not None:
            train = train & ~np.isin(self.sample.group, self.sample.group[test])
        return Fold(self.index[train], self.index[test])

    def random_folds(self, count: int, rng: np.random.Generator, *, stratify: bool = True) -> list[Fold]:
        """Random folds of whole groups."""
        number = stratified_ranks(self.sample, rng, stratify=stratify) % count
        return [self.fold(number != each, number == each) for each in range(count)]

    def time_blocks(self, count: int) -> Codes:
        """Each row's block, of so many that follow each other in time. Ties stay together."""
        assert self.time is not None
        return np.sort(self.time).searchsorted(self.time) * count // len(self.index)

    def folds_in_time(self, sizes: list[int]) -> list[Fold]:
        """The latest rows in blocks of these sizes, each trained on all before it. Ties in time stay together."""
        assert self.time is not None
        _, moment, counts = np.unique(self.time, return_inverse=True, return_counts=True)
        rows_before = np.cumsum(counts) - counts
        starts = [0]
        for block in range(len(sizes)):
            nearest = int(np.abs(rows_before - (len(moment) - sum(sizes[block:]))).argmin())
            room_for_the_rest = len(counts) - (len(sizes) - block)
            starts.append(max(min(nearest, room_for_the_rest), starts[-1] + 1))
        blocks = zip(starts[1:], [*starts[2:], len(counts)], strict=True)
        return [self.fold(moment < start, (moment >= start) & (moment < end)) for start, end in blocks]

    def forward_folds(self, count: int) -> list[Fold]:
        """Where no times tie, the rows of scikit-learn's TimeSeriesSplit."""
        return self.folds_in_time([len(self.index) // (count + 1)] * count)

    def inner_folds(self, seed: int) -> list[Fold]:
        """Folds for tuning within training rows, the latest first. Those that cannot be used are left out."""
        if self.time is not None:
            folds = self.forward_folds(INNER_FOLDS)[::-1]
        else:
            folds = self.random_folds(INNER_FOLDS, np.random.default_rng(seed))
        return [fold for fold in folds if len(fold.test) and len(fold.train)]
