"""The tables at a path that `init` may propose a config for: one, or one for each sheet or SQLite table."""

from dataclasses import dataclass
from pkgutil import resolve_name
from typing import Any

from evalreport.config import DatasetConfig
from evalreport.config.places import Place
from evalreport.core.errors import DataError
from evalreport.core.spelling import fold
from evalreport.dataset.stacking import as_one_table
from evalreport.scaffold.proposal import dataset_options
from evalreport.sources.files.reading import Finder, read_files
from evalreport.sources.formats.catalogue import identify
from evalreport.sources.formats.header_rows import NoHeaderError
from evalreport.sources.table import Request, Table


@dataclass(frozen=True)
class Candidate:
    """A table, and the keys of `dataset` that it takes to read it."""

    source: str
    table: Table
    options: DatasetConfig
    keys: dict[str, Any]

    @property
    def name(self) -> str | None:
        """Of its sheet or table, if there are others."""
        return self.keys.get("sheet") or self.keys.get("table")


def candidates(place: Place, target: str | None) -> list[Candidate]:
    """Those that can be read. If none can, the first one's error is raised."""
    found, errors = [], []
    for keys in _choices(place):
        try:
            try:
                found.append(_read(place, target, keys))
            except NoHeaderError:
                found.append(_read(place, target, keys | {"header": False}))
        except DataError as error:
            errors.append(error)
    if not found:
        raise errors[0]
    return found


def _request(place: Place, target: str | None, keys: dict[str, Any]) -> tuple[Request, Finder]:
    named = frozenset([fold(target)] if target is not None else [])
    request = Request(dataset_options(target or "").model_copy(update=keys | {"path": place}), named, named)
    return request, Finder(request, lambda path: path, "Check its name and folder.")


def _choices(place: Place) -> list[dict[str, Any]]:
    request, finder = _request(place, None, {})
    first, *others = finder.find().files
    try:
        file, kind = identify(first)
    except (DataError, OSError):  # reading it will say why
        return [{}]
    if others or kind.choice is None:
        return [{}]
    key, lister = kind.choice
    names = resolve_name(lister)(file, request)
    return [{key: name} for name in names] if names[1:] else [{}]


def _read(place: Place, target: str | None, keys: dict[str, Any]) -> Candidate:
    request, finder = _request(place, target, keys)
    parts = read_files(request, finder)
    table = as_one_table(parts, request, [] if target is None else [target])
    if not table.size:
        raise DataError(f"{parts.source}: the table has no rows.")
    return Candidate(parts.source, table, request.options, keys)
