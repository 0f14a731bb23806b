"""Cumulative gain and lift, with a decile table."""

from bisect import bisect_left
from typing import Any

from evalreport.analyses.curves import Curves, Decile
from evalreport.analyses.curves.overlay import Rankings
from evalreport.core.display import percent
from evalreport.report.charts.chart import Axis, Chart, Key
from evalreport.report.charts.lines import SQUARE, Series, line_chart, reference
from evalreport.report.palette import colour
from evalreport.report.tables import Cell, HtmlTable, estimate_cell
from evalreport.report.view import ReportView
from evalreport.results.estimates import Line

_SHARES = [step / 50 for step in range(1, 51)]  # lift is drawn from 2% on: before that it is mostly noise


def build(report: ReportView) -> dict[str, Any] | None:
    rankings = Rankings(report)
    if not rankings.shown:
        return None
    quoted = _quoted(rankings.quotable())
    weakest = min(quoted, key=lambda pair: (pair[1].gain.value or 0) / _ceiling(*pair))
    return {
        "rankings": rankings,
        "highest": max(quoted, key=lambda pair: pair[1].gain.value or 0),
        "weakest": weakest,
        "ceiling": _ceiling(*weakest),
        "charts": [_gain(report, rankings), _lift(report, rankings)],
        "table": _deciles(report, rankings.shown),
    }


def _quoted(classes: list[Curves]) -> list[tuple[Curves, Decile]]:
    """The top fifth of the rows, or the top tenth if that could hold nearly all of any class."""
    place = 0 if all(curves.prevalence < 0.11 for curves in classes) else 1
    return [(curves, curves.deciles[place]) for curves in classes]


def _ceiling(curves: Curves, decile: Decile) -> float:
    """The gain of a perfect model: a fifth of the rows cannot hold all of a class that is larger."""
    return min(1.0, decile.share / curves.prevalence)


def _gain(report: ReportView, rankings: Rankings) -> Chart:
    series = [rankings.series(place, one.gain) for place, one in enumerate(rankings.shown)]
    series.append(reference("chance", [0, 1], [0, 1]))
    y = Axis("Share of the class found", percent=True)
    perfect = _perfect(report, rankings, lifted=False)
    return _explained(
        report, line_chart(rankings.title("Cumulative gain"), series + perfect, _across(report), y, SQUARE)
    )


def _lift(report: ReportView, rankings: Rankings) -> Chart:
    series = [rankings.series(place, _lifted(one.gain)) for place, one in enumerate(rankings.shown)]
    series += [reference("chance", [0, 1], [1, 1]), *_perfect(report, rankings, lifted=True)]
    y = Axis("Lift (times chance)", 0, 1.05 * max(max(one.line.y) for one in series))
    return _explained(report, line_chart(rankings.title("Lift"), series, _across(report), y, SQUARE))


def _perfect(report: ReportView, rankings: Rankings, lifted: bool) -> list[Series]:
    """What a model would reach that put every row of the class first."""

    def line_of(curves: Curves) -> Line:
        gain = Line(x=[0, curves.prevalence, 1], y=[0, 1, 1])
        return _lifted(gain) if lifted else gain

    if report.binary:
        line = line_of(rankings.shown[0])
        return [reference("perfect", line.x, line.y, "dotted")]
    return rankings.references(line_of, "dotted")


def _explained(report: ReportView, chart: Chart) -> Chart:
    if not report.binary:
        chart.legend.append(Key("perfect, in the class's colour", colour("faint"), "dotted"))
    return chart


def _lifted(gain: Line) -> Line:
    """A gain curve over the share of rows. Gain is straight between its points and lift is not, so it is sampled."""

    def lift(heights: list[float], share: float) -> float:
        after = min(max(1, bisect_left(gain.x, share)), len(gain.x) - 1)
        start, end = gain.x[after - 1], gain.x[after]
        along = (share - start) / (end - start) if end > start else 1
        return (heights[after - 1] + along * (heights[after] - heights[after - 1])) / share

    y, low, high = ([lift(side, share) for share in _SHARES if side] for side in (gain.y, gain.low, gain.high))
    return Line(x=_SHARES, y=y, low=low, high=high)


def _deciles(report: ReportView, shown: list[Curves]) -> HtmlTable:
    rows: list[list[Cell | str]] = []
    for curves in shown:
        if len(shown) > 1:
            rows.append([report.model_cell(curves.model) if report.binary else f"Class {report.label(curves.label)}"])
        for decile in curves.deciles:
            gain, lift = decile.gain, decile.lift
            bounds = "" if gain.low is None else f"{percent(gain.low, 1)} to {percent(gain.high, 1)}"
            cells: list[Cell | str] = [
                Cell(percent(gain.value, 1), bounds),
                estimate_cell(lift),
                percent(decile.precision, 1),
            ]
            rows.append([f"Top {percent(decile.share)}", *cells])
    caption = "Deciles" if report.binary else report.captioned("Deciles", shown[0].model)
    return HtmlTable(caption, [f"{report.unit.capitalize()}s", "Gain", "Lift", "Precision"], rows)


def _across(report: ReportView) -> Axis:
    return Axis(f"Share of {report.unit}s, highest scores first", percent=True)
