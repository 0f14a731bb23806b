"""Matching the identifiers of two tables, however each types them. None passes through a float."""

from contextlib import suppress

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from evalreport.columns.kinds.distinct import tidied
from evalreport.core.rows import Codes
from evalreport.core.spelling import GAPS, quoted
from evalreport.sources.arrays import (
    TEXT,
    ArrowArray,
    from_numpy,
    from_texts,
    is_text,
    select,
    to_mask,
    to_numpy,
    to_text,
)
from evalreport.sources.table import Table

_EXACT_BELOW = {pa.float64(): 1e15, pa.float32(): 2.0**24, pa.float16(): 2.0**11}  # a spreadsheet keeps 15 digits
_ROUNDED = r"^[0-9][.,][0-9]+[eE]\+?[0-9]{2}$"  # as a spreadsheet saves a long number
_DENSE = 8  # integers that span at most this many times their count are looked up in an array
# Ways of writing one identifier: grouped digits, a float's zero, leading zeros, a UUID's braces and dashes, midnight.
_SPELLINGS = (
    (r"^([0-9]{1,3})[,.' ]([0-9]{3})(?:[,.' ]([0-9]{3}))?(?:[,.' ]([0-9]{3}))?$", r"\1\2\3\4"),
    (r"^(-?[0-9]+)[.,]0+$", r"\1"),
    (r"^\{?([0-9a-f]{8})-([0-9a-f]{4})-([0-9a-f]{4})-([0-9a-f]{4})-([0-9a-f]{12})\}?$", r"\1\2\3\4\5"),
    (r"^0+([0-9]+)$", r"\1"),
    (r"[t ]00:00:00(\.0+)?z?$", ""),
)


def read_ids(table: Table, name: str) -> ArrowArray:
    """Those of the rows in use, as integers or else as trimmed text, with null for a gap."""
    cells = table.cells(name)
    if pa.types.is_nested(cells.type) or "binary" in str(cells.type):
        raise table.error(None, name, "holds lists, objects or bytes. An id needs one plain value in each row.")
    if pa.types.is_floating(cells.type):
        numbers = to_numpy(cells, np.float64, np.nan)
        _check_digits(table, name, cells, np.abs(numbers) >= _EXACT_BELOW[cells.type])
        cells = _with_gaps(from_numpy(numbers), from_numpy(np.isnan(numbers)))
    with suppress(pa.ArrowException):
        if not is_text(cells) and not pa.types.is_temporal(cells.type) and not pa.types.is_dictionary(cells.type):
            return cells.cast(pa.int64())
    with suppress(pa.ArrowException):
        return _as_integers(cells if is_text(cells) else to_text(cells))
    texts = tidied(pa.chunked_array([to_text(cells)]).combine_chunks())
    if pc.any(pc.match_substring(texts, "+")).as_py():
        _check_digits(table, name, texts, to_mask(pc.match_substring_regex(texts, _ROUNDED)))
    texts = _with_gaps(texts, pc.is_in(texts, from_texts(["", *GAPS, *map(str.upper, GAPS), "NaN", "None"])))
    with suppress(pa.ArrowException):
        return _as_integers(texts)
    return texts


def _as_integers(texts: ArrowArray) -> ArrowArray:
    """Raises unless each text is just how its integer is written, so that `007` and `7` stay apart."""
    numbers = texts.cast(pa.int64())
    padded = pc.filter(texts, pc.or_(pc.starts_with(texts, "0"), pc.starts_with(texts, "-0")))
    if (pc.max(pc.binary_length(padded)).as_py() or 0) > 1:
        raise pa.ArrowInvalid
    return numbers


def _with_gaps(cells: ArrowArray, gaps: ArrowArray) -> ArrowArray:
    return pc.if_else(gaps, pa.nulls(len(cells), cells.type), cells) if pc.any(gaps).as_py() else cells


def _check_digits(table: Table, name: str, cells: ArrowArray, is_rounded: NDArray[np.bool_]) -> None:
    if is_rounded.any():
        row = int(is_rounded.argmax())
        problem = (
            f"holds {quoted(str(cells[row].as_py()))}, an id that lost digits when it was stored as a decimal number."
        )
        raise table.error(row, name, f"{problem} Export the ids again, as text or as integers.")


def match_ids(ids: ArrowArray, others: ArrowArray) -> tuple[Codes, Codes]:
    """For each id, a place among the others that has it, or -1; and the other places that have a matched id too.

    Ids that differ only in case or spelling match as well, unless that would merge two ids of one side.
    """
    if ids.type != others.type:
        ids, others = to_text(ids), to_text(others)
    found = _places(ids, others)
    is_spare = to_mask(others.is_valid())
    is_spare[found[found >= 0]] = False
    if not is_spare.any():
        return found, np.empty(0, np.int64)
    if is_text(ids) and (is_left := found < 0).any():
        respelled = _places(_plainly(select(ids, is_left)), _plainly(select(others, is_spare)))
        if (respelled >= 0).any() and all(_count(_plainly(side)) == _count(side) for side in (ids, others)):
            return match_ids(_plainly(ids), _plainly(others))
    twins = _places(ids, select(others, is_spare))
    return found, np.flatnonzero(is_spare)[twins[twins >= 0]]


def _count(ids: ArrowArray) -> int:
    return int(pc.count_distinct(ids).as_py())


def _plainly(texts: ArrowArray) -> ArrowArray:
    texts = pc.utf8_lower(texts.cast(TEXT))
    for pattern, replacement in _SPELLINGS:
        texts = pc.replace_substring_regex(texts, pattern, replacement)
    return texts


def _places(ids: ArrowArray, others: ArrowArray) -> Codes:
    """Serial numbers index an array, which is several times quicker than hashing them."""
    ends = [None] if is_text(ids) else [end for side in (ids, others) for end in pc.min_max(side).as_py().values()]
    known = [end for end in ends if end is not None and abs(end) < 2**62]
    if len(known) < 4 or max(known) - min(known) > _DENSE * max(len(ids), len(others)):
        return to_numpy(pc.index_in(ids, others, skip_nulls=True), np.int32, -1)
    gap = min(known) - 1
    lookup = np.full(max(known) - gap + 1, -1, np.int32)
    lookup[to_numpy(others, np.int64, gap) - gap] = np.arange(len(others), dtype=np.int32)
    lookup[0] = -1
    return np.asarray(lookup[to_numpy(ids, np.int64, gap) - gap])


def case_codes(ids: ArrowArray) -> tuple[Codes, Codes]:
    """The ids numbered in the order in which they turn up, with -1 for a gap; and the first row of each."""
    encoded = pa.chunked_array([ids]).combine_chunks().dictionary_encode()
    codes = to_numpy(encoded.indices, np.int32, -1)
    return codes, np.flatnonzero(np.diff(np.maximum.accumulate(codes), prepend=-1))
