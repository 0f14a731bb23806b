"""What each row counts for: whether it is used, its weight, its group, its time and its side of the split."""

import numpy as np
import pyarrow.compute as pc

from evalreport.data.arrays import is_text, matches, to_mask
from evalreport.data.columns import Columns
from evalreport.data.distinct import Distinct
from evalreport.data.spelling import quoted
from evalreport.data.table import UNNAMED, Table
from evalreport.dataset import Dates
from evalreport.predictions import Codes, Floats, Mask

TRAINING_WORDS = ("train", "training")
TEST_WORDS = ("test", "testing", "holdout")


def blank_rows(table: Table, suspects: Mask) -> Mask:
    """Those of some rows that are empty in every column that was read."""
    part = table.keep(suspects)
    is_blank = np.ones(part.size, np.bool_)
    for name in table.columns:
        if is_blank.any():
            cells = part.cells(name)
            is_blank &= to_mask(pc.is_null(cells, nan_is_null=True)) | (is_text(cells) and matches(cells, r"\s*"))
    return _among(suspects, is_blank)


def header_rows(columns: Columns, target: str, labels: Distinct) -> Mask:
    """The rows that repeat the header, as joining files end to end leaves them."""
    suspects = labels.spread(labels.among([target]), False)
    part = Columns(columns.table.keep(suspects), columns.options)
    is_header = np.ones(part.table.size, np.bool_)
    for name in part.table.columns:
        if is_header.any() and part.is_plain(name) and not name.startswith(UNNAMED):
            column = part.written(name)
            is_header &= column.spread(column.among([name]), False)
    return _among(suspects, is_header)


def _among(suspects: Mask, guilty: Mask) -> Mask:
    rows = np.zeros_like(suspects)
    rows[suspects] = guilty
    return rows


def _require(table: Table, name: str, gaps: Mask, role: str) -> None:
    if gaps.any():
        raise table.error(int(gaps.argmax()), name, f"has no {role} in this row. Fill it in, or remove the row.")


def read_weights(columns: Columns, name: str) -> Floats:
    """Sampling weights, of which some may be zero."""
    weights = columns.numbers(name)
    _require(columns.table, name, np.isnan(weights), "weight")
    if (wrong := (weights < 0) | (weights > 1e100)).any():
        row = int(wrong.argmax())
        raise columns.table.error(row, name, f"holds {weights[row]:.10g}, but a weight cannot be negative or infinite.")
    return weights


def read_groups(columns: Columns, name: str) -> Codes:
    """Groups, numbered as scikit-learn would number them: in sorted order, numbers by value."""
    column = columns.categories(name)
    _require(columns.table, name, column.codes < 0, "group")
    ranks = np.arange(len(column.texts), dtype=np.int32)
    if matches(column.texts, "[0-9]+").all():
        lengths = np.asarray(pc.binary_length(column.texts).to_pylist())
        ranks[np.argsort(lengths, kind="stable")] = ranks.copy()
    return ranks[column.codes]


def read_times(columns: Columns, name: str) -> Floats | Dates:
    """Dates, or numbers that rise with time."""
    column = columns.typed(name)
    _require(columns.table, name, column.gaps, "time")
    if not isinstance(column.values, Distinct):
        return column.values
    if (is_word := ~matches(column.values.texts, "[0-9]+")).any():
        row, cell = column.values.first(is_word)
        raise columns.table.error(row, name, f"holds {quoted(cell)}. A time is a number, or a date such as 2024-01-31.")
    return columns.numbers(name)


def read_sides(columns: Columns, name: str) -> Mask:
    """Which rows a split column marks for testing."""
    column = columns.written(name)
    _require(columns.table, name, column.codes < 0, '"train" or "test"')
    is_test = column.among(TEST_WORDS)
    if (unknown := ~is_test & ~column.among(TRAINING_WORDS)).any():
        row, cell = column.first(unknown)
        raise columns.table.error(row, name, f'holds {quoted(cell)}, but a split column holds "train" or "test".')
    if not is_test.any():
        raise columns.table.error(None, name, 'marks no usable row as "test".')
    return column.spread(is_test, False)
