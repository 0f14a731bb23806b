"""The leaderboard: every listed metric for every model."""

from typing import Any

from evalreport.core.display import COST_TITLE
from evalreport.report.tables import Cell, HtmlTable, estimate_cell
from evalreport.report.view import ReportView
from evalreport.results.estimates import BASELINE

MOST_COLUMNS = 7
_CAPTION = "Metrics, with 95% intervals"


def build(report: ReportView) -> dict[str, Any]:
    listed = report.results.listed
    leaders = {metric: report.results.ahead_of_all(metric) for metric in listed}
    rows = [
        [
            report.model_cell(model),
            *(estimate_cell(report.estimate(model, metric), _tone(model, leaders[metric])) for metric in listed),
        ]
        for model in [*report.models, BASELINE]
    ]
    table = HtmlTable(_CAPTION, ["Model", *map(report.heading, listed)], rows)
    led = {model: [metric for metric in listed if model == leaders[metric]] for model in report.models}
    against_baseline = {metric: report.comparison(report.best, BASELINE, metric) for metric in listed}
    verdicts = {
        metric: pair.ahead
        for metric, pair in against_baseline.items()
        if pair and pair.p_value is not None and not pair.reason
    }
    if report.skill_in_doubt():  # a baseline that never flags a row loses on recall and F1 even to noise
        verdicts = {}
    return {
        "tables": table.split(MOST_COLUMNS) if report.models[1:] else [_by_metric(report)],
        "priced": COST_TITLE in map(report.title, listed),
        "open": [metric for metric in listed if not leaders[metric]],
        "led": {model: metrics for model, metrics in led.items() if metrics},
        "above": [metric for metric, ahead in verdicts.items() if ahead == report.best],
        "level": [metric for metric, ahead in verdicts.items() if ahead is None],
        "below": [metric for metric, ahead in verdicts.items() if ahead == BASELINE],
    }


def _by_metric(report: ReportView) -> HtmlTable:
    """A lone model leaves room to say what each metric is."""
    rows: list[list[Cell | str]] = [
        [
            Cell(report.heading(metric), gloss=report.results.metric_info[metric].meaning),
            estimate_cell(report.estimate(report.best, metric), "best"),
            estimate_cell(report.estimate(BASELINE, metric), "quiet"),
        ]
        for metric in report.results.listed
    ]
    return HtmlTable(_CAPTION, ["Metric", report.name(report.best), BASELINE], rows)


def _tone(model: str, leader: str | None) -> str:
    return "best" if model == leader else "quiet" if model == BASELINE else ""
