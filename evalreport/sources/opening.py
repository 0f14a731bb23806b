"""From the keys that say where rows live to the tables that hold them."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from evalreport.config import Config
from evalreport.core.rows import Mask
from evalreport.sources.builtin import Builtin
from evalreport.sources.files.reading import Finder, read_files
from evalreport.sources.table import Parts, Request, Table


@dataclass(frozen=True)
class Joined:
    """What `join` added to a table."""

    name: str  # for the page
    columns: list[str]
    is_matched: Mask  # of each row of the table
    unused: int  # its own rows that matched none


@dataclass(frozen=True)
class Source:
    """A table, and what is known of it apart from its cells."""

    config: Config  # with the keys that a built-in dataset implies, and a model for each value of `by`
    table: Table
    name: str  # for the page, so it holds no folder, bucket or host
    own_columns: list[str]  # those that may be features: not a test file's alone, nor those that came with late labels
    builtin: Builtin | None = None
    given: dict[str, Any] | None = None  # the columns as Python gave them
    test_file: Table | None = None  # its rows are the last of `table`
    joined: Joined | None = None
    unusable: dict[str, Mask] = field(default_factory=dict)  # the rows of the table that lack a prediction, by reason

    @property
    def target(self) -> str:
        """The column with the truth."""
        return self.table.name(self.config.dataset.target or "")

    @property
    def first_test_row(self) -> int:
        """Where the rows of the test file start."""
        return self.table.length - (self.test_file.length if self.test_file else 0)


def read_parts(request: Request, resolve: Callable[[Path], Path]) -> Parts:
    """The rows of a path or a database. `resolve` gives a path as seen from the working directory."""
    if request.options.database is None:
        return read_files(request, Finder(request, resolve))
    from evalreport.sources.databases.server import read_database

    table = read_database(request.options.database, request)
    return Parts(table.source, [table], [])
