"""An output replaces only a file that evalreport wrote, and never an input."""

import unicodedata
from collections.abc import Iterable
from pathlib import Path

import msgspec

from evalreport.core.errors import InputError
from evalreport.core.files import check_replaceable
from evalreport.results.reading import owner_of

SUMMARY_MARK = "<!-- Written by evalreport -->"  # a comment in both XML and Markdown


def folded(name: str) -> str:
    """A name as the file systems of Windows and macOS compare it."""
    return unicodedata.normalize("NFC", name).casefold()


def check_results_replaceable(path: Path, name: str, remedy: str, has_run: bool) -> None:
    """Refuse a path that holds anything but the results of the report `name`, whole or damaged.

    Where that report `has_run`, its file is taken for damaged unless it is sound JSON of another kind.
    """
    if (owner := owner_of(path)) not in (None, name):
        raise InputError(f'{path}: this holds the results of "{owner}", not of "{name}". Move it, or {remedy}.')
    if owner is None and not (has_run and path.is_file() and _is_damaged(path.read_bytes())):
        check_replaceable(path, None, remedy)


def _is_damaged(content: bytes) -> bool:
    try:
        value = msgspec.json.decode(content.decode("utf-8-sig"))
    except (msgspec.DecodeError, ValueError, RecursionError):
        return True
    return not value or (isinstance(value, dict) and ("schema_version" in value or "leaderboard" in value))


def check_not_inputs(outputs: Iterable[Path], inputs: Iterable[Path], remedy: str) -> None:
    """Refuse an output that is one of the inputs, by any name or link."""
    existing = [path for path in inputs if path.exists()]
    for output in outputs:
        if output.exists() and any(output.samefile(path) for path in existing):
            raise InputError(f"{output}: this is an input, and an output would replace it. Move it, or {remedy}.")
