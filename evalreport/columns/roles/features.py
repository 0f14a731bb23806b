"""The columns that models are given, and which of them are worth training on."""

from typing import TYPE_CHECKING, Any

import numpy as np

from evalreport.columns.kinds.distinct import Distinct
from evalreport.columns.kinds.inference import Columns, Typed
from evalreport.columns.roles.identifiers import (
    FREE_TEXT,
    IDENTIFIER,
    ROW_INDEX,
    numbers_identify,
    text_identifies,
    words_per_cell,
)
from evalreport.columns.roles.subjects import Subjects
from evalreport.core.errors import DataError
from evalreport.core.rows import Floats, Mask, Output
from evalreport.core.spelling import quoted_list
from evalreport.results.inputs import ColumnInfo
from evalreport.sources.opening import Source
from evalreport.sources.python import as_series
from evalreport.sources.request import role_columns
from evalreport.sources.table import UNNAMED, Table

if TYPE_CHECKING:
    import pandas as pd

EMPTY, CONSTANT, NOT_PLAIN = "empty", "constant", "lists or objects"


def describe_features(
    source: Source, columns: Columns, predictions: set[str], stored: dict[str, Output], is_test: Mask | None
) -> list[ColumnInfo]:
    """Every column that a model may be given. `predictions` are the columns that the stored models took."""
    config, table = source.config, columns.table
    # A separate test file counts its rows afresh, so a row index shows in the training rows alone.
    first_file = None if source.test_file is None or is_test is None else ~is_test
    names = _candidates(source, columns, predictions, stored)
    described = [describe(columns, name, first_file) for name in names]
    texts = set(map(table.name, config.dataset.text))
    for info in described:
        if config.dataset.features or source.builtin:
            info.left_out, info.identifier = None, info.identifier and not source.builtin
        if info.name in texts or (info.identifier and info.left_out is None and _has_phrases(columns, info.name)):
            info.kind, info.identifier = "text", False
            info.left_out = info.left_out if info.left_out in (EMPTY, CONSTANT, NOT_PLAIN) else None
    described = [info for info in described if not is_trailing_separator(info)]
    if not described:
        raise DataError(f"{table.source}: no column is left for a model to learn from.")
    if (test_file := source.test_file) is not None:
        lacking = [info.name for info in described if info.left_out is None and not test_file.header.find(info.name)]
        lacking = [name for name in lacking if name not in table.elsewhere]
        if lacking:
            message = f"{test_file.source} has no column {quoted_list(lacking)}. Add it, or list it in dataset.exclude."
            raise config.error(("split", "test"), message)
    return described


def _candidates(source: Source, columns: Columns, predictions: set[str], stored: dict[str, Output]) -> list[str]:
    config, table = source.config, columns.table
    if config.dataset.features:
        listed = list(dict.fromkeys(map(table.name, [*config.dataset.features, *config.dataset.text])))
        if clashes := [name for name in listed if name in predictions]:
            raise config.error(
                ("dataset", "features"), f"{quoted_list(clashes)} holds stored predictions. Remove it here."
            )
        return listed
    taken = predictions | {table.name(name) for name in [*dict(role_columns(config)).values(), *config.dataset.exclude]}
    scores = [
        it for output in stored.values() for it in output.arrays.values() if it.dtype.kind == "f" and it.ndim == 1
    ]
    names = []
    for name in (name for name in source.own_columns if name not in taken):
        if columns.is_plain(name) and any(_mirrors(columns.typed(name), score) for score in scores):
            columns.note(name, "is the other class's side of a stored prediction, so it is not a feature.")
        else:
            names.append(name)
    return names


def _has_phrases(columns: Columns, name: str) -> bool:
    """Whether a column that seldom repeats holds short texts, and not codes."""
    values = columns.typed(name).values
    return name not in columns.categorical and isinstance(values, Distinct) and words_per_cell(values) >= 2


def _mirrors(column: Typed, score: Floats) -> bool:
    """Whether a column is 1 - p for a stored probability, or -s for a stored score."""
    if column.kind != "number" or column.gaps.all():
        return False
    totals = (np.asarray(column.values) + score)[~column.gaps]
    rounding = min(0.011, float(np.ptp(score)) / 20)
    return any(bool((np.abs(totals - total) < rounding).all()) for total in (0, 1))


def describe(columns: Columns, name: str, first_file: Mask | None = None) -> ColumnInfo:
    """A column in figures, with the reason to leave it out if there is one."""
    if not columns.is_plain(name):
        return ColumnInfo(name=name, kind="text", left_out=NOT_PLAIN)
    column = columns.typed(name)
    reason = _reason_to_leave_out(name, column, first_file) or (ROW_INDEX if name in columns.table.index else None)
    if name in columns.categorical and reason not in (EMPTY, CONSTANT):
        reason = None
    kind = "text" if reason == FREE_TEXT else column.kind
    info = ColumnInfo(name=name, kind=kind, missing=int(column.gaps.sum()), left_out=reason)
    info.identifier = reason in (ROW_INDEX, IDENTIFIER)
    return info


def mark_subjects(described: list[ColumnInfo], subjects: list[Subjects], columns: Columns) -> None:
    """Leave the columns that identify subjects out of the features, unless the config asks for them."""
    asked_for = columns.categorical | set(map(columns.table.name, columns.options.features or []))
    for info in described:
        is_text = info.kind == "text" and info.left_out is None
        info.repeats = not is_text and any(info.name == each.column for each in subjects)
        if info.repeats:
            info.identifier, info.left_out = True, None if info.name in asked_for else IDENTIFIER


def _reason_to_leave_out(name: str, column: Typed, first_file: Mask | None) -> str | None:
    values = column.values
    cells = values.codes if isinstance(values, Distinct) else values
    if column.gaps.all():
        return EMPTY
    if (cells == cells[0]).all():  # one value with gaps is not constant: a tick or nothing says something
        return CONSTANT
    if isinstance(values, Distinct):
        return text_identifies(name, values)
    rows = ~column.gaps if first_file is None else ~column.gaps & first_file
    return (
        numbers_identify(name, np.asarray(values[rows], np.float64)) if column.kind == "number" and rows.any() else None
    )


def is_trailing_separator(info: ColumnInfo) -> bool:
    """Whether a column has neither a name nor a cell, so that nobody meant it as one."""
    return info.left_out == EMPTY and info.name.startswith(UNNAMED)


def build_frame(columns: Columns, described: list[ColumnInfo]) -> "pd.DataFrame":
    """The described columns as a frame of numbers, booleans, text and dates."""
    import pandas as pd

    def series(column: Typed) -> Any:
        if isinstance(values := column.values, Distinct):
            return values.spread(np.array(values.names, object), np.nan)  # pandas gives it its usual type for text
        return values.astype(np.bool_) if column.kind == "boolean" and not column.gaps.any() else values

    names = [info.name for info in described if info.left_out != NOT_PLAIN]
    return pd.DataFrame({name: series(columns.typed(name)) for name in names}, pd.RangeIndex(columns.table.size))


def frame_as_given(source: Source, table: Table, described: list[ColumnInfo]) -> "pd.DataFrame | None":
    """The described columns with the types that Python gave them, on which a user's estimator may rely."""
    if source.given is None or not described or any(info.name not in source.given for info in described):
        return None
    import pandas as pd

    frame = pd.DataFrame({info.name: as_series(source.given[info.name]) for info in described})
    return frame if table.kept is None else frame.iloc[table.kept].reset_index(drop=True)
