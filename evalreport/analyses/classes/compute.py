"""The macro, micro and weighted means of the usual metrics of a class."""

from evalreport.analyses.classes import CLASS_METRICS
from evalreport.analyses.context import Context, metric_row
from evalreport.stats.metric import AVERAGES


def compute(context: Context) -> None:
    means = [context.task.metric(f"{name}_{average}") for average in AVERAGES for name in CLASS_METRICS]
    context.results.class_means = [
        metric_row(model, metric, scored)
        for model, scored in context.contestants.items()
        if scored.output.meets("labels")
        for metric in means
    ]
