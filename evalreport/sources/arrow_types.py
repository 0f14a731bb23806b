"""Columns that Parquet, Feather and databases store in a type of their own, as the plain values that they mean."""

import json
from contextlib import suppress
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from evalreport.sources.arrays import TEXT, ArrowArray, from_numpy, with_gaps

_HEX = np.frombuffer(b"0123456789abcdef", np.uint8)
_UUID_DIGITS = [place for place in range(36) if place not in (8, 13, 18, 23)]


class PandasNotes:
    """What pandas wrote into a file about its columns."""

    def __init__(self, schema: pa.Schema) -> None:
        self.index: set[str] = set()
        self._kinds: dict[str, tuple[str, str]] = {}
        with suppress(ValueError, KeyError, TypeError):  # it is another program's, or absent
            notes = json.loads((schema.metadata or {})[b"pandas"])
            self.index = {name for name in notes["index_columns"] if isinstance(name, str)}
            self._kinds = {it["field_name"]: (it["pandas_type"], str(it["numpy_type"])) for it in notes["columns"]}

    def restored(self, name: str, cells: ArrowArray) -> ArrowArray:
        """A column, of which Parquet keeps only the integers if it held categories or periods."""
        cells, (kind, dtype) = plain(cells), self._kinds.get(name, ("", ""))
        if kind == "categorical" and pa.types.is_integer(cells.type):
            return cells.dictionary_encode()
        if dtype.startswith("period[") and pa.types.is_integer(cells.type):
            import pandas as pd

            periods = pd.api.types.pandas_dtype(dtype).__from_arrow__(cells)  # type: ignore[union-attr]
            return pa.array(periods.to_timestamp())
        return cells


def plain(cells: ArrowArray) -> ArrowArray:
    """Extension types as what they store, UUIDs and bytes that are UTF-8 as text, and PostgreSQL's numerics."""
    kind = cells.type
    if pa.types.is_primitive(kind):
        return cells
    if isinstance(kind, pa.BaseExtensionType):
        cells = pa.chunked_array([chunk.storage for chunk in cells.chunks], kind.storage_type)
        name = getattr(kind, "type_name", None)
        return _numerics(cells) if name == "numeric" else _uuids(cells) if name == "uuid" else plain(cells)
    if pa.types.is_list(kind) and getattr(kind.value_type, "type_name", None) == "numeric":
        return cells.cast(pa.list_(pa.string())).cast(pa.list_(pa.float64()))
    if kind == pa.binary(16):
        return _uuids(cells)
    if pa.types.is_binary(kind) or pa.types.is_large_binary(kind) or pa.types.is_string_view(kind):
        with suppress(pa.ArrowInvalid):
            is_binary = not pa.types.is_string_view(kind) and pc.any(pc.match_substring(cells, "\0")).as_py()
            return cells if is_binary else cells.cast(TEXT)
    return cells


def _numerics(texts: ArrowArray) -> ArrowArray:
    """They come as text. Long whole numbers stay so, since an identifier needs every digit."""
    if pc.any(pc.match_substring_regex(texts, r"^-?[0-9]{16,}(\.0*)?$")).as_py():
        return texts
    return texts.cast(pa.float64())


def _uuids(cells: ArrowArray) -> ArrowArray:
    def spelled(chunk: Any) -> ArrowArray:
        octets = np.frombuffer(chunk.buffers()[1], np.uint8, 16 * len(chunk), 16 * chunk.offset).reshape(-1, 16)
        letters = np.full((len(chunk), 36), ord("-"), np.uint8)
        letters[:, _UUID_DIGITS[::2]], letters[:, _UUID_DIGITS[1::2]] = _HEX[octets >> 4], _HEX[octets & 15]
        offsets = from_numpy(np.arange(len(chunk) + 1, dtype=np.int64) * 36).buffers()[1]
        texts = pa.Array.from_buffers(TEXT, len(chunk), [None, offsets, pa.py_buffer(letters)])
        return with_gaps(texts, chunk.is_null())

    return pa.chunked_array([spelled(chunk) for chunk in cells.cast(pa.binary(16)).chunks if len(chunk)], TEXT)


def first_values(cells: ArrowArray) -> list[object] | None:
    """Some cells as Python's values, if they are such as could identify subjects or be the time."""
    cells = plain(cells)
    if pa.types.is_nested(cells.type) or pa.types.is_boolean(cells.type) or "binary" in str(cells.type):
        return None
    with suppress(pa.ArrowException):
        return list(cells.cast(TEXT).to_pylist())
    return None
