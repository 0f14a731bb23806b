"""A text file, perhaps compressed, as UTF-8."""

import codecs
import gzip
import io
import zlib
from pathlib import Path

from evalreport.data.limits import MOST_TEXT_BYTES, check_limit, most_unpacked_bytes
from evalreport.data.spelling import quoted
from evalreport.errors import DataError

_ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252"]


def read_text(path: Path, encoding: str | None) -> tuple[bytes, list[str]]:
    """The file's text in UTF-8, and a note if its encoding had to be assumed."""
    content = _unpacked(path)
    if not content or content.isspace():
        raise DataError(f"{path}: the file is empty.")
    if encoding is None and content.isascii() and b"\0" not in content[:4]:  # nothing to decode, and no copy to make
        return content, []
    used = encoding or _detect(content)
    try:
        text = content.decode(used).removeprefix("\ufeff").encode()
    except LookupError:
        raise DataError(f"{path}: dataset.encoding {quoted(used)} is unknown. Use a name such as cp1250.") from None
    except ValueError:
        raise DataError(f"{path}: this is not {used} text. Save it as UTF-8, or set dataset.encoding.") from None
    if encoding is None and codecs.lookup(used).name == "cp1252":
        return text, ["The file was read as Windows-1252 text. If letters look wrong, set dataset.encoding."]
    return text, []


def _detect(content: bytes) -> str:
    import chardet

    return chardet.detect(content, include_encodings=_ENCODINGS, max_bytes=len(content))["encoding"] or "utf-8"


def _unpacked(path: Path) -> bytes:
    size = path.stat().st_size
    check_limit(path, size, MOST_TEXT_BYTES, "bytes of text", "Save it as Parquet.")
    content = path.read_bytes()
    if not content.startswith(b"\x1f\x8b"):
        return content
    most, unpacked = most_unpacked_bytes(size), io.BytesIO()
    try:
        with gzip.open(path) as file:
            while unpacked.tell() <= most and (block := file.read(2**22)):
                unpacked.write(block)
    except (EOFError, zlib.error, gzip.BadGzipFile):
        raise DataError(f"{path}: the gzip file is damaged or cut short. Copy or export it again.") from None
    check_limit(
        path, unpacked.tell(), most, "unpacked bytes for a file of its size", "Unpack it, or save it as Parquet."
    )
    return unpacked.getvalue()
