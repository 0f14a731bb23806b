"""Precision, recall, F1 and specificity for each class."""

from typing import Any

from evalreport.analyses.classes import CLASS_METRICS
from evalreport.analyses.confusion import Confusions
from evalreport.core.display import count
from evalreport.report.tables import Cell, HtmlTable, estimate_cell
from evalreport.report.view import ReportView

MOST_CLASSES = 30
WEAKEST = 20
_MEANS = {"macro": "Macro mean", "weighted": "Weighted mean", "micro": "Micro mean"}


def build(report: ReportView) -> dict[str, Any] | None:
    results = report.results
    if not (models := report.charted(report.of(Confusions).confusion)):
        return None
    present = [label for label, rows in zip(results.classes, results.support, strict=True) if rows]
    ranked = report.weakest_first(models[0], "recall", (label for label in present if label not in report.rare))
    return {
        "model": models[0],
        "weakest": ranked[0],
        "strongest": ranked[-1],
        "tables": [_table(report, model) for model in models],
    }


def _table(report: ReportView, model: str) -> HtmlTable:
    labels, note = report.results.classes, None
    support = dict(zip(labels, report.results.support, strict=True))
    if len(labels) > MOST_CLASSES:
        order = f", taking first those of {report.fewest_rows} rows or more" if report.rare else ""
        note = f"The {WEAKEST} classes with the lowest F1{order}. "
        note += f"The means, and the results file, cover all {len(labels):,}."
        labels = report.weakest_first(model, "f1", labels)[:WEAKEST]
    rows: list[list[Cell | str]] = [
        [
            report.label(label),
            *(estimate_cell(report.estimate(model, metric, label)) for metric in CLASS_METRICS),
            count(support[label]),
        ]
        for label in labels
    ]
    rows.append(["Over all classes"])
    for mean, name in _MEANS.items():
        cells = [estimate_cell(report.estimate(model, f"{metric}_{mean}")) for metric in CLASS_METRICS]
        rows.append([name, *cells, count(report.results.rows)])
    caption = report.captioned("Each class against the rest", model)
    return HtmlTable(caption, ["Class", *CLASS_METRICS.values(), "Support"], rows, note=note)
