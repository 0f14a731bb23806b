"""Paired differences between the models."""

from typing import Any

from evalreport.core.display import count, number, p_value, shorten, signed, span
from evalreport.report.charts.chart import Chart, Key
from evalreport.report.charts.intervals import IntervalRow, Point, interval_chart
from evalreport.report.charts.labels import fit
from evalreport.report.palette import MOST_SERIES, colour
from evalreport.report.tables import Cell, HtmlTable, undefined_cell
from evalreport.report.view import ReportView
from evalreport.results.envelope import Results
from evalreport.results.estimates import BASELINE, Comparison

MOST_ROWS = 300
MOST_FOR_EVERY_PAIR = 4  # models; of more, the chart has only the pairs with the best


def build(report: ReportView) -> dict[str, Any] | None:
    everything = report.results.comparisons
    if not everything:
        return None
    variables: dict[str, Any] = {"tests": {pair.test for pair in everything}, "chart": None, "table": None}
    if len(report.models) == 1:
        rows = [[report.heading(pair.metric), *_cells(report, pair)] for pair in everything]
        return variables | {"others": _table("Difference from the baseline", "Metric", rows), "rivals": []}
    pairs = [pair for pair in everything if pair.a == report.best or len(report.models) <= MOST_SERIES]
    leading = [pair for pair in pairs if pair.metric == report.metric]
    against_best = [pair for pair in leading if pair.a == report.best]
    charted = against_best if len(report.models) > MOST_FOR_EVERY_PAIR else leading
    return variables | {
        "rivals": [pair for pair in against_best if pair.b != BASELINE],
        "chart": _chart(report, [pair for pair in charted if pair.b != BASELINE]),
        "table": _table(
            f"{report.heading(report.metric)}: {report.name(report.best)} against each",
            "Against",
            [[report.model_cell(pair.b), *_cells(report, pair)] for pair in against_best],
        ),
        "others": _all_pairs(report, pairs),
    }


def _table(caption: str, subject: str, rows: list[list[Cell | str]]) -> HtmlTable:
    return HtmlTable(caption, [subject, "Difference", "Adjusted p", "Verdict"], rows, words=(3,))


def _all_pairs(report: ReportView, pairs: list[Comparison]) -> HtmlTable:
    rows: list[list[Cell | str]] = []
    for metric in report.results.listed:
        rows.append([report.heading(metric)])
        rows += [[_name(report, pair), *_cells(report, pair)] for pair in pairs if pair.metric == metric]
    table = _table("Paired differences", "Pair", rows[:MOST_ROWS])
    if len(rows) > MOST_ROWS or len(pairs) < len(report.results.comparisons):
        table.note = "The results file has the remaining pairs."
    return table


def _name(report: ReportView, pair: Comparison, width: float = 400) -> str:
    return " − ".join(fit(report.name(model), width) for model in (pair.a, pair.b))


def _cells(report: ReportView, pair: Comparison) -> list[Cell | str]:
    if pair.difference is None:
        return [undefined_cell(pair.reason), "–", "–"]
    difference = Cell(signed(pair.difference, pair), span(pair))
    if pair.p_adjusted is None:
        return [difference, Cell("–", reason=pair.reason, tone="quiet"), "Not tested"]
    if pair.ahead:
        verdict = Cell(f"{shorten(report.name(pair.ahead), 24)} ahead", tone="best")
    elif pair.reason:
        verdict = Cell("They differ", reason=pair.reason)
    else:
        verdict = Cell("Too close to call", gloss=what_would_settle(pair, report.results))
    return [difference, p_value(pair.p_adjusted), verdict]


def what_would_settle(pair: Comparison, results: Results) -> str:
    """For a pair that is too close to call. More rows of the same groups or the same days would settle little."""
    if pair.detectable is None:
        return ""
    info = results.metric_info[pair.metric]
    could = f"These rows could show a gap of {number(pair.detectable)}"
    if info.minimum is not None and info.maximum is not None and pair.detectable >= info.maximum - info.minimum:
        could = "These rows are too few to show any gap"
    if pair.rows_needed is None:
        return f"{could}."
    is_far = pair.rows_needed > 1000 * results.rows
    needed = "over 1,000 times as many" if is_far else f"about {count(pair.rows_needed)}"
    more = [
        phrase for phrase, role in (("more groups", "group"), ("a longer time", "time")) if getattr(results.split, role)
    ]
    source = f", from {' and '.join(more)} in proportion" if more else ""
    return f"{could}; this one would take {needed} rows{source}."


def _chart(report: ReportView, pairs: list[Comparison]) -> Chart | None:
    ink = colour("accent")
    rows = [
        IntervalRow(_name(report, pair, 185), [Point(pair.difference, pair.low, pair.high, ink, hollow=not pair.ahead)])
        for pair in pairs
        if pair.difference is not None and pair.low is not None
    ]
    if not rows:
        return None
    legend = [Key("told apart", ink, "dot"), Key("too close to call", ink, "ring")]
    axis = f"Difference in {report.title(report.metric)}"
    return interval_chart("Paired differences, with their intervals", rows, axis, reference=0, legend=legend)
