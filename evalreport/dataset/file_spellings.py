"""Values that each file writes in one way, and different files in different ways, as `North` and `NORTH`."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa

from evalreport.columns.kinds.distinct import Distinct, renumber
from evalreport.columns.kinds.inference import MOST_LEVELS
from evalreport.core.spelling import text_key
from evalreport.sources.arrays import ArrowArray, from_numpy, is_text, with_gaps

_FIRST_ROWS = 10_000


def in_one_spelling(cells: ArrowArray, lengths: Sequence[int]) -> ArrowArray | None:
    """A column of files of these lengths, in the spelling that comes first. None if nothing changes.

    Spellings that meet within one file are kept apart, as they are in a file that stands alone.
    """
    is_dictionary = pa.types.is_dictionary(cells.type)
    if not (is_text(cells) or is_dictionary) or len(Distinct.of(cells[:_FIRST_ROWS]).texts) > MOST_LEVELS:
        return None
    if len((column := Distinct.of(cells)).texts) > MOST_LEVELS:
        return None
    alike: dict[str, list[int]] = {}
    for code, text in enumerate(column.names):
        alike.setdefault(text_key(text), []).append(code)
    if not (groups := [codes for codes in alike.values() if codes[1:]]):
        return None
    new, count = np.arange(len(column.texts)), len(column.texts)
    parts = np.split(column.codes, np.cumsum(lengths)[:-1])
    is_in = np.array([np.bincount(part[part >= 0], minlength=count) > 0 for part in parts])  # by file and text
    for codes in (codes for codes in groups if is_in[:, codes].sum(axis=1).max() == 1):
        new[codes] = codes[is_in[:, codes].argmax(axis=0).argmin()]
    if (new == np.arange(count)).all():
        return None
    indices = renumber(column.codes, new, count)
    merged = column.texts.take(with_gaps(from_numpy(indices), from_numpy(indices < 0)))
    return merged.dictionary_encode() if is_dictionary else merged
