"""A text file, perhaps compressed, as UTF-8."""

import codecs
import gzip
import io
import zlib
from pathlib import Path

import chardet

from evalreport.core.errors import DataError
from evalreport.core.spelling import quoted
from evalreport.sources.limits import MOST_TEXT_BYTES, check_limit, most_unpacked_bytes

_ENCODINGS = ["ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252"]
_ASSUMED = "The file was read as Windows-1252 text. If letters look wrong, set dataset.encoding."


def read_text(path: Path, encoding: str | None) -> tuple[bytes, list[str]]:
    """The file's text in UTF-8, and a note if its encoding had to be assumed."""
    content = _unpacked(path)
    if not content or content.isspace():
        raise DataError(f"{path}: the file is empty.")
    used = (  # chardet names no encoding for text with many control characters, such as Hive's separator
        encoding or chardet.detect(content, include_encodings=_ENCODINGS, max_bytes=len(content))["encoding"] or "utf-8"
    )
    try:
        text = content.decode(used)
        del content  # or the file would be in memory three times
        encoded = text.encode()
    except LookupError:
        raise DataError(f"{path}: dataset.encoding {quoted(used)} is unknown. Use a name such as cp1250.") from None
    except ValueError:
        raise DataError(f"{path}: this is not {used} text. Save it as UTF-8, or set dataset.encoding.") from None
    is_assumed = encoding is None and codecs.lookup(used).name == "cp1252"
    return encoded, [_ASSUMED] * is_assumed


def _unpacked(path: Path) -> bytes:
    size = path.stat().st_size
    check_limit(path, size, MOST_TEXT_BYTES, "bytes of text", "Save it as Parquet.")
    content, most = path.read_bytes(), most_unpacked_bytes(size)
    if not content.startswith(b"\x1f\x8b"):
        return content
    try:
        unpacked = gzip.GzipFile(fileobj=io.BytesIO(content)).read(most + 1)
    except (EOFError, zlib.error, gzip.BadGzipFile):
        raise DataError(f"{path}: the gzip file is damaged or cut short. Copy or export it again.") from None
    check_limit(path, len(unpacked), most, "unpacked bytes for a file of its size", "Unpack it, or save it as Parquet.")
    return unpacked
