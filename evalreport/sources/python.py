"""Frames, Arrow tables and dicts of columns. Rows are matched by position, never by an index."""

from collections.abc import Iterable, Mapping, Set
from contextlib import suppress
from itertools import islice
from typing import Any

import numpy as np
import pyarrow as pa

from evalreport.core.errors import DataError
from evalreport.core.spelling import quoted
from evalreport.sources.arrays import ArrowArray, from_numpy, from_values
from evalreport.sources.table import FIRST_CELLS, Header, Request, Table

PYTHON_SOURCE = "a table in Python"


def named_columns(data: Any) -> list[tuple[Any, Any]]:
    """Each column of a Python object, as it is, with its name."""
    if _is_structured(data):
        return [(name, data[name]) for name in data.dtype.names]
    if is_table(data) and hasattr(data, "items"):
        return list(data.items())
    if hasattr(data, "__arrow_c_stream__"):
        with suppress(pa.ArrowException):  # a single column also has the method
            table = pa.RecordBatchReader.from_stream(data).read_all()
            return list(zip(table.column_names, table.columns, strict=True))
    raise DataError(
        f"data is a {type(data).__name__}. Give a pandas or Polars DataFrame, an Arrow table, or a dict of columns."
    )


def read_columns(given: list[tuple[Any, Any]], request: Request, source: str = PYTHON_SOURCE) -> Table:
    """The table of some named columns."""
    header = Header(source, [name for name, _ in given])
    pairs = list(zip(header.names, given, strict=True))
    columns = {name: _cells(name, values) for name, (_, values) in pairs if request.wants(name)}
    if len(by_length := {len(cells): name for name, cells in columns.items()}) > 1:
        lengths = " and ".join(f"{quoted(name)} has {length:,}" for length, name in by_length.items())
        raise DataError(f"{source}: every column needs the same number of rows, but {lengths}.")
    for name, (_, values) in pairs:
        with suppress(DataError, TypeError):  # a column that nobody asked for need not be readable
            is_scanned = name not in columns and request.scans(name, list(islice(values, FIRST_CELLS)))
            if is_scanned and len(cells := _cells(name, values)) in by_length:
                columns[name] = cells
    return Table(source, header, columns, lambda row: f"{source}: row {row + 1}", decimal_marks=frozenset("."))


def _cells(name: str, values: Any) -> ArrowArray:
    if hasattr(values, "shape") or isinstance(values, str | bytes | Mapping | Set) or not isinstance(values, Iterable):
        values = one_column(values, f"column {quoted(name)}")  # a plain list may hold lists, and is then no feature
    if isinstance(values, pa.Array | pa.ChunkedArray):
        return values
    if hasattr(values, "isna"):  # pandas
        with suppress(pa.ArrowException, OverflowError, UnicodeError, TypeError):  # objects of mixed types
            cells = pa.array(values, from_pandas=True)
            if not isinstance(
                getattr(cells.type, "value_type", cells.type), pa.BaseExtensionType
            ):  # periods, intervals
                return cells
        return from_values([None if gap else value for value, gap in zip(values, values.isna(), strict=True)])
    if hasattr(values, "__arrow_c_stream__"):
        return pa.chunked_array(values)
    if hasattr(values, "__array__") and not np.ma.isMaskedArray(values):
        values = np.asarray(values)
        if values.dtype.kind in "biuf":
            return from_numpy(values if values.dtype.isnative and values.itemsize <= 8 else values.astype(np.float64))
        if values.dtype.kind == "M":
            return pa.array(values.astype("datetime64[us]"))
    return from_values(values.tolist() if isinstance(values, np.ndarray) else list(values))


def is_table(values: Any) -> bool:
    """Whether some values are named columns. A query, such as a Polars LazyFrame, is refused."""
    if hasattr(type(values), "collect"):
        raise DataError(f"a {type(values).__name__} holds no rows yet. Call .collect() on it, and pass the result.")
    is_stream = hasattr(values, "__arrow_c_stream__") and not hasattr(values, "__len__")
    return isinstance(values, Mapping) or hasattr(values, "columns") or is_stream or _is_structured(values)


def _is_structured(values: Any) -> bool:
    return isinstance(values, np.ndarray) and values.dtype.names is not None


def is_numbered(table: Any) -> bool:
    """Whether a frame has only the names that pandas or Polars make up for an array."""
    names = [name for name, _ in named_columns(table)]
    is_made_up = names == [f"column_{place}" for place in range(len(names))]
    return not isinstance(table, Mapping) and (
        is_made_up or type(getattr(table, "columns", None)).__name__ == "RangeIndex"
    )


def columns_by_name(table: Any, role: str) -> dict[str, Any]:
    """The columns of a table, or those of a 2-D array as x0, x1 and so on."""
    if is_table(table):
        named = named_columns(table)
        if len({str(name) for name, _ in named}) < len(named):
            raise DataError(f"{role}: two columns share a name. Rename one of them.")
        return {str(name): one_column(values, f"{role} {name}") for name, values in named}
    if len(shape_of(table, role)) != 2:
        raise DataError(f"{role}: expected a table or a dense 2-D array, with a row for each row of truth.")
    columns = zip(*table, strict=True) if isinstance(table, list | tuple) else np.asarray(table).T
    return {f"x{place}": one_column(values, role) for place, values in enumerate(columns)}


def shape_of(values: Any, role: str) -> tuple[int, ...]:
    """Of a list, an array or a series. Anything else has none."""
    if isinstance(values, pa.Array | pa.ChunkedArray):
        return (len(values),)
    if isinstance(values, list | tuple):
        if not (values and isinstance(values[0], list | tuple | np.ndarray)):
            return (len(values),)
        if len({np.size(row) for row in values}) > 1:
            raise DataError(f"{role}: the rows differ in length.")
        return len(values), len(values[0])
    if hasattr(values, "toarray"):
        raise DataError(f"{role}: a sparse matrix is not supported. Pass .toarray().")
    return tuple(values.shape) if hasattr(values, "shape") else np.shape(values)


def as_series(values: Any) -> Any:
    """A column as a pandas series, with the type that Python gave it."""
    import pandas as pd

    if hasattr(values, "__arrow_c_stream__") and not hasattr(values, "isna"):
        cells = pa.chunked_array(values)
        if pa.types.is_dictionary(cells.type):  # Polars' codes are unsigned, which older pyarrow cannot give to pandas
            cells = cells.cast(pa.dictionary(pa.int32(), cells.type.value_type, cells.type.ordered))
        return cells.to_pandas()
    return pd.Series(np.ravel(values) if isinstance(values, np.ndarray) else values).reset_index(drop=True)


def one_column(values: Any, role: str) -> Any:
    """One-dimensional values, from those or from a table or array with a single column."""
    if is_table(values) and len(named := named_columns(values)) == 1:
        return one_column(named[0][1], role)
    shape = shape_of(values, role)
    if len(shape) == 2 and shape[1] == 1:
        return np.asarray(values)[:, 0]
    if len(shape) != 1:
        found = f"an array of shape {shape}" if shape else f"a {type(values).__name__}"
        raise DataError(f"{role}: expected one value for each row, not {found}.")
    if hasattr(values, "to_numpy"):
        return values
    return np.asanyarray(values) if hasattr(values, "__array__") else list(values)
