"""An exported model's first step, which takes a table as pandas reads it and gives the cells that it was trained on.

Without it, an encoder that learnt the category "7" would pass over the number 7 without a word. What it cannot be
sure of, such as `1,250` or a date in a new format, is an error. It holds no class or function of evalreport.
"""

import warnings
from collections.abc import Callable, Collection, Iterable, Mapping
from functools import partial
from itertools import groupby
from operator import methodcaller
from typing import Any

import numpy as np
import pandas as pd
from pandas.tseries.api import guess_datetime_format
from sklearn.compose import ColumnTransformer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

from evalreport.core.spelling import GAPS, NUMBER_GAPS, as_number
from evalreport.training.text import AS_TEXTS

READ = "read"
ISO = "ISO8601"

_UNGUESSED = ("%d/%m/%y", "%m/%d/%y", "%d.%m.%y", "%b-%Y", "%d-%b-%y")  # by pandas
_MISSING_TO_PANDAS = {"NA", "None"}  # words that can be categories here

SpelledDates = Mapping[str, np.datetime64]
Functions = list[Callable[..., Any]]


def cell_reader(
    frame: pd.DataFrame, text: Collection[str], missing: list[str], spelled_dates: Mapping[str, SpelledDates]
) -> ColumnTransformer:
    """For the columns of the dataset's frame. `missing` are the config's further spellings of a gap."""
    readers = {name: _text if name in text else _reader(frame[name], spelled_dates.get(name)) for name in frame.columns}
    parts: list[Any] = []
    for reader, run in groupby(frame.columns, readers.__getitem__):  # neighbours share a part, so the order is kept
        columns = list(run)
        steps = [FunctionTransformer(it, feature_names_out="one-to-one") for it in reader(frame[columns], missing)]
        parts.append((f"columns {len(parts) + 1}", make_pipeline(*steps), columns))
    return _fitted(parts, frame)


def column_picker(frame: pd.DataFrame) -> ColumnTransformer:
    """For an estimator that was trained on columns as Python gave them."""
    return _fitted([("columns", "passthrough", list(frame.columns))], frame)


def _reader(cells: "pd.Series[Any]", spelled: SpelledDates | None) -> Callable[[pd.DataFrame, list[str]], Functions]:
    if cells.dtype.kind != "O":
        return partial(_dates, _date_format(spelled or {})) if cells.dtype.kind == "M" else _numbers
    names = cells.dropna().unique()
    has_codes = any(as_number(name) is not None for name in names) and not any(name.endswith(".0") for name in names)
    return _codes if has_codes else _categories


def _fitted(parts: list[Any], frame: pd.DataFrame) -> ColumnTransformer:
    transformer = ColumnTransformer(parts, verbose_feature_names_out=False).set_output(transform="pandas")
    return transformer.fit(frame[:1])


def _spellings(words: Iterable[str]) -> set[str]:
    return {spell(word) for word in words for spell in (str, str.lower, str.upper, str.title)} | {"NaN", ""}


def _numbers(frame: pd.DataFrame, missing: list[str]) -> Functions:
    words: dict[Any, float] = dict.fromkeys(sorted(_spellings([*NUMBER_GAPS, *missing])), np.nan)
    words |= {
        spelling: float(word == "true") for word in ("true", "false") for spelling in (word, word.upper(), word.title())
    }
    words |= {f" {word}": value for word, value in words.items()}  # as after a comma and a space
    gaps = [np.inf, -np.inf, *(float(number) for number in map(as_number, missing) if number is not None)]
    return [methodcaller("replace", words), methodcaller("astype", "float64"), methodcaller("replace", gaps, np.nan)]


def _date_format(spelled: SpelledDates) -> str:
    """ISO 8601, unless the training table had another format that pandas reads as we did."""
    with warnings.catch_warnings(action="ignore"):
        guesses = [guess_datetime_format(text, first) for text in list(spelled)[-5:] for first in (False, True)]
    for each in dict.fromkeys([ISO, *filter(None, guesses), *_UNGUESSED]):
        dates = pd.to_datetime(pd.Series(list(spelled), dtype=object), format=each, utc=True, errors="coerce")
        if np.array_equal(np.asarray(dates, dtype="datetime64[us]"), np.array([*spelled.values()], "datetime64[us]")):
            return each
    return ISO


def _dates(written_as: str, frame: pd.DataFrame, missing: list[str]) -> Functions:
    """Datetimes pass whatever the format. ISO 8601 goes by way of text, or it would take a number for a date."""
    return [
        *(_text(frame, missing) if written_as == ISO else []),
        methodcaller("replace", sorted(_spellings([*NUMBER_GAPS, *missing])), ""),
        methodcaller("apply", partial(pd.to_datetime, format=written_as, utc=True)),
        methodcaller("apply", partial(np.asarray, dtype="datetime64[us]")),
    ]


def _text(frame: pd.DataFrame, missing: list[str]) -> Functions:
    return [*AS_TEXTS, methodcaller("map", methodcaller("strip"))]


def _codes(frame: pd.DataFrame, missing: list[str]) -> Functions:
    """Whole numbers lose the `.0` that pandas gives them in a column with gaps."""
    return _categories(frame, missing, methodcaller("map", methodcaller("removesuffix", ".0")))


def _categories(frame: pd.DataFrame, missing: list[str], *adjustments: Callable[..., Any]) -> Functions:
    spellings = {name: _respellings(cells, bool(adjustments)) for name, cells in frame.items()}
    gaps = {name: sorted(_spellings([*GAPS, *missing]) - {*cells.dropna().unique()}) for name, cells in frame.items()}
    return [
        *_text(frame, missing),
        *adjustments,
        *([methodcaller("replace", spellings)] if any(spellings.values()) else []),
        methodcaller("astype", "object"),
        methodcaller("mask", methodcaller("isin", gaps)),
    ]


def _respellings(cells: "pd.Series[Any]", is_suffix_removed: bool) -> dict[str, str]:
    """From what pandas makes of a category's name, back to that name."""
    names: list[str] = cells.dropna().unique().tolist()
    spellings = {name.title(): name for name in names if name.lower() in ("true", "false")}
    if len(blanked := _MISSING_TO_PANDAS.intersection(names)) == 1 and not cells.hasnans:
        spellings[""] = blanked.pop()
    for name in names:
        if (number := as_number(name)) is not None and "," not in name:
            spellings |= {str(int(number)): name} if number == int(number) else {}
            spellings |= {} if number == int(number) and is_suffix_removed else {str(float(number)): name}
    return {spelling: spellings[spelling] for spelling in sorted(spellings.keys() - set(names))}
