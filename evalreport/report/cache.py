"""The user's cache folder. All that it holds can be built again, so one that cannot be written costs only time."""

from contextlib import suppress
from pathlib import Path

from jinja2.bccache import Bucket, FileSystemBytecodeCache
from platformdirs import user_cache_path

from evalreport import __version__


def cache_folder() -> Path:
    """This version's folder."""
    folder = user_cache_path("evalreport", appauthor=False, version=__version__)
    with suppress(OSError):
        folder.mkdir(parents=True, exist_ok=True)
    return folder


class TemplateCache(FileSystemBytecodeCache):
    """Compiled templates."""

    def __init__(self) -> None:
        super().__init__(str(cache_folder()))

    def load_bytecode(self, bucket: Bucket) -> None:
        with suppress(OSError, EOFError):
            super().load_bytecode(bucket)

    def dump_bytecode(self, bucket: Bucket) -> None:
        with suppress(OSError):
            super().dump_bytecode(bucket)
