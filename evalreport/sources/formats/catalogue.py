"""The catalogue of file formats."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from pkgutil import resolve_name
from typing import TYPE_CHECKING

from evalreport.core.errors import DataError, did_you_mean

if TYPE_CHECKING:
    from evalreport.sources.table import Request, Table


@dataclass(frozen=True)
class Format:
    """A kind of file."""

    description: str
    reader: str  # `module:function`, from a path and a Request to a Table; imported when it is first needed
    suffixes: tuple[str, ...]
    signatures: tuple[bytes, ...] = ()  # how such a file starts, whatever it is called


FORMATS = {
    "csv": Format(
        "Text with commas, semicolons, tabs or bars between the cells (.csv, .tsv, any other ending; also gzip)",
        "evalreport.sources.formats.delimited.reader:read_delimited",
        (".csv", ".tsv"),
    ),
    "parquet": Format(
        "Apache Parquet (.parquet)",
        "evalreport.sources.formats.parquet:read_parquet",
        (".parquet", ".pq"),
        (b"PAR1",),
    ),
    "excel": Format(
        "Excel and OpenDocument workbooks (.xlsx, .xlsm, .xlsb, .xls, .ods)",
        "evalreport.sources.formats.workbook:read_workbook",
        (".xlsx", ".xlsm", ".xlsb", ".ods"),  # not .xls, which many programs put on plain text
        (b"PK\x03\x04", b"\xd0\xcf\x11\xe0"),
    ),
    "jsonl": Format(
        "JSON Lines, or one JSON array of objects (.jsonl, .ndjson, .json; also gzip)",
        "evalreport.sources.formats.json_lines:read_json_lines",
        (".jsonl", ".ndjson", ".json"),
        (b'{"',),
    ),
}

_IN_CONFIG = "A path in a config is relative to the config file."
# How some files that cannot be read start, so that they are not taken for text in a wrong encoding.
_UNREADABLE = {
    "a Feather or Arrow file. Save it as Parquet or CSV": (b"ARROW1\0", b"FEA1\0"),
    "a web page or XML, whatever its ending. Open it in a spreadsheet, and save it as .xlsx or .csv": (
        *(b"<html", b"<HTML", b"<!DOCTYPE", b"<!doctype", b"<table", b"<?xml"),
    ),
    "compressed with bzip2, xz, Zstandard or 7-Zip. Unpack it, or use gzip": (
        *(b"BZh%d1AY" % level for level in range(1, 10)),
        *(b"\xfd7zXZ", b"\x28\xb5\x2f\xfd", b"7z\xbc\xaf"),
    ),
    "a pickle, or a NumPy, HDF5, SQLite, SPSS or Stata file. Save its table as Parquet or CSV": (
        *(b"\x80\x04", b"\x80\x05", b"\x93NUMPY", b"\x89HDF", b"SQLite format 3", b"$FL2", b"<stata_dta>"),
    ),
}


def read_file(path: Path, request: "Request", if_absent: str = _IN_CONFIG) -> "Table":
    """The table in a file of any format. `if_absent` is the advice for a file that is not there."""
    try:
        if not path.is_file():
            raise DataError(f"{path}: {_why_no_file(path, if_absent)}")
        with _unchanged(path):
            table: Table = resolve_name(_format_of(path).reader)(path, request)
    except OSError as error:
        raise DataError(f"{path}: cannot read the file: {error.strerror or error}.") from None
    return table


@contextmanager
def _unchanged(path: Path) -> Iterator[None]:
    """Refuse a file that is written meanwhile. That is then also the cause of whatever else seemed wrong with it."""

    def state() -> tuple[int, ...]:
        now = path.stat()
        return now.st_size, now.st_mtime_ns, now.st_ino

    before = state()
    try:
        yield
    finally:
        if state() != before:
            raise DataError(f"{path}: the file changed while it was read. Run again once it is written in full.")


def _format_of(path: Path) -> Format:
    with path.open("rb") as file:
        start = file.read(16)
    for what, signatures in _UNREADABLE.items():
        if start.startswith(signatures):
            raise DataError(f"{path}: this is {what}.")
    name = path.name.lower().removesuffix(".gz")
    by_content = [entry for entry in FORMATS.values() if start.startswith(entry.signatures)]
    by_name = [entry for entry in FORMATS.values() if name.endswith(entry.suffixes)]
    return (*by_content, *by_name, FORMATS["csv"])[0]


def _why_no_file(path: Path, advice: str) -> str:
    if path.exists():
        return "this is not a file. Name one file that holds the table."
    beside = sorted(other.name for other in path.parent.iterdir()) if path.parent.is_dir() else []
    hint = did_you_mean(path.name, beside) if beside else ""
    return f"no such file. {hint if hint.startswith('Did') else advice}"
