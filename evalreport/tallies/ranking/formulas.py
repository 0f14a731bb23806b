"""Metrics of the order of scores, for one class against the rest and averaged over classes."""

from bisect import bisect_left
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from evalreport.core.rows import Floats
from evalreport.stats.influence import Cells, Expansion, Undefined
from evalreport.tallies.ranking.ranking import Ranking
from evalreport.tallies.scored import ClassScored

PADDING = 0.7  # rows of each class, scored like the other class
FLOOR = 4.0  # a class of m rows is worth at most (m + 1)² / FLOOR rows: a handful cannot show their own spread
_WINDOW = 4.0  # the fewest rows, on either side of a point, over which a curve's steepness is measured

Slopes = tuple[Floats, Floats]  # for a positive row and for a negative row in each cell


def ranking_cells(scored: ClassScored, ranking: Ranking) -> Cells:
    """The positives of each cell of a ranking, then its negatives."""
    positive = scored.sample.positive or 0
    return Cells(
        np.concatenate([ranking.positive, ranking.negative]),
        np.concatenate([np.diff(ranking.tp_square), np.diff(ranking.fp_square)]),
        np.array([positive, 1 - positive]).repeat(ranking.size),
        lambda: scored.locate(ranking),
    )


def expand_ranking(
    scored: ClassScored, pad: float, value: Callable[[Ranking], Any], slopes: Callable[[Ranking], Slopes]
) -> Expansion:
    """Pad each class with rows that are scored like the other class: rows on which the model has no skill."""
    ranking = scored.ranking_to_expand(pad)
    sides = [(ranking.positive, ranking.tp_square[-1]), (ranking.negative, ranking.fp_square[-1])]
    positive, negative = (side if side[1] > 0 else other for side, other in (sides, sides[::-1]))
    units = np.array([square / weight.sum() for weight, square in (positive, negative)])
    extra = [
        pad * PADDING * unit * like / like.sum() for unit, (like, _) in zip(units, (negative, positive), strict=True)
    ]
    padded = ranking.plus(*extra)
    slope = np.concatenate(slopes(padded), axis=-1)
    cells = ranking_cells(scored, ranking)
    return Expansion.padded(cells, slope, value(padded), np.concatenate(extra), units.repeat(ranking.size))


@dataclass(frozen=True)
class RankFormula:
    """A function of a ranking, with its slopes."""

    of_ranking: Callable[[Ranking], Any]
    slopes: Callable[[Ranking], Slopes]
    bias: Callable[[Ranking], Any] = lambda _: 0.0

    def value(self, scored: ClassScored, average: str | None) -> Any:
        """A mean over classes skips those without rows."""
        if average == "micro":
            return self.value(scored.flattened, "positive")
        if average != "positive":
            sides, shares = self._sides(scored, average)
            return shares @ [self.value(side, "positive") for side in sides]
        if not (scored.ranking.positives and scored.ranking.negatives):
            raise Undefined("Every row is of this class." if scored.ranking.positives else "No row is of this class.")
        return scored.cached(self, lambda: self.of_ranking(scored.ranking))

    def expand(self, scored: ClassScored, average: str | None, pad: float) -> Expansion:
        """A row takes part in every class's ranking, so a mean over classes adds its slopes row by row."""
        if average == "positive":
            expansion = expand_ranking(scored, pad, self.of_ranking, self.slopes)
            r = scored.coarse
            rarer = min(_rows(r.positives, r.tp_square[-1]), _rows(r.negatives, r.fp_square[-1]))
            return replace(expansion, bias=self.bias(r), floor=FLOOR / (rarer + 1) ** 2)
        rows = Cells.of_rows(scored.sample)
        if average == "micro":
            flat = self.expand(scored.flattened, "positive", pad)
            return replace(flat, cells=rows, slope=flat.row_slopes().reshape(len(rows.weight), -1).sum(axis=1))
        sides, shares = self._sides(scored, average)
        slope, summaries = np.zeros(len(rows.weight)), []
        for side, share in zip(sides, shares, strict=True):
            part = self.expand(side, "positive", pad * (2 / len(sides)) ** 0.5)
            slope += share * part.row_slopes()
            summaries.append((part.centre, share * part.padding, part.dilution, part.bias, share * part.floor))
        centre, padding, dilution, bias, floor = shares @ np.array(summaries)
        if average == "weighted":  # the shares move with the rows too
            centres = np.zeros(scored.sample.n_classes)
            centres[scored.stratum_weight > 0] = np.array(summaries)[:, 0]
            slope += (centres - centre)[rows.strata] / scored.stratum_weight.sum()
        return Expansion(rows, slope, centre, padding, dilution, bias, floor)

    def _sides(self, scored: ClassScored, average: str | None) -> tuple[list[ClassScored], Floats]:
        present = np.flatnonzero(scored.stratum_weight)
        if len(present) < 2:
            raise Undefined("All rows are of one class.")
        shares = scored.stratum_weight[present] if average == "weighted" else np.ones(len(present))
        return [scored.parts[label] for label in present], shares / shares.sum()


