"""The top of a table: whether it has a header at all, and which rows under that hold types or units."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from decimal import Decimal
from itertools import pairwise, zip_longest

from evalreport.core.display import plural
from evalreport.core.errors import DataError
from evalreport.core.spelling import NUMBER_GAPS, as_number, fold, quoted_list
from evalreport.sources.formats.layout import FIGURE, Row, filled, find_header, usual_width
from evalreport.sources.table import Request, numbered_names

_MOST_ROWS = 3  # of types, units and flags
_FEWEST_ROWS = 4  # of data, to judge another row by
_WIDEST = 200  # more columns tell nothing more
# Orange's types and flags, those of SQL, R and pandas, a unit in brackets, or a rule.
_TYPE = re.compile(
    r"[cdst]|continuous|discrete|class|meta|ignore|weight|time|basket|nominal|numeric|number|categor(y|ical)|factor"
    r"|str(ing)?|text|(var)?char(acter)?( ?\(\d+\))?|object|bool(ean)?|u?int(eger|\d*)|float\d*|double|real|date(time)?"
    r"|label|<\w+>|\[.*\]|\(.*\)|:?[-=]{3,}:?"
)
_FLAG = re.compile("(class|meta|ignore|weight)?")
_SURE_TYPE = re.compile(r"discrete|nominal|categorical|factor|object|varchar.*|<\w+>|:?[-=]{3,}:?")


class NoHeaderError(DataError):
    """The first row is data."""


@dataclass(frozen=True)
class Top:
    """Where the data starts among a file's first rows."""

    names: Row
    titles: int  # the rows above the header or, without one, above the data
    first: int  # the first row of data
    notes: list[str]


def find_top(rows: Sequence[Row], request: Request, place: Callable[[int], str]) -> Top:
    """`place` says where a row is, for messages."""
    gaps = NUMBER_GAPS | {"", *map(fold, request.options.missing)}
    folded = [["" if (it := cell.strip().casefold()) in gaps else it for cell in row[:_WIDEST]] for row in rows]
    if request.options.header is False:
        first = next((at for at, row in enumerate(rows) if not _is_title(row)), len(rows))
        if folded[first:] and _describes(folded[first], folded[first + 1 :], request):
            raise DataError(f"{place(first)}: header is false, but this row has words above numbers. Remove the key.")
        return Top(numbered_names(usual_width(rows[first:])), first, first, [])
    at = find_header(rows, request.named).row
    if request.options.header:
        return Top(rows[at], at, at + 1, [])
    if _is_data(folded[at], folded[at + 1 :], request.named):
        raise NoHeaderError(
            f"{place(at)}: the file seems to have no header, since {quoted_list(filled(rows[at]), 3)} read like the "
            "rows below. Set header: false, and call the columns column_1, column_2 and so on. If this row does name "
            "them, set header: true."
        )
    skipped = _describing_rows(rows[at:], folded[at:], request, lambda row: place(at + row))
    notes = [f"Skipped {plural(skipped, 'row')} of types or units under the header."] if skipped else []
    return Top(rows[at], at, at + 1 + skipped, notes)


def _describing_rows(rows: Sequence[Row], folded: Sequence[Row], request: Request, place: Callable[[int], str]) -> int:
    """How many rows under the first hold types or units. One that may hold something else is an error."""
    below = [row for row in folded[1:] if any(row) and row != folded[0]]
    first = 1 + (len(rows) > 1 and {cell.strip() for cell in filled(rows[1])} == {"-"})  # the units of pure numbers
    while (
        first <= _MOST_ROWS
        and below
        and folded[first] is below[0]
        and _describes(below[0], below[1:], request, first > 1)
    ):
        columns = list(zip(rows[0], _columns(below), strict=False))
        if not all(_is_numeric(cells) or not cell or _TYPE.fullmatch(cell) for _, (cell, cells) in columns):
            worded = [name for name, (cell, cells) in columns if cell and _is_numeric(cells)]
            if len(worded) == 1 and not request.wants(worded[0]):  # a stray word in a column that is not read
                break
            what = f"{quoted_list(filled(rows[first]), 3)} read as a second header, or as types or units"
            raise DataError(f"{place(first)}: {what}. Remove this row or, if it is data, set header: true.")
        first, below = first + 1, below[1:]
    return first - 1


