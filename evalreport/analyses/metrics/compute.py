"""The listed metrics of each model, overall and for each part against the rest."""

from evalreport.analyses.context import Context, metric_row
from evalreport.results.estimates import BASELINE


def compute(context: Context) -> None:
    task, results, average = context.task, context.results, context.scored[BASELINE].default_average
    listed = [metric.bare() for metric in context.metrics if metric.definition.per_part]
    of_parts = {metric.name: metric for metric in [*map(task.metric, task.part_metrics), *listed]}
    results.metrics += [
        metric_row(model, it, scored) for model, scored in context.scored.items() for it in context.metrics
    ]
    results.metrics += [
        metric_row(model, metric, part, label)
        for model, scored in context.contestants.items()
        for label, part in zip(task.classes, scored.parts, strict=True)
        for metric in of_parts.values()
    ]
    # A name that is not itself listed stands for one part, so it is described without an average.
    results.metric_info |= {name: task.metric(name).info(average) for name in task.described_metrics}
    results.metric_info |= {name: metric.info() for name, metric in of_parts.items()}
    results.metric_info |= {name: disparity.info() for name, disparity in context.disparities.items()}
    results.metric_info |= {metric.name: metric.info(average) for metric in context.metrics}
