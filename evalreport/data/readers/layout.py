"""Where the table lies among rows of text: below any titles, and above any totals and footnotes."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import median_high

from evalreport.data.spelling import INVISIBLE, NUMBER_GAPS, counted, fold

HEAD_ROWS = 100  # the header is among these
TAIL_ROWS = 30  # and the footer among these, blank rows aside

Row = Sequence[str]

_FIGURE = re.compile(r"[-+−($€£ ]*[.,]?\d[\d.,' \xa0\u202f]*(e[-+]?\d+)?[%)$€£ ]*", re.IGNORECASE)
_TOTAL = re.compile(
    r"((grand|sub|overall) ?)?(totals?|sum|summe|gesamt(summe|ergebnis)?|totale|totaal|somme|suma|合計|合计|итого)"
    r"( général| general| ?\(.*\))? ?:?"
)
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
    width = usual_width(rows)
    margin = min((at for row in rows for at, cell in enumerate(row[:HEAD_ROWS]) if cell.strip()), default=0)

    def claim(at: int) -> Heading:
        cells = filled(rows[at])
        texts = [cell for cell in cells if not _FIGURE.fullmatch(cell)]
        found = len(named & {fold(cell) for cell in (cells if numbered else texts)})
        spans = len(cells) > max(1, (width - margin) // 2)
        # Of rows that name nothing, the first that spans is taken: a later one without numbers is just data.
        return Heading(found, spans, bool(found) and texts == cells, bool(found) and reach(rows[at]) >= width, -at)

    numbered = any(_FIGURE.fullmatch(name) for name in named)
    first = max(map(claim, range(len(rows))), key=lambda heading: (heading.spans, heading.height), default=None)
    if first is None:
        return Heading(0, False, False, False, 0)
    # A number names a column only in the row that would be the header anyway.
    numbered = False
    return max(first, *map(claim, range(len(rows))))


def footer_length(head: Sequence[Row], tail: Sequence[Row]) -> int:
    """How many of the last rows are totals, footnotes or blank. `head` holds the first data rows, to compare with."""
    length = 0
    for at in reversed(range(len(tail))):
        above = tail[at - 1] if at else ["data"]
        if filled(tail[at]) and not _is_footer(tail[at], not filled(above), [*head, *tail[:at]]):
            break
        length += 1
    return length


def _is_footer(row: Row, set_apart: bool, others: Sequence[Row]) -> bool:
    first, *rest = filled(row)
    column, label = row.index(first), fold(first)
    is_total = _TOTAL.fullmatch(label) and all(_FIGURE.fullmatch(cell) or fold(cell) in NUMBER_GAPS for cell in rest)
    is_footnote = not rest and (_FOOTNOTE.fullmatch(label) or (set_apart and " " in label))
    if not (is_total or is_footnote):
        return False
    return not any(other != row and first in other[column : column + 1] for other in others)  # else it is a value


def layout_notes(above: Sequence[Row], below: Sequence[Row]) -> list[str]:
    """What was skipped above the header and below the data."""
    titles, footers = (sum(bool(filled(row)) for row in rows) for rows in (above, below))
    notes = [f"Skipped {counted(titles, 'row')} above the header."] if titles else []
    return notes + ([f"Skipped {counted(footers, 'row')} of totals or notes below the data."] if footers else [])