class OneAgainstOne:
    """Hand and Till's mean AUC over pairs of classes. It is the macro mean once every class weighs the same."""

    def value(self, scored: ClassScored, average: str | None) -> Any:
        """The exact value."""
        return ROC_AUC.value(scored.balanced, "macro")

    def expand(self, scored: ClassScored, average: str | None, pad: float) -> Expansion:
        """A row only takes weight from the others of its class."""
        balanced = ROC_AUC.expand(scored.balanced, "macro", pad)
        truth = scored.sample.truth
        class_mean = np.bincount(truth, balanced.slope * balanced.cells.weight)
        slope = (balanced.slope - class_mean[truth]) / scored.stratum_weight[truth]
        return replace(balanced, cells=Cells.of_rows(scored.sample), slope=slope)


def _middles(sums: Floats) -> Floats:
    return (sums[:-1] + sums[1:]) / 2


def _auc(r: Ranking) -> float:
    return float(r.total(lambda part: part.negative @ _middles(part.tp)) / r.positives / r.negatives)


def _auc_slopes(r: Ranking) -> Slopes:
    """DeLong's placement values."""
    auc = _auc(r)
    return (1 - _middles(r.fp) / r.negatives - auc) / r.positives, (_middles(r.tp) / r.positives - auc) / r.negatives


def _gini_slopes(r: Ranking) -> Slopes:
    positive, negative = _auc_slopes(r)
    return 2 * positive, 2 * negative


def _flagged(r: Ranking) -> Floats:
    return np.maximum(r.tp[1:] + r.fp[1:], 1e-300)  # a very light row can be lost in the rounding of heavy ones


def precisions(r: Ranking) -> Floats:
    """The precision when the cells down to each one are flagged."""
    return r.tp[1:] / _flagged(r)


def _average_precision(r: Ranking) -> float:
    return float(r.total(lambda part: part.positive @ precisions(part)) / r.positives)


def _average_precision_slopes(r: Ranking) -> Slopes:
    """A row changes the precision of every positive at or below it."""
    precision = precisions(r)
    reach = r.positive / _flagged(r)
    gained, lost = ((reach * share)[::-1].cumsum()[::-1] for share in (1 - precision, precision))
    return (precision + gained - _average_precision(r)) / r.positives, -lost / r.positives


def _average_precision_bias(r: Ranking) -> float:
    """Each positive counts itself towards its own precision, which flatters a class of few rows."""
    own = np.minimum(r.tp_square[-1] / r.positives, r.positive)
    others = _flagged(r) - own
    without = np.divide(r.tp[1:] - own, others, out=np.full(len(own), 0.5), where=others > 1e-9 * own)
    return max(0.0, float(r.positive @ (precisions(r) - without) / r.positives))


def _separation(r: Ranking) -> Floats:
    return r.tp / r.positives - r.fp / r.negatives


def _ks(r: Ranking) -> float:
    return float(np.abs(_separation(r)).max())


def _ks_slopes(r: Ranking) -> Slopes:
    separation = _separation(r)
    widest = np.abs(separation).argmax()
    above, sign = np.arange(r.size) < widest, np.sign(separation[widest])
    return (
        sign * (above - r.tp[widest] / r.positives) / r.positives,
        sign * (r.fp[widest] / r.negatives - above) / r.negatives,
    )


