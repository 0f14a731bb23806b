"""Between Arrow, NumPy and Python values.

`pa.array`, `to_numpy` and any Python scalar given to a compute function import pandas, which takes longer than
reading a million rows. These conversions go through buffers instead.
"""

import json
from collections.abc import Sequence
from contextlib import suppress
from typing import Any, TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from evalreport.core.rows import Dates, Mask

ArrowArray: TypeAlias = Any  # a pyarrow Array or ChunkedArray; pyarrow has no type annotations

TEXT = pa.large_string()


def from_numpy(values: NDArray[Any]) -> ArrowArray:
    """An array of numbers or booleans, sharing its memory where it can."""
    if values.dtype == np.bool_:
        return from_numpy(values.view(np.uint8)).cast(pa.bool_())
    buffer = pa.py_buffer(np.ascontiguousarray(values))
    return pa.Array.from_buffers(pa.from_numpy_dtype(values.dtype), len(values), [None, buffer])


def from_texts(texts: Sequence[str]) -> ArrowArray:
    """An array of text."""
    encoded = [text.encode(errors="replace") for text in texts]
    offsets = np.cumsum([0, *map(len, encoded)], dtype=np.int64)
    return pa.Array.from_buffers(TEXT, len(texts), [None, pa.py_buffer(offsets), pa.py_buffer(b"".join(encoded))])


def from_values(values: Sequence[Any]) -> ArrowArray:
    """Python values of any mix of types: numbers if they all are, else text. None and NaN are gaps."""
    kinds = set(map(type, values)) - {type(None)}
    if kinds == {float}:
        return from_numpy(np.array(values, dtype=np.float64))
    if not kinds:
        return pa.nulls(len(values))
    if kinds == {int}:
        with suppress(TypeError, OverflowError):  # a gap, or more than 64 bits
            return from_numpy(np.array(values, dtype=np.int64))
    if all(issubclass(kind, int | float | np.number) and kind is not bool for kind in kinds) or kinds == {str}:
        with suppress(pa.ArrowException, OverflowError, UnicodeError):  # such as an integer past 64 bits
            return pa.array(values)
    if kinds <= {list, tuple, dict, np.ndarray}:
        return _nested(values)
    return from_texts([cell_text(value) for value in values])


def _nested(values: Sequence[Any]) -> ArrowArray:
    with suppress(pa.ArrowException, OverflowError, UnicodeError, TypeError):  # they have no Arrow type in common
        return pa.array(values)
    return opaque(len(values))


def opaque(length: int) -> ArrowArray:
    """A column of which nothing is kept but that it holds no plain values."""
    return pa.nulls(length, pa.list_(pa.null()))


def cell_text(value: Any) -> str:
    """One value as a spreadsheet would show it."""
    if isinstance(value, float | np.floating):
        return "" if value != value else str(value).removesuffix(".0")
    if isinstance(value, bytes):
        return value.decode(errors="replace")
    return "" if value is None else str(value)


def to_numpy(cells: ArrowArray, dtype: type[np.number[Any]], gap: float = 0) -> NDArray[Any]:
    """A copy of some numbers, with `gap` in place of nulls."""
    filler = from_numpy(np.array([gap], dtype))[0]
    chunks = cells.chunks if isinstance(cells, pa.ChunkedArray) else [cells]
    chunks = [chunk.cast(filler.type, safe=False) for chunk in chunks if len(chunk)]
    filled = [pc.coalesce(chunk, filler) if chunk.null_count else chunk for chunk in chunks]
    return np.concatenate([np.empty(0, dtype), *map(np.from_dlpack, filled)])


def to_dates(cells: ArrowArray) -> Dates:
    """Arrow's dates or timestamps as NumPy's."""
    moments = cells.cast(pa.timestamp("us", getattr(cells.type, "tz", None)), safe=False)
    return to_numpy(moments, np.int64, np.iinfo(np.int64).min).view("datetime64[us]")


def to_mask(cells: ArrowArray) -> Mask:
    """Booleans, with False in place of nulls."""
    return to_numpy(cells, np.uint8).view(np.bool_)


