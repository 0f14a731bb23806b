"""Values to set a column to, in order to see what a model does then. Only round or widely shared ones are named."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
import pandas as pd

from evalreport.core.rows import Codes, Floats
from evalreport.dataset.partitions import MISSING, number_text
from evalreport.training.estimators.prepared import PreparedModel
from evalreport.training.trainer import Trainer

FEWEST_SHARING = 20  # rows, of more than one group, before a value is named
MOST_SURVEYED_CELLS = 5_000_000
FEWEST_SURVEYED = 5_000
BATCH_CELLS = 4_000_000

TEXT = "free text, whose words stay out of the report"
IDENTIFIER = "an identifier, whose values stay out of the report"
UNUSED = "no effect at the values that were tried"
REFUSED = "the model failed on a value that was tried"
TOO_RARE = f"fewer than two values that {FEWEST_SHARING} rows share"


@dataclass(frozen=True)
class SurveyedColumn:
    """One of a model's columns as the model takes it, on all rows or on a sample of many."""

    name: str
    kind: Literal["number", "category", "date"]
    cells: "pd.Series[Any]"
    weight: Floats
    group: Codes | None
    is_boolean: bool = False  # with gaps, its cells are the numbers 0 and 1

    def shared(self, most: int) -> "pd.Series[Any]":
        """A cell of each value that may be named, the most frequent first. A gap counts as a value."""
        codes, _ = pd.factorize(self.cells, use_na_sentinel=False)
        first, rows = np.unique(codes, return_index=True)[1], np.bincount(codes)
        if self.group is not None:
            rows *= np.bincount(codes, self.group != self.group[first][codes]) > 0
        common = np.flatnonzero(rows >= FEWEST_SHARING)
        names = [self.spelled(cell) for cell in self.cells.iloc[first[common]]]
        return self.cells.iloc[first[common[np.lexsort([np.array(names), -rows[common]])[:most]]]]

    def spelled(self, cell: Any) -> str:
        """A value as the report names it."""
        if pd.isna(cell):
            return MISSING
        if isinstance(cell, bool | np.bool_) or (self.is_boolean and cell in (0, 1)):
            return str(bool(cell)).lower()
        return number_text(float(str(cell))) if isinstance(cell, float | np.floating) else str(cell)

    def numbers(self) -> Floats:
        """The cells of a column of numbers, with NaN for gaps."""
        return self.cells.to_numpy(dtype=float, na_value=np.nan)


def strongest_columns(trainer: Trainer, model: PreparedModel, most: int) -> list[str]:
    """A model's columns in its order. Of too many, those that say most about the target alone."""
    if len(model.columns) <= most:
        return model.columns
    chosen = set(sorted(model.columns, key=lambda name: -trainer.strengths.get(name, 0))[:most])
    return [name for name in model.columns if name in chosen]


def survey(trainer: Trainer, model: PreparedModel, names: Sequence[str]) -> dict[str, SurveyedColumn | str]:
    """Each of some columns, or else the reason why its values stay out of the report."""
    sample, infos = trainer.dataset.sample, {info.name: info for info in trainer.dataset.info.columns}
    rows = trainer.work.rows.index
    if len(rows) > (most := max(MOST_SURVEYED_CELLS // len(model.columns), FEWEST_SURVEYED)):
        rows = np.sort(np.random.default_rng(trainer.work.seed).choice(rows, most, replace=False))
    inputs, some = trainer.work.inputs(model, rows), sample.take(rows)
    weight = np.ones(len(rows)) if some.weight is None else some.weight

    def one(name: str) -> SurveyedColumn | str:
        info, cells = infos.get(name), inputs[name]
        if info and info.kind == "text":
            return TEXT
        if name == trainer.dataset.info.group or (info and info.identifier):
            return IDENTIFIER
        if cells.dtype.kind == "M":
            return SurveyedColumn(name, "date", cells, weight, some.group)
        kind = info.kind if info else "number"
        if kind == "number" and cells.dtype.kind in "iuf":
            return SurveyedColumn(name, "number", cells, weight, some.group)
        return SurveyedColumn(name, "category", cells, weight, some.group, kind == "boolean")

    return {name: one(name) for name in names}


def cells_like(cells: "pd.Series[Any]", values: Any) -> Any:
    """Some values as an array of a column's own type."""
    return pd.Series(values).astype(cells.dtype).array


def batches(inputs: pd.DataFrame, copies: Sequence[int]) -> Iterator[slice]:
    """Runs of changes, each of so many copies of the rows, that are small enough to predict at once."""
    start, held = 0, 0
    for at, count in enumerate(copies):
        if held and (held + count) * inputs.size > BATCH_CELLS:
            yield slice(start, at)
            start, held = at, 0
        held += count
    if held:
        yield slice(start, len(copies))


def with_values(inputs: pd.DataFrame, changes: Sequence[tuple[str, Any]]) -> pd.DataFrame:
    """Copies of the rows, end to end. A change is a column, and an array of its cells in each of some copies."""
    size = len(inputs)
    rows = np.tile(np.arange(size), sum(len(cells) for _, cells in changes) // size)
    copies, start = inputs.take(rows).reset_index(drop=True), 0
    for name, cells in changes:
        column = copies[name].array.copy()
        column[start : start + len(cells)] = cells
        copies[name], start = pd.Series(column, dtype=inputs[name].dtype), start + len(cells)
    return copies
