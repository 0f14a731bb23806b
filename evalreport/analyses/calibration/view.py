"""Whether the probabilities can be taken at face value."""

from itertools import groupby
from typing import Any

from evalreport.analyses.calibration import Calibration, Calibrations, ReliabilityBin
from evalreport.core.display import count, number, percent, plural
from evalreport.report.charts.chart import Axis, Chart
from evalreport.report.charts.lines import SQUARE, Dot, Series, line_chart, reference
from evalreport.report.palette import colour
from evalreport.report.tables import Cell, HtmlTable, estimate_cell
from evalreport.report.view import ReportView
from evalreport.results.estimates import BASELINE, Line


def build(report: ReportView) -> dict[str, Any] | None:
    models, scored = (
        report.charted(report.of(Calibrations).calibration),
        report.having(report.of(Calibrations).histograms),
    )
    if not models and not scored:
        return None
    fits = {model: report.of(Calibrations).calibration[model] for model in models}
    charts = [_reliability(report, fits)] if fits else []
    if scored:
        charts.append(_histogram(report, models[0] if models and models[0] in scored else scored[0]))
    return {
        "models": models,
        "uncalibrated": [model for model in report.models if model not in report.of(Calibrations).calibration],
        "charts": charts,
        "decisions": _decision_curve(report, fits),
        "useful": _useful_thresholds(fits[models[0]]) if fits else [],
        "discerning": bool(fits) and fits[models[0]].discerning,
        "table": _table(report) if fits else None,
        "smoothed": any(fit.smooth for fit in fits.values()),
        "remedies": _remedies(report),
        "bins": _bins(report, fits) if fits else None,
    }


def _filled(fit: Calibration) -> list[ReliabilityBin]:
    return [one for one in fit.bins if one.observed.value is not None]


def _reliability(report: ReportView, fits: dict[str, Calibration]) -> Chart:
    series: list[Series] = []
    largest = max((one.observed.n for fit in fits.values() for one in fit.bins), default=0) or 1
    for model, fit in fits.items():
        line, dots, name = Line(x=[], y=[], low=[], high=[]), [], report.name(model)
        for one in _filled(fit):
            seen, share = one.observed, one.observed.value or 0.0
            line.x.append(one.predicted)
            line.y.append(share)
            line.low.append(share if seen.low is None else seen.low)
            line.high.append(share if seen.high is None else seen.high)
            tip = f"{name}\nPredicted {percent(one.predicted)}, observed {percent(share)}\n{plural(seen.n, 'row')}"
            dots.append(Dot(one.predicted, share, tip, 25 + 150 * seen.n / largest))
        series.append(Series(name, report.colour(model), fit.smooth or line, banded=not series, dots=dots))
    x, y = ("Predicted probability", "Observed share") if report.binary else ("Confidence", "Share right")
    series.append(reference("perfect", [0, 1], [0, 1]))
    return line_chart("Reliability", series, Axis(x, percent=True), Axis(y, percent=True), SQUARE)


def _histogram(report: ReportView, model: str) -> Chart:
    results, histogram = report.results, report.of(Calibrations).histograms[model]
    if results.positive is None:
        names, axis = ["right answers", "wrong answers"], "Confidence"
    else:
        labels = sorted(results.classes, key=lambda label: label != results.positive)
        names, axis = [f"actually {report.label(label)}" for label in labels], "Predicted probability"
    x = [edge for edge in histogram.edges for _ in range(2)]
    series = []
    for name, ink, shares in zip(names, ("class-1", "class-2"), (histogram.positive, histogram.negative), strict=True):
        y = [0.0, *(share for share in shares for _ in range(2)), 0.0]
        series.append(Series(name, colour(ink), Line(x=x, y=y, low=[0.0] * len(y), high=y), banded=True))
    probabilities = model in report.of(Calibrations).calibration
    across = Axis(axis, x[0], x[-1], percent=True) if probabilities else Axis.around("Score", x)
    up = Axis(
        f"Share of those {report.unit}s", 0, 1.05 * max(histogram.positive + histogram.negative) or 1, percent=True
    )
    return line_chart(report.captioned("How the scores are spread", model), series, across, up, SQUARE)


