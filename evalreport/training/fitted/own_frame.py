"""A fitted model's columns, each as the model was fitted on it."""

from typing import Any

import numpy as np
import pandas as pd

from evalreport.core.display import plural
from evalreport.core.errors import DataError
from evalreport.core.spelling import quoted
from evalreport.dataset.dataset import Dataset
from evalreport.dataset.originals import Originals
from evalreport.training.estimators.trust import library_of
from evalreport.training.fitted.boosters import matches_by_code
from evalreport.training.fitted.categories import as_known_categories
from evalreport.training.fitted.graph import objects_in
from evalreport.training.fitted.hashed import as_hashed, as_text
from evalreport.training.fitted.inspection import cleans_its_input
from evalreport.training.fitted.opaque import readings_of, settled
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
    series: dict[str, pd.Series] = {}
    notes: list[str] = []
    hashed, opaque = dict[str, bool](), list[str]()
    for name, uses in trace_columns(estimator, columns, originals).items():
        kinds = {use.kind for use in uses}
        if "categories" in kinds:
            series[name], said = as_known_categories(originals, name, uses)
            notes += said
            continue
        series[name] = cells = originals.cells(name)
        if "opaque" in kinds:
            opaque.append(name)
        elif originals.is_given(name) or not kinds:
            continue
        elif "hashed" in kinds:
            series[name], hashed[name] = as_text(cells), all(use.is_imputed for use in uses)
            continue
        else:
            series[name] = _as_documents(cells) if "documents" in kinds else _as_numbers(originals, name, uses)
        if blanked := int((originals.listed_as_missing(name, cells) & ("opaque" in kinds or series[name].isna())).sum()):
            notes.append(f"Column {quoted(name)} was given as a gap in {plural(blanked, 'row')}, by dataset.missing.")

    known_texts, may_be_categorical = _hints(estimator) if opaque else (set(), False)
    readings = {name: readings_of(originals, name, known_texts, may_be_categorical) for name in opaque}
    series |= {name: each.options[0] for name, each in readings.items()}
    series |= settled(pd.DataFrame(series), readings, trial)
    for name, is_imputed in hashed.items():
        series[name], said = as_hashed(originals, name, is_imputed, pd.DataFrame(series), trial)
        notes += said
    if spare := len(notes[MOST_NOTES:]):
        notes[MOST_NOTES:] = [f"{plural(spare, 'more such note')} on its columns went unsaid."]
    return pd.DataFrame(series), notes


def _as_numbers(originals: Originals, name: str, uses: list[ColumnUse]) -> pd.Series:
    cells, marker = originals.cells(name), next((use.marker for use in uses if use.marker is not None), None)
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


def _as_documents(cells: pd.Series) -> pd.Series:
    return as_text(cells).mask(cells.isna(), "")


def _hints(estimator: Any) -> tuple[set[str], bool]:
    """The texts that its encoders know, and whether it holds a model that takes text only as a pandas categorical."""
    parts = [part for _, _, part in objects_in(estimator)]
    lists = [known for part in parts for known in getattr(part, "__dict__", {}).get("categories_", ())]
    boosters = [part for part in parts if hasattr(part, "predict_proba") and library_of(type(part)) != "sklearn"]
    by_code = any(hasattr(part, "get_booster") and "_Booster" in vars(part) and matches_by_code(part) for part in parts)
    texts = {value for known in lists if isinstance(known, np.ndarray) for value in known if isinstance(value, str)}
    return texts, bool(boosters) and not by_code
