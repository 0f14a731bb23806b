"""Choosing the score from which a row is flagged."""

import numpy as np

from evalreport.config import ThresholdConfig
from evalreport.core.rows import Floats
from evalreport.tallies.confusion.formulas import LabelFormula
from evalreport.tallies.confusion.matrix import Counts
from evalreport.tallies.ranking.formulas import precisions
from evalreport.tallies.ranking.ranking import Ranking
from evalreport.tallies.sample import ClassSample
from evalreport.tasks.classification.decisions.guarantee import sure_cells
from evalreport.tasks.classification.metrics.catalogue import CATALOGUE

_MOST_CANDIDATES = 250_000  # for `maximize`; beyond it, some hundreds of quantiles of each class are tried


def choose_threshold(rule: ThresholdConfig, sample: ClassSample, score: Floats) -> float:
    """The threshold that best meets a rule on these rows, midway between the scores on either side of it."""
    if rule.value is not None:
        return rule.value
    has_stakes = rule.aim == "costs" and rule.columns
    r = Ranking.of(score, np.asarray(sample.truth == sample.positive), sample.exposure if has_stakes else sample.weight)
    cells = _cells_to_flag(rule, r, sample)
    if not rule.sure:
        return threshold_after(r, cells)
    if (sure := sure_cells(rule.aim, getattr(rule, rule.aim), r, sample, score, cells)) is not None:
        return threshold_after(r, sure)
    below_all, above_all = _beyond(r)
    return below_all if rule.aim == "recall" else above_all


def threshold_after(r: Ranking, cells: int) -> float:
    """A threshold that flags the first cells of a ranking."""
    if cells == 0:
        return float(np.nextafter(r.score[0], np.inf))
    lowest_flagged, highest_left = r.score[cells - 1], r.score[min(cells, r.size - 1)]
    middle = lowest_flagged / 2 + highest_left / 2
    return float(middle if middle > highest_left else lowest_flagged)


def _beyond(r: Ranking) -> tuple[float, float]:
    """Thresholds that flag every row and none, new rows included. They keep an aim that no other is sure to."""
    low, high = float(r.score[-1]), float(r.score[0])
    if low >= 0 and high <= 1:
        return 0.0, 1.01
    reach = max(high - low, abs(low), abs(high))
    return low - reach, high + reach


def _cells_to_flag(rule: ThresholdConfig, r: Ranking, sample: ClassSample) -> int:
    slack, positive = 1e-12, sample.positive or 0  # 0.9 × 10 positives must ask for 9 of them, not 10
    if rule.costs is not None and rule.aim == "costs":
        if rule.columns:  # the rows' own costs are in the ranking's weights
            return int(np.argmin(r.fp - r.tp))
        return int(np.argmin(float(rule.costs.false_positive) * r.fp - float(rule.costs.false_negative) * r.tp))
    if rule.recall is not None:
        return int(r.tp.searchsorted((rule.recall - slack) * r.positives))
    if rule.top is not None:
        return int(np.abs(r.tp + r.fp - rule.top * r.weight).argmin())
    if rule.precision is not None:
        precision = precisions(r)
        last = np.flatnonzero(precision >= min(rule.precision, precision.max()) - slack)[-1] + 1
        return int(r.tp.searchsorted(r.tp[last]))  # flag no negatives below the last positive
    assert rule.maximize is not None
    metric, candidates = CATALOGUE.find(rule.maximize), r.coarse(_MOST_CANDIDATES)
    assert isinstance(metric.definition.formula, LabelFormula)
    own = [candidates.tp, candidates.fp, r.positives - candidates.tp, r.negatives - candidates.fp]
    counts = Counts(*np.stack([own, own[::-1]][:: -1 if positive else 1], axis=-1))
    best = int(
        np.nan_to_num(
            metric.definition.formula.of_counts(counts, metric.average("positive"), positive), nan=-2
        ).argmax()
    )
    return int(r.flagged_by(candidates.score[best - 1 : best])[0]) if best else 0
