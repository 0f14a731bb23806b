"""The confusion matrix, the most frequent confusions, and precision and recall worked out from the counts."""

from collections.abc import Callable
from typing import Any

from evalreport.analyses.confusion import Confusions
from evalreport.analyses.confusion.counts import ClassCounts
from evalreport.core.display import count, percent, ratio, shorten
from evalreport.report.charts.chart import Chart
from evalreport.report.charts.matrix import Entry, matrix_chart
from evalreport.report.tables import Cell, HtmlTable
from evalreport.report.view import ReportView

MOST_CLASSES = 15
MOST_CONFUSED = 12  # shown when there are more
MOST_MISTAKES = 10
MOST_OTHER_MATRICES = 4
MOST_COLUMNS = 10

Grid = list[list[Entry]]


def build(report: ReportView) -> dict[str, Any]:
    results = report.results
    models = report.having(report.of(Confusions).confusion)
    variables: dict[str, Any] = {"models": models, "unlabelled": [one for one in report.models if one not in models]}
    if not models:
        return variables
    model, matrix = models[0], report.of(Confusions).confusion[models[0]]
    labels = _classes_to_show(report, model)
    grid = _grid(report, model, labels)
    worked = [results.positive] if results.positive else report.weakest_first(model, "f1", labels)
    others = [] if report.binary or len(labels) < len(results.classes) else models[1 : 1 + MOST_OTHER_MATRICES]
    return variables | {
        "right": sum(row[place] for place, row in enumerate(matrix)),
        "total": sum(map(sum, matrix)) + sum(report.of(Confusions).unanswered.get(model, [])),
        "unanswered": sum(report.of(Confusions).unanswered.get(model, [])),
        "mistake": next(iter(report.of(Confusions).mistakes.get(model, [])), None),
        "chart": _chart(report, model, labels, grid),
        "other_charts": [_chart(report, other, labels, _grid(report, other, labels)) for other in others],
        "worked": {label: ClassCounts.of(results, model, label) for label in worked},
        "outcomes": _outcomes(report, models, results.positive) if results.positive and models[1:] else None,
        "mistakes": _mistakes(report, model)
        if not report.binary and report.of(Confusions).mistakes.get(model)
        else None,
        "partial": len(labels) < len(results.classes),
        "tables": _tables(report, model, labels, grid),
    }


def _classes_to_show(report: ReportView, model: str) -> list[str]:
    """Every class or, of many, those in the most frequent confusions."""
    classes = report.results.classes
    if len(classes) <= MOST_CLASSES:
        return classes
    confused = [label for one in report.of(Confusions).mistakes.get(model, []) for label in (one.truth, one.predicted)]
    chosen = set(list(dict.fromkeys(confused + classes))[:MOST_CONFUSED])
    return [label for label in classes if label in chosen]


def _grid(report: ReportView, model: str, labels: list[str]) -> Grid:
    """The cells of some classes. Their shares are of whole rows and columns."""
    matrix = report.of(Confusions).confusion[model]
    places = [report.results.classes.index(label) for label in labels]
    invalid = report.of(Confusions).unanswered.get(model) or [0] * len(matrix)
    actual = {place: sum(matrix[place]) + invalid[place] for place in places}
    predicted = {place: sum(row[place] for row in matrix) for place in places}
    return [
        [Entry(cell := matrix[row][col], ratio(cell, actual[row]), ratio(cell, predicted[col])) for col in places]
        for row in places
    ]


def _chart(report: ReportView, model: str, labels: list[str], grid: Grid) -> Chart:
    chart = matrix_chart(report.captioned("Confusion matrix", model), list(map(report.label, labels)), grid)
    if len(labels) < len(report.results.classes):
        chart.note = f"The {len(labels)} most confused of {len(report.results.classes):,} classes."
    return chart


def _tables(report: ReportView, model: str, labels: list[str], grid: Grid) -> list[HtmlTable]:
    forms: dict[str, Callable[[Entry], str]] = {
        "Counts": lambda entry: count(entry.count),
        "Share of each actual class": lambda entry: "–" if entry.of_row is None else percent(entry.of_row),
        "Share of each predicted class": lambda entry: "–" if entry.of_column is None else percent(entry.of_column),
    }
    names = [shorten(report.label(label), 30) for label in labels]
    tables = []
    for caption, form in forms.items():
        rows = [[name, *map(form, line)] for name, line in zip(names, grid, strict=True)]
        tables += HtmlTable(report.captioned(caption, model), ["Actual ↓ Predicted →", *names], rows).split(
            MOST_COLUMNS
        )
    return tables


def _outcomes(report: ReportView, models: list[str], positive: str) -> HtmlTable:
    rows: list[list[Cell | str]] = []
    for model in models:
        one = ClassCounts.of(report.results, model, positive)
        rows.append([report.model_cell(model), *map(count, (one.tp, one.fp, one.fn, one.tn))])
    columns = ["Model", "Caught (TP)", "False alarms (FP)", "Missed (FN)", "Rightly cleared (TN)"]
    return HtmlTable("Every model's decisions", columns, rows)


def _mistakes(report: ReportView, model: str) -> HtmlTable:
    rows = [
        [report.label(one.truth), report.label(one.predicted), count(one.count), percent(one.share)]
        for one in report.of(Confusions).mistakes[model][:MOST_MISTAKES]
    ]
    columns = ["Actual", "Taken for", f"{report.unit.capitalize()}s", "Share of the actual class"]
    return HtmlTable(report.captioned("The most frequent confusions", model), columns, rows, words=(1,))
