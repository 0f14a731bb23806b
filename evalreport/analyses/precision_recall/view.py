"""Precision-recall curves."""

from typing import Any

from evalreport.analyses.curves.overlay import Rankings
from evalreport.core.display import number
from evalreport.report.charts.chart import Axis, Key
from evalreport.report.charts.lines import SQUARE, line_chart, reference
from evalreport.report.palette import colour
from evalreport.report.view import ReportView
from evalreport.results.estimates import Line

MOST_BESIDE = 10  # a longer table of classes goes in a fold


def build(report: ReportView) -> dict[str, Any] | None:
    rankings = Rankings(report)
    if not rankings.shown:
        return None
    shown = list(enumerate(rankings.shown))
    series = [
        rankings.series(place, one.precision_recall, f"AP {number(one.average_precision.value)}")
        for place, one in shown
    ]
    if report.binary:
        series.append(reference("chance", [0, 1], [rankings.shown[0].prevalence] * 2))
    else:
        series += rankings.references(lambda one: Line(x=[0, 1], y=[one.prevalence] * 2), "dashed")
    title = rankings.title("Precision-recall curve")
    chart = line_chart(title, series, Axis("Recall", percent=True), Axis("Precision", percent=True), SQUARE)
    if not report.binary:
        chart.legend.append(Key("chance, in the class's colour", colour("faint"), "dashed"))
    return {
        "rankings": rankings,
        "chart": chart,
        "weakest": min(rankings.quotable(), key=lambda curves: curves.average_precision.value or 0),
        "tables": [] if report.binary else rankings.by_class("Average precision", lambda one: one.average_precision),
        "beside": len(rankings.shown) <= MOST_BESIDE and len(rankings.models) <= 4,
        "half": report.binary,
    }
