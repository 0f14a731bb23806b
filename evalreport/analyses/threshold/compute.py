"""What each cut-off would flag, for two classes."""

from itertools import pairwise

import numpy as np

from evalreport.analyses.context import Context
from evalreport.analyses.threshold import OperatingPoints, Thresholds, ThresholdStudy
from evalreport.core.round_numbers import roundest_between
from evalreport.core.rows import Floats
from evalreport.stats.measure import estimate
from evalreport.stats.metric import Definition, Metric
from evalreport.tallies.confusion.formulas import mean_cost
from evalreport.tallies.ranking.ranking import Ranking
from evalreport.tallies.scored import ClassScored

_QUANTILES = np.linspace(0, 1, 61)  # of each class's scores
_TABLE_RECALLS = np.array([0.1, 0.25, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 0.99])


def compute(context: Context) -> Thresholds | None:
    """None unless there are two classes and a model with scores."""
    points = {
        model: _operating_points(scored, context.predictions.models[model].threshold)
        for model, scored in context.contestants.items()
        if scored.is_binary and scored.output.score is not None
    }
    if not points:
        return None
    if not (costs := context.config.threshold and context.config.threshold.costs):
        return Thresholds(ThresholdStudy(points=points))
    prices = costs.false_positive, costs.false_negative
    definition = Definition("cost", "", "", mean_cost(*prices), "labels", "lower", maximum=max(prices), per_part=True)
    study = ThresholdStudy(
        false_positive_cost=costs.false_positive,
        false_negative_cost=costs.false_negative,
        costs_given=True,
        points=points,
        cost={model: estimate(Metric("cost", definition), scored) for model, scored in context.scored.items()},
    )
    return Thresholds(study)


def _operating_points(scored: ClassScored, threshold: float | None) -> OperatingPoints:
    r, repeats = scored.ranking, scored.sample.repeats
    if threshold is None:
        threshold = _implied_threshold(scored)
    cutoffs = np.union1d(_cutoffs(r, scored.output.is_probability), [threshold])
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
