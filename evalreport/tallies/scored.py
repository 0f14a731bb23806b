"""Answers about classes beside the truth, with the tallies that their metrics share."""

import re
import weakref
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from evalreport.core.rows import Codes, Floats, Mask
from evalreport.stats.design import Design
from evalreport.stats.scored import Scored
from evalreport.tallies.confusion.matrix import Confusion
from evalreport.tallies.ranking.ranking import Mirrored, Ranking
from evalreport.tallies.sample import ClassOutput, ClassSample

_FINE_ENOUGH_FOR_INTERVALS = 1_500  # cells
_FINE_ENOUGH_FOR_TESTS = 100_000


class ClassScored(Scored):
    """It provides a confusion matrix of the labels, and a ranking of each class's scores."""

    sample: ClassSample
    output: ClassOutput

    @classmethod
    def of(cls, sample: ClassSample, output: ClassOutput, is_refitted: bool = True) -> "ClassScored":
        """Other rows or answers. Those taken from a part stand alone."""
        return ClassScored(sample, output, is_refitted)

    @cached_property
    def n_classes(self) -> int:
        """Those without rows included."""
        return self.sample.n_classes

    @property
    def default_average(self) -> str:
        """Of two classes, the positive one alone counts."""
        return "positive" if self.is_binary else "macro"

    def has_exact_strata(self, in_units: bool) -> bool:
        """The rows of a class differ only in what a mistake costs, if each has its own cost."""
        return not in_units or self.sample.stake is None

    def standardised_to(self, other: "ClassScored") -> "ClassScored":
        """Rows that have their own costs are also scaled to the other's mean cost in each class."""
        like: ClassScored = super().standardised_to(other)
        if (stake := like.sample.stake) is None:
            return like
        scale = other.sample.class_exposure() / np.where((own := like.sample.class_exposure()) > 0, own, np.inf)
        return self.of(replace(like.sample, stake=stake * scale[like.sample.truth]), like.output)

    @property
    def is_binary(self) -> bool:
        """Whether there are two classes."""
        return self.n_classes == 2

    @property
    def predicted(self) -> Codes:
        """The labels of a model that has them."""
        assert self.output.predicted is not None
        return self.output.predicted

    @property
    def score(self) -> Floats:
        """The scores of a model that has them."""
        assert self.output.score is not None
        return self.output.score

    @property
    def is_positive(self) -> Mask:
        """Which rows are of the positive class."""
        return np.asarray(self.sample.truth == self.sample.positive)

    @cached_property
    def confusion(self) -> Confusion:
        """The confusion matrix."""
        return Confusion.of(self.sample.truth, self.predicted, self.sample.weight, self.sample.n_classes)

    @cached_property
    def ranking(self) -> Ranking:
        """The sorted scores, for two classes."""
        return Ranking.of(self.score, self.is_positive, self.sample.weight)

    @cached_property
    def coarse(self) -> Ranking:
        """The ranking in at most some hundreds of cells."""
        return self.ranking.coarse(_FINE_ENOUGH_FOR_INTERVALS)

    def ranking_to_expand(self, pad: float) -> Ranking:
        """A paired test (no padding) looks at small differences, so it keeps every cell for longer."""
        return self.ranking if not pad and self.ranking.size <= _FINE_ENOUGH_FOR_TESTS else self.coarse

    def locate(self, ranking: Ranking) -> Codes:
        """Each row's cell in one of its rankings, counting the positives' cells before the negatives'."""
        size, kind = ranking.size, np.min_scalar_type(2 * ranking.size)
        return self.cached(
            ("cells", size), lambda: (ranking.locate(self.score) + size * ~self.is_positive).astype(kind)
        )

    def arguments(self, need: str, parameters: Sequence[str]) -> tuple[tuple[Any, Any], dict[str, Any]]:
        """Labels as the data wrote them; beside scores, the classes by number, with 1 for the positive of two."""
        sample = self.sample
        if need != "labels":
            return ((self.is_positive if self.is_binary else sample.truth).astype(int), np.array(self.score)), {}
        labels = _as_written(sample.names or tuple(map(str, range(sample.n_classes))))
        options = {"pos_label": labels[sample.positive].item()} if self.is_binary and "pos_label" in parameters else {}
        return (labels[sample.truth], _answers(labels, self.predicted)), options

    @property
    def parts(self) -> list["ClassScored"]:
        """Each class against the rest. A part is good only while the whole is kept."""
        if not self.is_binary:
            return self._parts
        return [self if label == self.sample.positive else side for label, side in enumerate(self._parts)]

    @cached_property
    def _parts(self) -> list["ClassScored"]:
        kind = _NegativePart if self.is_binary else _Part
        return [kind(weakref.proxy(self), label) for label in range(self.n_classes)]

    @property
    def top_label(self) -> "ClassScored":
        """Two classes as they are; more as the question whether the most likely class is right."""
        return self if self.is_binary else self._top_label

    @cached_property
    def _top_label(self) -> "ClassScored":
        right = self.score.argmax(axis=1) == self.sample.truth
        return ClassScored(
            _two_classes(self.sample, right), replace(self.output, predicted=None, score=self.score.max(axis=1))
        )

    @cached_property
    def flattened(self) -> "ClassScored":
        """Every pair of a row and a class as one two-class row, which is what a micro mean ranks."""
        n_classes, weight = self.sample.n_classes, self.sample.weight
        truth = (self.sample.truth[:, None] == np.arange(n_classes)).ravel().view(np.int8)
        sample = ClassSample(truth, 2, 1, weight=None if weight is None else np.repeat(weight, n_classes))
        return ClassScored(sample, ClassOutput(score=self.score_matrix.ravel()))

    @property
    def score_matrix(self) -> Floats:
        """A column of scores for each class."""
        return np.column_stack([side.score for side in self.parts]) if self.is_binary else self.score

    @cached_property
    def balanced(self) -> "ClassScored":
        """The rows reweighted so that every class weighs the same."""
        weight = (1.0 if self.sample.weight is None else self.sample.weight) / self.stratum_weight[self.sample.truth]
        return ClassScored(replace(self.sample, weight=weight), self.output)


