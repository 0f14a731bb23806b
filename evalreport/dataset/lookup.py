"""Where each of many values stands among many others: `pc.index_in`, whose hash table is slow from a million values.

Serial numbers index an array instead, and other values go through a sort-merge join of their hashes.
"""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from evalreport.core.rows import Codes
from evalreport.sources.arrays import TEXT, ArrowArray, contiguous, from_numpy, from_texts, is_text, to_mask, to_numpy
from evalreport.sources.limits import MOST_ROW_BYTES

FEW_VALUES = 200_000
_DENSE = 8  # integers that span at most this many times their count are serial
_MIXER = np.uint64(0x9E3779B97F4A7C15)  # Knuth's multiplicative hash, whose high bits are the good ones
_HASHED_BYTES = 64  # at the end of a text
_BLOCK = 2**16


def side_by_side(function: Callable[..., Any], *calls: tuple[Any, ...]) -> list[Any]:
    """A function's answer to each set of arguments. Arrow and NumPy let threads run at once."""
    with ThreadPoolExecutor(min(len(calls), pa.cpu_count())) as pool:
        return list(pool.map(lambda arguments: function(*arguments), calls))


def places(values: ArrowArray, others: ArrowArray) -> Codes:
    """A place among the others that has each value, or -1. Both hold int64, or both text, and a null is nowhere."""
    if len(others) <= FEW_VALUES or len(values) in (0, values.null_count) or others.null_count == len(others):
        return _by_hash_table(values, others)
    if not is_text(values):
        ends = [end for side in (values, others) for end in pc.min_max(side).as_py().values()]
        if max(ends) - min(ends) <= _DENSE * len(others) and min(ends) > -(2**62):
            return _by_index(values, others, min(ends) - 1, max(ends))
    return _by_sorting(contiguous(values), contiguous(others))


def _by_hash_table(values: ArrowArray, others: ArrowArray) -> Codes:
    return to_numpy(pc.index_in(values, others, skip_nulls=True), np.int32, -1)


def _by_index(values: ArrowArray, others: ArrowArray, gap: int, highest: int) -> Codes:
    def offsets(side: ArrowArray) -> Codes:
        numbers = to_numpy(side, np.int64, gap)
        numbers -= gap
        return numbers

    table = np.full(highest - gap + 1, -1, np.int32)
    table[offsets(others)] = np.arange(len(others), dtype=np.int32)
    table[0] = -1
    return table[offsets(values)]


def _by_sorting(values: ArrowArray, others: ArrowArray) -> Codes:
    """Equal hashes propose a place, which is then checked. The few that collide go through the hash table."""
    bits = max(len(values), len(others)).bit_length()
    (hashes, rows), (other_hashes, other_rows) = side_by_side(_sorted_hashes, (values, bits), (others, bits))
    at = np.minimum(other_hashes.searchsorted(hashes), len(others) - 1)
    found = np.empty(len(values), np.int32)
    found[rows] = np.where(other_hashes[at] == hashes, other_rows[at], -1)
    is_equal = to_mask(pc.equal(values, others.take(from_numpy(np.maximum(found, 0)))))
    if len(doubtful := np.flatnonzero((found >= 0) & ~is_equal)):
        collided = values.take(from_numpy(doubtful))
        shared = np.unique(_sorted_hashes(collided, bits)[0])
        ranges = zip(other_hashes.searchsorted(shared), other_hashes.searchsorted(shared, "right"), strict=True)
        rivals = np.concatenate([other_rows[start:end] for start, end in ranges])
        found[doubtful] = np.append(rivals, -1)[_by_hash_table(collided, others.take(from_numpy(rivals)))]
    return found


def _sorted_hashes(values: ArrowArray, bits: int) -> tuple[NDArray[np.uint64], Codes]:
    """Each with its row, which rides in the low bits, since a plain sort is ten times as quick as `argsort`."""
    if is_text(values):
        keys = np.concatenate([_text_hashes(values[start : start + _BLOCK]) for start in range(0, len(values), _BLOCK)])
    else:
        keys = to_numpy(values, np.int64).view(np.uint64)
        keys *= _MIXER
    row_bits = np.uint64(2**bits - 1)
    keys &= ~row_bits
    keys |= np.arange(len(keys), dtype=np.uint32)
    keys.sort()
    rows = np.bitwise_and(keys, row_bits, out=np.empty(len(keys), np.int32), casting="unsafe")
    keys &= ~row_bits
    return keys, rows


def _text_hashes(texts: ArrowArray) -> NDArray[np.uint64]:
    """Of each text's bytes, eight at a time. Padding adds nothing, so a block's width does not matter."""
    ends = pc.binary_slice(
        pc.coalesce(texts, from_texts([""])[0]).cast(pa.large_binary()), -_HASHED_BYTES, MOST_ROW_BYTES
    )
    width = -(-max(pc.max(pc.binary_length(ends)).as_py(), 1) // 8) * 8
    padded = pc.ascii_rpad(ends.view(TEXT), width, "\0")
    words = np.frombuffer(padded.buffers()[2], np.uint64, len(texts) * width // 8).reshape(len(texts), -1)
    hashes = np.zeros(len(texts), np.uint64)
    for word in words.T[::-1]:
        hashes = (hashes ^ (hashes >> np.uint64(29)) ^ word) * _MIXER
    return hashes
