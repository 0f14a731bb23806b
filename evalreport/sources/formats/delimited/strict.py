"""Delimited rows read strictly, one by one: slow, but it mends what is harmless and names the line of what is not."""

import csv
import io
import re
from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from evalreport.core.display import plural
from evalreport.core.errors import DataError
from evalreport.core.spelling import quoted
from evalreport.sources.arrays import ArrowArray
from evalreport.sources.formats.delimited.dialect import Body
from evalreport.sources.formats.layout import FIGURE, Row, filled, reach

_QUOTING = 'Close it, and write a quote within a quoted cell as "".'


def as_one_cell(text: bytes | pa.Buffer) -> ArrowArray:
    """Text in the form that Arrow's regular expressions take, which scan it many times faster than Python's."""
    offsets = pa.py_buffer(np.array([0, len(text)], np.int64))
    return pa.Array.from_buffers(pa.large_binary(), 1, [None, offsets, pa.py_buffer(text)])


def escaped(separator: str) -> str:
    """A separator as it may stand anywhere in a regular expression."""
    return f"\\x{ord(separator):02x}"


def is_simply_quoted(text: pa.Buffer, separator: str) -> bool:
    """Whether every quote that opens a cell also closes it on the same line, with no padding on either side."""
    ends = f"{escaped(separator)}\\r\\n"
    cell = f'(?:"(?:[^"\\r\\n]|"")*"| *(?:[^" {ends}][^{ends}]*)?)'
    return bool(pc.match_substring_regex(as_one_cell(text), f"\\A{cell}(?:[{ends}]{cell})*\\z")[0].as_py())


def strict_rows(content: bytes, body: Body) -> Iterator[tuple[int, list[str]]]:
    """The data rows, each with the number of its first line."""
    text = io.TextIOWrapper(io.BytesIO(content[body.start : body.end]), encoding="utf-8", newline="")
    padding = re.compile(f'(?<!")((?:"")*") +(?=[{escaped(body.separator)}\r\n]|$)')
    lines = (padding.sub(r"\1", line) if '" ' in line and body.separator != " " else line for line in text)
    # Spaces that start a cell are kept where they can be, since a fitted model may know a category by them.
    padded_quote = re.compile(f'[{escaped(body.separator)}\r\n] +"(?!"[^{escaped(body.separator)}\r\n])'.encode())
    is_padded = body.separator == " " or bool(padded_quote.search(content, max(body.start - 1, 0), body.end))
    is_padded = is_padded or content.startswith(b" ")
    reader = csv.reader(lines, delimiter=body.separator, skipinitialspace=is_padded, strict=True)
    line = body.first_line
    try:
        for row in reader:
            next_line = body.first_line + reader.line_num
            if next_line > line + 1 and _is_several_rows(row, body.separator):
                problem = f"a quote opens a cell in this row and takes in the rows down to line {next_line - 1}."
                raise DataError(f"{body.file}:{line}: {problem} {_QUOTING}")
            if len(row) > 1 or filled(row):
                yield line, row
            line = next_line
    except csv.Error:
        problem = "a quote opens a cell in this row and does not close it."
        raise DataError(f"{body.file}:{line}: {problem} {_QUOTING}") from None


def _is_several_rows(row: Row, separator: str) -> bool:
    """Whether a row of several lines is whole rows, which two stray quotes have joined."""
    lines = [line.split(separator) for line in separator.join(row).splitlines()]
    if any(len(cells) != len(row) for cells in lines):
        return False
    return any(all(map(FIGURE.fullmatch, column)) for column in zip(*lines, strict=True))


def mended(content: bytes, body: Body) -> bytes:
    """The data rows without blank lines, padding around quotes or spare separators at their ends."""
    target = io.BytesIO()
    with io.TextIOWrapper(target, encoding="utf-8", newline="") as text:
        writer = csv.writer(text, delimiter=body.separator)
        width, named = len(body.names), reach(body.names)
        for line, row in strict_rows(content, body):
            if len(row) != width:
                if reach(row) > named or (len(row) < named and filled(row)):
                    raise DataError(f"{body.file}:{line}: {_why_ragged(row, body.names[:named], body.separator)}")
                row = [*row, *[""] * width][:width]
            writer.writerow(row)
        text.flush()
        return target.getvalue()


def _why_ragged(row: Row, names: Row, separator: str) -> str:
    counts = f"this row has {plural(len(row), 'cell')} and the header has {len(names):,}"
    if len(row) < len(names):
        return f"{counts}, so column {quoted(names[len(row)])} has none. Complete the row, or remove it."
    return f"{counts}, ending with column {quoted(names[-1])}. Put quotes around a cell that holds {quoted(separator)}."
