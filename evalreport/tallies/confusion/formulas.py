"""Metrics of predicted labels.

Each is a function of sums, over the classes, of terms in that class's counts. Written that way, its slopes come
from one evaluation at complex counts (the complex-step derivative), so no formula needs a derivative of its own.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from evalreport.core.rows import Floats
from evalreport.stats.influence import Cells, Expansion, Undefined
from evalreport.tallies.confusion.matrix import Counts, cell_of
from evalreport.tallies.scored import ClassScored

PADDING = 0.7  # pseudo-counts, right and again wrong, for each of two classes
KAPPA_FLOOR = 2.0  # with m rows of the rarer of two classes, kappa is worth at most (m + 1)² / KAPPA_FLOOR rows
_STEP = 1e-30


def _ratio(top: Any, bottom: Any, otherwise: float = np.nan) -> Any:
    empty = bottom == 0
    return np.where(empty, otherwise, top / np.where(empty, 1, bottom))


class LabelFormula:
    """A function of the confusion matrix."""

    why_undefined: str
    is_proportion = False  # of all rows
    has_floor = False  # a rare class of two limits how many rows it is worth

    def terms(self, counts: Counts, seen: Counts, average: str | None) -> tuple[Any, ...]:
        """The terms of each class. `seen` is `counts` without padding: it says which classes take part."""
        raise NotImplementedError

    def combine(self, sums: list[Any], average: str | None) -> Any:
        """The metric from the sums of its terms; NaN where it is undefined."""
        raise NotImplementedError

    def of_counts(self, counts: Counts, average: str | None, positive: int | None) -> Any:
        """The metric of one set of counts, or of many along a leading axis."""
        terms = self._terms(counts, counts, average, positive)
        return self.combine([term.sum(axis=-1) for term in terms], average)

    def _terms(self, counts: Counts, seen: Counts, average: str | None, positive: int | None) -> tuple[Any, ...]:
        terms = self.terms(counts, seen, average)
        return tuple(term * (np.arange(2) == positive) for term in terms) if average == "positive" else terms

    def value(self, scored: ClassScored, average: str | None) -> float:
        """The exact value."""
        value = float(self.of_counts(scored.confusion.counts, average, scored.sample.positive))
        if np.isnan(value):
            raise Undefined(self.why_undefined)
        return value

    def expand(self, scored: ClassScored, average: str | None, pad: float) -> Expansion:
        """The slope of each cell of the matrix."""
        confusion, size = scored.confusion, len(scored.confusion.weight)
        unit = _row_weights(confusion.weight.sum(axis=1), confusion.square.sum(axis=1))
        extra = np.full((size, size + 1), 1 / (size - 1))
        extra[:, -1] = 0.0
        np.fill_diagonal(extra, 1.0)
        extra *= (pad * PADDING * (2 / size) ** 0.5 * unit)[:, None]
        counts = np.array(Counts.of(confusion.weight + extra))
        step = _STEP * unit.max()
        nudged = Counts(*(counts[:, None, :] + 1j * step * np.eye(len(counts))[:, :, None]))
        terms = self._terms(nudged, confusion.counts, average, scored.sample.positive)
        values = self.combine([term.real.sum(axis=-1, keepdims=True) + 1j * term.imag for term in terms], average)
        slope = _cell_slopes(Counts(*values.imag / step))
        cells = confusion_cells(scored)
        expansion = Expansion.padded(cells, slope.ravel(), values.real[0, 0], extra.ravel(), unit.repeat(size + 1))
        if self.is_proportion or average in ("positive", "micro"):
            # One ratio is diluted by the padding in its denominator. For a proportion that gives Wilson's interval.
            counted = np.abs(slope) > 1e-9 * np.abs(slope).max()
            return replace(expansion, dilution=1 + extra[counted].sum() / (confusion.weight[counted].sum() or np.inf))
        if self.has_floor and size == 2:
            return replace(expansion, floor=KAPPA_FLOOR / (np.min(confusion.counts.actual / unit) + 1) ** 2)
        # Each class's ratio falls short by about its own variance, and that does not average out over the classes.
        return replace(expansion, bias=-size * (expansion.variance + expansion.padding) if average == "macro" else 0.0)


def confusion_cells(scored: ClassScored) -> Cells:
    """The rows by their true class and their answer."""
    confusion, size = scored.confusion, len(scored.confusion.weight)
    return Cells(
        confusion.weight.ravel(),
        confusion.square.ravel(),
        np.arange(size).repeat(size + 1),
        lambda: cell_of(scored.sample.truth, scored.predicted, size),
    )


def _cell_slopes(of: Counts) -> Floats:
    """From the slopes of the classes' counts. A row is a true negative of every class but its own and its answer."""
    slope = of.tn.sum() + (of.fn - of.tn)[:, None] + np.append(of.fp - of.tn, 0.0)
    np.fill_diagonal(slope, of.tn.sum() + of.tp - of.tn)
    if len(slope) == 2:
        slope[:, -1] = of.unanswered_positive + of.unanswered_negative[::-1]
    return np.asarray(slope)


