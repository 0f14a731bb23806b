"""The sheet that holds the table, and the table on it."""

import io
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from evalreport.core.errors import DataError, did_you_mean
from evalreport.core.spelling import fold, quoted, quoted_list
from evalreport.sources.arrays import cell_text, from_values
from evalreport.sources.files.storage import File
from evalreport.sources.formats import layout
from evalreport.sources.formats.header_rows import find_top
from evalreport.sources.formats.layout import Heading, Row
from evalreport.sources.formats.workbook.cells import SheetCells
from evalreport.sources.formats.workbook.formulas import uncalculated
from evalreport.sources.limits import MOST_SHEET_CELLS, check_limit, most_unpacked_bytes
from evalreport.sources.table import FIRST_CELLS, Header, NoRowsError, Request, Table


@dataclass(frozen=True)
class SheetCandidate:
    """A sheet that may hold the table."""

    sheet: CalamineSheet
    head: list[Row]
    heading: Heading

    @property
    def fit(self) -> tuple[int, bool, bool]:
        """How well it suits. A sheet that describes the columns names them too, but not in its own header."""
        return (
            self.heading.named,
            self.heading.spans,
            layout.find_header(self.head, frozenset()).row == self.heading.row,
        )


def read_workbook(file: File, request: Request) -> Table:
    """The table on the one sheet that has the config's columns."""
    with _opened(file) as (workbook, archive):
        sheet = _choose_sheet(file, workbook, request).sheet
        cells, several = SheetCells(sheet, archive), len(workbook.sheet_names) > 1
        formulas = uncalculated(archive, sheet.name) if archive else []

    def place(row: int) -> str:
        return f"{file}:{first_row + row} (sheet {name})"

    rows, name, first_row = cells.rows, quoted(sheet.name), cells.top + 1
    cells.fill_down(layout.HEAD_ROWS)
    head = _texts(rows[: layout.HEAD_ROWS])
    top = find_top(head, request, place)
    names = [*top.names, *[""] * sheet.width][: sheet.width]
    header, tail = Header(file, names), _texts(rows[top.first :][-layout.TAIL_ROWS :])
    footer = tail[len(tail) - layout.footer_length(head[top.first :], tail, request.labels) :]
    first, end = top.first, len(rows) - len(footer)
    for row, column in ((row - cells.top, column - cells.left) for row, column in formulas):
        if first <= row < end and 0 <= column < sheet.width and request.wants(header.names[column]):
            remedy = "Open the workbook in a spreadsheet and save it, or write values in place of formulas."
            problem = f"column {quoted(header.names[column])} holds a formula that was never calculated."
            raise DataError(f"{place(row)}: {problem} {remedy}")
    cells.fill(first, end)
    data = rows[first:end]
    columns = {
        name: from_values([None if row[at] == "" else row[at] for row in data])
        for at, name in enumerate(header.names)
        if request.wants(name) or request.scans(name, [row[at] for row in data[:FIRST_CELLS]])
    }
    notes = [f"The table was read from sheet {name}."] if several and request.options.sheet is None else []
    notes += top.notes + layout.layout_notes(head[: top.titles], footer)
    blank = sum(row.count("") == len(row) for row in data)
    return Table(str(file), header, columns, lambda row: place(first + row), notes, count_blank_rows=lambda: blank)


def sheet_names(file: File, request: Request) -> list[str]:
    """Those of its visible sheets."""
    with _opened(file) as (workbook, _):
        return _sheet_names(file, workbook, request)


@contextmanager
def _opened(file: File) -> Iterator[tuple[CalamineWorkbook, zipfile.ZipFile | None]]:
    try:
        with file.open() as stream:
            content = stream.read()
        archive = zipfile.ZipFile(io.BytesIO(content)) if zipfile.is_zipfile(io.BytesIO(content)) else None
        unpacked = sum(member.file_size for member in archive.infolist()) if archive else 0
        check_limit(file, unpacked, most_unpacked_bytes(file.size), "unpacked bytes", "Save it as CSV.")
        with CalamineWorkbook.from_filelike(io.BytesIO(content)) as workbook:
            yield workbook, archive
    except (CalamineError, zipfile.BadZipFile, zlib.error, NotImplementedError, UnicodeError) as error:
        remedy = "Save its table again as .xlsx or .csv or, if it is a zip archive, unpack it."
        raise DataError(f"{file}: cannot read this as a workbook ({error}). {remedy}") from None


def _texts(rows: list[list[Any]]) -> list[Row]:
    return [[cell_text(cell) for cell in row] for row in rows]


def _choose_sheet(file: File, workbook: CalamineWorkbook, request: Request) -> SheetCandidate:
    candidates = []
    for name in _sheet_names(file, workbook, request):
        sheet = workbook.get_sheet_by_name(name, load_merged_cells=True)
        remedy = "Delete any stray cell far from the table, or save it as CSV."
        check_limit(file, sheet.height * sheet.width, MOST_SHEET_CELLS, "cells on a sheet", remedy)
        if head := _texts(sheet.to_python(nrows=layout.HEAD_ROWS)):
            candidates.append(SheetCandidate(sheet, head, layout.find_header(head, request.named)))
    if not candidates:
        raise NoRowsError(f"{file}: found no cells to read. Check dataset.sheet, which must name a hidden sheet.")
    if not any(candidate.heading.named for candidate in candidates):
        return max(candidates, key=lambda candidate: candidate.sheet.height * candidate.sheet.width)
    best = max(candidates, key=lambda candidate: candidate.fit)
    if len(equals := [candidate.sheet.name for candidate in candidates if candidate.fit == best.fit]) > 1:
        raise DataError(
            f"{file}: the sheets {quoted_list(equals)} all have the columns. Choose one with dataset.sheet."
        )
    return best


def _sheet_names(file: File, workbook: CalamineWorkbook, request: Request) -> list[str]:
    sheets = [sheet for sheet in workbook.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
    if (given := request.options.sheet) is not None:
        if names := [sheet.name for sheet in sheets if fold(sheet.name) == fold(given)]:
            return names
        if not request.is_test_file:
            hint = did_you_mean(given, workbook.sheet_names)
            raise DataError(f"{file}: dataset.sheet is {quoted(given)}, but there is no such sheet. {hint}")
    return [sheet.name for sheet in sheets if sheet.visible == SheetVisibleEnum.Visible]
