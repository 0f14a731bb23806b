"""CSV and its kin.

pyarrow parses the cells. It is fast, but it misreads bad quoting in silence and cannot name a line. So text that is not
strictly regular first goes through the standard library's strict reader, which mends it or says where it is wrong.
"""

import csv
import io
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from statistics import mode

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from evalreport.data.arrays import Cells
from evalreport.data.limits import MOST_CELLS, MOST_COLUMNS, check_limit
from evalreport.data.numbers import plain_decimal_mark
from evalreport.data.readers import layout
from evalreport.data.readers.layout import Row
from evalreport.data.readers.text_file import read_text
from evalreport.data.spelling import NUMBER_GAPS, counted, fold, quoted
from evalreport.data.table import Header, Request, Table
from evalreport.errors import DataError

SEPARATORS = ",;\t|"
MOST_ROW_BYTES = 2**24
_EDGE_BYTES = 2**20  # how much of each end of the file is looked at for its layout
_NUMBER_GAPS = ["", "NaN", *NUMBER_GAPS, *(gap.upper() for gap in NUMBER_GAPS), "None"]


@dataclass(frozen=True)
class Body:
    """Where the data rows are in a file's text, and their shape."""

    path: Path
    separator: str
    names: list[str]  # as written
    sample: list[Row]  # the first rows
    start: int
    end: int
    first_line: int
    notes: list[str]


def read_delimited(path: Path, request: Request) -> Table:
    """The table in a text file."""
    csv.field_size_limit(max(csv.field_size_limit(), MOST_ROW_BYTES))
    content, notes = read_text(path, request.options.encoding)
    body = _find_body(path, content, request)
    header = Header(path, body.names)
    wanted = [name for name in header.names if request.wants(name)]
    numbers, mark = _plain_numbers(body, header, request)
    columns = _read_cells(content, body, header.names, wanted, numbers, mark) if wanted else {}

    def locate(row: int) -> str:
        records = _records(read_text(path, request.options.encoding)[0], body)
        return f"{path}:{next(islice(records, row, None), ('?',))[0]}"

    marks = {mark} if numbers else set()
    marks |= {"."} if body.separator == "," else set()
    return Table(str(path), header, columns, locate, notes + body.notes, frozenset(marks))


# ---- The layout ----


def _find_body(path: Path, content: bytes, request: Request) -> Body:
    lines = content[:_EDGE_BYTES].splitlines(keepends=True)
    lines = lines[:-1] if len(content) > _EDGE_BYTES else lines  # the last may be cut short
    heads = {separator: _loose_rows(lines, separator) for separator in _separators(path, request)}
    separator = max(heads, key=lambda separator: _fit([row for row, _ in heads[separator]], request))
    rows = [row for row, _ in heads[separator]]
    if not any(map(layout.filled, rows)):
        raise DataError(f"{path}: found no header in the first {layout.HEAD_ROWS} rows. Is this a table?")
    at = layout.find_header(rows, request.named).row
    header_lines = heads[separator][at][1]
    start = sum(map(len, lines[:header_lines]))
    end, footer = _find_end(content, start, separator, rows[at + 1 :])
    sample = [row for row, line in heads[separator][at + 1 :] if layout.filled(row) and row not in footer]
    notes = layout.layout_notes(rows[:at], footer)
    return Body(path, separator, _fit_names(rows[at], sample), sample, start, end, header_lines + 1, notes)


def _separators(path: Path, request: Request) -> str:
    if (given := request.options.separator) is None:
        return SEPARATORS
    separator = {"\\t": "\t", "tab": "\t", "space": " "}.get(given, given)
    if len(separator) != 1 or not separator.isascii() or separator in '"\r\n\0':
        raise DataError(f'{path}: dataset.separator is {quoted(given)}. Give one character, such as ";", or tab.')
    return separator


def _loose_rows(lines: Sequence[bytes], separator: str) -> list[tuple[Row, int]]:
    """The first rows, however they are quoted, each with the number of lines up to its end."""
    reader = csv.reader((line.decode(errors="replace") for line in lines), delimiter=separator, skipinitialspace=True)
    return [(row[: MOST_COLUMNS + 1], reader.line_num) for row in islice(reader, layout.HEAD_ROWS)]


def _fit(rows: Sequence[Row], request: Request) -> tuple[int, bool, bool, int]:
    """How much the rows look like a table."""
    heading = layout.find_header(rows, request.named)
    widths = [len(row) for row in rows[heading.row :] if layout.filled(row)] or [0]
    is_near_top = heading.row <= len(rows) // 2
    return heading.named, heading.spans and is_near_top and widths[0] == mode(widths), -heading.row == 0, widths[0]


def _find_end(content: bytes, start: int, separator: str, head: Sequence[Row]) -> tuple[int, list[Row]]:
    """Where the data rows end, and the rows below them."""
    padding = f"{separator} \t\r\n\0\x1a".encode()
    edge = max(start, len(content) - _EDGE_BYTES)
    last = content[edge:].rstrip(padding)
    lines = last.splitlines(keepends=True)[edge > start :][-layout.TAIL_ROWS :]
    # A line with an odd number of quotes belongs to a cell of several lines, which is data.
    rows = [["", "data", "data"] if line.count(b'"') % 2 else _loose_rows([line], separator)[0][0] for line in lines]
    if length := layout.footer_length(head, rows):
        return edge + len(last) - sum(map(len, lines[-length:])), rows[-length:]
    line_end = re.compile(rb"[\r\n\x1a]|\Z").search(content, edge + len(last))
    return line_end.start() if line_end else len(content), []


