"""The change since the last run, and the trend."""

from dataclasses import replace
from typing import Any

from evalreport.core.display import day, minute, number, signed, span, with_span
from evalreport.report.charts.chart import Axis, Chart
from evalreport.report.charts.lines import Dot, Series, line_chart, reference
from evalreport.report.palette import colour
from evalreport.report.tables import Cell, HtmlTable
from evalreport.report.view import ReportView
from evalreport.results.estimates import Estimate, Line
from evalreport.results.tracking import Change, TrendPoint

_VERDICTS = {
    "better": Cell("Better", tone="good"),
    "worse": Cell("Worse", tone="bad"),
    "noise": Cell("Too small to tell from noise"),
    "same": Cell("Unchanged"),
    "changed": Cell("Not tested"),
}


def build(report: ReportView) -> dict[str, Any] | None:
    history = report.results.history
    if history is None or not (history.changes or history.since_reference or history.notes or history.trend[1:]):
        return None
    news = report.news()
    newsworthy = {report.best, *(change.model for change in news)}
    shown = [change for change in history.changes if change.model in newsworthy]
    others = [change for change in history.changes if change.model not in newsworthy]
    return {
        "history": history,
        "news": news,
        "chart": _trend(report, history.trend) if history.trend[1:] else None,
        "table": _table(report, shown),
        "others": _table(report, others),
        "longer": [
            _table(report, history.since_reference, "Since the reference"),
            _table(report, history.over_trend, "Since the start of the trend"),
        ],
    }


def _table(report: ReportView, changes: list[Change], caption: str = "Since the last run") -> HtmlTable | None:
    rows: list[list[Cell | str]] = []
    for model in report.having({change.model for change in changes}):
        rows += [[report.model_cell(model)]] if report.models[1:] else []
        rows += [
            [
                report.heading(change.metric),
                number(change.previous, report.estimate(model, change.metric)),
                Cell(signed(change.difference, change), span(change)),
                replace(
                    _VERDICTS[change.verdict],
                    gloss="on the same rows" * (change.same_rows and change.verdict != "same"),
                ),
            ]
            for change in changes
            if change.model == model
        ]
    return HtmlTable(caption, ["Metric", "Before", "Change", "Verdict"], rows, words=(3,)) if rows else None


def _trend(report: ReportView, trend: list[TrendPoint]) -> Chart | None:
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
    failures = [
        Dot(place, y.high, f"{minute(run.created)}\nA gate failed", min(110, 3000 / len(trend)))
        for place, run in enumerate(trend)
        if run.passed is False
    ]
    if failures:  # along the top, since a run fails as a whole
        series.append(
            Series("a gate failed", colour("bad"), Line(x=[], y=[]), mark="cross", dots=failures, reference=True)
        )
    return line_chart(f"{heading} over {len(trend)} runs", series, _runs(trend), y)


def _runs(trend: list[TrendPoint]) -> Axis:
    """Runs are evenly spaced, and a few are dated."""
    last = len(trend) - 1
    one_day = day(trend[0].created) == day(trend[-1].created)
    places = sorted({round(last * third / 3) for third in range(4)})
    ticks = {
        place: minute(trend[place].created)[-9:-4] if one_day else day(trend[place].created)[:-5] for place in places
    }
    return Axis("Run (UTC)" if one_day else "Run", -0.04 * last, 1.04 * last, ticks=ticks)


def _series(report: ReportView, trend: list[TrendPoint], model: str, banded: bool) -> Series:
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
        dots.append(Dot(place, value, tip, 45 if len(trend) <= 40 else 16))
    return Series(report.name(model), report.colour(model), line, banded=banded, dots=dots)
