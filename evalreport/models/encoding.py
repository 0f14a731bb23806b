"""Preprocessing: gaps, categories, dates and scales, learnt from the training rows of each fit.

A ColumnTransformer would sort the text of every category again for each fit and each prediction. Here the columns
become numbers once, by rules that learn nothing, and each fit only indexes arrays.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any, Literal, Self

import numpy as np
import pandas as pd
from sklearn.model_selection import KFold
from sklearn.preprocessing import MinMaxScaler, StandardScaler, TargetEncoder

from evalreport.predictions import Codes, Floats, Mask

MOST_LEVELS = 64  # a column with more categories is encoded by how often each class occurs in them
MOST_ONE_HOT_CELLS = 50_000_000  # past this, so are the widest of the other columns
MOST_TARGETS = 10  # such an encoding takes a column for each class, so the rarer classes share one

Style = Literal["trees", "scaled", "positive"]

DESCRIPTIONS: dict[Style, str] = {
    "trees": "Numbers and gaps as they are; categories numbered",
    "scaled": "Gaps filled with the median and marked; numbers standardised; categories one-hot encoded",
    "positive": "Gaps filled with the median and marked; numbers scaled from 0 to 1; categories one-hot encoded",
}


@dataclass(frozen=True)
class Table:
    """Columns as numbers. A date gives several fields, so each field names the column that it came from."""

    columns: list[str]
    values: Floats  # (rows, fields); a category is its place among the sorted names; a gap is NaN
    origin: Codes
    is_category: Mask

    def take(self, rows: Codes) -> Self:
        """Some of the rows."""
        return replace(self, values=self.values[rows])

    def column(self, place: int) -> tuple[Floats, bool]:
        """The main field of a column, and whether it holds categories."""
        field = np.searchsorted(self.origin, place)
        return self.values[:, field], bool(self.is_category[field])


def make_table(frame: pd.DataFrame, columns: list[str]) -> Table:
    """The named columns of a frame."""
    fields = [(place, *field) for place, name in enumerate(columns) for field in _fields(frame[name])]
    values = np.empty((len(frame), len(fields)))
    for at, (_, numbers, _) in enumerate(fields):
        values[:, at] = numbers
    values[np.isinf(values)] = np.nan
    origin, is_category = np.array([field[0] for field in fields], int), np.array([field[2] for field in fields], bool)
    return Table(columns, values, origin, is_category)


def _fields(cells: "pd.Series[Any]") -> Iterator[tuple[Floats, bool]]:
    def floats(numbers: "pd.Series[Any]") -> Floats:
        return numbers.to_numpy(dtype=float, na_value=np.nan)

    if cells.dtype.kind == "M":
        yield floats((cells - cells.min()).dt.total_seconds()), False
        yield floats(cells.dt.month), True
        yield floats(cells.dt.day_of_week), True
        yield floats(cells.dt.hour), True
    elif cells.dtype.kind in "biuf":
        yield floats(cells), False
    else:
        codes, _ = pd.factorize(cells, sort=True)
        yield np.where(codes < 0, np.nan, codes), True


class Encoder:
    """Turns a table into the matrix that one kind of model needs. Fields that never vary in training are dropped."""

    def __init__(self, style: Style, seed: int) -> None:
        self.style, self.seed = style, seed
        self.medians: Floats | None = None
        self.scaler: Any = None

    def fit_transform(self, table: Table, truth: Codes, weight: Floats | None) -> Floats:
        """Learn from the training rows, and encode them."""
        values = table.values
        gaps = np.isnan(values)
        varies = (np.fmin.reduce(values) < np.fmax.reduce(values)) | (gaps.any(axis=0) & ~gaps.all(axis=0))
        self.numbers = np.flatnonzero(varies & ~table.is_category)
        categories = np.flatnonzero(varies & table.is_category).tolist()
        found = {field: np.unique(_codes(values[:, field])) for field in categories}
        self.levels = self._with_few_levels(found, len(values))
        self.crowded = [field for field in found if field not in self.levels]
        self.marked = np.flatnonzero(varies & ~table.is_category & gaps.any(axis=0) & (self.style != "trees"))

        rates = self._fit_rates(values, truth)
        if self.style != "trees" and len(self.numbers) + len(self.crowded):
            self._fit_scaler(values, rates, weight)
        widths = [1 if self.style == "trees" else len(codes) for codes in self.levels.values()]
        crowded = np.repeat(self.crowded, rates.shape[1] // max(len(self.crowded), 1))
        fields = np.concatenate([self.numbers, crowded, self.marked, np.repeat(list(self.levels), widths)])
        self.origin: Codes = table.origin[fields.astype(int)]  # the column behind each column of the matrix
        return self._assemble(values, rates)

    def transform(self, table: Table) -> Floats:
        """Encode other rows. A category that training did not see belongs to none of those that it did."""
        values = table.values
        rates = self.rates.transform(_codes(values[:, self.crowded])) if self.crowded else values[:, :0]
        return self._assemble(values, rates)

    def _with_few_levels(self, found: dict[int, Codes], rows: int) -> dict[int, Codes]:
        few = {field: codes for field, codes in found.items() if len(codes) <= MOST_LEVELS}
        for field in sorted(few, key=lambda field: -len(few[field])) if self.style != "trees" else ():
            if len(few[field]) > MOST_TARGETS and rows * sum(map(len, few.values())) > MOST_ONE_HOT_CELLS:
                del few[field]
        return few

    def _fit_rates(self, values: Floats, truth: Codes) -> Floats:
        if not self.crowded:
            return values[:, :0]
        by_frequency = (-np.bincount(truth)).argsort(kind="stable").argsort()
        self.rates = TargetEncoder(cv=KFold(5, shuffle=True, random_state=self.seed))
        target = np.minimum(by_frequency[truth], MOST_TARGETS - 1)
        return np.asarray(self.rates.fit_transform(_codes(values[:, self.crowded]), target))

    def _fit_scaler(self, values: Floats, rates: Floats, weight: Floats | None) -> None:
        self.medians = np.nanmedian(values[:, self.numbers], axis=0)
        numbers = self._filled(values, rates)
        if self.style == "positive":
            self.scaler = MinMaxScaler(clip=True).fit(numbers)
        else:
            self.scaler = StandardScaler().fit(numbers, sample_weight=weight)

    def _filled(self, values: Floats, rates: Floats) -> Floats:
        numbers = values[:, self.numbers]
        if self.medians is not None:
            numbers = np.where(np.isnan(numbers), self.medians, numbers)
        return np.hstack([numbers, rates])

    def _assemble(self, values: Floats, rates: Floats) -> Floats:
        numbers = self._filled(values, rates)
        blocks = [self.scaler.transform(numbers) if self.scaler else numbers, np.isnan(values[:, self.marked])]
        for field, levels in self.levels.items():
            codes = _codes(values[:, field : field + 1])
            if self.style == "trees":
                blocks.append(np.where(np.isin(codes, levels), np.searchsorted(levels, codes), np.nan))
            else:
                blocks.append(codes == levels)
        return np.hstack(blocks, dtype=float)


def _codes(values: Floats) -> Codes:
    """Categories, with a gap as a category of its own."""
    return np.where(np.isnan(values), -1, values).astype(np.int64)
