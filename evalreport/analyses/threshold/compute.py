"""What each cut-off would flag, for two classes."""

from itertools import pairwise

import numpy as np

from evalreport.analyses.context import Context
from evalreport.analyses.threshold import OperatingPoints, Thresholds, ThresholdStudy
from evalreport.analyses.threshold.pricing import add_costs, discreet_cutoffs, summed_stakes
from evalreport.core.round_numbers import roundest_between
from evalreport.core.rows import Floats
from evalreport.tallies.ranking.ranking import Ranking
from evalreport.tallies.scored import ClassScored

_QUANTILES = np.linspace(0, 1, 61)  # of each class's scores
_TABLE_RECALLS = np.array([0.1, 0.25, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 0.99])


def compute(context: Context) -> Thresholds | None:
    """None unless there are two classes, and costs or a model with scores."""
    rule = context.config.threshold
    points = {
        model: _operating_points(scored, context.predictions.models[model].threshold, rule.columns if rule else {})
        for model, scored in context.contestants.items()
        if scored.is_binary and scored.output.score is not None
    }
    study = ThresholdStudy(points=points)
    if rule and rule.costs:
        add_costs(study, context, rule)
    return Thresholds(study) if points or study.cost else None


def _operating_points(scored: ClassScored, threshold: float | None, columns: dict[str, str]) -> OperatingPoints:
    r, repeats = scored.ranking, scored.sample.repeats
    if threshold is None:
        threshold = _implied_threshold(scored)
    cutoffs = np.union1d(_cutoffs(r, scored.output.is_probability), [threshold])
    alarm_costs = miss_costs = np.empty(0)
    if columns:
        cutoffs = discreet_cutoffs(scored, cutoffs, threshold, columns)
        alarm_costs, miss_costs = summed_stakes(scored, cutoffs)
    flagged = r.flagged_by(cutoffs)
    current = int(cutoffs.searchsorted(threshold))
    # The highest cut-off that reaches each recall, unless it flags the same rows as the current one.
    reaching = {int(np.flatnonzero(r.tp[flagged] >= recall * r.positives)[-1]) for recall in _TABLE_RECALLS}
    return OperatingPoints(
        cutoffs=cutoffs.tolist(),
        true_positives=(r.tp[flagged] / repeats).tolist(),
        false_positives=(r.fp[flagged] / repeats).tolist(),
        positives=r.positives / repeats,
        negatives=r.negatives / repeats,
        current=current,
        table=sorted({current, *(place for place in reaching if flagged[place] != flagged[current])}),
        alarm_costs=alarm_costs.tolist() if "false_positive" in columns else [],
        miss_costs=miss_costs.tolist() if "false_negative" in columns else [],
    )


def _implied_threshold(scored: ClassScored) -> float:
    """A cut that flags as many rows as the model's labels do or, without labels, as there are positives."""
    r, usual = scored.ranking, 0.5 if scored.output.is_probability else 0.0
    has_labels = scored.output.predicted is not None
    target = scored.confusion.counts.flagged[scored.sample.positive] if has_labels else r.positives
    (cells,) = r.flagged_by([usual])
    if has_labels and abs(r.tp[cells] + r.fp[cells] - target) <= 0.02 * r.weight:
        return usual
    coarse = scored.coarse
    (cells,) = r.flagged_by([coarse.score[np.abs(coarse.tp + coarse.fp - target)[1:].argmin()]])
    return roundest_between(r.score[cells], r.score[cells - 1]) if cells < r.size else float(r.score[-1])


def _cutoffs(r: Ranking, is_probability: bool) -> Floats:
    """Round numbers between the quantiles of each class's scores, and every hundredth of a probability."""
    cells = np.concatenate([side[1:].searchsorted(_QUANTILES * side[-1]) for side in (r.tp, r.fp)])
    scores = np.unique(r.score[[*cells, 0, -1]]).tolist()
    margin = max(scores[-1] / 10 - scores[0] / 10, abs(scores[-1]) * 1e-9, 1e-9)
    inner = [roundest_between(low, high) for low, high in pairwise(scores)]
    if is_probability:
        return np.union1d(inner, np.arange(101 + (scores[-1] >= 1)) / 100)
    ends = roundest_between(scores[0] - margin, scores[0]), roundest_between(scores[-1], scores[-1] + margin)
    return np.union1d(inner, ends)
