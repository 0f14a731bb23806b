"""Columns that a model encodes as categories, in the values and the type that it was fitted on."""

from typing import Any

import numpy as np
import pandas as pd

from evalreport.core.errors import DataError
from evalreport.dataset.originals import Originals
from evalreport.training.fitted.categories import Matching, Vocabulary
from evalreport.training.fitted.uses import ColumnUse, is_gap


def share_known(originals: Originals, name: str, known: list[Any]) -> float:
    """The share of a column's cells, gaps aside, that are among some categories."""
    matching = Matching(originals, name, Vocabulary(known))
    try:
        is_known = matching.is_known(matching.values())
    except DataError:
        return 0
    return float(matching.counts[is_known].sum() / max(matching.counts[~matching.is_gap].sum(), 1))


def as_encoded(originals: Originals, name: str, uses: list[ColumnUse]) -> tuple[pd.Series, list[str]]:
    """The column, with notes on what its encoders did not see."""
    vocabulary = Vocabulary(value for use in uses for value in use.known)
    matching = Matching(originals, name, vocabulary)
    values = matching.values()
    if not vocabulary.gaps and (markers := [use.marker for use in uses if use.marker is not None]):
        values = [markers[0] if is_gap(value) else value for value in values]
    _check_new_values(matching, values, uses)
    if any(use.as_dtype for use in uses):
        return _as_categorical(matching, values, uses), matching.notes
    as_objects = vocabulary.is_text or all(use.as_objects for use in uses) or any(value is None for value in values)
    if originals.is_given(name) and all(map(_is_same, values, matching.distinct)):
        given = matching.cells
        return given.astype(object) if as_objects and given.dtype.kind in "biuf" else given, matching.notes
    distinct = pd.Series(values, dtype=object)  # in which None and NaN differ
    distinct = distinct if as_objects else distinct.infer_objects()
    return distinct.take(matching.codes).reset_index(drop=True), matching.notes


def _check_new_values(matching: Matching, values: list[Any], uses: list[ColumnUse]) -> None:
    """An encoder that ignores unknown categories would pass over them without a word."""
    vocabulary, is_known = matching.vocabulary, matching.is_known(values)
    is_new = ~is_known & ~matching.is_gap
    if is_new.any():
        first = int(is_new.argmax())
        if any(use.is_closed for use in uses):
            raise matching.error(first, "which XGBoost never saw and has no answer for. List it in dataset.missing.")
        is_retyped = vocabulary.is_text and vocabulary.exact and not isinstance(matching.distinct[first], str)
        if is_retyped and not is_known.any():
            raise matching.error(first, "but the model was fitted on text there. Write it as it was in training.")
    takes_gaps = vocabulary.gaps or any(use.is_imputed or use.as_dtype for use in uses)
    matching.note(is_new if takes_gaps else ~is_known, "holds a value that the model was not fitted on in {}")


def _as_categorical(matching: Matching, values: list[Any], uses: list[ColumnUse]) -> pd.Series:
    closed = next((use.known for use in uses if use.is_closed), None)
    own = [value for use in uses if use.as_dtype for value in use.known]
    categories = closed or list(dict.fromkeys(value for value in [*own, *values] if not is_gap(value)))
    places = {value: at for at, value in enumerate(categories)}
    codes = np.array([places.get(value, -1) for value in values])[matching.codes]
    return pd.Series(pd.Categorical.from_codes(codes, pd.Index(categories)))


def _is_same(value: Any, cell: Any) -> bool:
    return is_gap(cell) if is_gap(value) else not is_gap(cell) and bool(value == cell)
