"""The answer: which model, how good, how sure, and what to worry about."""

from typing import Any

from evalreport.analyses.comparison.view import what_would_settle
from evalreport.analyses.confusion import Confusions
from evalreport.analyses.confusion.counts import ClassCounts
from evalreport.analyses.threshold import Thresholds
from evalreport.analyses.threshold.view import threshold_varies
from evalreport.core.display import number
from evalreport.report.charts.chart import Chart
from evalreport.report.charts.intervals import IntervalRow, Point, interval_chart
from evalreport.report.view import ReportView
from evalreport.results.estimates import BASELINE

MOST_MODELS = 10


def build(report: ReportView) -> dict[str, Any]:
    results, best, metric = report.results, report.best, report.metric
    pairs = [pair for other in report.models[1:] if (pair := report.comparison(best, other, metric))]
    pairs = [pair for pair in pairs if pair.difference is not None]
    closest = next((pair for pair in pairs if pair.ahead != best), pairs[0] if pairs else None)
    raised = {finding.code for finding in results.findings}
    study = report.of(Thresholds).threshold_study
    return {
        "study": study if study and best in study.against_baseline else None,
        "estimate": report.estimate(best, metric),
        "defined": report.value(best, metric) is not None,
        "baseline": report.value(BASELINE, metric),
        "against_baseline": report.comparison(best, BASELINE, metric),
        "closest": closest,
        "undecided": closest and closest.detectable and what_would_settle(closest, results),
        "checked": [check.subject for check in results.checks if not check.skipped and check.code not in raised],
        "unchecked": _unchecked(report),
        "outcomes": ClassCounts.of(results, best, results.positive)
        if results.positive and best in report.of(Confusions).confusion
        else None,
        "news": report.news(),
        "unranked": [model for model in report.models if report.value(model, metric) is None],
        "varies": threshold_varies(results, best),
        "mistake": next(iter(report.of(Confusions).mistakes.get(best, [])), None),
        "chart": _chart(report),
    }


def _unchecked(report: ReportView) -> dict[str, list[str]]:
    """What could not be looked for, by the reason."""
    subjects: dict[str, list[str]] = {}
    for check in report.results.checks:
        if check.skipped and not any(finding.code == check.code for finding in report.results.findings):
            subjects.setdefault(check.skipped, []).append(check.subject)
    return subjects


def _chart(report: ReportView) -> Chart | None:
    """The leading metric of each model, and of the baseline."""
    rows = [
        IntervalRow(report.name(model), [point], number(point.value, point))
        for model in [*report.models[:MOST_MODELS], BASELINE]
        if (point := _point(report, model))
    ]
    if not rows:
        return None
    info = report.results.metric_info[report.metric]
    direction = f"best at {info.ideal or 0:g}" if info.better == "nearer" else f"{info.better} is better"
    heading = report.heading(report.metric)
    return interval_chart(f"{heading}, with 95% intervals", rows, f"{heading} ({direction})", info=info)


def _point(report: ReportView, model: str) -> Point | None:
    estimate = report.estimate(model, report.metric)
    if estimate is None or estimate.value is None:
        return None
    return Point(estimate.value, estimate.low, estimate.high, report.colour(model))
