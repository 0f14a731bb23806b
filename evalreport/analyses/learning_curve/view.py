"""The score against the number of training rows."""

from typing import Any

from evalreport.analyses.learning_curve import LearningCurves
from evalreport.core.display import count, number, plural
from evalreport.report.charts.chart import Axis, Key
from evalreport.report.charts.lines import Dot, Series, line_chart
from evalreport.report.palette import colour
from evalreport.report.tables import HtmlTable
from evalreport.report.view import ReportView
from evalreport.results.estimates import Line


def build(report: ReportView) -> dict[str, Any] | None:
    curves = report.of(LearningCurves).learning_curves
    models = report.charted({model for model in curves if any(point.test is not None for point in curves[model])})
    if not models:
        return None
    series = [_series(report, model, side) for side in ("test", "training") for model in models]
    heading, info = report.heading(report.metric), report.results.metric_info[report.metric]
    x = Axis("Training rows", 0, 1.04 * max(rows for one in series for rows in one.line.x))
    y = Axis.around(heading, (height for one in series for height in one.line.y), info)
    chart = line_chart(f"{heading} as the training rows grow", series, x, y)
    chart.legend.append(Key("on the training rows themselves", colour("faint"), "dashed"))
    rows = [[count(point.rows), number(point.training), number(point.test)] for point in curves[models[0]]]
    return {
        "model": models[0],
        "points": [point for point in curves[models[0]] if point.test is not None],
        "chart": chart,
        "table": HtmlTable(report.captioned(heading, models[0]), ["Training rows", "In training", "In test"], rows),
    }


def _series(report: ReportView, model: str, side: str) -> Series:
    curve, name = report.of(LearningCurves).learning_curves[model], report.name(model)
    scores = {point.rows: score for point in curve if (score := getattr(point, side)) is not None}
    dots = [
        Dot(rows, score, f"{name}, {plural(rows, 'row')}\n{number(score)} in {side}") for rows, score in scores.items()
    ]
    line = Line(x=list(scores), y=list(scores.values()))
    return Series(name, report.colour(model), line, mark="solid" if side == "test" else "dashed", dots=dots)
