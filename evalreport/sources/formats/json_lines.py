"""JSON Lines, or one JSON array of objects. Nested objects become columns such as `scores.cat`."""

import io
import json
from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path
from typing import Any

import msgspec
import pyarrow as pa

from evalreport.core.errors import DataError
from evalreport.sources.arrays import ArrowArray, from_values, join
from evalreport.sources.formats.text_file import read_text
from evalreport.sources.limits import MOST_CELLS, MOST_COLUMNS, check_limit
from evalreport.sources.table import FIRST_CELLS, Header, Request, Table

_BATCH_LINES = 10_000  # Python objects are held for this many rows at a time
_MOST_DEPTH = 5

Record = dict[str, Any]


def read_json_lines(path: Path, request: Request) -> Table:
    """The table whose rows are the file's objects."""

    def text() -> tuple[bytes, list[str]]:
        content, notes = read_text(path, request.options.encoding)
        return content if b"\n" in content else content.replace(b"\r", b"\n"), notes

    def locate(row: int) -> str:
        return f"{path}: item {row + 1}" if is_array else f"{path}:{next(islice(_lines(text()[0]), row, None))[0]}"

    content, notes = text()
    is_array = content[:1000].decode("utf-8-sig", "ignore").lstrip().startswith("[")
    keys: dict[str, None] = {}
    batches: list[tuple[int, dict[str, ArrowArray]]] = []
    scanned: set[str] = set()
    rows = 0
    for records in [_array(path, content)] if is_array else _batches(path, content):
        columns = {}
        rows += len(records)
        if rows == 1 and {type(value) for value in records[0].values()} in ({dict}, {list}):
            remedy = 'Write an object for each row: in pandas, to_json(orient="records").'
            raise DataError(f"{path}: this is one JSON object that holds the whole table. {remedy}")
        for key, values in _columns(path, records, rows):
            if not batches and key in records[0] and request.scans(key, values[:FIRST_CELLS]):
                scanned.add(key)
            keys[key] = None
            if request.wants(key) or key in scanned:
                columns[key] = from_values(values)
        check_limit(path, len(keys), MOST_COLUMNS, "columns")
        batches.append((len(records), columns))
    header = Header(path, keys)
    joined = {
        name: join([columns[key] if key in columns else pa.nulls(size) for size, columns in batches])
        for name, key in zip(header.names, keys, strict=True)
        if request.wants(key) or key in scanned
    }
    return Table(str(path), header, joined, locate, notes, frozenset("."))


def _lines(content: bytes) -> Iterator[tuple[int, bytes]]:
    return ((number, line) for number, line in enumerate(io.BytesIO(content), 1) if not line.isspace())


def _batches(path: Path, content: bytes) -> Iterator[list[Record]]:
    decode, lines = msgspec.json.Decoder(Record).decode, _lines(content)
    while batch := list(islice(lines, _BATCH_LINES)):
        try:
            yield [decode(line) for _, line in batch]
        except (msgspec.DecodeError, RecursionError):  # the slower parser takes the NaN that Python writes
            yield [_record(f"{path}:{number}", _parse(path, line.rstrip(), number)) for number, line in batch]


def _array(path: Path, content: bytes) -> list[Record]:
    return [_record(f"{path}: item {at}", item) for at, item in enumerate(_parse(path, content, 1), 1)]


def _parse(path: Path, text: bytes, first_line: int) -> Any:
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        line, why = first_line + error.lineno - 1, f"{error.msg} at character {error.colno}"
    except (ValueError, RecursionError):
        line, why = first_line, "a value is too long or too deeply nested"
    raise DataError(f"{path}:{line}: this is not valid JSON ({why}). Write one whole object on each line.")


def _record(place: str, value: Any) -> Record:
    if not isinstance(value, dict):
        raise DataError(f'{place}: expected a JSON object for each row, such as {{"label": 1, "score": 0.9}}.')
    return value


def _columns(path: Path, records: list[Record], rows: int, depth: int = 1) -> Iterator[tuple[str, list[Any]]]:
    keys = dict.fromkeys(chain.from_iterable(records))
    check_limit(path, len(keys), MOST_COLUMNS, "columns")
    check_limit(path, len(keys) * rows, MOST_CELLS, "cells")
    for key in keys:
        values = [record.get(key) for record in records]
        if depth < _MOST_DEPTH and set(map(type, values)) - {type(None)} == {dict}:
            inner = _columns(path, [value or {} for value in values], rows, depth + 1)
            yield from ((f"{key}.{name}", column) for name, column in inner)
        else:
            yield key, values
