"""SQLite, through the standard library."""

import sqlite3
from collections.abc import Iterator
from pathlib import Path

from evalreport.core.errors import DataError
from evalreport.sources.databases.connection import Batch, Connection, cursor_batches
from evalreport.sources.databases.reading import read_rows, session
from evalreport.sources.files.storage import DISK, File
from evalreport.sources.guard import Guard
from evalreport.sources.limits import MOST_ROW_BYTES
from evalreport.sources.table import Request, Table

# A read-only file still lets ATTACH and VACUUM INTO make other files, so every other action is denied.
_READING = {sqlite3.SQLITE_SELECT, sqlite3.SQLITE_READ, sqlite3.SQLITE_FUNCTION, sqlite3.SQLITE_RECURSIVE}


def _authorize(action: int, table: str | None, *_: str | None) -> int:
    is_table_function = action == sqlite3.SQLITE_UPDATE and table == "sqlite_master"  # as json_each declares itself
    return sqlite3.SQLITE_OK if action in _READING or is_table_function else sqlite3.SQLITE_DENY


class Sqlite(Connection):
    """One file."""

    def __init__(self, path: str) -> None:
        self._session = sqlite3.connect(f"{Path(path).absolute().as_uri()}?mode=ro", uri=True, check_same_thread=False)
        self._session.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, MOST_ROW_BYTES)
        self._session.set_authorizer(_authorize)

    def batches(self, statement: str, most_rows: int | None = None) -> Iterator[Batch]:
        try:
            cursor = self._session.execute(statement if most_rows is None else f"{statement} LIMIT {most_rows}")
        except sqlite3.DatabaseError as error:
            if "authoriz" in str(error):
                raise PermissionError("A query may only read: write one SELECT.") from None
            raise
        yield from cursor_batches([column[0] for column in cursor.description or ()], cursor)

    def tables(self) -> list[tuple[str, ...]]:
        query = "SELECT name FROM sqlite_master WHERE type IN ('table', 'view') AND name NOT GLOB 'sqlite_*'"
        return self._session.execute(query).fetchall()

    def among(self, name: str, numbers: list[str]) -> str:
        return f"{super().among(name, numbers)} OR typeof({self.quoted(name)}) = 'text'"  # any column may hold some

    def cancel(self) -> None:
        self._session.interrupt()

    def close(self) -> None:
        self._session.close()


def _path(file: File) -> str:
    if type(file) is not File or file.storage is not DISK:
        raise DataError(f"{file}: a SQLite file must be on this machine, and not compressed. Copy or unpack it.")
    return file.path


def read_sqlite(file: File, request: Request) -> Table:
    """The rows of a table or a query."""
    guard = Guard(str(file), request.options.timeout)
    with session(guard, Sqlite, _path(file)) as connection:
        return read_rows(connection, guard, request)


def table_names(file: File, request: Request) -> list[str]:
    """Those of its tables and views."""
    guard = Guard(str(file), request.options.timeout)
    with session(guard, Sqlite, _path(file)) as connection:
        return [name for (name,) in guard.call(connection.tables) or []]
