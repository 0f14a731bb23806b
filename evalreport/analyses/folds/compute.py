"""The listed metrics on each fold."""

from statistics import fmean, stdev

from evalreport.analyses.context import Context
from evalreport.analyses.folds import Folds, FoldScores
from evalreport.stats.measure import fold_values
from evalreport.stats.metric import Metric
from evalreport.stats.scored import Scored


def compute(context: Context) -> Folds | None:
    """Of the evaluated rows or, beside a holdout, of the training rows."""
    if validation := context.predictions.validation:
        context = Context(context.config, context.dataset, validation)
    if context.predictions.sample.fold is None:
        return None
    return Folds(
        [_scores(model, metric, scored) for model, scored in context.scored.items() for metric in context.metrics]
    )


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
