"""Scores on each fold, and on the training rows."""

from typing import Any

from evalreport.analyses.folds import Folds, FoldScores
from evalreport.analyses.overfitting import TrainingScores
from evalreport.core.display import number
from evalreport.report.charts.chart import Chart, Key
from evalreport.report.charts.intervals import IntervalRow, Point, interval_chart
from evalreport.report.palette import colour
from evalreport.report.tables import Cell, HtmlTable
from evalreport.report.view import ReportView

MOST_FOLDS = 50
MOST_COLUMNS = 6


def build(report: ReportView) -> dict[str, Any] | None:
    scores = {(one.model, one.metric): one for one in report.of(Folds).folds}
    leading = {
        model: one for (model, metric), one in scores.items() if metric == report.metric and one.mean is not None
    }
    models = report.having(leading.keys() | report.of(TrainingScores).training_scores.keys())
    if not models:
        return None
    return {
        "model": models[0],
        "scores": leading.get(models[0]),
        "chart": _chart(report, leading) if report.having(leading) else None,
        "table": _table(report, models, leading),
        "each_fold": _each_fold(report, scores),
    }


def _chart(report: ReportView, leading: dict[str, FoldScores]) -> Chart:
    rows = []
    for model in report.having(leading):
        scores, ink = leading[model], report.colour(model)
        values = scores.values[:MOST_FOLDS]
        points = [  # equal scores are stacked
            Point(value, None, None, ink, f"fold {fold + 1}:", lane=min(values[:fold].count(value), 4), hollow=True)
            for fold, value in enumerate(values)
            if value is not None
        ]
        rows.append(IntervalRow(report.name(model), [Point(scores.mean or 0, None, None, ink, "mean:"), *points]))
    heading, info = report.heading(report.metric), report.results.metric_info[report.metric]
    legend = [Key("one fold", colour("muted"), "ring"), Key("their mean", colour("muted"), "dot")]
    return interval_chart(f"{heading} on each fold", rows, heading, info=info, legend=legend)


def _table(report: ReportView, models: list[str], leading: dict[str, FoldScores]) -> HtmlTable:
    columns: dict[str, dict[str, float | None]] = {
        "Training rows": dict(report.of(TrainingScores).training_scores),
        "Test rows": {model: report.value(model, report.metric) for model in models},
        "Mean of folds": {model: one.mean for model, one in leading.items()},
        "Standard deviation": {model: one.deviation for model, one in leading.items()},
    }
    columns = {name: values for name, values in columns.items() if values}
    rows: list[list[Cell | str]] = [
        [report.model_cell(model), *(number(values[model]) if model in values else "–" for values in columns.values())]
        for model in models
    ]
    return HtmlTable(f"{report.heading(report.metric)} in training and in test", ["Model", *columns], rows)


def _each_fold(report: ReportView, scores: dict[tuple[str, str], FoldScores]) -> list[HtmlTable]:
    rows: list[list[Cell | str]] = []
    metrics = list(dict.fromkeys(metric for _, metric in scores))
    models = report.charted({model for model, _ in scores})
    for model in models:
        own = [scores.get((model, metric)) for metric in metrics]
        folds = max(len(one.values) for one in own if one)
        rows += [[report.model_cell(model)]] if models[1:] else []
        for fold in range(min(folds, MOST_FOLDS)):
            rows.append([f"Fold {fold + 1}", *(number(one.values[fold]) if one else "–" for one in own)])
        rows.append(["Mean", *(Cell(number(one.mean), tone="best") if one else "–" for one in own)])
    cut = any(len(one.values) > MOST_FOLDS for one in scores.values())
    note = f"The first {MOST_FOLDS} folds. The mean, and the results file, cover all." if cut else None
    table = HtmlTable("Each fold", ["Fold", *map(report.heading, metrics)], rows, note=note)
    return table.split(MOST_COLUMNS) if rows else []
