"""Where the table lies among rows of text: below any titles, and above any totals and footnotes."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import median_high

from evalreport.core.display import plural
from evalreport.core.spelling import INVISIBLE, NUMBER_GAPS, fold

HEAD_ROWS = 100  # the header is among these
TAIL_ROWS = 30  # and the footer among these, blank rows aside

Row = Sequence[str]

FIGURE = re.compile(r"[-+−($€£ ]*+[.,]?\d[\d.,' \xa0\u202f]*+(e[-+]?\d+)?[%)$€£ ]*", re.IGNORECASE)
_TOTAL = re.compile(
    r"((grand|sub|overall) ?)?(totals?|sum|summe|gesamt(summe|ergebnis)?|totale|totaal|somme|suma|合計|合计|итого)"
    r"( général| general| ?\(.*\))? ?:?"
)
_STATISTIC = re.compile("(average|avg|mean|median|count|total .*):?")  # in a short table, as likely a class
_FOOTNOTE = re.compile(r"```|#.*|\(?[\d,]+ (rows?|records?)\b.*|(source|notes?|total)\b.*:.*|(generated|exported) .*")


@dataclass(frozen=True, order=True)
class Heading:
    """A row's claim to be the header. The greater claim wins, field by field."""

    named: int  # how many of the config's columns it names
    spans: bool  # it fills most of the table's width, as a title does not
    wordy: bool  # it holds no number
    complete: bool  # it names a column of the config's and reaches the table's last column, as `Target:, y` does not
    height: int  # minus its place, so that the first of equals wins

    @property
    def row(self) -> int:
        """Its place among the rows."""
        return -self.height


def filled(row: Row) -> list[str]:
    """The cells that hold something."""
    return [cell for cell in row if cell.strip().strip(INVISIBLE)]


def reach(row: Row) -> int:
    """How many cells there are up to the last that holds something."""
    return next((at for at in range(len(row), 0, -1) if row[at - 1].strip()), 0)


def usual_width(rows: Sequence[Row]) -> int:
    """How many columns most rows reach."""
    return median_high([width for row in rows if (width := reach(row))] or [0])


def find_header(rows: Sequence[Row], named: frozenset[str]) -> Heading:
    """The likeliest header among a file's first rows."""
    width, contents = usual_width(rows), [filled(row) for row in rows]
    margin = min((row.index(cells[0]) for row, cells in zip(rows, contents, strict=True) if cells), default=0)
    spans = [len(cells) > max(1, (width - margin) // 2) for cells in contents]
    first = spans.index(True) if any(spans) else 0

    def claim(at: int) -> Heading:
        texts = [cell for cell in contents[at] if not FIGURE.fullmatch(cell)]
        # A number names a column only in the row that would be the header anyway.
        found = len(named & set(map(fold, contents[at] if at == first else texts)))
        return Heading(
            found, spans[at], found > 0 and texts == contents[at], found > 0 and reach(rows[at]) >= width, -at
        )

    best = claim(first) if rows else Heading(0, False, False, False, 0)
    # No later row beats one with every merit. A wide one is no title either, and looking further would take long.
    is_certain = best.named == len(named) and best.complete and (width > HEAD_ROWS or (best.spans and best.wordy))
    return best if is_certain else max([best, *map(claim, range(len(rows)))])


def footer_length(head: Sequence[Row], tail: Sequence[Row], labels: set[str]) -> int:
    """How many of the last rows are totals, footnotes or blank. `head` holds the first data rows, to compare with."""
    for at in reversed(range(len(tail))):
        row, cells = tail[at], filled(tail[at])
        if not cells:
            continue
        is_set_apart = at > 0 and not filled(tail[at - 1])
        column = slice(row.index(cells[0]), row.index(cells[0]) + 1)
        alike = [
            other for other in head if other[column] == row[column] and filled(other) != cells
        ]  # it may be in both
        is_value = bool(alike) or any(other[column] == row[column] for other in tail[:at])
        if is_value or fold(cells[0]) in labels or not _reads_as_footer(cells, is_set_apart, len(head) >= 20):
            return len(tail) - at - 1
    return len(tail)


def _reads_as_footer(cells: list[str], is_set_apart: bool, is_long_table: bool) -> bool:
    label, rest = fold(cells[0]), cells[1:]
    if _TOTAL.fullmatch(label) or (is_long_table and _STATISTIC.fullmatch(label)):
        return all(FIGURE.fullmatch(cell) or fold(cell) in NUMBER_GAPS or cell.startswith("#") for cell in rest)
    return not rest and bool(_FOOTNOTE.fullmatch(label) or (is_set_apart and " " in label))


def layout_notes(above: Sequence[Row], below: Sequence[Row]) -> list[str]:
    """What was skipped above the header and below the data."""
    titles, footers = (sum(bool(filled(row)) for row in rows) for rows in (above, below))
    notes = [f"Skipped {plural(titles, 'row')} above the header."] if titles else []
    return notes + ([f"Skipped {plural(footers, 'row')} of totals or notes below the data."] if footers else [])
