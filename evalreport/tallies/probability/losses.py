"""Metrics that are a mean over rows."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from evalreport.core.rows import Floats
from evalreport.stats.influence import Cells, Expansion, Undefined
from evalreport.tallies.ranking.formulas import ranking_cells
from evalreport.tallies.ranking.ranking import Ranking
from evalreport.tallies.scored import ClassScored

EPSILON = float(np.finfo(np.float64).eps)  # scikit-learn keeps probabilities this far from 0 and 1
PADDING = 0.8  # rows with no loss, and again with the loss of a confident mistake


@dataclass(frozen=True)
class MeanOverRows:
    """The weighted mean of a number for each row."""

    of_rows: Callable[[ClassScored], Floats]
    of_mistake: Callable[[ClassScored], float]  # the far end from 0, to pad with
    of_probability: Callable[[Floats], Floats] | None = None  # two classes: from the true class's probability

    def value(self, scored: ClassScored, average: str | None) -> float:
        """The exact value."""
        if scored.is_binary and self.of_probability:
            return scored.cached(self, lambda: float(scored.ranking.total(self._sum) / scored.ranking.weight))
        return scored.cached(self, lambda: float(np.average(self.of_rows(scored), weights=scored.sample.weight)))

    def _sum(self, r: Ranking) -> float:
        assert self.of_probability
        return float(r.positive @ self.of_probability(r.score) + r.negative @ self.of_probability(1 - r.score))

    def expand(self, scored: ClassScored, average: str | None, pad: float) -> Expansion:
        """Each row pulls the mean towards itself."""
        if scored.is_binary and self.of_probability:
            ranking = scored.ranking_to_expand(pad)
            cells = ranking_cells(scored, ranking)
            loss = self.of_probability(np.concatenate([ranking.typical, 1 - ranking.typical]))
        else:
            cells, loss = Cells.of_rows(scored.sample), self.of_rows(scored)
        weight = cells.weight.sum()
        unit = cells.square.sum() / weight
        extra, ends = pad * PADDING * unit, np.array([0.0, self.of_mistake(scored)])
        padded = weight + 2 * extra
        centre = (cells.weight @ loss + extra * ends.sum()) / padded
        padding = extra * unit * ((ends - centre) ** 2).sum() / padded**2
        return Expansion(cells, (loss - centre) / padded, centre, padding, padded / weight)


def _of_truth(scored: ClassScored) -> Floats:
    return np.asarray(scored.score_matrix[np.arange(len(scored.sample.truth)), scored.sample.truth])


def _surprise(probability: Floats | float) -> Floats:
    return np.asarray(-np.log(np.clip(probability, EPSILON, 1 - EPSILON)))


def _surprise_of_mistake(scored: ClassScored) -> float:
    """The loss of a mistake made with the model's usual confidence, and at least of one made at 95%."""
    r = scored.top_label.coarse
    doubt = np.minimum(r.typical, 1 - r.typical) if scored.is_binary else 1 - r.typical
    return max(3.0, float(_surprise(np.average(doubt, weights=r.positive + r.negative))))


def _squared_error(scored: ClassScored) -> Floats:
    return np.asarray(np.einsum("ij,ij->i", scored.score, scored.score) - 2 * _of_truth(scored) + 1)


def top_accuracy(count: int) -> MeanOverRows:
    """The share of rows whose class is among the `count` best. A tie goes to the later class, as in scikit-learn."""

    def hits(scored: ClassScored) -> Floats:
        if count >= scored.n_classes:
            raise Undefined(f"With {scored.n_classes} classes, the true one is always among the top {count}.")
        score, own = scored.score_matrix, _of_truth(scored)[:, None]
        later = np.arange(score.shape[1]) > scored.sample.truth[:, None]
        return np.asarray(((score > own) | (score == own) & later).sum(axis=1) < count, dtype=float)

    return MeanOverRows(hits, lambda _: 1.0)


LOG_LOSS = MeanOverRows(lambda scored: _surprise(_of_truth(scored)), _surprise_of_mistake, _surprise)
BRIER = MeanOverRows(_squared_error, lambda scored: 1.0 if scored.is_binary else 2.0, lambda p: (1 - p) ** 2)
