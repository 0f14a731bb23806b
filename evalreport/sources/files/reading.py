"""Every file that a config's `path` names, each as a table."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from evalreport.config.places import Place, StoreUrl, listed
from evalreport.core.display import plural
from evalreport.core.errors import DataError
from evalreport.core.spelling import fold, natural_order, quoted_list
from evalreport.sources.arrays import from_numpy, from_texts
from evalreport.sources.files.listing import Listing, partitions
from evalreport.sources.files.storage import DISK, File, Storage
from evalreport.sources.formats.catalogue import read_file
from evalreport.sources.guard import ServerError
from evalreport.sources.limits import check_size
from evalreport.sources.table import FIRST_CELLS, NoRowsError, Parts, Request, Table

IN_CONFIG = "A path in a config is relative to the config file."
_JOB_PART = re.compile(r"part-|[0-9]{6}_[0-9]")  # Spark and Hive write one for each task, with rows or without


@dataclass(frozen=True)
class Found:
    """The files of all the places, each once."""

    source: str  # for messages
    files: dict[File, dict[str, str]]  # each with its partitions
    notes: list[str]
    ruled_out: set[str]


class Finder:
    """Lists the places of one `path`."""

    def __init__(self, request: Request, resolve: Callable[[Path], Path], if_absent: str = IN_CONFIG) -> None:
        self._request, self._resolve, self._if_absent = request, resolve, if_absent
        self._stores: dict[tuple[str, str], Storage] = {}

    def find(self) -> Found:
        """The files that are there now."""
        files: dict[str, tuple[File, dict[str, str]]] = {}
        names, passed_over, ruled_out = [], 0, set[str]()
        for place in listed(self._request.options.path):
            storage, path = self._locate(place)
            listing = Listing(storage, self._request.conditions)
            try:
                found = listing.files(path, "Check its name." if storage.prefix else self._if_absent)
            except OSError as error:
                raise DataError(f"{error.filename or path}: cannot read it: {error.strerror or error}.") from None
            # The folders that lead to the config are no partitions, nor are those of a file that stands alone.
            above = max(len(path.split("/")) - len(place.parts), 0) if isinstance(place, Path) else 1
            is_alone = [file.path for file in found] == [path] and not isinstance(self._request.options.path, list)
            for file in found:
                folders = [] if is_alone else file.path.split("/")[above:-1]
                files.setdefault(storage.identity(file), (file, partitions(folders)))
            names.append(storage.prefix + path)
            passed_over, ruled_out = passed_over + listing.passed_over, ruled_out | listing.ruled_out
        notes = [f"Passed over {plural(passed_over, 'file')} of a kind that holds no table."] if passed_over else []
        source = names[0] + (f" and {len(names) - 1:,} more" if names[1:] else "")
        return Found(source, dict(files.values()), notes, ruled_out)

    def _locate(self, place: Place) -> tuple[Storage, str]:
        if not isinstance(place, StoreUrl):
            return DISK, self._resolve(place).as_posix()
        from evalreport.sources.files.stores import Store

        if (bucket := (place.store, place.parts[0])) not in self._stores:
            self._stores[bucket] = Store(place, self._request.options.timeout)
        return self._stores[bucket], "/".join(place.parts)


def read_files(request: Request, finder: Finder) -> Parts:
    """All the files, or an error: never some of them."""
    found = finder.find()
    if not found.files:
        partitions = quoted_list(natural_order(found.ruled_out))
        raise DataError(f"{found.source}: where rules out every partition. There are {partitions}.")
    with _unchanged(found, finder):
        tables = _read_all(found, request)
    notes = [f"Read {plural(len(tables), 'file')}."] if len(found.files) > 1 else []
    if empty := len(found.files) - len(tables):
        notes.append(f"Passed over {plural(empty, 'file')} with no rows.")
    return Parts(found.source, tables, notes + found.notes)


def _read_all(found: Found, request: Request) -> list[Table]:
    files, sizes = list(found.files), [0, 0]
    values = {name: [each.get(name) for each in found.files.values()] for name in found.files[files[0]]}
    scanned = [name for name, cells in values.items() if request.scans(name, cells[:FIRST_CELLS])]

    def read(file: File, request: Request) -> Table | None:
        try:
            table = read_file(file, request)
        except NoRowsError:
            if len(files) == 1:
                raise
            if not file.size and not _JOB_PART.match(file.name):
                raise DataError(
                    f"{file}: the file is empty, as a failed export leaves one. Replace or remove it."
                ) from None
            return None
        if len(files) > 1 and (table.columns or not table.header.names) and not table.size:
            return None
        table = _with_partitions(table, found.files[file], request)
        sizes[:] = sizes[0] + table.size, sizes[1] + table.size * len(table.columns)
        check_size(found.source, *sizes)
        return table

    request = replace(request, found=frozenset(map(fold, scanned)))
    for at, file in enumerate(files):
        if (first := read(file, request)) is not None:
            # The first file settles which columns are worth reading unasked, so that all give the same ones.
            settled = replace(request, scan=None, found=frozenset(map(fold, first.columns)))
            others = file.storage.map(lambda other: read(other, settled), files[at + 1 :])  # noqa: B023
            return [first, *(table for table in others if table is not None)]
    raise NoRowsError(f"{found.source}: none of its {len(files):,} files has a row to read.")


def _with_partitions(table: Table, values: dict[str, str], request: Request) -> Table:
    """A column of the file's own wins over a folder of its name."""
    if not (values := {name: value for name, value in values.items() if not table.header.find(name)}):
        return table
    header = table.header.extended(list(values))
    rows = from_numpy(np.zeros(table.size, np.int8))
    columns = {name: from_texts([value]).take(rows) for name, value in values.items() if request.wants(name)}
    return replace(table, header=header, columns=table.columns | columns)


@contextmanager
def _unchanged(found: Found, finder: Finder) -> Iterator[None]:
    """Refuse files that are written meanwhile. That is then also the cause of whatever else seemed wrong with them."""

    def check() -> None:
        now = finder.find().files
        if changed := [file for file in found.files if file not in now]:
            remedy = "Run again once it is written in full."
            raise DataError(f"{changed[0]}: the file changed while it was read. {remedy}")

    try:
        yield
    except DataError as error:
        if not isinstance(error, ServerError):
            check()
        raise
    check()