def _is_title(row: Row) -> bool:
    cells = filled(row)
    return not cells or (len(cells) == 1 and (len(row) == 1 or " " in cells[0].strip()))


def _columns(rows: Sequence[Row]) -> list[tuple[str, list[str]]]:
    """Each cell of the first row, with the filled cells below it."""
    return [(cell, list(filter(None, cells))) for cell, *cells in zip_longest(*rows, fillvalue="")]


def _is_numeric(cells: list[str]) -> bool:
    words = sum(not FIGURE.fullmatch(cell) for cell in cells)
    return words < len(cells) / 2 and words <= max(_MOST_ROWS - 1, len(cells) / 10)


def _is_data(row: Row, below: Sequence[Row], named: frozenset[str]) -> bool:
    """Whether a row has no word above numbers, and enough in common with the rows below it."""
    others = [other for other in below if any(other) and other != row]
    columns = [(cell, cells) for cell, cells in _columns([row, *others]) if cell and cells]
    if any(not FIGURE.fullmatch(cell) and _is_numeric(cells) for cell, cells in columns):
        return False
    if list(below[:2]) == [row] * 2:  # as the first rows of a sorted table are
        return True
    if len(others) < _FEWEST_ROWS:
        return False
    numbers = [cell for cell, cells in columns if _is_numeric(cells)]
    texts = [(cell, cells) for cell, cells in columns if not _is_numeric(cells)]
    if any(cell in named and cell not in cells for cell, cells in texts):
        return False
    recurring = sum(cell in cells for cell, cells in texts)
    # Numbers that name columns, such as positions, years or wavelengths, are in order.
    values = [as_number(cell) or 0 for cell in numbers]
    if recurring > max(1, len(texts) / 2) or (len(values) > 2 and not _is_monotonic(values)):
        return True
    for cell, cells in texts:
        if cell not in cells and (len(set(cells)) <= len(cells) / 2 or _shape(cell) not in set(map(_shape, cells))):
            return False
    return recurring > 0 or not (all(map(str.isdecimal, numbers)) and values == sorted(set(values)))


def _is_monotonic(values: Sequence[Decimal | int]) -> bool:
    """Or made of runs that count up by one, as the names of frames put side by side are."""
    steps = [after - before for before, after in pairwise(values)]
    return min(steps) > 0 or max(steps) < 0 or steps.count(1) > len(steps) / 2


def _shape(cell: str) -> tuple[bool, bool]:
    return any(map(str.isdigit, cell)), " " in cell


def _describes(row: Row, below: Sequence[Row], request: Request, follows_types: bool = False) -> bool:
    """Whether a row holds no number and no value of its columns, but words above numbers or the names of types."""
    if len(below) < _FEWEST_ROWS or any(FIGURE.fullmatch(cell) or cell in request.labels for cell in row if cell):
        return False
    columns = [(cell, cells) for cell, cells in _columns([row, *below]) if cell]
    if not columns or any(cell in cells for cell, cells in columns):
        return False
    has_word = any(_is_numeric(cells) and not cell[0].isdigit() and cell[0] not in "<>" for cell, cells in columns)
    if has_word or not all(_TYPE.fullmatch(cell) for cell, _ in columns):
        return has_word
    # With no numbers to go by, a word such as `text` or `c` may well be a class. Orange's types come with flags.
    has_flags = all(_FLAG.fullmatch(cell) for cell in below[0]) and "" in below[0]
    return follows_types or has_flags or any(_SURE_TYPE.fullmatch(cell) for cell, _ in columns)
