"""A file, and the place that holds it."""

import os
import stat
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO, ClassVar, TypeVar

import pyarrow as pa

_Listed = TypeVar("_Listed")
_Mapped = TypeVar("_Mapped")


@dataclass(frozen=True)
class File:
    """A file or a folder, as it was when it was listed."""

    storage: "Storage"
    path: str
    is_folder: bool
    size: int = 0
    version: object = None  # changes when it is written

    def __str__(self) -> str:
        return self.storage.prefix + self.path

    @property
    def name(self) -> str:
        """Without its folder."""
        return self.path.rpartition("/")[2]

    def open(self) -> BinaryIO:
        """Its bytes as they are stored, for reading only."""
        return self.storage.open(self)

    def start(self, length: int) -> bytes:
        """Its first bytes."""
        with self.open() as stream:
            return stream.read(length)

    def for_arrow(self) -> pa.NativeFile:
        """Its bytes, in the form that pyarrow reads fastest."""
        is_native = isinstance(self.storage, Disk) and self.path.isprintable()
        return pa.OSFile(self.path) if is_native else pa.PythonFile(self.open(), "r")


class Storage(ABC):
    """Folders and files, by paths with forward slashes."""

    prefix = ""  # of its paths in messages
    threads: ClassVar[int]  # that are worth using at once

    @abstractmethod
    def find(self, path: str) -> File | None:
        """What is at a path, if anything."""

    @abstractmethod
    def children(self, folder: File) -> list[File]:
        """What a folder holds."""

    @abstractmethod
    def open(self, file: File) -> BinaryIO:
        """A file's bytes."""

    def identity(self, file: File) -> str:
        """The same for every path that leads to one file."""
        return str(file)

    def map(self, function: Callable[[_Listed], _Mapped], items: Iterable[_Listed]) -> list[_Mapped]:
        """The answers in order. The first error drops the calls that have not begun."""
        if min(len(items := list(items)), self.threads) < 2:
            return list(map(function, items))
        pool = ThreadPoolExecutor(self.threads)
        try:
            return list(pool.map(function, items))
        finally:
            pool.shutdown(wait=False, cancel_futures=True)


class Disk(Storage):
    """This machine's files."""

    threads = 1  # small files keep the interpreter busy, and pyarrow has threads of its own for large ones

    def find(self, path: str) -> File | None:
        try:
            status = os.stat(path or ".")  # noqa: PTH116 (a Path for each of many thousand files is slow)
        except (FileNotFoundError, NotADirectoryError):
            return None
        if stat.S_ISREG(status.st_mode):
            return File(self, path, False, status.st_size, (status.st_mtime_ns, status.st_ino))
        if stat.S_ISDIR(status.st_mode):
            return File(self, path, True)
        raise OSError(0, "it is neither a file nor a folder", path)

    def children(self, folder: File) -> list[File]:
        start = folder.path.removesuffix("/") + "/" if folder.path not in ("", ".") else ""
        paths = [start + name for name in os.listdir(folder.path or ".")]  # noqa: PTH208
        return [self._listed(path) for path in paths]

    def _listed(self, path: str) -> File:
        """A broken link or a socket is listed as a file, and fails only if it is to be read."""
        try:
            return self.find(path) or File(self, path, False)
        except OSError:
            return File(self, path, False)

    def open(self, file: File) -> BinaryIO:
        if file.version is None:
            raise OSError(0, "it is a broken link, or no regular file")
        return Path(file.path).open("rb")

    def identity(self, file: File) -> str:
        return os.path.realpath(file.path)


DISK = Disk()
