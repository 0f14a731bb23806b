"""ROC, precision-recall and gain curves, with their bands."""

from collections.abc import Callable
from functools import partial

import numpy as np

from evalreport.analyses.context import Context
from evalreport.analyses.curves import Curves, Decile, RankingCurves
from evalreport.analyses.curves.lines import Polyline, mean_line, with_points
from evalreport.core.round_numbers import rounded
from evalreport.core.rows import Floats
from evalreport.results.estimates import Estimate, Line
from evalreport.stats.intervals import Spread
from evalreport.stats.measure import estimate, folds_to_average, point_value, spread
from evalreport.stats.metric import Definition, Metric
from evalreport.tallies.ranking import formulas as ranks
from evalreport.tallies.ranking.ranking import Ranking
from evalreport.tallies.scored import ClassScored

MOST_CLASSES = 30  # to draw every one
WEAKEST = 12  # drawn when there are more

_DECILES = np.arange(1, 10) / 10
BAND_POINTS = np.array([0.01, 0.02, 0.05, *_DECILES])
_LIFT_POINTS = np.union1d(BAND_POINTS, [0.005, 0.03, 0.04, 0.065, 0.08, 0.125, 0.15, 0.175, 0.25, 0.35, 0.45])
_of_curve = partial(Definition, "", "", "", needs="scores", per_part=True, by_fold=True)
_AREA = Metric("area", _of_curve(ranks.ROC_AUC))
ROC_HEIGHTS = Metric("roc", _of_curve(ranks.recall_at(BAND_POINTS)))
GAIN_HEIGHTS = Metric("gain", _of_curve(ranks.gain_at(BAND_POINTS)))


def compute(context: Context) -> RankingCurves:
    """For each model with scores, and each class that is drawn."""
    models = {model: scored for model, scored in context.contestants.items() if scored.output.meets("scores")}
    labels = _classes_to_draw(context, models) if models else []
    auc, precision = map(context.task.metric, ("roc_auc", "average_precision"))
    return RankingCurves(
        [
            _curves(auc, precision, model, context.task.classes[label], scored.parts[label])
            for model, scored in models.items()
            for label in labels
            if is_ranked(scored.parts[label])
        ]
    )


def is_ranked(side: ClassScored) -> bool:
    """Whether a class has a curve."""
    return not np.isnan(point_value(_AREA, side))


def _classes_to_draw(context: Context, models: dict[str, ClassScored]) -> list[int]:
    if context.task.positive is not None:
        return [context.task.positive]
    if len(context.task.classes) <= MOST_CLASSES:
        return list(range(len(context.task.classes)))
    best = models[next(model for model in context.leaderboard if model in models)]
    aucs = {label: round(point_value(_AREA, side), 14) for label, side in enumerate(best.parts) if is_ranked(side)}
    return sorted(aucs, key=aucs.__getitem__)[:WEAKEST]


def _curves(auc: Metric, precision: Metric, model: str, label: str, side: ClassScored) -> Curves:
    prevalence = side.ranking.positives / side.ranking.weight
    gains = spread(GAIN_HEIGHTS, side)
    return Curves(
        model=model,
        label=label,
        prevalence=prevalence,
        roc_auc=estimate(auc, side),
        average_precision=estimate(precision, side),
        roc=_banded(mean_over_folds(side, roc_line), BAND_POINTS, spread(ROC_HEIGHTS, side), from_origin=False),
        precision_recall=thinned(mean_over_folds(side, _precision_recall, precision)),
        gain=_banded(mean_over_folds(side, _gain), _LIFT_POINTS, gains, from_origin=True),
        deciles=_deciles(gains, prevalence, side.size),
    )


def roc_line(r: Ranking) -> Polyline:
    return r.fp / r.negatives, r.tp / r.positives


def _gain(r: Ranking) -> Polyline:
    return (r.tp + r.fp) / r.weight, r.tp / r.positives


def _precision_recall(r: Ranking) -> Polyline:
    """Steps, whose area is the average precision."""
    found = r.positive > 0
    recall = np.column_stack([r.tp[:-1], r.tp[1:]])[found].ravel() / r.positives
    return recall, ranks.precisions(r)[found].repeat(2)


def mean_over_folds(side: ClassScored, draw: Callable[[Ranking], Polyline], area: Metric = ROC_HEIGHTS) -> Polyline:
    folds = folds_to_average(area, side)
    return mean_line([draw(fold.coarse) for fold in folds if fold.ranking.positives and fold.ranking.negatives])


def thinned(line: Polyline) -> Line:
    x, y = with_points(line, np.empty(0))
    return Line(x=rounded(x), y=rounded(y))


def _banded(line: Polyline, points: Floats, heights: Spread, from_origin: bool) -> Line:
    """A rising curve. Between the points where its interval is worked out, the band follows the curve."""
    x, y = with_points(line, points)
    margins = [bound - heights.value for bound in heights.bounds()]
    low, high = (y + np.interp(x, [0, *BAND_POINTS, 1], [0 if from_origin else m[0], *m, 0]) for m in margins)
    low, high = np.minimum.accumulate(low[::-1])[::-1], np.maximum.accumulate(high)
    return Line(x=rounded(x), y=rounded(y), low=rounded(low.clip(0, y), 3), high=rounded(high.clip(y, 1), 3))


def _deciles(gains: Spread, prevalence: float, rows: int) -> list[Decile]:
    table = np.array([gains.value, *gains.bounds()]).T[-len(_DECILES) :]

    def scaled(row: Floats, factor: float) -> Estimate:
        value, low, high = np.round(row * factor, 6).tolist()
        return Estimate(value=value, low=low, high=high, method="delta", n=rows)

    everything = Estimate(value=1.0, n=rows)
    return [
        Decile(
            share=share,
            gain=scaled(row, 1),
            lift=scaled(row, 1 / share),
            precision=min(1.0, row[0] * prevalence / share),
        )
        for share, row in zip(_DECILES.tolist(), table, strict=True)
    ] + [Decile(share=1.0, gain=everything, lift=everything, precision=prevalence)]
