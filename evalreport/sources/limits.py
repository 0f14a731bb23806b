"""How large an input may be. Each limit is far above what a report needs, and is checked before the memory is spent."""

from evalreport.core.errors import DataError

MOST_CLASSES = 1_000
MOST_COLUMNS = 20_000
MOST_ROWS = 250_000_000
MOST_CELLS = 2_000_000_000  # of the columns that are read
MOST_FILES = 200_000
MOST_SHEET_CELLS = 50_000_000
MOST_TEXT_BYTES = 4_000_000_000
MOST_ROW_BYTES = 16_000_000
MOST_EXPANSION = 100  # of a compressed file, once it is past ALWAYS_UNPACKED_BYTES
ALWAYS_UNPACKED_BYTES = 250_000_000


def most_unpacked_bytes(packed: int) -> int:
    """How far a compressed file of this size may expand."""
    return min(MOST_TEXT_BYTES, max(ALWAYS_UNPACKED_BYTES, MOST_EXPANSION * packed))


def check_limit(source: object, amount: int, most: int, unit: str, remedy: str = "Use a part of it.") -> None:
    """Refuse a source that holds too much of something."""
    if amount > most:
        raise DataError(f"{source}: the table is past the limit of {most:,} {unit}. {remedy}")


def check_size(source: object, rows: int, cells: int) -> None:
    """Refuse too many rows, or too many cells in the columns that are read."""
    check_limit(source, rows, MOST_ROWS, "rows", "Choose a part of it with where.")
    check_limit(source, cells, MOST_CELLS, "cells", "List dataset.features.")
