"""The table of metrics: overall, for each class, and the means over classes."""

from msgspec.structs import asdict

from evalreport.analysis.study import Study
from evalreport.metrics import Metric, Scored, estimate, find_metric
from evalreport.metrics.names import AVERAGES
from evalreport.results import MetricRow, Slice

CLASS_METRICS = ["precision", "recall", "f1", "specificity"]
MEAN_METRICS = [f"{name}_{average}" for average in AVERAGES for name in CLASS_METRICS]


def metric_row(
    model: str, metric: Metric, scored: Scored, label: str | None = None, part: Slice | None = None
) -> MetricRow:
    """One row of the table."""
    return MetricRow(model=model, metric=metric.name, label=label, slice=part, **asdict(estimate(metric, scored)))


def overall_rows(study: Study) -> list[MetricRow]:
    """Each listed metric of each model."""
    return [metric_row(model, metric, scored) for model, scored in study.scored.items() for metric in study.metrics]


def class_metrics(study: Study) -> list[Metric]:
    """The usual metrics of a class, and every listed one that has a value for each class."""
    usual = [find_metric(name) for name in [*CLASS_METRICS, "roc_auc"]]
    listed = [metric.bare() for metric in study.metrics if metric.definition.per_class]
    return list({metric.name: metric for metric in usual + listed}.values())


def class_rows(study: Study) -> list[MetricRow]:
    """Each class against the rest."""
    metrics = class_metrics(study)
    return [
        metric_row(model, metric, side, label)
        for model, scored in study.contestants.items()
        for label, side in zip(study.classes, scored.sides, strict=True)
        for metric in metrics
    ]


def mean_rows(study: Study) -> list[MetricRow]:
    """The micro, macro and weighted means of the usual metrics of a class."""
    return [
        metric_row(model, find_metric(name), scored)
        for model, scored in study.contestants.items()
        if scored.output.predicted is not None
        for name in MEAN_METRICS
    ]