def matches(texts: ArrowArray, pattern: str) -> Mask:
    """Which texts match a regular expression from end to end, in any case."""
    return to_mask(pc.match_substring_regex(texts, f"^(?:{pattern})$", ignore_case=True))


def select(cells: ArrowArray, chosen: Mask) -> ArrowArray:
    """The cells that a mask marks."""
    return cells.filter(from_numpy(chosen))


def contiguous(cells: ArrowArray) -> ArrowArray:
    """The cells in one chunk."""
    if not isinstance(cells, pa.ChunkedArray):
        return cells
    return cells.chunk(0) if cells.num_chunks == 1 else cells.combine_chunks()


def with_gaps(cells: ArrowArray, gaps: ArrowArray) -> ArrowArray:
    """The cells, with null where some booleans are true."""
    return pc.if_else(gaps, pa.nulls(1, cells.type)[0], cells) if pc.any(gaps).as_py() else cells


def holds_text(cells: ArrowArray) -> bool:
    """Whether the cells are strings, or a dictionary of them."""
    return is_text(pa.nulls(0, cells.type.value_type) if pa.types.is_dictionary(cells.type) else cells)


def is_text(cells: ArrowArray) -> bool:
    """Whether the cells are strings."""
    return bool(pa.types.is_string(cells.type) or pa.types.is_large_string(cells.type))


def is_number(cells: ArrowArray) -> bool:
    """Whether the cells are numbers, and not text that spells them."""
    tests = (pa.types.is_integer, pa.types.is_floating, pa.types.is_decimal, pa.types.is_duration, pa.types.is_null)
    return any(test(cells.type) for test in tests)


def is_date(cells: ArrowArray) -> bool:
    """Whether the cells are dates, with or without a time of day."""
    return bool(pa.types.is_timestamp(cells.type) or pa.types.is_date(cells.type))


def to_text(cells: ArrowArray) -> ArrowArray:
    """Plain values as text, spelled as `cell_text` does. NaN becomes null."""
    if pa.types.is_dictionary(cells.type):
        cells = cells.cast(cells.type.value_type)
    if pa.types.is_boolean(cells.type):
        return pc.utf8_capitalize(cells.cast(TEXT))
    if pa.types.is_floating(cells.type):
        return pc.replace_substring_regex(cells.cast(TEXT), "^-?nan$", "")
    return cells.cast(TEXT)


def join(parts: Sequence[ArrowArray]) -> ArrowArray:
    """Columns end to end. Unlike types meet as numbers or dates if they all are, and lose no digit; else as text."""
    if len({part.type for part in parts} - {pa.null()}) > 1:
        parts = _alike(parts)
    kind = next((part.type for part in parts if part.type != pa.null()), pa.null())
    parts = [part if part.type == kind else pa.nulls(len(part), kind) for part in parts]
    return pa.chunked_array([chunk for part in parts for chunk in getattr(part, "chunks", [part])], kind)


def _alike(parts: Sequence[ArrowArray]) -> list[ArrowArray]:
    kinds = {part.type for part in parts} - {pa.null()}
    if all(map(is_number, parts)):
        kind = pa.int64() if all(map(pa.types.is_integer, kinds)) else pa.float64()
        with suppress(pa.ArrowException):  # a long identifier
            return [(part.cast(TEXT) if pa.types.is_decimal(part.type) else part).cast(kind) for part in parts]
    if all(is_date(part) or part.type == pa.null() for part in parts):
        return [to_timestamps(to_dates(part)) for part in parts]
    return [_as_json(part) if pa.types.is_nested(part.type) else to_text(part) for part in parts]


def to_timestamps(dates: Dates) -> ArrowArray:
    """NumPy's dates as Arrow's."""
    moments = from_numpy(dates.astype("datetime64[us]").view(np.int64))
    return with_gaps(moments, from_numpy(np.isnat(dates))).cast(pa.timestamp("us"))


def _as_json(cells: ArrowArray) -> ArrowArray:
    return from_texts(["" if cell is None else json.dumps(cell, default=str) for cell in cells.to_pylist()])
