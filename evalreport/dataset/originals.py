"""Columns before any cleaning. A model that comes fitted knows them by the spellings and types that it saw."""

import csv
import io
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from evalreport.columns.kinds.inference import Columns
from evalreport.core.errors import DataError
from evalreport.core.rows import Mask
from evalreport.core.spelling import label_key
from evalreport.sources.arrays import ArrowArray, cell_text, holds_text, is_text
from evalreport.sources.python import as_series


class Originals:
    """The readings of a table's columns, for the rows in use."""

    def __init__(self, columns: Columns, given: dict[str, Any] | None) -> None:
        table = columns.table
        self.table = replace(table, columns=table.columns | table.unmerged, notes=[])
        self.options, self.categorical, self._given = columns.options, columns.categorical, given or {}

    def is_given(self, name: str) -> bool:
        """Whether Python gave the column."""
        return name in self._given

    def is_untyped(self, name: str) -> bool:
        """Whether a column is the text of a file that has no types."""
        return name in self.table.untyped and is_text(self.table.columns[name])

    def cells(self, name: str) -> pd.Series:
        """A column as its source holds it."""
        if self.is_given(name):
            given: pd.Series = as_series(self._given[name])
            return given if self.table.kept is None else given.iloc[self.table.kept].reset_index(drop=True)
        cells = self.table.cells(name)
        cells = cells if holds_text(cells) else _decoded(cells)  # Parquet keeps the order of text alone
        return pd.Series(as_series(cells if isinstance(cells, pa.ChunkedArray) else pa.chunked_array([cells])))

    def listed_as_missing(self, name: str, cells: pd.Series) -> Mask:
        """Which of some cells `dataset.missing` lists. What Python gave is never changed."""
        if not self.options.missing or self.is_given(name):
            return np.zeros(len(cells), np.bool_)
        keys = set(map(label_key, self.options.missing))
        listed = [cell for cell in cells.dropna().unique() if label_key(cell_text(cell)) in keys]
        return cells.isin(listed).to_numpy()

    def as_pandas(self, name: str) -> pd.Series:
        """A column as `read_csv` or `read_parquet` would give it, with `dataset.missing` as further gaps."""
        cells = self.cells(name)
        if (listed := self.listed_as_missing(name, cells)).any():
            cells = cells.mask(listed)
        if not self.is_untyped(name):
            return cells
        codes, texts = pd.factorize(cells.fillna(""))
        return read_as_pandas(list(texts)).take(codes).reset_index(drop=True)

    def parsed(self, name: str) -> pd.Series | None:
        """A column as the numbers, booleans or dates that we read in it, whatever `dataset.categorical` says."""
        with suppress(DataError):
            if (column := self._reader(name).typed(name)).kind != "category":
                return pd.Series(np.asarray(column.values))
        return None

    def numbers(self, name: str, marker: float | None = None) -> pd.Series:
        """A column that must hold numbers. Infinities stay, and so does a model's own `marker` for a gap."""
        reader = self._reader(name, marker)
        try:
            return pd.Series(reader.numbers(name))
        except DataError:
            if (parsed := self.parsed(name)) is None or parsed.dtype.kind != "f":  # else booleans, or times of day
                raise
            return parsed

    def _reader(self, name: str, marker: float | None = None) -> Columns:
        kept = None if marker is None else label_key(cell_text(marker))
        missing = [spelling for spelling in self.options.missing if label_key(spelling) != kept]
        table = replace(self.table, columns=self.table.columns | {name: _decoded(self.table.columns[name])})
        return Columns(table, self.options.model_copy(update={"categorical": [], "missing": missing}))


def read_as_pandas(texts: list[str]) -> pd.Series:
    """What `read_csv` makes of a column of these texts."""
    file = io.StringIO()
    csv.writer(file, quoting=csv.QUOTE_ALL).writerows([text] for text in texts)
    file.seek(0)
    return pd.read_csv(file, names=["cells"], skip_blank_lines=False, low_memory=False)["cells"]


def _decoded(cells: ArrowArray) -> ArrowArray:
    return cells.cast(cells.type.value_type) if pa.types.is_dictionary(cells.type) else cells
