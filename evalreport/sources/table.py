"""What a reader is asked for, and what it returns."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from copy import copy
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self

import numpy as np
import pyarrow as pa

from evalreport.config import DatasetConfig
from evalreport.core.errors import DataError
from evalreport.core.rows import Codes, Mask
from evalreport.core.spelling import fold, quoted, tidy
from evalreport.sources.arrays import TEXT, ArrowArray, from_numpy
from evalreport.sources.limits import MOST_COLUMNS, check_limit

UNNAMED = "Unnamed: "
FIRST_CELLS = 100  # by which a reader judges a column


Scan = Callable[[str, Sequence[object]], bool]  # from its name and first cells: is a column worth reading unasked?


class NoRowsError(DataError):
    """A file has no rows, which is no fault in one of many."""


@dataclass(frozen=True)
class Request:
    """Which columns to read. Their names also tell which row is the header, and what separates its cells."""

    options: DatasetConfig
    named: frozenset[str] = frozenset()  # folded, as are the next two
    as_written: frozenset[str] = frozenset()  # those that hold labels, so that `01` and `1.50` must stay text
    patterns: tuple[str, ...] = ("*",)  # more columns to read
    is_test_file: bool = False
    scan: Scan | None = None
    found: frozenset[str] = frozenset()  # the columns that a scan of another file chose, folded
    keeps_codes: bool = False  # fractions that repeat stay text, as `1.10` may be a category of a fitted model

    @cached_property
    def conditions(self) -> dict[str, list[str]]:
        """The values that `where` keeps, by folded column. A reader may leave other rows out, and need not."""
        return {fold(column): values for column, values in self.options.conditions.items()}

    @property
    def labels(self) -> set[str]:
        """The classes that the config names, folded. A row that starts with one is data, even if it says `total`."""
        return {fold(label) for label in [*(self.options.classes or []), self.options.positive or ""]}

    def wants(self, name: str) -> bool:
        """Whether a column must be read."""
        folded = fold(name)
        return folded in self.named or folded in self.found or any(starred(it, folded) for it in self.patterns)

    def scans(self, name: str, first_cells: Sequence[object]) -> bool:
        """Whether a column that is not wanted should be read all the same, if it can be."""
        return self.scan is not None and self.scan(name, first_cells)


def starred(pattern: str, name: str) -> str | None:
    """What the star of a pattern such as `p_*` stands for in a name, if the name fits."""
    before, star, after = pattern.partition("*")
    match = re.fullmatch(f"{re.escape(before)}(.+){re.escape(after)}", name, re.IGNORECASE | re.DOTALL)
    return match[1] if match and star else None


def numbered_names(count: int) -> list[str]:
    """Those of the columns of a file without a header."""
    return [f"column_{at + 1}" for at in range(count)]


class Header:
    """Column names, made tidy and unique."""

    def __init__(self, source: object, written: Iterable[object]) -> None:
        names = [tidy(str(name)) or f"{UNNAMED}{at}" for at, name in enumerate(written)]
        check_limit(source, len(names), MOST_COLUMNS, "columns")
        taken, seen = set(names), Counter[str]()
        self.names: list[str] = []
        self._by_fold: dict[str, list[str]] = {}
        for name in names:
            unique = name
            while seen[name] and unique in taken:
                unique = f"{name}.{seen[name]}"
                seen[name] += 1
            seen[name] = max(seen[name], 1)
            taken.add(unique)
            self.names.append(unique)
            self._by_fold.setdefault(fold(name), []).append(unique)
        self.repeated = {name for name, count in seen.items() if count > 1}

    def extended(self, names: Sequence[str]) -> "Header":
        """With more columns at its end."""
        other = copy(self)
        other.names, other._by_fold = [*self.names, *names], dict(self._by_fold)
        for name in names:
            other._by_fold[fold(name)] = [*other._by_fold.get(fold(name), []), name]
        return other

    def find(self, name: str) -> list[str]:
        """The column of exactly this name, else all that differ from it only by case or spacing."""
        alike = self._by_fold.get(fold(name)) or [other for other in self.names if other == name]
        return [name] if name in alike and name not in self.repeated else alike


@dataclass(frozen=True)
class Pairing:
    """In a long table, the rows in which each model answers for the same cases."""

    case: Codes  # of each row
    rows: dict[str, Codes]  # by model, its row for each case


@dataclass(frozen=True)
class Table:
    """Columns as their source typed them, and the way back from a row to its place in the source."""

    source: str  # for messages, so it may hold a path
    header: Header  # of every column, read or not
    columns: dict[str, ArrowArray]
    locate: Callable[[int], str]  # "data.csv:12" for a row of `columns`; it may have to read the file again
    notes: list[str] = field(default_factory=list)  # for the page, so they hold no cell and no path
    decimal_marks: frozenset[str] = frozenset()  # that the format or the columns already parsed are known to use
    count_blank_rows: Callable[[], int] = lambda: 0  # those with no cell at all, in the columns read or not
    kept: Codes | None = None  # the rows still in use; None for all
    pairing: Pairing | None = None
    index: frozenset[str] = frozenset()  # the columns that were a data frame's index
    elsewhere: dict[str, Callable[[int], str | None]] = field(default_factory=dict)  # `locate` for joined columns
    untyped: frozenset[str] = frozenset()  # the columns of text files, where a text may stand for a number or a gap
    unmerged: dict[str, ArrowArray] = field(default_factory=dict)  # columns before their files' spellings were merged

    @property
    def length(self) -> int:
        """How many rows were read."""
        return len(next(iter(self.columns.values()), ()))

    @property
    def size(self) -> int:
        """How many rows are in use."""
        return self.length if self.kept is None else len(self.kept)

    @property
    def places(self) -> Codes:
        """Where each row in use stands in `columns`."""
        return np.arange(self.size) if self.kept is None else self.kept

    def name(self, written: str) -> str:
        """The table's spelling of a column that it is known to have."""
        return self.header.find(written)[0]

    def cells(self, name: str) -> ArrowArray:
        """A column's rows that are in use."""
        cells = self.columns[name]
        cells = cells.cast(TEXT) if pa.types.is_string_view(cells.type) else cells  # few functions take Polars' text
        return cells if self.kept is None else cells.take(from_numpy(self.kept))

    def keep(self, rows: Mask) -> Self:
        """The table with only some of its rows in use."""
        if rows.all():
            return self
        return replace(self, kept=self.places[rows])

    def of_model(self, model: str) -> Self:
        """The rows that hold a stored model's answers for those in use. They differ only in a long table."""
        if self.pairing is None or model not in self.pairing.rows:
            return self
        return replace(self, kept=self.pairing.rows[model][self.pairing.case[self.places]])

    def place(self, row: int | None, column: str = "") -> str:
        """Where a row in use, or one cell of it, stands in its source."""
        if row is None:
            return self.source
        row = int(row if self.kept is None else self.kept[row])
        return (column in self.elsewhere and self.elsewhere[column](row)) or self.locate(row)

    def error(self, row: int | None, column: str, message: str) -> DataError:
        """An error that points at a cell, or at a whole column."""
        return DataError(f"{self.place(row, column)}: column {quoted(column)} {message}")


@dataclass(frozen=True)
class Parts:
    """The tables of one source, such as the files of a folder."""

    source: str  # for messages
    tables: list[Table]
    notes: list[str]  # about them all
