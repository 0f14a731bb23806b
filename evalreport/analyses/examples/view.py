"""The most confident mistakes."""

from collections import defaultdict
from typing import Any

from evalreport.analyses.examples import Example, Examples
from evalreport.core.display import percent, shorten
from evalreport.report.tables import HtmlTable
from evalreport.report.view import ReportView

LONGEST_CELL = 200
MOST_COLUMNS = 8
_SHADES = 8


def build(report: ReportView) -> dict[str, Any] | None:
    examples = report.of(Examples).examples
    if not examples:
        return None
    pictures = [(one, _strokes(one.image)) for one in examples if one.image]
    worth_a_table = not pictures or any(one.cells for one in examples)
    return {"examples": examples, "pictures": pictures, "tables": _tables(report, examples) if worth_a_table else []}


def _strokes(image: list[list[int]]) -> dict[float, str]:
    """An SVG path of the pixels of each shade."""
    paths: dict[float, str] = defaultdict(str)
    for y, line in enumerate(image):
        for x, ink in enumerate(line):
            if shade := round(ink / 255 * _SHADES) / _SHADES:
                paths[shade] += f"M{x} {y}h1v1h-1z"
    return dict(paths)


def _tables(report: ReportView, examples: list[Example]) -> list[HtmlTable]:
    extra = list(examples[0].cells)
    rated = any(one.confidence is not None for one in examples)
    rows = [
        [
            str(one.row),
            report.label(one.truth),
            report.label(one.predicted),
            *([percent(one.confidence)] if rated else []),
            *(shorten(one.cells.get(column, ""), LONGEST_CELL) for column in extra),
        ]
        for one in examples
    ]
    columns = ["Row", "Actual", "Predicted", *(["Confidence"] if rated else []), *map(shorten, extra)]
    # Cells of the data are text as written, even those that look like numbers.
    words = [1, 2, *range(len(columns) - len(extra), len(columns))]
    return HtmlTable("Mistakes, most confident first", columns, rows, words).split(MOST_COLUMNS)
