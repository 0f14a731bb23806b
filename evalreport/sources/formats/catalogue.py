"""The catalogue of file formats."""

import re
from dataclasses import dataclass
from pkgutil import resolve_name
from typing import TYPE_CHECKING

from evalreport.core.errors import DataError

if TYPE_CHECKING:  # the command lists the formats without loading pyarrow
    from evalreport.sources.files.storage import File
    from evalreport.sources.table import Request, Table

COMPRESSED = (".gz", ".gzip", ".bz2", ".zst", ".zstd", ".lz4", ".br")
_START_BYTES = 4096


@dataclass(frozen=True)
class Format:
    """A kind of file."""

    description: str
    reader: str  # `module:function`, from a File and a Request to a Table; imported when it is first needed
    suffixes: tuple[str, ...]
    signatures: tuple[bytes, ...] = ()  # how such a file starts, whatever it is called
    # If it may hold several tables: the key that chooses one, and the function that lists their names.
    choice: tuple[str, str] | None = None


FORMATS = {
    "csv": Format(
        "Text with commas, semicolons, tabs or bars between the cells (.csv, .tsv, any other ending)",
        "evalreport.sources.formats.delimited.reader:read_delimited",
        (".csv", ".tsv"),
    ),
    "parquet": Format(
        "Apache Parquet (.parquet)",
        "evalreport.sources.formats.parquet:read_parquet",
        (".parquet", ".pq"),
        (b"PAR1",),
    ),
    "feather": Format(
        "Feather, and Arrow files and streams (.feather, .arrow)",
        "evalreport.sources.formats.feather:read_feather",
        (".feather", ".arrow", ".arrows"),
        (b"ARROW1\0", b"\xff\xff\xff\xff"),
    ),
    "excel": Format(
        "Excel and OpenDocument workbooks (.xlsx, .xlsm, .xlsb, .xls, .ods)",
        "evalreport.sources.formats.workbook.reader:read_workbook",
        (".xlsx", ".xlsm", ".xlsb", ".ods"),  # not .xls, which many programs put on plain text
        (b"PK\x03\x04", b"\xd0\xcf\x11\xe0"),
        ("sheet", "evalreport.sources.formats.workbook.reader:sheet_names"),
    ),
    "jsonl": Format(
        "JSON Lines, or one JSON array of objects (.jsonl, .ndjson, .json)",
        "evalreport.sources.formats.json_lines:read_json_lines",
        (".jsonl", ".ndjson", ".json"),
        (b'{"',),
    ),
    "sqlite": Format(
        "A table or a query of a SQLite file (.sqlite, .db)",
        "evalreport.sources.databases.sqlite:read_sqlite",
        (".sqlite", ".sqlite3"),
        (b"SQLite format 3\0",),
        ("table", "evalreport.sources.databases.sqlite:table_names"),
    ),
}

# How some files that cannot be read start, so that they are not taken for text in a wrong encoding.
_UNREADABLE = {
    "a web page or XML, whatever its ending. Open it in a spreadsheet, and save it as .xlsx or .csv": (
        rb"<(html|HTML|!DOCTYPE|!doctype|table|\?xml)"
    ),
    "compressed with xz or 7-Zip. Unpack it, or use gzip or Zstandard": rb"\xfd7zXZ|7z\xbc\xaf",
    "a pickle, or a NumPy, HDF5, Avro, ORC, DuckDB, SPSS, Stata or old Feather file. Save it as Parquet or CSV": (
        rb"\x80[\x04\x05]|\x93NUMPY|\x89HDF|Obj\x01|ORC[\x00-\x1f]|(?s:.{8})DUCK[\x00-\x7f]\0\0|\$FL2|<stata_dta>|FEA1\0"
    ),
    "an ARFF file. Save its table as CSV, as Weka's Explorer and its CSVSaver can": (
        rb"(?i)(\xef\xbb\xbf)?(\s*+%[^\n]*+)*+\s*+@relation\s"
    ),
}
_ARFF = list(_UNREADABLE)[-1]


def bare_name(name: str) -> str:
    """A file's name in lower case, without an ending such as `.gz`."""
    return name.lower().rpartition(".")[0] if name.lower().endswith(COMPRESSED) else name.lower()


def read_file(file: "File", request: "Request") -> "Table":
    """The table in a file of any format."""
    try:
        file, kind = identify(file)
        if kind is not FORMATS["sqlite"] and request.options.given("table", "query") and not request.is_test_file:
            raise DataError(f"{file}: table and query are for a SQLite file or a database, and this is neither.")
        table: Table = resolve_name(kind.reader)(file, request)
    except OSError as error:
        raise DataError(f"{file}: cannot read the file: {error.strerror or error}.") from None
    return table


def identify(file: "File") -> "tuple[File, Format]":
    """A file, or the one that is packed in it, with its format."""
    from evalreport.sources.files.compression import unpacked
    from evalreport.sources.table import NoRowsError

    start = file.start(_START_BYTES)
    if (inner := unpacked(file, start)) is not file:
        start = inner.start(_START_BYTES)
    if not start:
        raise NoRowsError(f"{file}: the file is empty.")
    name = bare_name(file.name)
    for what, signature in _UNREADABLE.items():
        if re.match(signature, start) or (what == _ARFF and name.endswith(".arff")):
            raise DataError(f"{file}: this is {what}.")
    by_content = [entry for entry in FORMATS.values() if start.startswith(entry.signatures)]
    by_name = [entry for entry in FORMATS.values() if name.endswith(entry.suffixes)]
    return inner, (*by_content, *by_name, FORMATS["csv"])[0]
