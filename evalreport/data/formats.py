"""The catalogue of file formats."""

from dataclasses import dataclass
from pathlib import Path
from pkgutil import resolve_name
from typing import TYPE_CHECKING

from evalreport.errors import DataError, did_you_mean

if TYPE_CHECKING:
    from evalreport.data.table import Request, Table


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
        "evalreport.data.readers.delimited:read_delimited",
        (".csv", ".tsv"),
    ),
    "parquet": Format(
        "Apache Parquet (.parquet)",
        "evalreport.data.readers.parquet:read_parquet",
        (".parquet", ".pq"),
        (b"PAR1",),
    ),
    "excel": Format(
        "Excel and OpenDocument workbooks (.xlsx, .xlsm, .xlsb, .xls, .ods)",
        "evalreport.data.readers.workbook:read_workbook",
        (".xlsx", ".xlsm", ".xlsb", ".ods"),  # not .xls, which many programs put on plain text
        (b"PK\x03\x04", b"\xd0\xcf\x11\xe0"),
    ),
    "jsonl": Format(
        "JSON Lines, or one JSON array of objects (.jsonl, .ndjson, .json; also gzip)",
        "evalreport.data.readers.json_lines:read_json_lines",
        (".jsonl", ".ndjson", ".json"),
        (b'{"',),
    ),
}


def read_file(path: Path, request: "Request") -> "Table":
    """The table in a file of any format."""
    try:
        if not path.is_file():
            raise DataError(f"{path}: {_why_no_file(path)}")
        table: Table = resolve_name(_format_of(path).reader)(path, request)
    except OSError as error:
        raise DataError(f"{path}: cannot read the file: {error.strerror or error}.") from None
    return table


def _format_of(path: Path) -> Format:
    with path.open("rb") as file:
        start = file.read(16)
    name = path.name.lower().removesuffix(".gz")
    by_content = [entry for entry in FORMATS.values() if start.startswith(entry.signatures)]
    by_name = [entry for entry in FORMATS.values() if name.endswith(entry.suffixes)]
    return (*by_content, *by_name, FORMATS["csv"])[0]


def _why_no_file(path: Path) -> str:
    if path.exists():
        return "this is not a file. Name one file that holds the table."
    beside = sorted(other.name for other in path.parent.iterdir()) if path.parent.is_dir() else []
    hint = did_you_mean(path.name, beside) if beside else ""
    return f"no such file. {hint if hint.startswith('Did') else 'A path in a config is relative to the config file.'}"
