"""The columns of the sampling design: weights, groups and times."""

import re
from contextlib import suppress

import numpy as np
import pyarrow.compute as pc

from evalreport.columns.kinds.dates import numbers_as_dates
from evalreport.columns.kinds.distinct import Distinct
from evalreport.columns.kinds.inference import Columns
from evalreport.core.errors import DataError
from evalreport.core.rows import Codes, Dates, Floats, Mask
from evalreport.core.spelling import quoted, words
from evalreport.sources.arrays import matches, to_numpy
from evalreport.sources.table import Table

TRAINING_WORDS = ("train", "training")
TEST_WORDS = ("test", "testing", "holdout")
_TIMELY = re.compile(r"date|time|epoch|\b(ts|dt|day|created|at)\b")
_BIRTH = re.compile(r"birth|\b(dob|born)\b")


def require_cells(table: Table, name: str, gaps: Mask, role: str) -> None:
    if gaps.any():
        raise table.error(int(gaps.argmax()), name, f"has no {role} in this row. Fill it in, or remove the row.")


def read_weights(columns: Columns, name: str) -> Floats:
    """Sampling weights, of which some may be zero."""
    weights = columns.numbers(name)
    require_cells(columns.table, name, np.isnan(weights), "weight")
    if (wrong := (weights < 0) | (weights > 1e100)).any():
        row = int(wrong.argmax())
        raise columns.table.error(row, name, f"holds {weights[row]:.10g}, but a weight cannot be negative or infinite.")
    return weights


def read_groups(columns: Columns, name: str) -> Codes:
    """The group of each row."""
    column = columns.categories(name)
    require_cells(columns.table, name, column.codes < 0, "group")
    return group_codes(column)


def group_codes(column: Distinct) -> Codes:
    """Numbered as scikit-learn would number them: in sorted order, numbers by value. A row without one stands alone."""
    ranks = np.arange(len(column.texts), dtype=np.int32)
    if matches(column.texts, "[0-9]+").all():
        lengths = to_numpy(pc.binary_length(column.texts), np.int64)
        ranks[np.argsort(lengths, kind="stable")] = ranks.copy()
    codes, is_gap = ranks[column.codes], column.codes < 0
    codes[is_gap] = len(ranks) + np.arange(np.count_nonzero(is_gap))
    return codes


def read_times(columns: Columns, name: str) -> Floats | Dates:
    """Dates, or numbers that rise with time."""
    column = columns.typed(name)
    require_cells(columns.table, name, column.gaps, "time")
    if not isinstance(column.values, Distinct):
        return column.values
    if (is_word := ~matches(column.values.texts, "[0-9]+")).any():
        row, cell = column.values.first(is_word)
        raise columns.table.error(row, name, f"holds {quoted(cell)}. A time is a number, or a date such as 2024-01-31.")
    return columns.numbers(name)


def date_columns(columns: Columns, names: list[str]) -> dict[str, Dates]:
    """Those of some columns that could order the rows: dates with few gaps, and not of birth."""
    found, aside = {}, columns.aside()
    for name in filter(aside.is_plain, names):
        with suppress(DataError):  # a column that is no feature need not be readable
            typed = aside.typed(name)
            if typed.gaps.mean() > 0.1 or _BIRTH.search(spoken := " ".join(words(name))):
                continue
            if typed.kind == "date":
                found[name] = np.asarray(typed.values)
            elif typed.kind == "number":
                dates = numbers_as_dates(np.asarray(typed.values, np.float64), bool(_TIMELY.search(spoken)))
                found |= {} if dates is None else {name: dates}
    return found
