"""A column as its distinct texts. Whatever is slow for each cell is then done once for each text."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from evalreport.core.rows import Categories, Codes, Mask
from evalreport.core.spelling import GAPS, INVISIBLE, SPREADSHEET_ERROR, calendar_order, natural_order, tidy
from evalreport.sources.arrays import (
    TEXT,
    ArrowArray,
    from_numpy,
    from_texts,
    matches,
    select,
    to_mask,
    to_numpy,
    to_text,
)

_MOST_SHOWN = 10_000


def code_type(count: int) -> np.dtype[np.signedinteger[Any]]:
    """The smallest integer type for numbering this many things, with room to number their pairs."""
    return np.dtype(np.int8 if count <= 11 else np.int16 if count <= 181 else np.int32)


def renumber(codes: Codes, new: Iterable[int] | Codes, count: int) -> Codes:
    """Codes with each replaced by its entry in `new`. A gap stays -1."""
    lookup = np.concatenate([new if isinstance(new, np.ndarray) else list(new), [-1]]).astype(code_type(count))
    return lookup[codes]


def count_codes(codes: Codes, count: int) -> Codes:
    """How often each code occurs, gaps aside. It goes block by block, as `bincount` widens all that it is given."""
    counts, step = np.zeros(count + 1, np.int64), max(2**16, count)
    for start in range(0, len(codes), step):
        counts += np.bincount(codes[start : start + step] + 1, minlength=count + 1)
    return counts[1:]


@dataclass(frozen=True)
class Distinct:
    """Codes into sorted, tidy texts, each of which occurs. An empty cell is -1."""

    codes: Codes
    texts: ArrowArray

    @classmethod
    def of(cls, cells: ArrowArray) -> "Distinct":
        """Any plain values, as text."""
        codes, values = _encode(cells)
        texts = tidied(to_text(values))
        unique = pc.unique(select(texts, to_numpy(pc.binary_length(texts), np.int64) > 0))
        unique = unique.take(pc.sort_indices(unique))
        column = cls(renumber(codes, to_numpy(pc.index_in(texts, unique), np.int32, -1), len(unique)), unique)
        return column.without(column.counts == 0) if pa.types.is_dictionary(cells.type) else column

    @cached_property
    def names(self) -> list[str]:
        """The texts as Python's own."""
        return list(self.texts.to_pylist())

    @cached_property
    def counts(self) -> Codes:
        """How many rows hold each text."""
        return count_codes(self.codes, len(self.texts))

    def among(self, spellings: Iterable[str]) -> Mask:
        """Which texts are one of some spellings, in any case."""
        return matches(self.texts, "|".join(re.sub(r"([!-/:-@\[-`{-~])", r"\\\1", text) for text in spellings))

    def spells_gap(self, also: Iterable[str] = ()) -> Mask:
        """Which texts are a usual spelling of a missing cell, or one of some others."""
        return self.among([*GAPS, *also]) | matches(self.texts, SPREADSHEET_ERROR)

    def without(self, gaps: Mask) -> "Distinct":
        """The column with some of its texts turned into gaps."""
        if not gaps.any():
            return self
        new = np.where(gaps, -1, np.cumsum(~gaps) - 1)
        return Distinct(renumber(self.codes, new, len(gaps)), select(self.texts, ~gaps))

    def keep(self, rows: Mask) -> "Distinct":
        """Some of the rows."""
        if rows.all():
            return self
        part = Distinct(self.codes[rows], self.texts)
        return part.without(part.counts == 0)

    def spread(self, values: NDArray[Any], gap: Any) -> NDArray[Any]:
        """For each row, the value that stands for its text."""
        return np.append(values, np.array([gap], values.dtype))[self.codes]

    def first(self, chosen: Mask) -> tuple[int, str]:
        """The first row that holds one of some texts, and that text."""
        row = int(self.spread(chosen, False).argmax())
        return row, self.texts[int(self.codes[row])].as_py()

    def categories(self) -> Categories:
        """The column as later stages take it: in calendar or natural order, unless it has too many values to show."""
        if len(self.names) > _MOST_SHOWN:
            return Categories(self.codes, self.names)
        places = {name: at for at, name in enumerate(calendar_order(self.names) or natural_order(self.names))}
        return Categories(renumber(self.codes, [places[name] for name in self.names], len(places)), list(places))


def _encode(cells: ArrowArray) -> tuple[Codes, ArrowArray]:
    """Each cell's place among some values, of which only a dictionary's need not occur."""
    cells = cells if isinstance(cells, pa.ChunkedArray) else pa.chunked_array([cells])
    if pa.types.is_dictionary(cells.type) and cells.num_chunks > 1:  # each may have a dictionary of its own
        cells = pa.chunked_array([to_text(chunk.dictionary).take(chunk.indices) for chunk in cells.chunks], TEXT)
    encoded = cells.dictionary_encode()  # its chunks share one dictionary
    if not encoded.num_chunks:
        return np.empty(0, np.int8), from_texts([])
    indices = pa.chunked_array([chunk.indices for chunk in encoded.chunks])
    values = encoded.chunks[-1].dictionary
    return to_numpy(indices, code_type(len(values)).type, -1), values


def tidied(texts: ArrowArray) -> ArrowArray:
    """Texts as `tidy` makes them."""
    texts = pc.utf8_trim_whitespace(pc.utf8_trim(pc.utf8_trim_whitespace(texts), INVISIBLE))
    foreign = to_mask(pc.invert(pc.string_is_ascii(texts)))
    if not foreign.any():
        return texts
    mended = from_texts([tidy(text) for text in select(texts, foreign).to_pylist()])
    return pc.replace_with_mask(texts, from_numpy(foreign), mended)
