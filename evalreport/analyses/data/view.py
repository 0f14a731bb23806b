"""Size, class balance, missing cells, and what was left out or assumed."""

from collections import Counter
from typing import Any

from evalreport.core.display import count, percent
from evalreport.report.tables import Cell, HtmlTable
from evalreport.report.view import ReportView
from evalreport.results.inputs import ColumnInfo

MOST_CLASSES = 20
MOST_NOTABLE = 20
MOST_COLUMNS = 200


def build(report: ReportView) -> dict[str, Any]:
    data = report.results.data
    used = [column for column in data.columns if not column.left_out]
    notable = [column for column in data.columns if column.left_out or column.missing]
    notable.sort(key=lambda column: (not column.left_out, -column.missing))
    return {
        "data": data,
        "used": used,
        "kinds": Counter(column.kind for column in used),
        "missing": sum(column.missing for column in used),
        "left_out": len(data.columns) - len(used),
        "balance": _balance(report) if report.results.classes else None,
        "notable": _columns(report, "Columns with gaps, or left out", notable, MOST_NOTABLE),
        "columns": _columns(report, "Columns", data.columns, MOST_COLUMNS),
    }


def _balance(report: ReportView) -> HtmlTable:
    results, note = report.results, None
    classes = list(zip(results.classes, results.data.class_rows, results.support, strict=True))
    if len(classes) > MOST_CLASSES:
        half = MOST_CLASSES // 2
        note = f"The {half} largest and the {half} smallest of {len(classes):,} classes."
        classes.sort(key=lambda one: -one[1])
        classes = classes[:half] + classes[-half:]
    held_out = results.support != results.data.class_rows
    largest = max(results.data.class_rows)
    rows: list[list[Cell | str]] = [
        [
            results.labels.get(label, label),  # in full, as nowhere else
            Cell(percent(total / results.data.rows, 1), bar=total / largest),
            count(total),
            *([count(evaluated)] if held_out else []),
        ]
        for label, total, evaluated in classes
    ]
    return HtmlTable("Class balance", ["Class", "Share", "Rows", *(["Evaluated"] if held_out else [])], rows, note=note)


def _columns(report: ReportView, caption: str, columns: list[ColumnInfo], most: int) -> HtmlTable | None:
    rows = [
        [
            column.name,
            f"left out: {column.left_out}" if column.left_out else column.kind,
            count(column.missing),
            percent(column.missing / report.results.data.rows),
        ]
        for column in columns[:most]
    ]
    note = f"The first {most} of {len(columns):,}. The results file has all." if len(columns) > most else None
    return HtmlTable(caption, ["Column", "Kind", "Missing", "Share"], rows, (1,), note) if rows else None
