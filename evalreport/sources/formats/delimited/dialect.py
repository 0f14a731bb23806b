"""How a delimited file is laid out: its separator, its header, and where its data rows start and end."""

import csv
import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice
from statistics import mode

from evalreport.core.errors import DataError
from evalreport.core.spelling import quoted
from evalreport.sources.files.storage import File
from evalreport.sources.formats import layout
from evalreport.sources.formats.header_rows import find_top
from evalreport.sources.formats.layout import Row
from evalreport.sources.limits import MOST_COLUMNS, MOST_ROW_BYTES
from evalreport.sources.table import NoRowsError, Request, numbered_names

SEPARATORS = ",;\t|"
_BOM = "\ufeff".encode()
_EDGE_BYTES = 2**20  # how much of each end of the file is looked at


@dataclass(frozen=True)
class Body:
    """Where the data rows are in a file's text, and their shape."""

    file: File
    separator: str
    names: list[str]  # as written
    sample: list[Row]  # the first rows
    start: int
    end: int
    first_line: int
    notes: list[str]


def find_body(file: File, content: bytes, request: Request) -> Body:
    lines = _first_lines(file, content)
    heads = {separator: _loose_rows(lines, separator) for separator in _separators(file, lines, request)}
    separator = max(heads, key=lambda separator: _fit([row for row, _ in heads[separator]], request))
    rows = [row for row, _ in heads[separator]]
    if not any(map(layout.filled, rows)):
        if not content.strip(b'"\r\n'):  # as pandas writes an empty frame
            raise NoRowsError(f"{file}: the file is empty.")
        raise DataError(f"{file}: found no header in the first {layout.HEAD_ROWS} rows. Is this a table?")
    lines_above = [0, *(line for _, line in heads[separator])]
    top = find_top(rows, request, lambda row: f"{file}:{lines_above[row] + 1}")
    start = sum(map(len, lines[: lines_above[top.first]])) or len(_BOM) * content.startswith(_BOM)
    end, footer = _find_end(content, start, separator, rows[top.first :], request.labels)
    skipped = [[], *map(layout.filled, footer)]
    sample = [row for row in rows[top.first :] if layout.filled(row) not in skipped]
    notes = top.notes + layout.layout_notes(rows[: top.titles], footer)
    # A row that is one cell too long may instead hold a decimal comma, unless its first cell is quoted as R does it.
    may_have_row_names = separator != "," or content.startswith(b'"', start)
    names = _fit_names(top.names, sample, may_have_row_names)
    if request.options.header is False:
        names = numbered_names(len(names))
    return Body(file, separator, names, sample, start, end, lines_above[top.first] + 1, notes)


def _first_lines(file: File, content: bytes) -> list[bytes]:
    """Enough whole lines to see the layout, even if they are very long."""
    for size in (_EDGE_BYTES, MOST_ROW_BYTES):
        lines = content[:size].splitlines(keepends=True)
        if len(content) <= size:
            return lines
        if len(lines) > 10:
            break
    return lines[:-1]  # the last may be cut short


def _separators(file: File, lines: Sequence[bytes], request: Request) -> str:
    if (given := request.options.separator) is None:
        head = b"".join(lines[: layout.HEAD_ROWS])
        return "".join(separator for separator in SEPARATORS if separator.encode() in head) or ","
    separator = {"\\t": "\t", "tab": "\t", "space": " "}.get(given, given)
    if len(separator) != 1 or not separator.isascii() or separator in '"\r\n\0':
        raise DataError(f'{file}: dataset.separator is {quoted(given)}. Give one character, such as ";", or tab.')
    return separator


def _loose_rows(lines: Sequence[bytes], separator: str) -> list[tuple[Row, int]]:
    """The first rows, however they are quoted, each with the number of lines up to its end."""
    reader = csv.reader(
        (line.decode("utf-8-sig", "replace") for line in lines), delimiter=separator, skipinitialspace=True
    )
    return [(row[: MOST_COLUMNS + 1], reader.line_num) for row in islice(reader, layout.HEAD_ROWS)]


def _fit(rows: Sequence[Row], request: Request) -> tuple[int, bool, bool, int]:
    """How much the rows look like a table."""
    heading = layout.find_header(rows, request.named)
    widths = [len(row) for row in rows[heading.row :] if layout.filled(row)] or [0]
    is_near_top = heading.row <= len(rows) // 2
    return heading.named, heading.spans and is_near_top and widths[0] == mode(widths), heading.row == 0, widths[0]


def _find_end(
    content: bytes, start: int, separator: str, head: Sequence[Row], labels: set[str]
) -> tuple[int, list[Row]]:
    """Where the data rows end, and the rows below them."""
    padding = f"{separator} \t\r\n\0\x1a".encode()
    edge = max(start, len(content) - _EDGE_BYTES)
    last = content[edge:].rstrip(padding)
    lines = last.splitlines(keepends=True)[edge > start :][-layout.TAIL_ROWS :]
    # A line with an odd number of quotes belongs to a cell of several lines, which is data.
    rows = [["", "data", "data"] if line.count(b'"') % 2 else _loose_rows([line], separator)[0][0] for line in lines]
    if length := layout.footer_length(head, rows, labels):
        return edge + len(last) - sum(map(len, lines[-length:])), rows[-length:]
    line_end = re.compile(rb"[\r\n\x1a]|\Z").search(content, edge + len(last))
    return line_end.start() if line_end else len(content), []


def _fit_names(names: Row, sample: Sequence[Row], may_have_row_names: bool) -> list[str]:
    """The header, as wide as the rows: either may have a trailing separator, and R omits the name of its row names."""
    width = mode(map(len, sample)) if sample else len(names)
    if width > len(names) and layout.usual_width(sample) > len(names):
        row_names = {row[0] for row in sample if len(row) == len(names) + 1 and row[0].isdecimal()}
        if may_have_row_names and len(row_names) == len(sample) > 2:
            return ["", *names]
        return list(names)  # the rows are too long, as the strict reader will say
    named = layout.reach(names)
    return [*names[:named], *[""] * (width - named)]
