"""ROC curves."""

from typing import Any

from evalreport.analyses.curves.overlay import Rankings
from evalreport.analyses.roc import MeanRocs
from evalreport.core.display import number
from evalreport.report.charts.chart import Axis, Chart
from evalreport.report.charts.lines import SQUARE, Series, line_chart, reference
from evalreport.report.view import ReportView
from evalreport.results.estimates import Estimate


def build(report: ReportView) -> dict[str, Any]:
    rankings = Rankings(report)
    if not rankings.shown:
        return {"rankings": rankings}
    series = [rankings.series(place, one.roc, _auc(one.roc_auc)) for place, one in enumerate(rankings.shown)]
    charts = [_chart(rankings.title("ROC curve"), series)]
    if means := _means(report):
        charts.append(_chart("Means over the classes", means))
    return {
        "rankings": rankings,
        "charts": charts,
        "weakest": rankings.weakest(),
        "means": {one.average: one.roc_auc for one in report.of(MeanRocs).mean_roc if one.model == rankings.model},
        "tables": [] if report.binary else rankings.by_class("ROC AUC", lambda curves: curves.roc_auc),
        "half": report.binary,
    }


def _auc(estimate: Estimate) -> str:
    return f"AUC {number(estimate.value)}"


def _chart(title: str, series: list[Series]) -> Chart:
    x, y = Axis("False positive rate", percent=True), Axis("True positive rate (recall)", percent=True)
    return line_chart(title, [*series, reference("chance", [0, 1], [0, 1])], x, y, SQUARE)


def _means(report: ReportView) -> list[Series]:
    means = {(one.model, one.average): one for one in report.of(MeanRocs).mean_roc if one.roc.x}
    models = report.charted({model for model, _ in means})
    return [
        Series(
            f"{report.name(model)}, {average}" if len(report.models) > 1 else average,
            report.colour(model),
            one.roc,
            _auc(one.roc_auc),
            "solid" if average == "macro" else "dashed",
            banded=(model, average) == (models[0], "macro"),
        )
        for model in models
        for average in ("macro", "micro")
        if (one := means.get((model, average)))
    ]
