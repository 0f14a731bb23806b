"""A database's table or query as a `Table`."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from evalreport.core.errors import DataError, did_you_mean
from evalreport.core.spelling import fold, quoted, quoted_list
from evalreport.sources.arrays import ArrowArray, cell_text, from_numpy, is_date, join, opaque, to_numpy, with_gaps
from evalreport.sources.arrow_types import first_values, plain
from evalreport.sources.databases.connection import Batch, Connection
from evalreport.sources.databases.statements import condition, select
from evalreport.sources.guard import Guard, ServerError
from evalreport.sources.limits import check_size
from evalreport.sources.table import FIRST_CELLS, Header, NoRowsError, Request, Table

_PARTING_SECONDS = 1
_DAYS = (-719_162, 2_932_896)  # the years 1 to 9999, counted from 1970


@contextmanager
def session(guard: Guard, connect: Callable[[str], Connection], address: str) -> Iterator[Connection]:
    """A connection for a while. One that is left in mid-statement cannot be closed, so its statement is cancelled."""
    connection = guard.call(connect, address)
    part = connection.cancel
    try:
        yield connection
        part = connection.close
    finally:
        with suppress(ServerError):
            replace(guard, seconds=_PARTING_SECONDS).call(part)


def read_rows(connection: Connection, guard: Guard, request: Request) -> Table:
    """A query runs once, as it is written. Of a table, a few rows are read first, to know its columns."""
    options = request.options
    if options.query is not None:
        guard = replace(guard, source=f"{guard.source} (the query)")
        stored = _fetch(connection, guard, options.query)
        header = Header(guard.source, [name for name, _ in stored])
        chosen = _chosen(header, stored, request)
        columns = {name: cells for name, (_, cells) in zip(header.names, stored, strict=True) if name in chosen}
    else:
        parts = _table_named(guard, guard.call(connection.tables), options.table)
        guard = replace(guard, source=f"{guard.source} (table {'.'.join(parts)})")
        table = ".".join(map(connection.quoted, parts))
        guard.call(connection.keep_order)
        first = _fetch(connection, guard, f"SELECT * FROM {table}", FIRST_CELLS)
        header = Header(guard.source, [name for name, _ in first])
        chosen = _chosen(header, first, request)
        conditions = [
            condition(connection, name, cells, request.conditions[fold(name)])
            for name, cells in first
            if fold(name) in request.conditions
        ]
        statement = select(connection, table, list(chosen.values()), conditions)
        stored = _fetch(connection, guard, statement) if chosen else []
        columns = {name: cells for name, (_, cells) in zip(chosen, stored, strict=True)}
        if stored and not len(stored[0][1]) and any(conditions):
            raise NoRowsError(f"{guard.source}: no row has the values under where.")
    keys = [name for name in header.find(options.id or "") if name in columns]

    def locate(row: int) -> str:  # a table has no order, so a row's number alone says little
        key = "".join(f" ({name} {quoted(cell_text(columns[name][row].as_py()))})" for name in keys[:1])
        return f"{guard.source}: row {row + 1}{key}"

    return Table(guard.source, header, columns, locate, decimal_marks=frozenset("."))


def _chosen(header: Header, stored: Batch, request: Request) -> dict[str, str]:
    """The columns to read, each with its name in the database."""
    return {
        name: written
        for name, (written, cells) in zip(header.names, stored, strict=True)
        if request.wants(name) or ((first := first_values(cells[:FIRST_CELLS])) and request.scans(name, first))
    }


def _fetch(connection: Connection, guard: Guard, statement: str, most_rows: int | None = None) -> Batch:
    """Every row of a statement."""
    stream, batches, rows = connection.batches(statement, most_rows), list[Batch](), 0
    while batch := guard.call(next, stream, None):
        batches.append(batch)
        rows += len(batch[0][1])
        check_size(guard.source, rows, rows * len(batch))
    if not batches:
        raise DataError(f"{guard.source}: this gives no columns. Write one SELECT.")
    return [(name, _column([batch[at][1] for batch in batches])) for at, (name, _) in enumerate(batches[0])]


def _column(pieces: list[ArrowArray]) -> ArrowArray:
    cells = plain(join(pieces))
    if pa.types.is_time(cells.type):
        return pc.replace_substring_regex(cells.cast(pa.string()), r"\.0+$", "")
    if pa.types.is_interval(cells.type):  # months, days and seconds, which make no one number
        return opaque(len(cells))
    is_day = pa.types.is_date32(cells.type)
    if is_day or (is_date(cells) and getattr(cells.type, "unit", None) == "us"):  # PostgreSQL's infinities are no dates
        ticks = to_numpy(cells.cast(pa.int32()) if is_day else cells, np.int64)
        days = ticks if is_day else ticks // (86_400 * 10**6)
        return with_gaps(cells, from_numpy((days < _DAYS[0]) | (days > _DAYS[1])))
    return cells


def _table_named(guard: Guard, known: list[tuple[str, ...]] | None, written: str | None) -> tuple[str, ...]:
    """A table's name as the database spells it, in its parts. A lone table needs no naming."""
    if known is None:
        return tuple((written or "").split("."))
    names = {".".join(parts): parts for parts in known}
    if not names:
        raise NoRowsError(f"{guard.source}: it has no table.")
    if written is None and len(names) > 1:
        raise DataError(f"{guard.source}: it has the tables {quoted_list(names)}. Choose one with table.")
    bare = next(iter(names)) if written is None else written.replace('"', "")
    found = [bare] if bare in names else [name for name in names if fold(name) == fold(bare)]
    if len(found) != 1:
        raise DataError(f"{guard.source}: there is no table {quoted(bare)}. {did_you_mean(bare, names)}")
    return names[found[0]]
