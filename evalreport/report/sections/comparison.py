"""Paired differences between the models."""

from typing import Any

from evalreport.formats import p_value, shorten, signed, span
from evalreport.report.charts.chart import Chart, Key
from evalreport.report.charts.intervals import Point, Row, interval_chart
from evalreport.report.palette import MOST_SERIES, colour
from evalreport.report.tables import Cell, Table, undefined_cell
from evalreport.report.view import Report
from evalreport.results import BASELINE, Comparison

MOST_ROWS = 300


def build(report: Report) -> dict[str, Any] | None:
    everything = report.results.comparisons
    if not everything:
        return None
    variables: dict[str, Any] = {"tests": {pair.test for pair in everything}, "chart": None, "others": None}
    if len(report.models) == 1:
        rows = [[report.heading(pair.metric), *_cells(report, pair)] for pair in everything]
        return variables | {"table": _table("Difference from the baseline", "Metric", rows), "rivals": []}
    pairs = [pair for pair in everything if pair.a == report.best or len(report.models) <= MOST_SERIES]
    leading = [pair for pair in pairs if pair.metric == report.metric]
    between_models = [pair for pair in leading if pair.b != BASELINE]
    against_best = [pair for pair in leading if pair.a == report.best]
    return variables | {
        "rivals": [pair for pair in against_best if pair.b != BASELINE],
        "chart": _chart(report, between_models),
        "table": _table(
            f"Is {report.name(report.best)} ahead by {report.title(report.metric)}?",
            "Against",
            [[report.model_cell(pair.b), *_cells(report, pair)] for pair in against_best],
        ),
        "others": _all_pairs(report, pairs),
    }


def _table(caption: str, subject: str, rows: list[list[Cell | str]]) -> Table:
    return Table(caption, [subject, "Difference", "Adjusted p", "Verdict"], rows, words=(3,))


def _all_pairs(report: Report, pairs: list[Comparison]) -> Table:
    rows: list[list[Cell | str]] = []
    for metric in report.results.listed:
        rows.append([report.heading(metric)])
        rows += [[_name(report, pair), *_cells(report, pair)] for pair in pairs if pair.metric == metric]
    table = _table("Paired differences", "Pair", rows[:MOST_ROWS])
    if len(rows) > MOST_ROWS or len(pairs) < len(report.results.comparisons):
        table.note = "The results file has the remaining pairs."
    return table


def _name(report: Report, pair: Comparison, most: int = 60) -> str:
    return f"{shorten(report.name(pair.a), most)} − {shorten(report.name(pair.b), most)}"


def _cells(report: Report, pair: Comparison) -> list[Cell | str]:
    if pair.difference is None:
        return [undefined_cell(pair.reason), "–", "–"]
    difference = Cell(signed(pair.difference, pair), span(pair))
    if pair.p_adjusted is None:
        return [difference, undefined_cell(pair.reason), "Not tested"]
    verdict = Cell(f"{report.name(pair.ahead)} is ahead", tone="best") if pair.ahead else "Too close to call"
    return [difference, p_value(pair.p_adjusted), verdict]


def _chart(report: Report, pairs: list[Comparison]) -> Chart | None:
    ink = colour("accent")
    rows = [
        Row(_name(report, pair, 26), [Point(pair.difference, pair.low, pair.high, ink, hollow=not pair.ahead)])
        for pair in pairs
        if pair.difference is not None
    ]
    if not rows:
        return None
    legend = [Key("told apart", ink, "dot"), Key("too close to call", ink, "ring")]
    axis = f"Difference in {report.title(report.metric)}"
    return interval_chart("Paired differences, with 95% intervals", rows, axis, reference=0, legend=legend)
