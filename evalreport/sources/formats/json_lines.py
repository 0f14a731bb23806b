"""JSON Lines, or one JSON array of objects. Nested objects become columns such as `scores.cat`."""

import io
import json
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import chain, islice
from typing import Any

import msgspec
import pyarrow as pa

from evalreport.core.errors import DataError
from evalreport.core.spelling import fold
from evalreport.sources.arrays import ArrowArray, from_values, join
from evalreport.sources.files.storage import File
from evalreport.sources.formats.text_file import check_row_lengths, read_text
from evalreport.sources.limits import MOST_CELLS, MOST_COLUMNS, check_limit
from evalreport.sources.table import FIRST_CELLS, Header, NoRowsError, Request, Table

_BATCH_LINES = 10_000  # Python objects are held for this many rows at a time
_MOST_DEPTH = 5
_MANY_KEYS = 200
_BY_ROW = 'Write an object for each row: in pandas, to_json(orient="records").'

Record = dict[str, Any]


def read_json_lines(file: File, request: Request) -> Table:
    """The table whose rows are the file's objects."""

    def text() -> tuple[bytes, list[str]]:
        content, notes = read_text(file, request.options.encoding)
        return content if b"\n" in content else content.replace(b"\r", b"\n"), notes

    def locate(row: int) -> str:
        return f"{file}: item {row + 1}" if is_array else f"{file}:{next(islice(_lines(text()[0]), row, None))[0]}"

    content, notes = text()
    is_array = content[:1000].decode("utf-8-sig", "ignore").lstrip().startswith("[")
    if not is_array:
        check_row_lengths(file, content)
    gathered = _Keys(file, request)
    for records in [_array(file, content)] if is_array else _batches(file, content):
        is_alone = len(records) == 1 and not gathered.rows
        if is_alone and {type(value) for value in records[0].values()} in ({dict}, {list}):
            raise DataError(f"{file}: this is one JSON object that holds the whole table. {_BY_ROW}")
        gathered.add(records)
    if not gathered.rows:
        raise NoRowsError(f"{file}: the table has no rows.")
    header = Header(file, gathered.keys)
    columns = {
        name: join([columns[key] if key in columns else pa.nulls(size) for size, columns in gathered.batches])
        for name, key in zip(header.names, gathered.keys, strict=True)
        if any(key in columns for _, columns in gathered.batches)
    }
    return Table(str(file), header, columns, locate, notes, frozenset("."))


@dataclass
class _Keys:
    """The keys that are read. Of the others, only those of the first row are even named, for messages."""

    file: File
    request: Request
    keys: dict[str, None] = field(default_factory=dict)
    batches: list[tuple[int, dict[str, ArrowArray]]] = field(default_factory=list)
    scanned: set[str] = field(default_factory=set)
    sparse: set[str] = field(default_factory=set)
    rows: int = 0

    def is_read(self, key: str) -> bool:
        return key in self.scanned or self.request.wants(key)

    def add(self, records: list[Record]) -> None:
        if records and not self.rows:
            self.keys = dict.fromkeys(islice(_paths(records[0]), MOST_COLUMNS // 2))
            first = records[:FIRST_CELLS]
            plain = [key for key in self.keys if key in first[0] and not isinstance(first[0][key], list)]
            self.scanned = {key for key in plain if self.request.scans(key, [each.get(key) for each in first])}
        self.rows += len(records)
        columns = {key: from_values(values) for key, values in self._values(records, "", 1)}
        self.keys |= dict.fromkeys(columns)
        self.batches.append((len(records), columns))

    def _values(self, records: list[Record], prefix: str, depth: int) -> Iterator[tuple[str, list[Any]]]:
        """An object is taken apart, unless the config names it as a column, or its keys are data themselves."""
        keys = [key for key in dict.fromkeys(chain.from_iterable(records)) if self._may_matter(prefix + key)]
        count = len(self.keys.keys() | {prefix + key for key in keys})
        check_limit(self.file, count, MOST_COLUMNS, "columns", "List dataset.features.")
        check_limit(self.file, len(keys) * self.rows, MOST_CELLS, "cells", "List dataset.features.")
        for key in keys:
            path, values = prefix + key, [record.get(key) for record in records]
            is_object = depth < _MOST_DEPTH and set(map(type, values)) - {type(None)} == {dict}
            if is_object and not self._names_within(path) and (path in self.sparse or _is_sparse(values)):
                self.sparse.add(path)
                yield from [(path, [[]] * len(values))] if self.is_read(path) else []
            elif is_object and fold(path) not in self.request.named:
                yield from self._values([value or {} for value in values], f"{path}.", depth + 1)
            elif self.is_read(path):
                yield path, values

    def _names_within(self, path: str) -> bool:
        return any(name.startswith(f"{fold(path)}.") for name in (*self.request.named, *self.request.patterns))

    def _may_matter(self, path: str) -> bool:
        """Whether a key, or one within it, is read."""
        starts = tuple(pattern.partition("*")[0] for pattern in self.request.patterns)
        return self.is_read(path) or self._names_within(path) or f"{fold(path)}.".startswith(starts)


def _is_sparse(objects: list[Record | None]) -> bool:
    """Whether objects have many keys, and each only a few of them, as counts of words do."""
    filled = [each for each in objects if each]
    keys = len(set(chain.from_iterable(filled)))
    return keys > _MANY_KEYS and sum(map(len, filled)) < keys * len(filled) / 20


def _paths(record: Record, depth: int = 1) -> Iterator[str]:
    for key, value in record.items():
        if isinstance(value, dict) and depth < _MOST_DEPTH:
            yield from (f"{key}.{inner}" for inner in _paths(value, depth + 1))
        else:
            yield key


def _lines(content: bytes) -> Iterator[tuple[int, bytes]]:
    return ((number, line) for number, line in enumerate(io.BytesIO(content), 1) if not line.isspace())


def _batches(file: File, content: bytes) -> Iterator[list[Record]]:
    decode, lines = msgspec.json.Decoder(Record).decode, _lines(content)
    while batch := list(islice(lines, _BATCH_LINES)):
        try:
            yield [decode(line) for _, line in batch]
        except (msgspec.DecodeError, RecursionError):  # the slower parser takes the NaN that Python writes
            yield [_record(f"{file}:{number}", _parse(file, line.rstrip(), number)) for number, line in batch]


def _array(file: File, content: bytes) -> list[Record]:
    return [_record(f"{file}: item {at}", item) for at, item in enumerate(_parse(file, content, 1), 1)]


def _parse(file: File, text: bytes, first_line: int) -> Any:
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        line, why = first_line + error.lineno - 1, f"{error.msg} at character {error.colno}"
    except (ValueError, RecursionError):
        line, why = first_line, "a value is too long or too deeply nested"
    raise DataError(f"{file}:{line}: this is not valid JSON ({why}). Write one whole object on each line.")


def _record(place: str, value: Any) -> Record:
    if not isinstance(value, dict):
        raise DataError(f'{place}: expected a JSON object for each row, such as {{"label": 1, "score": 0.9}}.')
    return value