def _fit_names(names: Row, sample: Sequence[Row]) -> list[str]:
    """The header, as wide as the rows: either may have a trailing separator, and R omits the name of its row names."""
    width = mode(map(len, sample)) if sample else len(names)
    if width == len(names) + 1 and len(sample) > 1 and all(len(row) == width and row[0].isdecimal() for row in sample):
        is_index = len({row[0] for row in sample}) == len(sample)
        if is_index and any(row[-1].strip() for row in sample):
            return ["", *names]
    if width > len(names) and layout.usual_width(sample) > len(names):
        return list(names)  # the rows are too long, as the strict reader will say
    named = layout.reach(names)
    return [*names[:named], *[""] * (width - named)]


# ---- The cells ----


def _plain_numbers(body: Body, header: Header, request: Request) -> tuple[list[str], str]:
    """The columns that start with fractions that can be read in only one way, and their decimal mark."""
    found: dict[str | None, list[str]] = {".": [], ",": []}
    sample = [row for row in body.sample if len(row) == len(header.names)]
    for name, cells in zip(header.names, zip(*sample, strict=True), strict=False):
        if fold(name) not in request.as_written:
            found.setdefault(plain_decimal_mark(cells), []).append(name)
    mark = max(".,", key=lambda mark: len(found[mark]))
    return found[mark], mark


def _read_cells(
    content: bytes, body: Body, names: list[str], wanted: list[str], numbers: list[str], mark: str
) -> dict[str, Cells]:
    def parse(text: pa.Buffer, has_quotes: bool, block_size: int) -> dict[str, Cells] | None:
        reading = pyarrow.csv.ReadOptions(column_names=names, block_size=block_size)
        parsing = pyarrow.csv.ParseOptions(delimiter=body.separator, newlines_in_values=has_quotes)
        # Converting numbers while parsing halves the time and memory. If a cell resists, all are read as text.
        for floats in (numbers, []) if numbers else ([],):
            types = dict.fromkeys(wanted, pa.string()) | dict.fromkeys(floats, pa.float64())
            converting = pyarrow.csv.ConvertOptions(
                include_columns=wanted, column_types=types, null_values=_NUMBER_GAPS, decimal_point=mark
            )
            with suppress(pa.ArrowInvalid):
                table = pyarrow.csv.read_csv(pa.BufferReader(text), reading, parsing, converting)
                return dict(zip(wanted, table.columns, strict=True))
        return None

    if not body.sample:
        raise DataError(f"{body.path}: there are no rows below the header.")
    text = pa.py_buffer(content)[body.start : body.end]
    check_limit(body.path, len(text) * len(wanted) // len(names) // 2, MOST_CELLS, "cells")
    has_quotes = content.find(b'"', body.start, body.end) >= 0
    block_size = min(max(2**20, 2**14 * len(names)), MOST_ROW_BYTES)  # a wide table needs many rows in each block
    columns = parse(text, has_quotes, block_size) if not has_quotes or _is_well_quoted(text, body.separator) else None
    columns = columns or parse(pa.py_buffer(_mended(content, body)), True, MOST_ROW_BYTES)
    if columns is None:
        raise DataError(f"{body.path}: found no rows, or one past the limit of {MOST_ROW_BYTES:,} bytes.")
    return columns


def _is_well_quoted(text: pa.Buffer, separator: str) -> bool:
    """Whether every quote that opens a cell also closes it, with no padding on either side."""
    ends = f"\\x{ord(separator):02x}\\r\\n"
    cell = f'(?:"(?:[^"]|"")*"| *(?:[^" {ends}][^{ends}]*)?)'
    offsets = pa.py_buffer(np.array([0, len(text)], np.int64))
    whole = pa.Array.from_buffers(pa.large_binary(), 1, [None, offsets, text])
    return bool(pc.match_substring_regex(whole, f"\\A{cell}(?:[{ends}]{cell})*\\z")[0].as_py())


def _records(content: bytes, body: Body) -> Iterator[tuple[int, list[str]]]:
    """The data rows with their line numbers, read strictly."""
    text = io.TextIOWrapper(io.BytesIO(content[body.start : body.end]), encoding="utf-8", newline="")
    padding = re.compile(f'" +(?=[{re.escape(body.separator)}\r\n]|$)')
    lines = (padding.sub('"', line) if '" ' in line and body.separator != " " else line for line in text)
    reader = csv.reader(lines, delimiter=body.separator, skipinitialspace=True, strict=True)
    line = body.first_line
    try:
        for row in reader:
            if len(row) == len(body.names) or layout.filled(row):
                yield line, row
            line = body.first_line + reader.line_num
    except csv.Error:
        raise DataError(
            f"{body.path}:{line}: a quote opens a cell in this row and does not close it. "
            'Close it, and write a quote within a quoted cell as "".'
        ) from None


def _mended(content: bytes, body: Body) -> bytes:
    """The data rows without blank lines, padding around quotes or spare separators at their ends."""
    mended = io.StringIO()
    writer = csv.writer(mended, delimiter=body.separator)
    width, named = len(body.names), layout.reach(body.names)
    for line, row in _records(content, body):
        if len(row) != width:
            if len(row) < named or layout.reach(row) > named:
                raise DataError(f"{body.path}:{line}: {_why_ragged(row, body.names[:named], body.separator)}")
            row = row[:named] + [""] * (width - named)
        writer.writerow(row)
    return mended.getvalue().encode()


def _why_ragged(row: Row, names: Row, separator: str) -> str:
    counts = f"this row has {counted(len(row), 'cell')} and the header has {len(names):,}"
    if len(row) < len(names):
        return f"{counts}, so column {quoted(names[len(row)])} has none. Complete the row, or remove it."
    return f"{counts}, ending with column {quoted(names[-1])}. Put quotes around a cell that holds {quoted(separator)}."
