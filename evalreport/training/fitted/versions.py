"""The versions that saved a model. They are read from the file's bytes, so they are known even if it does not load."""

import bz2
import gzip
import lzma
import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import suppress
from importlib import import_module
from itertools import chain
from pathlib import Path
from typing import Any

from evalreport.core.display import listing

_BLOCK, _OVERLAP = 2**22, 1000
# By library: its name, and where it writes the parts of its version. LightGBM writes only the first part.
_MARKS = {
    "sklearn": ("scikit-learn", rb"_sklearn_version.{1,600}?(\d+)\.(\d+)\.((?:dev)?\d+(?:rc\d+|\.post\d+)?)"),
    "xgboost": ("XGBoost", rb"version\[#L\0{7}\x03i(.)i(.)i(.)"),
    "lightgbm": ("LightGBM", rb"version=v(\d+)(?:\n|\\+n)num_class="),
    "catboost": ("CatBoost", rb"Branch: tags/v(\d+)\.(\d+)(?:\.(\d+))?"),
}
_OPENERS: dict[bytes, Any] = {b"\x1f\x8b": gzip.open, b"BZ": bz2.open, b"\xfd7": lzma.open, b"]\0": lzma.open}


def other_versions(path: Path) -> str | None:
    """A sentence on the libraries that are installed in another version than the one that saved a file."""
    saved, installed = [], []
    for library, version in _saved_versions(path).items():
        with suppress(ImportError):
            here, title = import_module(library).__version__, _MARKS[library][0]
            if not f"{here}.".startswith(f"{version}."):
                saved.append(f"{title} {version}")
                installed.append(f"{title} {here}")
    return f"It was saved with {listing(saved)}, but is read with {listing(installed)}." if saved else None


def _saved_versions(path: Path) -> dict[str, str]:
    found: dict[str, str] = {}
    tail = b""
    with suppress(Exception):  # loading says what is wrong with the file
        for block in _blocks(path):
            text = tail + block
            for library, (_, mark) in _MARKS.items():
                if library not in found and (match := re.search(mark, text, re.DOTALL)):
                    parts = [part for part in match.groups() if part is not None]
                    found[library] = ".".join(str(it[0]) if library == "xgboost" else it.decode() for it in parts)
            tail = text[-_OVERLAP:]
    return {library: found[library] for library in _MARKS if library in found}


def _blocks(path: Path) -> Iterator[bytes]:
    """The content of a skops, pickle or joblib file, without its compression."""
    with path.open("rb") as file:
        magic = file.read(2)
    if magic == b"PK":
        with zipfile.ZipFile(path) as archive:
            names = [name for name in archive.namelist() if name.endswith((".json", ".bin"))]
            yield from chain.from_iterable(_read(archive.open(name)) for name in names)
    elif magic.startswith(b"x"):  # zlib, which is joblib's default
        yield from map(zlib.decompressobj().decompress, _read(path.open("rb"), 2**16))
    else:
        yield from _read(_OPENERS.get(magic, open)(path, "rb"))


def _read(file: Any, size: int = _BLOCK) -> Iterator[bytes]:
    with file:
        yield from iter(lambda: file.read(size), b"")