def _row_weights(weight: Floats, square: Floats) -> Floats:
    """What one more row of each class would weigh."""
    return np.asarray(_ratio(square, weight, square.sum() / weight.sum()))


@dataclass(frozen=True)
class Rate(LabelFormula):
    """A ratio within one class against the rest, which can be averaged over classes."""

    fraction: Callable[[Counts], tuple[Any, Any]]  # both parts are linear in the counts
    why_undefined: str = "There are no rows."

    def terms(self, counts: Counts, seen: Counts, average: str | None) -> tuple[Any, ...]:
        """A mean runs over the classes that have rows. It counts an undefined one as 0, as scikit-learn does."""
        top, bottom = self.fraction(counts)
        if average in ("positive", "micro"):
            return top, bottom
        share = counts.actual if average == "weighted" else (seen.actual > 0) + 0 * bottom
        return _ratio(top, bottom, 0.0) * share, share

    def combine(self, sums: list[Any], average: str | None) -> Any:
        """The ratio of the sums."""
        return _ratio(*sums)


@dataclass(frozen=True)
class Agreement(LabelFormula):
    """A measure of the whole matrix."""

    class_terms: Callable[[Counts, Counts], tuple[Any, ...]]
    of_sums: Callable[..., Any] = _ratio
    why_undefined: str = "All rows are of one class."
    is_proportion: bool = False
    has_floor: bool = False

    def terms(self, counts: Counts, seen: Counts, average: str | None) -> tuple[Any, ...]:
        """The terms of each class."""
        return self.class_terms(counts, seen)

    def combine(self, sums: list[Any], average: str | None) -> Any:
        """The measure from the sums."""
        return self.of_sums(*sums)


def _recalls(counts: Counts, seen: Counts) -> tuple[Any, ...]:
    return _ratio(counts.tp, counts.actual, 0.0) * (seen.actual > 0), (seen.actual > 0) + 0 * counts.tp


def _margins(counts: Counts, _: Counts) -> tuple[Any, ...]:
    return counts.tp, counts.actual, counts.actual * counts.flagged, counts.actual**2, counts.flagged**2, counts.flagged


def _spread(total: Any, squares: Any) -> Any:
    """The chance that two rows differ in class, from the sum of the classes' squared weights."""
    spread = 1 - squares / total**2
    return np.where(spread.real > 1e-14, spread, 0)


def _kappa(right: Any, total: Any, chance: Any, *_: Any) -> Any:
    return _ratio(right / total - chance / total**2, _spread(total, chance))


def _mcc(right: Any, total: Any, chance: Any, actual: Any, flagged: Any, answered: Any) -> Any:
    """A constant prediction has no correlation with the truth, which counts as 0."""
    flagged = flagged + (total - answered) ** 2  # invalid answers are one more value of the prediction
    covariance = right / total - chance / total**2
    return _ratio(_ratio(covariance, np.sqrt(_spread(total, flagged)), 0.0), np.sqrt(_spread(total, actual)))


def f_score(beta: float) -> Rate:
    """The F score in which recall counts `beta` times as much as precision."""
    return Rate(
        lambda c: ((1 + beta**2) * c.tp, beta**2 * c.actual + c.flagged), "No row is of this class, or predicted to be."
    )


_NO_POSITIVES, _NO_NEGATIVES = "No row is of this class.", "Every row is of this class."

ACCURACY = Agreement(lambda c, _: (c.tp, c.actual), is_proportion=True)
BALANCED_ACCURACY = Agreement(_recalls)
KAPPA = Agreement(_margins, _kappa, has_floor=True)
MCC = Agreement(_margins, _mcc)
PRECISION = Rate(lambda c: (c.tp, c.flagged), "This class is never predicted.")
RECALL = Rate(lambda c: (c.tp, c.actual), _NO_POSITIVES)
SPECIFICITY = Rate(lambda c: (c.tn, c.rest), _NO_NEGATIVES)
NPV = Rate(lambda c: (c.tn, c.tn + c.fn), "This class is always predicted.")
FALSE_POSITIVE_RATE = Rate(lambda c: (c.uncleared, c.rest), _NO_NEGATIVES)
FALSE_NEGATIVE_RATE = Rate(lambda c: (c.missed, c.actual), _NO_POSITIVES)
SELECTION_RATE = Rate(lambda c: (c.flagged, sum(c)))
