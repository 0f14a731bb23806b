"""CSV and its kin.

pyarrow parses the cells. It is fast, but it misreads bad quoting in silence and cannot name a line. So text that is not
strictly regular first goes through the standard library's strict reader, which mends it or says where it is wrong.
"""

import csv
from contextlib import suppress
from itertools import islice

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from evalreport.core.errors import DataError
from evalreport.core.spelling import GAPS, fold
from evalreport.sources.arrays import ArrowArray
from evalreport.sources.files.storage import File
from evalreport.sources.formats.delimited.dialect import Body, find_body
from evalreport.sources.formats.delimited.plain_numbers import plain_decimal_mark
from evalreport.sources.formats.delimited.strict import as_one_cell, escaped, is_simply_quoted, mended, strict_rows
from evalreport.sources.formats.text_file import check_row_lengths, read_text
from evalreport.sources.limits import MOST_ROW_BYTES
from evalreport.sources.table import Header, NoRowsError, Request, Table

_GAP_SPELLINGS = ["", "NaN", *GAPS, *map(str.upper, GAPS)]


def read_delimited(file: File, request: Request) -> Table:
    """The table in a text file."""
    csv.field_size_limit(max(csv.field_size_limit(), MOST_ROW_BYTES))
    content, notes = read_text(file, request.options.encoding)
    check_row_lengths(file, content)
    body = find_body(file, content, request)
    header = Header(file, body.names)
    sample = [row for row in body.sample if len(row) == len(header.names)]
    first_cells = dict(zip(header.names, zip(*sample, strict=True), strict=False))
    wanted = [name for name in header.names if request.wants(name) or request.scans(name, first_cells.get(name, ()))]
    numbers, mark = _plain_numbers(first_cells, request)
    columns = _read_cells(content, body, header.names, wanted, numbers, mark) if wanted else {}

    def read_again() -> bytes:  # seldom needed, so the text is not kept
        return read_text(file, request.options.encoding)[0]

    def locate(row: int) -> str:
        return f"{file}:{next(islice(strict_rows(read_again(), body), row, None), ('?',))[0]}"

    def count_blank_rows() -> int:
        text, separator = read_again()[body.start : body.end].replace(b"\r", b"\n"), escaped(body.separator)
        return int(pc.count_substring_regex(as_one_cell(text), f'(?m)^[ "]*{separator}[ "{separator}]*$')[0].as_py())

    marks = {mark} if numbers else set()
    marks |= {"."} if body.separator == "," else set()
    notes += body.notes
    return Table(
        str(file), header, columns, locate, notes, frozenset(marks), count_blank_rows, untyped=frozenset(columns)
    )


def _plain_numbers(first_cells: dict[str, tuple[str, ...]], request: Request) -> tuple[list[str], str]:
    """The columns that start with fractions that can be read in only one way, and their decimal mark."""
    found: dict[str | None, list[str]] = {".": [], ",": []}
    for name, cells in first_cells.items():
        if fold(name) not in request.as_written and not (request.keeps_codes and _may_be_codes(cells)):
            found.setdefault(plain_decimal_mark(cells), []).append(name)
    mark = max(".,", key=lambda mark: len(found[mark]))
    return found[mark], mark


def _may_be_codes(cells: tuple[str, ...]) -> bool:
    filled = [cell for cell in cells if cell]
    return 2 * len(set(filled)) <= len(filled)


def _read_cells(
    content: bytes, body: Body, names: list[str], wanted: list[str], numbers: list[str], mark: str
) -> dict[str, ArrowArray]:
    def parse(text: pa.Buffer, has_line_breaks: bool, block_size: int) -> dict[str, ArrowArray] | None:
        reading = pyarrow.csv.ReadOptions(column_names=names, block_size=block_size)
        parsing = pyarrow.csv.ParseOptions(delimiter=body.separator, newlines_in_values=has_line_breaks)
        # Converting numbers while parsing halves the time and memory. If a cell resists, all are read as text.
        for floats in (numbers, []) if numbers else ([],):
            types = dict.fromkeys(wanted, pa.string()) | dict.fromkeys(floats, pa.float64())
            converting = pyarrow.csv.ConvertOptions(
                include_columns=wanted, column_types=types, null_values=_GAP_SPELLINGS, decimal_point=mark
            )
            # From a stream, pyarrow parses only a few blocks ahead, which saves a third of the memory.
            stream = pa.BufferedInputStream(pa.BufferReader(text), block_size)
            with suppress(pa.ArrowInvalid):
                table = pyarrow.csv.read_csv(stream, reading, parsing, converting)
                return dict(zip(wanted, table.columns, strict=True))
        return None

    if not body.sample:
        raise NoRowsError(f"{body.file}: there are no rows below the header.")
    text = pa.py_buffer(content)[body.start : body.end]
    is_regular = content.find(b'"', body.start, body.end) < 0 or is_simply_quoted(text, body.separator)
    block_size = min(max(2**20, 2**14 * len(names)), MOST_ROW_BYTES)  # a wide table needs many rows in each block
    columns = parse(text, False, block_size) if is_regular else None
    columns = columns or parse(pa.py_buffer(mended(content, body)), True, MOST_ROW_BYTES)
    if columns is None:
        raise DataError(f"{body.file}: found no rows, or one past the limit of {MOST_ROW_BYTES:,} bytes.")
    return columns
