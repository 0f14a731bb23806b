"""How the prediction moves with each of the top columns."""

from collections.abc import Callable
from typing import Any, NamedTuple

from evalreport.analyses.dependence import ColumnDependence, Dependence, Dependences, MeanAnswer
from evalreport.analyses.omissions import columns_omitted, explained
from evalreport.core.display import number, percent, shorten, span
from evalreport.report.charts.chart import Axis, Chart, Key
from evalreport.report.charts.intervals import IntervalRow, Point, interval_chart
from evalreport.report.charts.lines import Dot, Series, line_chart
from evalreport.report.palette import MOST_SERIES, series_colour
from evalreport.report.tables import Cell, HtmlTable
from evalreport.report.view import ReportView
from evalreport.results.estimates import Line

HEIGHT = 170
FEW_POINTS = 6  # they are marked, and each has its tick


class Trace(NamedTuple):
    """One model's answers, or one part's, for one column."""

    name: str
    colour: str
    column: ColumnDependence
    answer: MeanAnswer

    def point(self, at: int, lane: int = 0) -> Point:
        low, high = (self.answer.low[at], self.answer.high[at]) if self.answer.low else (None, None)
        return Point(self.answer.mean[at], low, high, self.colour, self.name, lane, lane)


def build(report: ReportView) -> dict[str, Any] | None:
    found = report.of(Dependences).dependence
    models, lacking = explained(report, {model: None if one.columns else _reason(one) for model, one in found.items()})
    if not models:
        return {"model": None, "lacking": lacking}
    first = found[models[0]]
    # Scores have no common scale, and several parts fill a chart.
    overlays = first.scale != "score" and len(first.columns[0].answers) == 1
    alike = [model for model in models if found[model].scale == first.scale] if overlays else models[:1]
    traces = [_traces(report, alike, column) for column in first.columns]
    axis, spell = _axis(report, first, traces), percent if first.scale == "probability" else number
    moving = max(first.columns[0].answers, key=lambda one: max(one.mean) - min(one.mean))
    ends = [moving.mean.index(pick(moving.mean)) for pick in (min, max)]
    return {
        "lacking": lacking,
        "model": models[0],
        "dependence": first,
        "omitted": columns_omitted(first.omitted),
        "label": moving.label,
        "ends": [(spell(moving.mean[at]), _value(first.columns[0], at)) for at in ends],
        "charts": [_chart(each, axis, spell) for each in traces],
        "undrawn": [model for model in report.having(found) if found[model].columns and model not in alike],
        "tables": [table for each in traces for table in _table(each, axis).split(4)],
    }


def _reason(found: Dependence) -> str:
    return found.reason or f"no curve can be given for {columns_omitted(found.omitted)}"


def _value(column: ColumnDependence, at: int) -> str:
    return column.values[at].replace("-", "−") if column.kind == "number" else column.values[at]


def _traces(report: ReportView, models: list[str], column: ColumnDependence) -> list[Trace]:
    """The parts of the first model, if it has several; else each model that was tried at the same values."""
    if len(column.answers) > 1:
        classes = report.results.classes
        return [
            Trace(
                report.label(one.label or ""),
                series_colour("class", classes.index(one.label or "") if len(classes) <= MOST_SERIES else place),
                column,
                one,
            )
            for place, one in enumerate(column.answers)
        ]
    return [
        Trace(report.name(model), report.colour(model), own, own.answers[0])
        for model in models
        for own in report.of(Dependences).dependence[model].columns
        if (own.column, own.values) == (column.column, column.values)
    ]


def _axis(report: ReportView, first: Dependence, traces: list[list[Trace]]) -> Axis:
    """One for all charts, so that a steep line means a large effect."""
    answers = [trace.answer for each in traces for trace in each]
    label = answers[0].label if len(first.columns[0].answers) == 1 else None
    title = f"Mean {first.scale}" + (f" of “{report.label(label)}”" if label else "")
    around = Axis.around(title, (value for one in answers for value in (*one.mean, *one.low, *one.high)))
    if first.scale != "probability":
        return around
    return Axis(title, max(around.low, 0), min(around.high, 1), percent=True)


def _chart(traces: list[Trace], axis: Axis, spell: Callable[[float], str]) -> Chart:
    column, title = traces[0].column, shorten(traces[0].column.column)
    if column.kind == "category":
        rows = [
            IntervalRow(
                shorten(value),
                [trace.point(at, lane) for lane, trace in enumerate(traces)],
                spell(traces[0].answer.mean[at]) if len(traces) == 1 else "",
            )
            for at, value in enumerate(column.values)
        ]
        legend = [Key(trace.name, trace.colour, "dot", lane) for lane, trace in enumerate(traces)]
        return interval_chart(title, rows, axis.title, legend=legend if len(traces) > 1 else [], axis=axis)
    is_banded = len(column.answers) > 1
    series = [_series(trace, is_banded or not place, spell) for place, trace in enumerate(traces)]
    chart = line_chart(title, series, _across(column), axis, HEIGHT)
    chart.legend = chart.legend if len(traces) > 1 else []
    if len(column.values) > len(column.positions):
        gaps = (spell(trace.answer.mean[-1]) + f" for {trace.name}" * (len(traces) > 1) for trace in traces)
        chart.note = f"With the value missing: {', '.join(gaps)}."
    return chart


def _series(trace: Trace, is_banded: bool, spell: Callable[[float], str]) -> Series:
    column, answer, size = trace.column, trace.answer, len(trace.column.positions)
    line = Line(x=column.positions, y=answer.mean[:size], low=answer.low[:size], high=answer.high[:size])
    dots = [
        Dot(x, y, f"{trace.name}\n{value}: {spell(y)}", 30)
        for x, y, value in zip(line.x, line.y, column.values, strict=False)
        if column.kind == "date" or size <= FEW_POINTS
    ]
    return Series(trace.name, trace.colour, line, banded=is_banded, dots=dots)


def _across(column: ColumnDependence) -> Axis:
    low, high, name = column.positions[0], column.positions[-1], shorten(column.column)
    ticks = None
    if column.kind == "date":
        step = -(-len(column.values) * (len(column.values[0]) + 3) // 40)
        ticks = dict(list(enumerate(column.values))[step // 2 :: step])
    elif len(column.positions) <= FEW_POINTS and all(x.is_integer() for x in column.positions):
        ticks = {int(x): value for x, value in zip(column.positions, column.values, strict=False)}
    margin = (high - low) * 0.04
    return Axis(name, low - margin, high + margin, ticks=ticks)


def _table(traces: list[Trace], axis: Axis) -> HtmlTable:
    column = traces[0].column
    rows: list[list[Cell | str]] = [
        [shorten(value), *(Cell(number(trace.answer.mean[at]), span(trace.point(at))) for trace in traces)]
        for at, value in enumerate(column.values)
    ]
    name = shorten(column.column)
    return HtmlTable(f"{axis.title}, by {name}", [name, *(trace.name for trace in traces)], rows)
