"""Cells that the parser can convert by itself. Other spellings of numbers are read later, from text."""

import re
from collections.abc import Iterable

from evalreport.core.spelling import GAPS

EXPONENT = r"(?:e[-+]?[0-9]+)?"
_EITHER_WAY = re.compile(r"[-+]?[1-9][0-9]{0,2}[.,][0-9]{3}")
_PLAIN = {
    mark: re.compile(rf"[-+]?(?:[0-9]++[{mark}]?[0-9]*|[{mark}][0-9]+){EXPONENT}", re.IGNORECASE) for mark in ".,"
}


def plain_decimal_mark(cells: Iterable[str]) -> str | None:
    """The decimal mark of some cells, if they are all bare numbers or gaps, and can be read in only one way."""
    numbers = [cell for cell in cells if cell and cell.lower() not in GAPS]
    for mark, plain in _PLAIN.items():
        if any(mark in cell and not _EITHER_WAY.fullmatch(cell) for cell in numbers):
            return mark if all(map(plain.fullmatch, numbers)) else None
    return None
