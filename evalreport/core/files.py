"""Writing files so that, whatever happens meanwhile, each is the old whole file or the new whole file."""

import os
import shutil
import tempfile
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

from evalreport.core.errors import InputError, OutputError

PAGE_MARK = b'<meta name="generator" content="evalreport">'
MARK_WITHIN = 1024
PARTIAL = ".evalreport-partial"
ABANDONED_SECONDS = 3600
RETRY_SECONDS = (0.05, 0.1, 0.2, 0.4, 0.8, 1.6)


@contextmanager
def writing(path: Path) -> Iterator[None]:
    """Report the operating system's refusals as errors of ours that name `path`."""
    try:
        yield
    except OSError as error:
        raise OutputError(f"{path}: cannot write: {error.strerror or error}.") from None


def is_marked(path: Path, mark: bytes) -> bool:
    """Whether a path is a file of ours: one with `mark` near its start."""
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return mark in file.read(MARK_WITHIN)


def check_replaceable(path: Path, mark: bytes | None, remedy: str) -> None:
    """Refuse a path that holds anything but an empty file, or one of ours."""
    with writing(path):
        is_vacant = not path.stat().st_size if path.is_file() else not os.path.lexists(path)
        if not (is_vacant or (mark and is_marked(path, mark))):
            raise InputError(f"{path}: evalreport did not write this, and will not replace it. Move it, or {remedy}.")


def check_writable(folder: Path) -> None:
    """Make a folder, and fail now rather than after training if it takes no files."""
    with writing(folder):
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()


def write_atomically(path: str | Path, content: bytes) -> None:
    """Write one file, making its folder if need be."""
    write_together({Path(path): content})


def write_together(contents: Mapping[Path, bytes]) -> None:
    """Write several files. None is replaced until all are on the disk, so a full disk leaves the old set as it was."""
    targets = {path: path.resolve() for path in contents}  # a link stays a link
    partials = {path: target.with_name(f".{os.urandom(8).hex()}{PARTIAL}") for path, target in targets.items()}
    try:
        for path, content in contents.items():
            with writing(path):
                _stage(partials[path], content, targets[path])
        for path, partial in partials.items():
            with writing(path):
                _replace(partial, targets[path])
    finally:
        for partial in partials.values():
            with suppress(OSError):
                partial.unlink()


def remove_abandoned(folder: Path) -> None:
    """Remove the partial files that killed runs left. Recent ones may belong to a run that is still going."""
    for partial in folder.glob(f".*{PARTIAL}"):
        with suppress(OSError):
            if time.time() - partial.stat().st_mtime > ABANDONED_SECONDS:
                partial.unlink()


def _replace(partial: Path, target: Path) -> None:
    """Windows refuses while another process, such as a run that draws the index, has the target open."""
    for seconds in RETRY_SECONDS:
        with suppress(PermissionError):
            partial.replace(target)
            return
        time.sleep(seconds)
    partial.replace(target)


def _stage(partial: Path, content: bytes, target: Path) -> None:
    if target.exists() and not target.is_file():
        raise OSError("it is not a regular file")
    partial.parent.mkdir(parents=True, exist_ok=True)
    with partial.open("xb") as file:
        if target.exists():
            shutil.copymode(target, partial)
        file.write(content)
        file.flush()
        os.fsync(file.fileno())