def _ks_bias(r: Ranking) -> float:
    """The widest of many gaps overstates. The maximum of a smooth curve with noise has a bias of the order n^(−2/3)."""
    noise = r.tp_square[-1] / r.positives**2 + r.fp_square[-1] / r.negatives**2
    return float(0.8 * noise ** (2 / 3) * (1 - _ks(r) + noise) ** (1 / 3))


def _rows(weight: float, square: float) -> float:
    """How many equal rows some weighted ones are worth."""
    return weight**2 / square if square else 1.0


def _reach(r: Ranking, along: Floats, rows: float, points: Any) -> tuple[Any, Floats, Any]:
    """At each point of a curve of recall over `along`: its height, each cell's share before it, and its steepness."""
    recall = r.tp / r.positives
    points = np.asarray(points)[..., None]
    window = np.maximum(1.5 * np.sqrt(points * (1 - points) / rows), _WINDOW / rows)  # about as far as the cut may move
    start = np.maximum(points - window, min(1 / rows, 0.5))  # past the padding, which would pass for a steep start
    stop = np.minimum(np.maximum(points, start) + window, 1)
    steepness = (np.interp(stop, along, recall) - np.interp(start, along, recall)) / (stop - start)
    above = np.clip((points - along[:-1]) / np.maximum(np.diff(along), 1e-300), 0, 1)
    return np.interp(points, along, recall), above, steepness


def few_above(rows_above: Floats) -> Floats:
    """A curve's steepness is fitted to the very rows above the cut, which shrinks their residuals if they are few."""
    return np.sqrt(1 + _WINDOW / rows_above)


def gain_at(share: Any, lift: bool = False) -> RankFormula:
    """The share of positives within the top `share` of rows, interpolated across ties. Lift divides it by `share`."""
    scale = 1 / share if lift else np.ones_like(share)

    def value(r: Ranking) -> Any:
        ends = [bisect_left(range(len(r.tp)), s * r.weight, key=lambda j: r.tp[j] + r.fp[j]) for s in np.ravel(share)]
        near = np.unique(np.clip(np.add.outer(ends, [-1, 0]), 0, r.size))
        return scale * np.interp(share * r.weight, r.tp[near] + r.fp[near], r.tp[near]) / r.positives

    def slopes(r: Ranking) -> Slopes:
        rows, shares = _rows(r.weight, r.tp_square[-1] + r.fp_square[-1]), np.asarray(share)[..., None]
        gain, above, steepness = _reach(r, (r.tp + r.fp) / r.weight, rows, share)
        negative = (shares - above) * steepness / r.weight
        positive = negative + (above - gain) / r.positives
        factor = np.asarray(scale)[..., None] * few_above(shares * rows)
        return positive * factor, negative * factor

    def bias(r: Ranking) -> Any:
        """The number of positives varies, which moves the cut along the curve. That loses gain around a bend,
        and again where the top rows are all positive, so that the gain is one over that number.
        """
        positives = _rows(r.positives, r.tp_square[-1])
        step = np.minimum(share / np.sqrt(positives), np.minimum(share, 1 - share))
        before, here, after = np.interp([share - step, share, share + step], (r.tp + r.fp) / r.weight, r.tp)
        crowding = 2 * here * (here / (share * r.weight)) ** 2 * r.negatives / r.weight / positives
        return scale * (np.minimum(0, before + after - 2 * here) - crowding) / r.positives

    return RankFormula(value, slopes, bias)


def recall_at(false_positive_rate: Floats) -> RankFormula:
    """The height of the ROC curve at several points."""

    def value(r: Ranking) -> Any:
        return np.interp(false_positive_rate * r.negatives, r.fp, r.tp) / r.positives

    def slopes(r: Ranking) -> Slopes:
        rows, rates = _rows(r.negatives, r.fp_square[-1]), false_positive_rate[:, None]
        recall, above, steepness = _reach(r, r.fp / r.negatives, rows, false_positive_rate)
        factor = few_above(rates * rows)
        return factor * (above - recall) / r.positives, factor * (rates - above) * steepness / r.negatives

    return RankFormula(value, slopes)


ROC_AUC = RankFormula(_auc, _auc_slopes)
GINI = RankFormula(lambda r: 2 * _auc(r) - 1, _gini_slopes)
AVERAGE_PRECISION = RankFormula(_average_precision, _average_precision_slopes, _average_precision_bias)
KS = RankFormula(_ks, _ks_slopes, _ks_bias)
