"""What each cut-off costs and catches."""

from math import isclose
from typing import Any

from evalreport.analyses.confusion import Confusions
from evalreport.analyses.confusion.counts import ClassCounts
from evalreport.analyses.threshold import OperatingPoints, Thresholds, ThresholdStudy
from evalreport.analyses.threshold.chart import cost_chart
from evalreport.core.display import brief, count, cutoff, percent, ratio
from evalreport.report.charts.chart import Key
from evalreport.report.tables import Cell, HtmlTable, estimate_cell
from evalreport.report.view import ReportView
from evalreport.results.envelope import Results
from evalreport.results.estimates import BASELINE, Comparison, Estimate


def build(report: ReportView) -> dict[str, Any] | None:
    if (study := report.of(Thresholds).threshold_study) is None:
        return None
    models = report.charted(study.points)
    variables: dict[str, Any] = {"study": study, "models": models, "costs": _costs(report, study)}
    if not models:
        return variables
    keys = [Key(report.name(model), report.colour(model), series=place) for place, model in enumerate(models)]
    points = study.points[models[0]]
    return variables | {
        "points": points,
        "at_current": counts_at(points, points.current),
        "varies": threshold_varies(report.results, models[0]),
        "chart": cost_chart(study, [(key, study.points[model]) for key, model in zip(keys, models, strict=True)]),
        "tables": [_operating_points(report, study, model) for model in models],
    }


def counts_at(points: OperatingPoints, place: int) -> ClassCounts:
    """Of flagging the scores from a cut-off up."""
    hits, alarms = points.true_positives[place], points.false_positives[place]
    return ClassCounts(tp=hits, fp=alarms, fn=points.positives - hits, tn=points.negatives - alarms)


def threshold_varies(results: Results, model: str) -> bool:
    """Whether a model's decisions are not those of one cut, as when each fold chose its own."""
    study = results.of(Thresholds).threshold_study
    points = study.points.get(model) if study else None
    if points is None or results.positive is None or model not in results.of(Confusions).confusion:
        return False
    decided, cut = ClassCounts.of(results, model, results.positive), counts_at(points, points.current)
    return not (isclose(decided.tp, cut.tp, rel_tol=1e-6) and isclose(decided.fp, cut.fp, rel_tol=1e-6))


def _operating_points(report: ReportView, study: ThresholdStudy, model: str) -> HtmlTable:
    points, rows = study.points[model], []
    alarms, misses = points.priced
    for place in points.table:
        at = counts_at(points, place)
        cost = alarms[place] * study.false_positive_cost + misses[place] * study.false_negative_cost
        least = cutoff(points.cutoffs[place]) if at.flagged else "above all"
        shares = [
            "–" if share is None else percent(share)
            for share in (at.flagged, ratio(at.tp, points.positives), ratio(at.tp, at.tp + at.fp))
        ]
        texts = [least, *shares, count(at.fp), count(at.fn), brief(cost / (points.positives + points.negatives))]
        rows.append([Cell(text, tone="best" if place == points.current else "") for text in texts])
    return HtmlTable(
        report.captioned("Operating points", model),
        ["Threshold", "Flagged", "Recall", "Precision", "False alarms", "Misses", "Cost per row"],
        rows,
        note="The row in bold is the model's threshold, or the nearest to it.",
    )


def _costs(report: ReportView, study: ThresholdStudy) -> HtmlTable | None:
    thresholds = report.results.thresholds
    rows: list[list[Cell | str]] = [
        [
            report.model_cell(model),
            cutoff(thresholds[model]) if model in thresholds else "–",
            estimate_cell(study.cost[model]),
            estimate_cell(_saving(study.against_baseline.get(model))),
        ]
        for model in [*report.models, BASELINE]
        if model in study.cost
    ]
    columns = ["Model", "Threshold", "Cost per row", "Saving per row"]
    return HtmlTable("The cost of each model's decisions", columns, rows) if rows else None


def _saving(pair: Comparison | None) -> Estimate | None:
    if pair is None:
        return None
    value, low, high = (None if each is None else -each for each in (pair.difference, pair.high, pair.low))
    return Estimate(value=value, low=low, high=high, reason=pair.reason)
