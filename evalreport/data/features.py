"""The columns that models are given, and which of them are worth training on."""

from typing import TYPE_CHECKING, Any

import numpy as np
import pyarrow as pa

from evalreport.data.columns import Typed
from evalreport.data.distinct import Distinct
from evalreport.data.identifiers import FREE_TEXT, numbers_identify, text_identifies
from evalreport.predictions import Codes, Floats, Mask
from evalreport.results import ColumnInfo

if TYPE_CHECKING:
    import pandas as pd

EMPTY, CONSTANT, NOT_PLAIN = "empty", "constant", "lists or objects"


def describe(name: str, column: Typed, is_training: Mask | None = None) -> ColumnInfo:
    """A column in figures, with the reason to leave it out if there is one."""
    info = ColumnInfo(name=name, kind=column.kind, missing=int(column.gaps.sum()))
    values = column.values
    cells = values.codes if isinstance(values, Distinct) else values
    if info.missing == len(cells):
        info.left_out = EMPTY
    elif (cells == cells[0]).all():  # one value with gaps is not constant: a tick or nothing says something
        info.left_out = CONSTANT
    elif isinstance(values, Distinct):
        info.left_out = text_identifies(name, values)
    elif column.kind == "number":
        # A separate test file counts its rows afresh, so the training rows are looked at alone.
        numbers = np.asarray(values[~column.gaps if is_training is None else ~column.gaps & is_training], np.float64)
        info.left_out = numbers_identify(name, numbers) if len(numbers) else None
    info.identifier = info.left_out not in (None, EMPTY, CONSTANT, FREE_TEXT)
    info.kind = "text" if info.left_out == FREE_TEXT else info.kind
    return info


def mirrors(column: Typed, score: Floats) -> bool:
    """Whether a column is the other class's share of a stored probability or score: 1 - p, or -s."""
    if column.kind != "number" or score.ndim != 1:
        return False
    totals = np.asarray(column.values) + score
    tolerance = min(0.011, float(score.std()) / 10)
    return (
        any(bool((np.abs(totals[~column.gaps] - total) < tolerance).all()) for total in (0, 1))
        and not column.gaps.all()
    )


def build_frame(columns: dict[str, Typed], rows: int) -> "pd.DataFrame":
    """Typed columns as a frame."""
    import pandas as pd

    def series(column: Typed) -> Any:
        if isinstance(values := column.values, Distinct):
            return pd.array(values.texts.take(pa.array(values.codes, mask=column.gaps)), dtype="str")
        return values.astype(np.bool_) if column.kind == "boolean" and not column.gaps.any() else values

    return pd.DataFrame({name: series(column) for name, column in columns.items()}, index=pd.RangeIndex(rows))


def frame_as_given(columns: dict[str, Any], kept: Codes | None) -> "pd.DataFrame":
    """Columns from Python with their own types, which a user's estimator may rely on."""
    import pandas as pd

    def series(values: Any) -> Any:
        if isinstance(values, pd.Series):
            return values.reset_index(drop=True)
        if hasattr(values, "__arrow_c_stream__"):
            return pa.chunked_array(values).to_pandas()
        return pd.Series(np.ravel(values) if isinstance(values, np.ndarray) else values)

    frame = pd.DataFrame({name: series(values) for name, values in columns.items()})
    return frame if kept is None else frame.iloc[kept].reset_index(drop=True)
