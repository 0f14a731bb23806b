"""Excel and OpenDocument workbooks."""

import zipfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from evalreport.core.errors import DataError, did_you_mean
from evalreport.core.spelling import fold, quoted, quoted_list
from evalreport.sources.arrays import cell_text, from_values
from evalreport.sources.formats import layout
from evalreport.sources.formats.layout import Heading, Row
from evalreport.sources.limits import MOST_SHEET_CELLS, check_limit, most_unpacked_bytes
from evalreport.sources.table import FIRST_CELLS, Header, Request, Table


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


def read_workbook(path: Path, request: Request) -> Table:
    """The table on the one sheet that has the config's columns."""
    try:
        _check_size(path)
        with path.open("rb") as file, CalamineWorkbook.from_filelike(file) as workbook:
            chosen = _choose_sheet(path, workbook, request)
            rows, several = chosen.sheet.to_python(), len(workbook.sheet_names) > 1
    except (CalamineError, zipfile.BadZipFile, NotImplementedError, UnicodeError) as error:
        remedy = "Save its table again as .xlsx or .csv or, if it is a zip archive, unpack it."
        raise DataError(f"{path}: cannot read this as a workbook ({error}). {remedy}") from None
    at = chosen.heading.row
    header, data = Header(path, chosen.head[at]), rows[at + 1 :]
    tail = _texts(data[-layout.TAIL_ROWS :])
    footer = tail[len(tail) - layout.footer_length(chosen.head[at + 1 :], tail, request.labels) :]
    data = data[: len(data) - len(footer)]
    columns = {
        name: from_values([None if row[place] == "" else row[place] for row in data])
        for place, name in enumerate(header.names)
        if request.wants(name) or request.scans(name, [row[place] for row in data[:FIRST_CELLS]])
    }
    name, first_row = quoted(chosen.sheet.name), (chosen.sheet.start or (0, 0))[0] + at + 2
    notes = [f"The table was read from sheet {name}."] if several and request.options.sheet is None else []
    notes += layout.layout_notes(chosen.head[:at], footer)
    blank = sum(row.count("") == len(row) for row in data)
    return Table(
        str(path),
        header,
        columns,
        lambda row: f"{path}:{first_row + row} (sheet {name})",
        notes,
        count_blank_rows=lambda: blank,
    )


def _texts(rows: list[list[Any]]) -> list[Row]:
    return [[cell_text(cell) for cell in row] for row in rows]


def _choose_sheet(path: Path, workbook: CalamineWorkbook, request: Request) -> SheetCandidate:
    candidates = []
    for name in _sheet_names(path, workbook, request):
        sheet = workbook.get_sheet_by_name(name, load_merged_cells=False)
        remedy = "Delete any stray cell far from the table, or save it as CSV."
        check_limit(path, sheet.height * sheet.width, MOST_SHEET_CELLS, "cells on a sheet", remedy)
        if head := _texts(sheet.to_python(nrows=layout.HEAD_ROWS)):
            candidates.append(SheetCandidate(sheet, head, layout.find_header(head, request.named)))
    if not candidates:
        raise DataError(f"{path}: found no cells to read. Check dataset.sheet, which must name a hidden sheet.")
    if not any(candidate.heading.named for candidate in candidates):
        return max(candidates, key=lambda candidate: candidate.sheet.height * candidate.sheet.width)
    best = max(candidates, key=lambda candidate: candidate.fit)
    if len(equals := [candidate.sheet.name for candidate in candidates if candidate.fit == best.fit]) > 1:
        raise DataError(
            f"{path}: the sheets {quoted_list(equals)} all have the columns. Choose one with dataset.sheet."
        )
    return best


def _sheet_names(path: Path, workbook: CalamineWorkbook, request: Request) -> list[str]:
    sheets = [sheet for sheet in workbook.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
    if (given := request.options.sheet) is not None:
        if names := [sheet.name for sheet in sheets if fold(sheet.name) == fold(given)]:
            return names
        if not request.is_test_file:
            hint = did_you_mean(given, workbook.sheet_names)
            raise DataError(f"{path}: dataset.sheet is {quoted(given)}, but there is no such sheet. {hint}")
    return [sheet.name for sheet in sheets if sheet.visible == SheetVisibleEnum.Visible]


def _check_size(path: Path) -> None:
    if zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as archive:
            unpacked = sum(member.file_size for member in archive.infolist())
        check_limit(path, unpacked, most_unpacked_bytes(path.stat().st_size), "unpacked bytes", "Save it as CSV.")