class _Part(ClassScored):
    """One class against the rest. With a thousand classes, it must keep little that is as long as the rows."""

    def __init__(self, whole: ClassScored, label: int) -> None:
        self.whole, self.label = whole, label
        self.size, self.n_classes, self.is_refitted = whole.size, 2, whole.is_refitted

    @property
    def sample(self) -> ClassSample:  # type: ignore[override]
        return _two_classes(self.whole.sample, self.whole.sample.truth == self.label)

    @property
    def output(self) -> ClassOutput:  # type: ignore[override]
        return self.whole.output  # for what it offers; `predicted` and `score` give this class's part

    @property
    def predicted(self) -> Codes:
        return np.asarray(self.whole.predicted == self.label).view(np.int8)

    @property
    def score(self) -> Floats:
        return self.whole.score[:, self.label]

    @cached_property
    def confusion(self) -> Confusion:
        return self.whole.confusion.against_rest(self.label)

    @cached_property
    def ranking(self) -> Ranking:
        return Ranking.of(self.score, self.is_positive, self.whole.sample.weight).compact()

    @cached_property
    def design(self) -> Design:
        return self.whole.design

    @cached_property
    def rarest(self) -> float:
        return self.whole.rarest

    def ranking_to_expand(self, pad: float) -> Ranking:
        return self.coarse

    @cached_property
    def _folds(self) -> list[ClassScored]:
        return [fold.parts[self.label] for fold in self.whole._folds]


class _NegativePart(_Part):
    """The negative class of two, whose ranking is the positive class's read backwards."""

    @property
    def predicted(self) -> Codes:
        return np.array([self.label == 0, self.label == 1, 2], np.int8)[self.whole.predicted]

    @property
    def score(self) -> Floats:
        return float(self.output.is_probability) - self.whole.score

    @cached_property
    def ranking(self) -> Ranking:
        return Mirrored(self.whole.ranking)

    @cached_property
    def coarse(self) -> Ranking:
        return Mirrored(self.whole.coarse)

    def locate(self, ranking: Ranking) -> Codes:
        assert isinstance(ranking, Mirrored)
        return 2 * ranking.size - 1 - self.whole.locate(ranking.source)


def _two_classes(sample: ClassSample, is_positive: Mask) -> ClassSample:
    return replace(sample, strata=is_positive.view(np.int8), n_strata=2, positive=1, names=())


def _answers(labels: Any, predicted: Codes) -> Any:
    """The labels of some codes. An answer outside the classes gets a value that is no class."""
    if predicted.max() < len(labels):
        return labels[predicted]
    return np.append(labels, "" if labels.dtype.kind == "U" else int(labels.min()) - 1)[predicted]


def _as_written(names: tuple[str, ...]) -> Any:
    """Class names as the booleans or whole numbers that they spell, or else as text."""
    if {name.lower() for name in names} == {"false", "true"}:
        return np.array([name.lower() == "true" for name in names])
    if all(re.fullmatch(r"-?(0|[1-9]\d{0,17})", name) for name in names):
        return np.array([int(name) for name in names])
    return np.array(names)
