"""ROC, precision-recall and gain curves, with their bands."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from evalreport.analysis.lines import Polyline, mean_line, rounded, with_points
from evalreport.analysis.study import Study
from evalreport.metrics import Metric, Scored, estimate, find_metric, ranks
from evalreport.metrics.intervals import Spread
from evalreport.metrics.measure import folds_to_average, spread
from evalreport.metrics.ranking import Ranking
from evalreport.predictions import Floats
from evalreport.results import Curves, Decile, Estimate, Line, MeanRoc

MOST_CLASSES = 30  # to draw every one
WEAKEST = 12  # drawn when there are more
MOST_MICRO_SCORES = 5_000_000  # rows × classes; a micro curve sorts them all, and says little at that size

_DECILES = np.arange(1, 10) / 10
BAND_POINTS = np.array([0.01, 0.02, 0.05, *_DECILES])
_LIFT_POINTS = np.union1d(BAND_POINTS, [0.005, 0.03, 0.04, 0.065, 0.08, 0.125, 0.15, 0.175, 0.25, 0.35, 0.45])
_AUC, _AVERAGE_PRECISION = find_metric("roc_auc"), find_metric("average_precision")
ROC_HEIGHTS = Metric("roc", replace(_AUC.definition, formula=ranks.recall_at(BAND_POINTS)))
GAIN_HEIGHTS = Metric("gain", replace(_AUC.definition, formula=ranks.gain_at(BAND_POINTS)))


def curves(study: Study) -> list[Curves]:
    """For each model with scores, and each class that is drawn."""
    models = {model: scored for model, scored in study.contestants.items() if scored.output.score is not None}
    labels = _classes_to_draw(study, models) if models else []
    return [
        _curves(model, study.classes[label], scored.sides[label])
        for model, scored in models.items()
        for label in labels
        if _is_ranked(scored.sides[label])
    ]


def mean_roc(study: Study) -> list[MeanRoc]:
    """The macro and micro ROC curves of more than two classes."""
    found = []
    for model, scored in study.contestants.items():
        if scored.is_binary or study.estimate("roc_auc_macro", model).value is None:
            continue
        sides = [side for side in scored.sides if _is_ranked(side)]
        macro = mean_line([_mean_over_folds(side, _roc) for side in sides])
        found.append(
            MeanRoc(model=model, average="macro", roc_auc=study.estimate("roc_auc_macro", model), roc=_line(macro))
        )
        if scored.score.size <= MOST_MICRO_SCORES:
            micro = mean_line([_roc(fold.flattened.coarse) for fold in scored.folds_to_rank()])
            auc = study.estimate("roc_auc_micro", model)
            found.append(MeanRoc(model=model, average="micro", roc_auc=auc, roc=_line(micro)))
    return found


def _is_ranked(side: Scored) -> bool:
    return estimate(_AUC, side).value is not None


def _classes_to_draw(study: Study, models: dict[str, Scored]) -> list[int]:
    if study.positive is not None:
        return [study.positive]
    if len(study.classes) <= MOST_CLASSES:
        return list(range(len(study.classes)))
    best = models[next(model for model in study.leaderboard if model in models)]
    aucs = {label: estimate(_AUC, side).value or 0.0 for label, side in enumerate(best.sides) if _is_ranked(side)}
    return sorted(aucs, key=aucs.__getitem__)[:WEAKEST]


def _curves(model: str, label: str, side: Scored) -> Curves:
    prevalence = side.ranking.positives / side.ranking.weight
    gains = spread(GAIN_HEIGHTS, side)
    return Curves(
        model=model,
        label=label,
        prevalence=prevalence,
        roc_auc=estimate(_AUC, side),
        average_precision=estimate(_AVERAGE_PRECISION, side),
        roc=_banded(_mean_over_folds(side, _roc), BAND_POINTS, spread(ROC_HEIGHTS, side), from_origin=False),
        precision_recall=_line(_mean_over_folds(side, _precision_recall, _AVERAGE_PRECISION)),
        gain=_banded(_mean_over_folds(side, _gain), _LIFT_POINTS, gains, from_origin=True),
        deciles=_deciles(gains, prevalence, side.size),
    )


def _roc(r: Ranking) -> Polyline:
    return r.fp / r.negatives, r.tp / r.positives


def _gain(r: Ranking) -> Polyline:
    return (r.tp + r.fp) / r.weight, r.tp / r.positives


def _precision_recall(r: Ranking) -> Polyline:
    """Steps, whose area is the average precision."""
    found = r.positive > 0
    recall = np.column_stack([r.tp[:-1], r.tp[1:]])[found].ravel() / r.positives
    return recall, ranks.precisions(r)[found].repeat(2)


def _mean_over_folds(side: Scored, draw: Callable[[Ranking], Polyline], area: Metric = _AUC) -> Polyline:
    folds = folds_to_average(area, side)
    return mean_line([draw(fold.coarse) for fold in folds if fold.ranking.positives and fold.ranking.negatives])


def _line(line: Polyline) -> Line:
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
