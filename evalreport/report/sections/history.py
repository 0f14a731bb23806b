"""The change since the last run, and the trend."""

from typing import Any

from evalreport.formats import day, minute, number, signed, span, with_span
from evalreport.report.charts.chart import Axis, Chart, Key
from evalreport.report.charts.lines import Dot, Series, line_chart, reference
from evalreport.report.palette import colour
from evalreport.report.tables import Cell, Table
from evalreport.report.view import Report
from evalreport.results import Change, Estimate, Line, TrendPoint

_VERDICTS = {
    "better": Cell("Better", tone="good"),
    "worse": Cell("Worse", tone="bad"),
    "noise": Cell("Within noise"),
    "same": Cell("Unchanged"),
}


def build(report: Report) -> dict[str, Any] | None:
    history = report.results.history
    if history is None or not (history.changes or history.notes or history.trend[1:]):
        return None
    changes = [change for change in history.changes if change.model in report.models]
    leading = next((one for one in changes if (one.model, one.metric) == (report.best, report.metric)), None)
    own = [change for change in changes if change.model == report.best]
    others = [change for change in changes if change.model != report.best]
    return {
        "history": history,
        "change": leading,
        "chart": _trend(report, history.trend) if history.trend[1:] else None,
        "table": _table(report, report.captioned("Since the last run", report.best), own, named=False),
        "others": _table(report, "Since the last run", others, named=True),
    }


def _table(report: Report, caption: str, changes: list[Change], named: bool) -> Table | None:
    rows: list[list[Cell | str]] = []
    for model in report.having({change.model for change in changes}):
        rows += [[report.model_cell(model)]] * named
        rows += [
            [
                report.heading(change.metric),
                number(change.previous),
                Cell(signed(change.difference, change), span(change)),
                _VERDICTS[change.verdict],
            ]
            for change in changes
            if change.model == model
        ]
    return Table(caption, ["Metric", "Before", "Change", "Verdict"], rows, words=(3,)) if rows else None


def _trend(report: Report, trend: list[TrendPoint]) -> Chart | None:
    models = report.charted({model for run in trend for model, values in run.values.items() if values[0] is not None})
    if not models:
        return None
    series = [_series(report, trend, model, banded=model == models[0]) for model in models]
    heights = [height for one in series for height in (*one.line.y, *one.line.low, *one.line.high)]
    heading = report.heading(report.metric)
    y = Axis.around(heading, heights, report.results.metric_info[report.metric])
    for place, run in enumerate(trend):
        if run.data_changed:  # a short tick, since in a nightly job the data may be new every time
            series.append(reference("new data", [place, place], [y.low, y.low + (y.high - y.low) * 0.04], "tick"))
        if run.config_changed:
            series.append(reference("new config", [place, place], [y.low, y.high]))
    chart = line_chart(f"{heading} over {len(trend)} runs", series, _runs(trend), y)
    if any(run.passed is False for run in trend):
        chart.legend.append(Key("a gate failed", colour("bad"), "cross"))
    return chart


def _runs(trend: list[TrendPoint]) -> Axis:
    """Runs are evenly spaced, and a few are dated."""
    last = len(trend) - 1
    one_day = day(trend[0].created) == day(trend[-1].created)
    places = sorted({round(last * third / 3) for third in range(4)})
    ticks = {
        place: minute(trend[place].created)[-9:-4] if one_day else day(trend[place].created)[:-5] for place in places
    }
    return Axis("Run (UTC)" if one_day else "Run", -0.04 * last, 1.04 * last, ticks=ticks)


def _series(report: Report, trend: list[TrendPoint], model: str, banded: bool) -> Series:
    line, dots = Line(x=[], y=[], low=[], high=[]), []
    for place, run in enumerate(trend):
        value, low, high = run.values.get(model, (None, None, None))
        if value is None:
            continue
        line.x.append(place)
        line.y.append(value)
        line.low.append(value if low is None else low)
        line.high.append(value if high is None else high)
        tip = f"{report.name(model)}\n{minute(run.created)}\n{with_span(value, Estimate(low=low, high=high))}"
        dots.append(Dot(place, value, tip, 45 if len(trend) <= 40 else 16, failed=banded and run.passed is False))
    return Series(report.name(model), report.colour(model), line, banded=banded, dots=dots)
