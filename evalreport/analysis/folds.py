"""The listed metrics on each fold."""

from statistics import fmean, stdev

from evalreport.analysis.study import Study
from evalreport.metrics import Metric, Scored
from evalreport.metrics.measure import fold_values
from evalreport.results import FoldScores


def fold_scores(study: Study) -> list[FoldScores]:
    """Of the evaluated rows or, beside a holdout, of the training rows."""
    if validation := study.predictions.validation:
        study = Study(study.config, study.dataset, validation)
    if study.predictions.sample.fold is None:
        return []
    return [_scores(model, metric, scored) for model, scored in study.scored.items() for metric in study.metrics]


def _scores(model: str, metric: Metric, scored: Scored) -> FoldScores:
    values = [None if value is None else float(value) for value in fold_values(metric, scored)]
    known = [value for value in values if value is not None]
    return FoldScores(
        model=model,
        metric=metric.name,
        values=values,
        mean=fmean(known) if known else None,
        deviation=stdev(known) if len(known) > 1 else None,
    )
