"""The score against the number of training rows."""

from typing import Any

from evalreport.formats import count, number, plural
from evalreport.report.charts.chart import Axis, Key
from evalreport.report.charts.lines import Dot, Series, line_chart
from evalreport.report.palette import colour
from evalreport.report.tables import Table
from evalreport.report.view import Report
from evalreport.results import Line


def build(report: Report) -> dict[str, Any] | None:
    curves = report.results.learning_curves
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
        "table": Table(report.captioned(heading, models[0]), ["Training rows", "In training", "In test"], rows),
    }


def _series(report: Report, model: str, side: str) -> Series:
    curve, name = report.results.learning_curves[model], report.name(model)
    scores = {point.rows: score for point in curve if (score := getattr(point, side)) is not None}
    dots = [
        Dot(rows, score, f"{name}, {plural(rows, 'row')}\n{number(score)} in {side}") for rows, score in scores.items()
    ]
    line = Line(x=list(scores), y=list(scores.values()))
    return Series(name, report.colour(model), line, mark="solid" if side == "test" else "dashed", dots=dots)
