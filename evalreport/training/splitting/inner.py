"""Folds for the estimators that cross-validate inside their own `fit`: calibration, stacking and searches.

Left alone, they would put a subject on both sides of a split. scikit-learn's metadata routing could bring them the
groups, but several of them drop those, so each is given a splitter that knows the rows.
"""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.model_selection import check_cv

from evalreport.core.rows import Codes
from evalreport.training.estimators.inspection import estimators_in, is_a, is_sampler
from evalreport.training.estimators.trust import library_of
from evalreport.training.splitting.folds import Fold, Subset

PART_FOLDS = 5  # as in scikit-learn
UNSEEN_ROWS = (
    "A part of it cross-validates on rows that were resampled, so those inner folds could not keep groups or times "
    "together. The rows that it is scored on are not affected."
)


@contextmanager
def inner_splits(estimator: Any, rows: Subset, truth: NDArray[Any], seed: int, notes: list[str]) -> Iterator[None]:
    """Within the block, the parts of an estimator that have a `cv` keep to the groups and the times of its rows."""
    if rows.sample.group is None and rows.time is None:
        yield
        return
    parts = estimators_in(estimator)
    is_resampled = any(is_sampler(part) or is_a(part, "BaseBagging") for part in parts)
    known = KnownRows(replace(rows, index=np.arange(len(truth))), is_resampled)
    known.add(truth, known.everything)
    for part in parts:
        if count := _folds_wanted(part):
            predicts_every_row = is_a(part, "CalibratedClassifierCV", "_BaseStacking")
            part.cv = RowSplitter(known, count, predicts_every_row, seed)
    yield
    notes += [UNSEEN_ROWS] * known.missed


def with_copies_grouped(rows: Subset, drawn: Codes) -> Subset:
    """Rows that were drawn with replacement, in which the copies of one row stay together."""
    taken = rows.take(drawn)
    return taken if taken.sample.group is not None else replace(taken, sample=replace(taken.sample, group=drawn))


def _folds_wanted(part: Any) -> int | None:
    """None for a part with no `cv`, with one that takes only a number, or with folds that its user has fixed."""
    if library_of(type(part)) != "sklearn" or is_a(part, "TargetEncoder") or "cv" not in vars(part):
        return None
    if part.cv is None or isinstance(part.cv, int):
        return part.cv or PART_FOLDS
    is_random = is_a(part.cv, "KFold", "StratifiedKFold") and part.cv.shuffle
    return getattr(part.cv, "n_splits", PART_FOLDS) if is_random or is_a(part.cv, "GroupsConsumerMixin") else None


@dataclass
class KnownRows:
    """The sets of rows that a splitter may be asked to split, recognised by the sequence of their targets.

    They are all the rows and, for a part within another part, the training rows of the outer folds.
    """

    everything: Subset
    is_resampled: bool
    by_target: dict[bytes, Subset | None] = field(default_factory=dict)  # None where two sets share the sequence
    missed: bool = False

    def add(self, truth: NDArray[Any], rows: Subset) -> None:
        """Remember a set of rows."""
        other = self.by_target.setdefault(key := _pattern(truth), rows)
        if other is None or not np.array_equal(other.index, rows.index):
            self.by_target[key] = None

    def find(self, truth: NDArray[Any]) -> Subset | None:
        """The rows with this target. One class against the rest has another target, but every row."""
        is_whole = len(truth) == len(self.everything.index) and not self.is_resampled
        rows = self.everything if is_whole else self.by_target.get(_pattern(truth))
        self.missed |= rows is None
        return rows


def _pattern(truth: NDArray[Any]) -> bytes:
    """The same however the classes are coded."""
    return hashlib.sha256(pd.factorize(np.ravel(truth))[0].tobytes()).digest()


@dataclass(eq=False, repr=False)
class RowSplitter:
    """A scikit-learn splitter. Its clones are itself, and it is pickled as its number of folds, without the rows."""

    known: KnownRows
    count: int
    predicts_every_row: bool  # then folds in time are blocks, each predicted from all the others
    seed: int

    def __deepcopy__(self, memo: object) -> Self:
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        return int, (self.count,)

    def get_n_splits(self, X: Any = None, y: Any = None, groups: Any = None) -> int:
        """How many folds `split` gives."""
        return self.count if y is None else len(list(self.split(X, y)))

    def split(self, X: Any, y: Any = None, groups: Any = None) -> Iterator[tuple[Codes, Codes]]:
        """The places of the training and the test rows of each fold."""
        truth = np.asarray(y)
        if (rows := self.known.find(truth)) is None:
            yield from check_cv(self.count, truth, classifier=True).split(X, truth)
            return
        folds = [it for it in self._folds(replace(rows, index=np.arange(len(truth)))) if len(it.test) and len(it.train)]
        for fold in folds:
            self.known.add(truth[fold.train], rows.take(fold.train))
        yield from ((fold.train, fold.test) for fold in folds)

    def _folds(self, rows: Subset) -> list[Fold]:
        if rows.time is not None and not self.predicts_every_row:
            return rows.forward_folds(self.count)
        if (
            rows.time is None or rows.sample.group is not None
        ):  # subjects that span the blocks would leave none to train
            return rows.random_folds(self.count, np.random.default_rng(self.seed))
        block = rows.time_blocks(self.count)
        return [rows.fold(block != each, block == each) for each in range(self.count)]
