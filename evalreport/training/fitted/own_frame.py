"""A fitted model's columns, each as the model was fitted on it."""

from typing import Any

import numpy as np
import pandas as pd

from evalreport.core.display import plural
from evalreport.core.errors import DataError
from evalreport.core.spelling import quoted
from evalreport.dataset.dataset import Dataset
from evalreport.dataset.originals import Originals
from evalreport.training.fitted.encoded import as_encoded
from evalreport.training.fitted.hashed import as_hashed, as_text
from evalreport.training.fitted.inspection import cleans_its_input
from evalreport.training.fitted.opaque import Hints, readings_of, settled
from evalreport.training.fitted.tracing import trace_columns
from evalreport.training.fitted.trial import TrialRun
from evalreport.training.fitted.uses import ColumnUse

MOST_NOTES = 5


def own_frame(estimator: Any, columns: list[str], dataset: Dataset, trial: TrialRun) -> tuple[pd.DataFrame, list[str]]:
    """The columns, and notes on the cells that the model does not know as they are."""
    originals, cleaned = dataset.originals, dataset.frame
    assert originals is not None and cleaned is not None
    if cleans_its_input(estimator):
        return cleaned[columns], []
    uses = trace_columns(estimator, columns, originals)
    kinds = {name: _leading_kind(uses[name], originals.is_given(name)) for name in columns}
    read = {name: _read(originals, name, kinds[name], uses[name]) for name in columns}
    series, notes = {name: cells for name, (cells, _) in read.items()}, [it for _, said in read.values() for it in said]

    # What cannot be read off the estimator is settled by trials, which need all the other columns.
    if opaque := [name for name in columns if kinds[name] == "opaque"]:
        hints = Hints.of(estimator)
        readings = {name: readings_of(originals, name, hints) for name in opaque}
        series |= {name: each.options[0] for name, each in readings.items()}
        series |= settled(pd.DataFrame(series), readings, trial)
    for name in (name for name in columns if kinds[name] == "hashed"):
        is_imputed = all(use.is_imputed for use in uses[name])
        series[name], said = as_hashed(originals, name, is_imputed, pd.DataFrame(series), trial)
        notes += said
    if spare := len(notes[MOST_NOTES:]):
        notes[MOST_NOTES:] = [f"Its other columns have {plural(spare, 'more such note')}."]
    return pd.DataFrame(series), notes


def _leading_kind(uses: list[ColumnUse], is_given: bool) -> str | None:
    """Of a column's uses, the one that says most about its values. What Python gave is mostly right as it is."""
    order = ("categories", "opaque") if is_given else ("categories", "opaque", "hashed", "documents", "numbers")
    return next((kind for kind in order if any(use.kind == kind for use in uses)), None)


def _read(originals: Originals, name: str, kind: str | None, uses: list[ColumnUse]) -> tuple[pd.Series, list[str]]:
    if kind == "categories":
        return as_encoded(originals, name, uses)
    cells = originals.cells(name)
    if kind in (None, "hashed"):
        return as_text(cells) if kind else cells, []
    is_blanked = originals.listed_as_missing(name, cells)
    if kind == "documents":
        cells = as_text(cells).mask(cells.isna() | is_blanked, "")
    elif kind == "numbers":
        cells = _as_numbers(originals, name, cells, uses)
        is_blanked = is_blanked & cells.isna().to_numpy()
    rows = plural(int(is_blanked.sum()), "row")
    return cells, [f"Column {quoted(name)} was given as a gap in {rows}, by dataset.missing."] * bool(is_blanked.any())


def _as_numbers(originals: Originals, name: str, cells: pd.Series, uses: list[ColumnUse]) -> pd.Series:
    marker = next((use.marker for use in uses if use.marker is not None), None)
    if cells.dtype.kind in "biufmM" and not originals.listed_as_missing(name, cells).any():
        numbers = cells
    else:
        try:
            numbers = originals.numbers(name, marker)
        except DataError as error:
            remedy = "The model was fitted on numbers there. Write the column as it was in training."
            raise DataError(f"{error} {remedy}") from None
        numbers = numbers.astype(np.float32) if cells.dtype == np.float32 else numbers
    # A text file holds the shortest decimal of a float32, which as a float64 can fall on the other side of a split.
    is_single = name in originals.table.untyped and any(use.is_single for use in uses)
    return numbers.astype(np.float32) if is_single and _are_single(numbers) else numbers


def _are_single(numbers: pd.Series) -> bool:
    first = numbers.dropna().to_numpy(float)[:1000]
    with np.errstate(over="ignore"):
        return bool((first.astype(np.float32).astype(str).astype(float) == first).all())
