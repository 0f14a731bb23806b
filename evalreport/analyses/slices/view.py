"""The metrics within each value of the slicing columns."""

from collections.abc import Iterable, Sequence
from typing import Any

from evalreport.core.display import COST_TITLE, count, percent, shorten
from evalreport.report.charts.chart import Chart, Key
from evalreport.report.charts.intervals import IntervalRow, Point, interval_chart
from evalreport.report.palette import colour
from evalreport.report.tables import Cell, HtmlTable, estimate_cell
from evalreport.report.view import ReportView
from evalreport.results.estimates import Estimate, Slice
from evalreport.results.slices import Slicing

MOST_CHARTS = 6
MOST_POINTS = 40  # in one chart, past which it shows the best model alone
MOST_ROWS = 24  # in one chart, past which there are two abreast
MOST_CELLS = 3000  # in the tables of the other models
MOST_METRICS = 5
MOST_UNFOLDED = 16
_RATES = {
    "selection_rate": "Share flagged",
    "false_positive_rate": "False positive rate",
    "false_negative_rate": "False negative rate",
}


def build(report: ReportView) -> dict[str, Any] | None:
    slicings = [slicing for slicing in report.results.slices if slicing.values]
    if not report.results.slices:
        return None
    within = [(Slice(one.column, value.value), value) for one in slicings for value in one.values]
    divided = [one for one in slicings if one.values[1:]]  # a lone value is all the rows again
    merit = report.results.metric_info[report.metric].merit
    values = {key: report.value(report.best, report.metric, within=key) for key, _ in within}
    columns = {one.column for one in divided}
    known = {key: value for key, value in values.items() if value is not None and key.column in columns}
    ranked = sorted(known, key=lambda key: merit(known[key]))
    weak = [key for key, value in within if report.best in value.weak]
    affordable = 1 + MOST_CELLS // max(1, len(within) * len(report.results.listed))
    telling = sorted(divided, key=lambda one: not any(key.column == one.column for key in weak))[:MOST_CHARTS]
    return {
        "ranked": ranked,
        "priced": report.title(report.metric) == COST_TITLE,
        "weak": [key for key in ranked if key in weak],
        "charts": [chart for one in slicings if one in telling for chart in _charts(report, one)],
        "uncharted": len(divided) - len(telling),
        "tables": {model: _tables(report, slicings, model) for model in report.models[:affordable] if slicings},
        "long": not 0 < len(within) <= MOST_UNFOLDED,
        "gaps": _gaps(report, slicings),
        "gapped": [one.column for one in slicings if any(gap.model == report.best for gap in one.large_gaps)],
        "unskilled": [one.column for one in slicings if report.best in one.no_skill],
        "disparities": _disparities(report, slicings),
    }


def _charts(report: ReportView, slicing: Slicing) -> list[Chart]:
    models = report.charted(report.models)
    if len(models) * len(slicing.values) > MOST_POINTS:
        models = models[:1]
    rows = []
    for value in slicing.values:
        key = Slice(slicing.column, value.value)
        points = _model_points(report, ((one, report.estimate(one, report.metric, within=key)) for one in models))
        weak = report.best in value.weak
        why_empty = "too few rows" if value.rows < report.fewest_rows else "undefined"
        rows.append(IntervalRow(shorten(value.value), points, "weak" if weak else "" if points else why_empty, weak))
    if not any(row.points for row in rows):
        return []
    heading, info = report.heading(report.metric), report.results.metric_info[report.metric]
    title = f"{heading} by {shorten(slicing.column)}"
    title = title if models[1:] else report.captioned(title, report.best)
    half = (len(rows) + 1) // 2
    parts = {title: rows} if len(rows) <= MOST_ROWS else {title: rows[:half], f"{title}, continued": rows[half:]}
    overall = report.value(report.best, report.metric)
    legend = [*_model_keys(report, models), Key(f"{report.name(report.best)} on all rows", colour("muted"), "dashed")]
    return [
        interval_chart(name, part, heading, info=info, reference=overall, legend=legend, beside=rows)
        for name, part in parts.items()
    ]


def _tables(report: ReportView, slicings: list[Slicing], model: str) -> list[HtmlTable]:
    listed, positive = report.results.listed, report.results.positive
    share = "Weighted share" if report.results.data.weight else "Share"
    columns = ["Slice", "Rows", *([f"{share} {report.label(positive)}"] if positive else [])]
    rows: list[list[Cell | str]] = []
    for slicing in slicings:
        rows.append([shorten(slicing.column)])
        for value in slicing.values:
            key = Slice(slicing.column, value.value)
            row: list[Cell | str] = [Cell(shorten(value.value), flag="weak" * (model in value.weak)), count(value.rows)]
            row += ["–" if value.prevalence is None else percent(value.prevalence)] if positive else []
            rows.append(row + [estimate_cell(report.estimate(model, metric, within=key)) for metric in listed])
    table = HtmlTable(report.captioned("Metrics by slice", model), [*columns, *map(report.heading, listed)], rows)
    return table.split(len(columns) - 1 + MOST_METRICS)


def _gaps(report: ReportView, slicings: list[Slicing]) -> HtmlTable | None:
    rows: list[list[Cell | str]] = []
    for slicing in slicings:
        gaps = [gap for gap in slicing.gaps if gap.model == report.best]
        rows += [[shorten(slicing.column)]] if gaps else []
        for gap in gaps:
            ends = [f"{shorten(end)}, {percent(gap.rates[end].value)}" for end in (gap.highest, gap.lowest)]
            rows.append([_RATES[gap.metric], *ends, estimate_cell(gap.gap)])
    caption = report.captioned("The widest gaps between values", report.best)
    return HtmlTable(caption, ["Rate", "Highest", "Lowest", "Gap"], rows, words=(1, 2)) if rows else None


def _disparities(report: ReportView, slicings: list[Slicing]) -> HtmlTable | None:
    names = report.results.disparities
    rows: list[list[Cell | str]] = []
    for slicing in slicings if names else ():
        rows += [[shorten(slicing.column)]] if report.models[1:] else []
        for model in report.charted(report.models):
            cells = [estimate_cell(report.estimate(model, name, within=Slice(slicing.column, None))) for name in names]
            rows.append([report.model_cell(model) if report.models[1:] else shorten(slicing.column), *cells])
    return HtmlTable("Disparity, with 95% intervals", ["Across", *map(report.heading, names)], rows) if rows else None


def _model_keys(report: ReportView, models: Sequence[str]) -> list[Key]:
    """A legend of models, where there is more than one to tell apart."""
    keys = [Key(report.name(model), report.colour(model), "dot", place) for place, model in enumerate(models)]
    return keys if len(keys) > 1 else []


def _model_points(report: ReportView, estimates: Iterable[tuple[str, Estimate | None]]) -> list[Point]:
    """A point for each model's estimate, each in a lane of its own."""
    return [
        Point(estimate.value, estimate.low, estimate.high, report.colour(model), report.name(model), place, place)
        for place, (model, estimate) in enumerate(estimates)
        if estimate and estimate.value is not None
    ]
