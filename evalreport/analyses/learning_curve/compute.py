"""Fits on part of the training rows, beside those on all of them that the probe measured."""

from dataclasses import replace
from typing import Any

import numpy as np

from evalreport.analyses.context import Context
from evalreport.analyses.learning_curve import LearningCurves, LearningPoint
from evalreport.stats.measure import defined_mean
from evalreport.stats.sampling import proportional_rows
from evalreport.training.splitting.folds import Fold

SHARES = (0.1, 0.2, 0.4, 0.7)


def compute(context: Context) -> LearningCurves | None:
    if not ((whole := context.measured("learning_curve")) and (trainer := context.predictions.trainer)):
        return None
    from evalreport.analyses.learning_curve.probe import MOST_FOLDS, CurvePoint
    from evalreport.training.jobs import Job

    folds = trainer.layout.split.first_repeat[-MOST_FOLDS:]
    jobs = [
        (share, Job(model, _thinned(context, fold, share), number, {"point": CurvePoint(range(len(folds)))}))
        for model in whole
        for share in SHARES
        for number, fold in enumerate(folds)
    ]
    sizes: dict[str, dict[float, list[Any]]] = {model: {} for model in whole}
    for (share, job), result in zip(jobs, trainer.perform([job for _, job in jobs], "Learning curves"), strict=True):
        if result.succeeded:  # a model may well fail on a tenth of the rows
            sizes[job.model].setdefault(share, []).append(result.measured["point"])
    return LearningCurves({model: _curve([*each.values(), whole[model]]) for model, each in sizes.items() if each})


def _thinned(context: Context, fold: Fold, share: float) -> Fold:
    strata, rng = context.dataset.sample.strata[fold.train], np.random.default_rng(context.config.seed)
    return replace(fold, train=fold.train[proportional_rows(strata, round(share * len(strata)) or 1, rng)])


def _curve(sizes: list[list[tuple[int, float, float]]]) -> list[LearningPoint]:
    """A point for each size of training set, averaged over its folds."""
    points = {}
    for rows, training, test in (zip(*folds, strict=True) for folds in sizes):
        size = round(float(np.mean(rows)))
        points[size] = LearningPoint(rows=size, training=defined_mean(training), test=defined_mean(test))
    return [points[size] for size in sorted(points)]
