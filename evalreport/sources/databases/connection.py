"""What reading a table needs of a database."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from typing import Any

from evalreport.sources.arrays import ArrowArray, from_values

BATCH_ROWS = 20_000

Batch = list[tuple[str, ArrowArray]]  # some rows, as named columns


class Connection(ABC):
    """An open, read-only session. Its methods may wait for the server, so they are called through a `Guard`."""

    @abstractmethod
    def batches(self, statement: str, most_rows: int | None = None) -> Iterator[Batch]:
        """The rows of a SELECT. There is one batch at least, so that the columns are known."""

    @abstractmethod
    def close(self) -> None:
        """End the session without committing."""

    def cancel(self) -> None:  # noqa: B027 (not every driver can)
        """Stop the statement that another thread waits for."""

    def keep_order(self) -> None:  # noqa: B027 (few databases have a setting for it)
        """Give the rows of an unchanged table in the same order each time, since splits depend on it."""

    def tables(self) -> list[tuple[str, ...]] | None:
        """The names of tables and views, each in its parts; None if only the server can judge a name."""
        return None

    def quoted(self, name: str) -> str:
        """An identifier as SQL."""
        return '"' + name.replace('"', '""') + '"'

    def among(self, name: str, numbers: list[str]) -> str:
        """SQL that holds where a column of integers has one of some numbers."""
        return f"{self.quoted(name)} IN ({', '.join(numbers)})"

    def as_text(self, name: str) -> str:
        """SQL for a column of any type as text."""
        return f"CAST({self.quoted(name)} AS TEXT)"


def cursor_batches(names: list[str], cursor: Any) -> Iterator[Batch]:
    """The rows of a cursor that gives tuples."""
    rows = cursor.fetchmany(BATCH_ROWS)
    if not rows:
        yield [(name, from_values([])) for name in names]
    while rows:
        yield list(zip(names, map(from_values, zip(*rows, strict=True)), strict=True))
        rows = cursor.fetchmany(BATCH_ROWS)
