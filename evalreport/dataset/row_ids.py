"""Matching the identifiers of two tables, however each types them. None passes through a float."""

from contextlib import suppress
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from evalreport.columns.kinds.distinct import tidied
from evalreport.core.rows import Codes, Mask
from evalreport.core.spelling import GAPS, quoted
from evalreport.dataset.lookup import places
from evalreport.sources.arrays import (
    TEXT,
    ArrowArray,
    contiguous,
    from_numpy,
    from_texts,
    is_text,
    select,
    to_mask,
    to_numpy,
    to_text,
    with_gaps,
)
from evalreport.sources.table import FIRST_CELLS, Table

_EXACT_BELOW = {pa.float64(): 1e15, pa.float32(): 2.0**24, pa.float16(): 2.0**11}  # a spreadsheet keeps 15 digits
_ROUNDED = r"^[0-9][.,][0-9]+[eE]\+?[0-9]{2}$"  # as a spreadsheet saves a long number
_GAPS = ["", "-", "NaN", "None", *GAPS, *map(str.upper, GAPS)]
_GROUPED = r"^([1-9][0-9]{0,2})[,.' ]([0-9]{3})(?:[,.' ]([0-9]{3}))?(?:[,.' ]([0-9]{3}))?$"
_WHOLE = r"^(-?[0-9]+)[.,]0+$"
# Ways of writing one identifier: grouped digits, a UUID's braces and dashes, leading zeros, midnight.
_SPELLINGS = (
    (_GROUPED, r"\1\2\3\4"),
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
        cells = with_gaps(from_numpy(numbers), from_numpy(np.isnan(numbers)))
    with suppress(pa.ArrowException):
        if not is_text(cells) and not pa.types.is_temporal(cells.type) and not pa.types.is_dictionary(cells.type):
            return cells.cast(pa.int64())
    texts = cells if is_text(cells) else to_text(cells)
    if (integers := _as_integers(texts)) is not None:
        return integers
    texts = contiguous(texts.cast(TEXT))
    octets = np.frombuffer(texts.buffers()[2] or b"", np.uint8)
    if len(octets) and not ord(" ") < octets.min() <= octets.max() < 128:
        texts = tidied(texts)
    if (octets == ord("+")).any():
        _check_digits(table, name, texts, to_mask(pc.match_substring_regex(texts, _ROUNDED)))
    if (octets == ord(".")).any() or (octets == ord(",")).any():
        texts = _without_zeros(texts)
    if (pc.min(pc.binary_length(texts)).as_py() or 0) <= max(map(len, _GAPS)):
        texts = with_gaps(texts, pc.is_in(texts, from_texts(_GAPS)))
    return texts if (integers := _as_integers(texts)) is None else integers


def _without_zeros(texts: ArrowArray) -> ArrowArray:
    """`7.0` as `7`. `7.000` is 7 too, unless other ids show that the mark stands between thousands."""
    is_whole, is_grouped = (to_mask(pc.match_substring_regex(texts, pattern)) for pattern in (_WHOLE, _GROUPED))
    if (is_grouped & ~is_whole).any():
        is_whole &= ~is_grouped
    return (
        pc.if_else(from_numpy(is_whole), pc.replace_substring_regex(texts, _WHOLE, r"\1"), texts)
        if is_whole.any()
        else texts
    )


def _as_integers(texts: ArrowArray) -> ArrowArray | None:
    """Only if each text is just how its integer is written, so that `007` and `7` stay apart."""
    if not all(pc.all(pc.ascii_is_decimal(part), min_count=0).as_py() for part in (texts[:FIRST_CELLS], texts)):
        return None
    if (pc.max(pc.binary_length(texts.filter(pc.starts_with(texts, "0")))).as_py() or 0) > 1:
        return None
    with suppress(pa.ArrowInvalid):  # past 64 bits
        texts[:FIRST_CELLS].cast(pa.int64())  # since a cast that fails takes ten times as long
        return texts.cast(pa.int64())
    return None


def _check_digits(table: Table, name: str, cells: ArrowArray, is_rounded: Mask) -> None:
    if is_rounded.any():
        row = int(is_rounded.argmax())
        problem = (
            f"holds {quoted(str(cells[row].as_py()))}, an id that lost digits when it was stored as a decimal number."
        )
        raise table.error(row, name, f"{problem} Export the ids again, as text or as integers.")


class Matches(NamedTuple):
    """How some ids match others."""

    found: Codes  # for each id, a place among the others that has it, or -1
    is_spare: Mask  # of the others, those that have an id and were not found
    twins: Codes  # spare places whose id was found at another
    near: int = 0  # the ids that only their case or spelling keeps from a match


def match_ids(ids: ArrowArray, others: ArrowArray) -> Matches:
    """Ids that differ only in case or spelling match as well, unless that would merge two ids of one side."""
    if ids.type != others.type:
        ids, others = to_text(ids), to_text(others)
    found = places(ids, others)
    is_spare = np.append(to_mask(others.is_valid()), False)
    is_spare[found] = False
    is_spare = is_spare[:-1]
    if not is_spare.any():
        return Matches(found, is_spare, np.empty(0, np.int64))
    near = 0
    if is_text(ids) and (is_left := found < 0).any():
        respelled = places(_plainly(select(ids, is_left)), _plainly(select(others, is_spare)))
        near = int(np.count_nonzero(respelled >= 0))
        if near and all(_count(_plainly(side)) == _count(side) for side in (ids, others)):
            return match_ids(_plainly(ids), _plainly(others))
    twins = places(ids, select(others, is_spare))
    return Matches(found, is_spare, np.flatnonzero(is_spare)[twins[twins >= 0]], near)


def _count(ids: ArrowArray) -> int:
    return int(pc.count_distinct(ids).as_py())


def _plainly(texts: ArrowArray) -> ArrowArray:
    texts = pc.utf8_lower(texts.cast(TEXT))
    for pattern, replacement in _SPELLINGS:
        texts = pc.replace_substring_regex(texts, pattern, replacement)
    return texts


def case_codes(ids: ArrowArray) -> tuple[Codes, Codes]:
    """The ids numbered in the order in which they turn up, with -1 for a gap; and the first row of each."""
    encoded = contiguous(ids).dictionary_encode()
    codes = to_numpy(encoded.indices, np.int32, -1)
    return codes, np.flatnonzero(np.diff(np.maximum.accumulate(codes), prepend=-1))
