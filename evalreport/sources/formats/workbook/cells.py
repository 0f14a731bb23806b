"""A sheet's cells as rows of values, and its merged ranges."""

import re
import zipfile
from collections.abc import Iterator
from typing import Any
from xml.etree.ElementTree import fromstring

from python_calamine import CalamineSheet, MergedCellsNotSupported

_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"

Corners = tuple[tuple[int, int], tuple[int, int]]  # the row and the column of a range's first and last cells


class SheetCells:
    """The rows from the first that holds a value. A merged range has its value in its first cell only."""

    def __init__(self, sheet: CalamineSheet, archive: zipfile.ZipFile | None) -> None:
        self.rows: list[list[Any]] = sheet.to_python()
        self.top, self.left = sheet.start or (0, 0)
        try:
            corners = sheet.merged_cell_ranges
        except MergedCellsNotSupported:
            corners = list(_open_document_ranges(archive.read("content.xml"), sheet.name)) if archive else []
        self._ranges = [
            (
                range(top - self.top, min(bottom - self.top + 1, len(self.rows))),
                range(left - self.left, min(right - self.left + 1, sheet.width)),
            )
            for (top, left), (bottom, right) in corners
            if 0 <= top - self.top < len(self.rows) and 0 <= left - self.left < sheet.width
        ]

    def fill(self, first: int, end: int) -> None:
        """Give each cell of a merged range its value, in some rows. A heading across the table stays one cell."""
        for rows, columns in self._ranges:
            is_heading = len(rows) == 1 and sum(cell != "" for cell in self.rows[rows.start]) == 1
            if first <= rows.start < end and not is_heading:
                values = [self.rows[rows.start][columns.start]] * len(columns)
                for row in rows:
                    self.rows[row][columns.start : columns.stop] = values

    def fill_down(self, end: int) -> None:
        """The same for the first column of each range that starts above a row, as a name over two header rows does."""
        for rows, columns in self._ranges:
            for row in rows[1:] if rows.start < end else ():
                self.rows[row][columns.start] = self.rows[rows.start][columns.start]


def _open_document_ranges(content: bytes, sheet: str) -> Iterator[Corners]:
    if not re.search(rb'-spanned="(?!1")', content):
        return
    for table in fromstring(content).iter(f"{_TABLE}table"):
        top = 0
        for row in table.iter(f"{_TABLE}table-row") if table.get(f"{_TABLE}name") == sheet else ():
            left = 0
            for cell in row:
                height, width = (int(cell.get(f"{_TABLE}number-{it}-spanned", 1)) for it in ("rows", "columns"))
                if height * width > 1:
                    yield (top, left), (top + height - 1, left + width - 1)
                left += int(cell.get(f"{_TABLE}number-columns-repeated", 1))
            top += int(row.get(f"{_TABLE}number-rows-repeated", 1))
