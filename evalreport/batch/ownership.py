"""An output replaces only a file that evalreport wrote, and never an input."""

import unicodedata
from collections.abc import Iterable
from pathlib import Path

import msgspec

from evalreport.analysis.history import PastRun
from evalreport.batch.results_file import NewerFormat, read_results
from evalreport.errors import DataError, InputError
from evalreport.files import check_replaceable
from evalreport.results import SCHEMA_VERSION

SUMMARY_MARK = "<!-- Written by evalreport -->"  # a comment in both XML and Markdown


def folded(name: str) -> str:
    """A name as the file systems of Windows and macOS compare it."""
    return unicodedata.normalize("NFC", name).casefold()


def check_results_replaceable(path: Path, name: str, remedy: str) -> None:
    """Refuse a path that holds anything but the results of the report `name`, whole or cut short."""
    opening = msgspec.json.encode({"schema_version": SCHEMA_VERSION, "name": name, "title": ""})[:-2]
    try:
        owner = read_results(path, PastRun).name if path.is_file() else None
    except NewerFormat:
        raise
    except DataError:
        owner = None
    if owner is None:
        check_replaceable(path, opening, remedy)
    elif owner != name:
        raise InputError(f'{path}: this holds the results of "{owner}", not of "{name}". Move it, or {remedy}.')


def check_not_inputs(outputs: Iterable[Path], inputs: Iterable[Path], remedy: str) -> None:
    """Refuse an output that is one of the inputs, by any name or link."""
    existing = [path for path in inputs if path.exists()]
    for output in outputs:
        if output.exists() and any(output.samefile(path) for path in existing):
            raise InputError(f"{output}: this is an input, and an output would replace it. Move it, or {remedy}.")
