"""What each cut-off costs and catches."""

from typing import Any

from evalreport.formats import count, cutoff, percent
from evalreport.report.charts.chart import Key
from evalreport.report.charts.costs import cost_chart
from evalreport.report.outcomes import Outcomes, threshold_varies
from evalreport.report.tables import Cell, Table, estimate_cell
from evalreport.report.view import Report
from evalreport.results import BASELINE, ThresholdStudy


def build(report: Report) -> dict[str, Any] | None:
    study = report.results.threshold_study
    if study is None or not (models := report.charted(study.points)):
        return None
    keys = [Key(report.name(model), report.colour(model), series=place) for place, model in enumerate(models)]
    points = study.points[models[0]]
    costs_without_model = (study.false_positive_cost * points.negatives, study.false_negative_cost * points.positives)
    return {
        "study": study,
        "models": models,
        "points": points,
        "at_current": Outcomes.at(points, points.current),
        "blind": min(costs_without_model) / (points.positives + points.negatives),
        "varies": threshold_varies(report.results, models[0]),
        "chart": cost_chart(study, [(key, study.points[model]) for key, model in zip(keys, models, strict=True)]),
        "tables": [_operating_points(report, study, model) for model in models],
        "costs": _costs(report, study) if study.cost else None,
    }


def _operating_points(report: Report, study: ThresholdStudy, model: str) -> Table:
    points, rows = study.points[model], []
    for place in points.table:
        at = Outcomes.at(points, place)
        cost = at.fp * study.false_positive_cost + at.fn * study.false_negative_cost
        least = cutoff(points.cutoffs[place]) if at.flagged else "above all"
        shares = ["–" if share is None else percent(share) for share in (at.flagged, at.recall, at.precision)]
        texts = [least, *shares, count(at.fp), count(at.fn), count(cost)]
        rows.append([Cell(text, tone="best" if place == points.current else "") for text in texts])
    return Table(
        report.captioned("Operating points", model),
        ["Threshold", "Flagged", "Recall", "Precision", "False alarms", "Misses", "Cost"],
        rows,
        note="The row in bold is the model's threshold, or the nearest to it.",
    )


def _costs(report: Report, study: ThresholdStudy) -> Table:
    thresholds = report.results.thresholds
    rows: list[list[Cell | str]] = [
        [
            report.model_cell(model),
            cutoff(thresholds[model]) if model in thresholds else "–",
            estimate_cell(study.cost[model]),
        ]
        for model in [*report.models, BASELINE]
        if model in study.cost
    ]
    return Table("The cost of each model's decisions", ["Model", "Threshold", "Cost per row"], rows)
