"""A column of vectors as a matrix, whatever form its cells had."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from evalreport.core.rows import Codes, Floats, Mask
from evalreport.sources.limits import MOST_CLASSES


class VectorError(Exception):
    """A cell, or with no row the whole column, is no vector. The message follows the column's name."""

    def __init__(self, row: int | np.integer | None, message: str) -> None:
        super().__init__(message)
        self.row = None if row is None else int(row)


@dataclass(frozen=True)
class Vectors:
    """One row for each cell, and one column for each element."""

    values: Floats  # NaN where a row lacks an element
    labels: list[str] | None = None  # of the elements, if the cells name them

    @property
    def width(self) -> int:
        """How many elements there are."""
        return int(self.values.shape[1])

    @property
    def gaps(self) -> Mask:
        """Which cells are empty."""
        return np.asarray(np.isnan(self.values).all(axis=1))


def check_width(width: int, row: int | np.integer | None = None) -> None:
    """Refuse vectors that are too long, before the memory is spent."""
    if width > MOST_CLASSES:
        raise VectorError(row, f"holds vectors of {width:,} elements, past the limit of {MOST_CLASSES:,}.")


def common_width(lengths: Codes) -> int:
    """The length that all vectors share, empty cells aside."""
    if not lengths.any():
        return 0
    check_width(int(lengths.max()), lengths.argmax())
    width = int(np.bincount(lengths)[1:].argmax()) + 1
    if (differs := (lengths != width) & (lengths > 0)).any():
        row = differs.argmax()
        raise VectorError(row, f"holds a vector of length {lengths[row]:,}, but most of its rows have {width:,}.")
    return width


def interleave(size: int, parts: Sequence[tuple[Codes, Vectors]]) -> Vectors:
    """One column from parts that were read apart, each with its rows. The other rows are empty."""
    parts = [(rows, part) for rows, part in parts if part.width]
    if len(parts) == 1 and len(parts[0][0]) == size:
        return parts[0][1]
    unnamed = [(rows, part) for rows, part in parts if part.labels is None]
    if 0 < len(unnamed) < len(parts):
        raise VectorError(unnamed[0][0][0], "holds a vector without labels, but other rows have them. Write all alike.")
    lengths = np.zeros(size, np.int64)
    for rows, part in unnamed:
        lengths[rows] = part.width
    places = {label: at for at, label in enumerate(sorted({it for _, part in parts for it in part.labels or []}))}
    check_width(len(places))
    values = np.full((size, len(places) or common_width(lengths)), np.nan)
    for rows, part in parts:
        columns = [places[label] for label in part.labels] if part.labels else list(range(part.width))
        values[rows[:, np.newaxis], columns] = part.values
    return Vectors(values, list(places) or None)
