"""Formulas in an .xlsx file that no spreadsheet has calculated. calamine reads them as 0 or as empty."""

import re
import zipfile
from xml.etree.ElementTree import ParseError, fromstring

_FORMULA = re.compile(
    rb'<c r="([A-Z]{1,3})([0-9]{1,7})"([^<>]*)><f\b[^<>]*?(?:/>|>[^<]*</f>)(?:<v(?: ?/>|>([^<]*)</v>))?'
)
_TO_RECALCULATE = re.compile(rb'fullCalcOnLoad="(1|true)"')


def uncalculated(archive: zipfile.ZipFile, sheet: str) -> list[tuple[int, int]]:
    """The row and the column of each such cell, from 0.

    A library stores no value, or else a 0 and asks for the workbook to be calculated on opening. A 0 among other
    results in its column is a result.
    """
    try:
        workbook = archive.read("xl/workbook.xml")
        content = archive.read(_member(workbook, archive.read("xl/_rels/workbook.xml.rels"), sheet))
    except (KeyError, StopIteration, ParseError):  # another format
        return []
    if b"</f>" not in content:
        return []
    placeholders = (b"", b"0") if _TO_RECALCULATE.search(workbook) else (b"",)
    cells = [cell for cell in _FORMULA.findall(content) if cell[3] or b't="str"' not in cell[2]]
    calculated = {letters for letters, _, _, value in cells if value not in placeholders}
    return [
        (int(row) - 1, _column(letters))
        for letters, row, _, value in cells
        if not value or (value in placeholders and letters not in calculated)
    ]


def _member(workbook: bytes, relations: bytes, sheet: str) -> str:
    entry = next(each for each in fromstring(workbook).iterfind(".//{*}sheet") if each.get("name") == sheet)
    key = next(value for name, value in entry.items() if name.endswith("}id"))
    target = next(each.get("Target", "") for each in fromstring(relations) if each.get("Id") == key)
    return target[1:] if target.startswith("/") else f"xl/{target}"


def _column(letters: bytes) -> int:
    return sum((letter - ord("@")) * 26**power for power, letter in enumerate(reversed(letters))) - 1
