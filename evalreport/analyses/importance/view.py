"""Permutation importance of each column."""

from typing import Any

from evalreport.analyses.importance import Importances
from evalreport.core.display import number, shorten, span
from evalreport.report.charts.chart import Chart
from evalreport.report.charts.intervals import IntervalRow, Point, interval_chart
from evalreport.report.tables import Cell, HtmlTable
from evalreport.report.view import ReportView

MOST_CHARTED = 10
MOST_LISTED = 50


def build(report: ReportView) -> dict[str, Any] | None:
    measured = {model: one for model, one in report.of(Importances).importance.items() if one.columns}
    if not (models := report.charted(measured)):
        return None
    return {
        "model": models[0],
        "importance": measured[models[0]],
        "refitted": report.cross_validated and report.results.models[models[0]].kind == "trained",
        "charts": [_chart(report, model) for model in models[:2] if measured[model].columns[0].mean > 0],
        "tables": _table(report, models).split(4),
    }


def _chart(report: ReportView, model: str) -> Chart:
    importance = report.of(Importances).importance[model]
    rows = [
        IntervalRow(shorten(one.column), [Point(one.mean, one.low, one.high, report.colour(model))], number(one.mean))
        for one in importance.columns[:MOST_CHARTED]
    ]
    title = "Each column" if len(rows) == len(importance.columns) else f"The top {len(rows)} columns"
    change = "added" if report.results.metric_info[importance.metric].better == "lower" else "lost"
    axis = f"{report.heading(importance.metric)} {change} by shuffling"
    return interval_chart(report.captioned(title, model), rows, axis, reference=0)


def _table(report: ReportView, models: list[str]) -> HtmlTable:
    measured = report.of(Importances).importance
    cells = {
        (model, one.column): Cell(number(one.mean), span(one)) for model in models for one in measured[model].columns
    }
    rows: list[list[Cell | str]] = [
        [shorten(one.column), *(cells.get((model, one.column), "–") for model in models)]
        for one in measured[models[0]].columns[:MOST_LISTED]
    ]
    columns = [f"{report.name(model)} ({report.title(measured[model].metric)})" for model in models]
    note = "The results file has the remaining columns." if len(rows) < len(measured[models[0]].columns) else None
    return HtmlTable("Importance, with its spread", ["Column", *columns], rows, note=note)