def _decision_curve(report: ReportView, fits: dict[str, Calibration]) -> Chart | None:
    lines = {model: fit.net_benefit for model, fit in fits.items() if fit.net_benefit}
    everyone = next((fit.net_benefit_of_all for fit in fits.values() if fit.net_benefit_of_all), None)
    if not lines or everyone is None:
        return None
    top = max(max(line.y) for line in (*lines.values(), everyone)) or 1
    y = Axis("Net benefit", -0.15 * top, 1.08 * top)
    series = [Series(report.name(model), report.colour(model), _above(line, y.low)) for model, line in lines.items()]
    everyone = _above(everyone, y.low)
    series += [reference("flag all", everyone.x, everyone.y), reference("flag none", [0, 1], [0, 0], "dotted")]
    return line_chart("Decision curve", series, Axis("Threshold", percent=True), y)


def _useful_thresholds(fit: Calibration) -> list[float]:
    """The longest stretch of the decision curve that is above both of its references."""
    if not (fit.net_benefit and fit.net_benefit_of_all):
        return []
    of_all = dict(zip(fit.net_benefit_of_all.x, fit.net_benefit_of_all.y, strict=True))
    ahead = {x: y > max(0, of_all.get(x, 0)) for x, y in zip(fit.net_benefit.x, fit.net_benefit.y, strict=True)}
    return max((list(stretch) for is_ahead, stretch in groupby(ahead, ahead.get) if is_ahead), key=len, default=[])


def _above(line: Line, floor: float) -> Line:
    """A line up to the point where it leaves the chart for good."""
    end = 2 + max((place for place, height in enumerate(line.y) if height >= floor), default=0)
    return Line(x=line.x[:end], y=line.y[:end])


def _table(report: ReportView) -> HtmlTable:
    fits = {
        model: report.of(Calibrations).calibration[model]
        for model in report.having(report.of(Calibrations).calibration)
    }
    rows: list[list[Cell | str]] = [
        [
            report.model_cell(model),
            *map(estimate_cell, (fit.ece, fit.observed_to_expected, fit.slope, fit.intercept, fit.brier)),
        ]
        for model, fit in fits.items()
    ]
    if (brier := next(iter(fits.values())).baseline_brier) is not None:
        rows.append([report.model_cell(BASELINE), *[estimate_cell(None)] * 4, Cell(number(brier), tone="quiet")])
    note = (
        "Ideally ECE and the intercept are 0, observed over expected (O/E) and the slope are 1, "
        "and the Brier score is well under the baseline's."
    )
    columns = ["Model", "ECE", "O/E", "Slope", "Intercept", "Brier"]
    return HtmlTable("Calibration, with 95% intervals", columns, rows, note=note)


def _remedies(report: ReportView) -> HtmlTable | None:
    fits = report.of(Calibrations).calibration
    remedies = {model: remedy for model in report.having(fits) if (remedy := fits[model].remedy)}
    if not remedies:
        return None
    rows: list[list[Cell | str]] = [
        [
            report.model_cell(model),
            Cell(remedy.method, gloss="" if remedy.helps else "no clear gain"),
            Cell(number(remedy.ece[1]), gloss=f"from {number(remedy.ece[0])}"),
            Cell(number(remedy.brier[1], remedy.ends), gloss=f"from {number(remedy.brier[0], remedy.ends)}"),
            estimate_cell(remedy.gain),
        ]
        for model, remedy in remedies.items()
    ]
    note = "Each row was recalibrated by a map that was learnt on other rows."
    if (used := next(iter(remedies.values())).gain.n) < report.results.rows:
        note += f" It was tried on a sample of {plural(used, 'row')}, so it may start from other figures than above."
    elif report.results.split.repeats > 1:
        note += " It was tried on the first repeat, so it may start from other figures than above."
    columns = ["Model", "Method", "ECE", "Brier", "Fall in Brier"]
    return HtmlTable("What calibrating would gain", columns, rows, words=[1], note=note)


def _bins(report: ReportView, fits: dict[str, Calibration]) -> HtmlTable:
    rows: list[list[Cell | str]] = []
    for model, fit in fits.items():
        if len(fits) > 1:
            rows.append([report.model_cell(model)])
        for one in _filled(fit):
            name = f"{percent(one.start)} to {percent(one.end)}"
            rows.append([name, count(one.observed.n), number(one.predicted), estimate_cell(one.observed)])
    return HtmlTable("Reliability bins", ["Probability", "Rows", "Mean predicted", "Observed"], rows)
