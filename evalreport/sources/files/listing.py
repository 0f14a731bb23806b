"""The files that a path, a folder or a glob names, each with the Hive partitions of its folders."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from pathlib import PurePosixPath
from urllib.parse import unquote

from evalreport.core.errors import DataError, did_you_mean
from evalreport.core.spelling import fold, natural_order
from evalreport.sources.arrays import from_texts
from evalreport.sources.files.storage import File, Storage
from evalreport.sources.limits import MOST_FILES, check_limit
from evalreport.sources.where import may_hold

_MAGIC = re.compile(r"[*?\[]")
_HIDDEN = ("_", ".", "~$")  # the last is a spreadsheet's lock
_NO_TABLE = re.compile(
    r"(readme|licen[sc]e)(\.txt)?|.*_\$folder\$|thumbs\.db|.*~|.*\.(bak|cfg|crc|crdownload|docx?|html?|ini|ipynb"
    r"|jpe?g|log|md5?|part(ial)?|pdf|png|py|rst|sh|sha256|sql|svg|tmp|toml|ya?ml)"
)
_REWRITTEN = "Its files hold rows that were since replaced or deleted. Export the table, or query it through database."
_TELLING_FOLDERS = {
    "_delta_log": f"this is a Delta Lake table. {_REWRITTEN}",
    ".hoodie": f"this is a Hudi table. {_REWRITTEN}",
    "_temporary": "it holds _temporary, so a job is still writing it, or failed. Run again once it is written in full.",
}
_NULL_PARTITION = "__HIVE_DEFAULT_PARTITION__"


def partitions(folders: Sequence[str]) -> dict[str, str]:
    """The columns and values that folders such as `month=2025-01` stand for."""
    pairs = (unquote(folder).partition("=") for folder in folders)
    return {name: "" if value == _NULL_PARTITION else value for name, equals, value in pairs if name and equals}


@dataclass
class Listing:
    """A walk through one storage. It stays out of the partitions that `where` rules out."""

    storage: Storage
    conditions: dict[str, list[str]]  # by folded column
    passed_over: int = 0  # files that are no tables
    ruled_out: set[str] = field(default_factory=set)  # the names of partitions
    _seen: set[str] = field(default_factory=set)

    def files(self, path: str, if_absent: str) -> list[File]:
        """In natural order. A name that exists is taken as it is, even if it looks like a pattern."""
        root, patterns = PurePosixPath(path), list[str]()
        while (found := self.storage.find(root.as_posix())) is None and _MAGIC.search(root.as_posix()):
            root, patterns = root.parent, [root.name, *patterns]
        if found is None:
            raise DataError(f"{self.storage.prefix}{path}: no such file. {self._hint(root) or if_absent}")
        files = {file.path: file for file in self._expand([found], patterns)}
        if not (files or self.ruled_out):
            hint = "" if found.is_folder and not patterns else self._hint(PurePosixPath(path)) or if_absent
            raise DataError(f"{self.storage.prefix}{path}: found no file that could hold a table. {hint}".rstrip())
        return [files[path] for path in natural_order(files)]

    def _expand(self, found: list[File], patterns: list[str]) -> Iterator[File]:
        for at, pattern in enumerate(patterns):
            folders = [each for each in found if each.is_folder]
            if pattern == "**":
                found = list(self._descend(folders, False)) if patterns[at + 1 :] else folders
            else:
                found = self._children(folders, pattern)
        yield from (each for each in found if not each.is_folder)
        yield from self._descend([each for each in found if each.is_folder], True)

    def _descend(self, folders: list[File], gives_files: bool) -> Iterator[File]:
        """All the files at any depth, or else all the folders. One that a link leads back to is entered once."""
        seen: set[str] = set()
        while new := {key: it for it in folders if (key := self.storage.identity(it)) not in seen}:
            seen |= new.keys()
            folders = list(new.values())
            children = self._children(folders, "*" if gives_files else "*/")
            yield from (each for each in children if not each.is_folder) if gives_files else folders
            folders = [each for each in children if each.is_folder]

    def _children(self, folders: list[File], pattern: str) -> list[File]:
        """What some folders hold that fits a pattern. One that ends in a slash fits folders only."""
        found = []
        for folder, children in zip(folders, self.storage.map(self.storage.children, folders), strict=True):
            for child in children:
                if child.is_folder and child.name in _TELLING_FOLDERS:
                    raise DataError(f"{folder}: {_TELLING_FOLDERS[child.name]}")
                if self._fits(child, pattern):
                    found.append(child)
                    self._seen.add(child.path)
            check_limit(folder, len(self._seen), MOST_FILES, "files and folders")
        return found

    def _fits(self, child: File, pattern: str) -> bool:
        name = child.name.lower()
        if pattern.endswith("/") and not child.is_folder:
            return False
        if not fnmatchcase(name, pattern.lower().removesuffix("/")):
            return False
        if name.startswith(_HIDDEN) and not pattern.startswith(_HIDDEN) and not (child.is_folder and "=" in name):
            return False
        if child.is_folder:
            return self._may_have_rows(child)
        is_passed_over = bool(_NO_TABLE.fullmatch(name)) and not _NO_TABLE.fullmatch(pattern.lower())
        self.passed_over += is_passed_over
        return not is_passed_over

    def _may_have_rows(self, folder: File) -> bool:
        for name, value in partitions([folder.name]).items():
            if fold(name) in self.conditions and not may_hold(from_texts([value]), self.conditions[fold(name)])[0]:
                self.ruled_out.add(folder.name)
                return False
        return True

    def _hint(self, path: PurePosixPath) -> str:
        folder = self.storage.find(path.parent.as_posix()) if path.parent.name or not self.storage.prefix else None
        beside = sorted(each.name for each in self.storage.children(folder)) if folder and folder.is_folder else []
        hint = did_you_mean(path.name, beside) if beside else ""
        return hint if hint.startswith("Did") else ""
