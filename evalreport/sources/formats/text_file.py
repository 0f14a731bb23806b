"""A text file as UTF-8."""

import codecs

import chardet

from evalreport.core.errors import DataError
from evalreport.core.spelling import quoted
from evalreport.sources.files.storage import File
from evalreport.sources.limits import MOST_ROW_BYTES, MOST_TEXT_BYTES, check_limit
from evalreport.sources.table import NoRowsError

_ENCODINGS = ["ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252"]
_ASSUMED = "The file was read as Windows-1252 text. If letters look wrong, set dataset.encoding."


def read_text(file: File, encoding: str | None) -> tuple[bytes, list[str]]:
    """The file's text in UTF-8, and a note if its encoding had to be assumed."""
    check_limit(file, file.size, MOST_TEXT_BYTES, "bytes of text", "Save it as Parquet.")
    with file.open() as stream:
        content = stream.read()
    if not content or content.isspace():
        raise NoRowsError(f"{file}: the file is empty.")
    used = (  # chardet names no encoding for text with many control characters, such as Hive's separator
        encoding or chardet.detect(content, include_encodings=_ENCODINGS, max_bytes=len(content))["encoding"] or "utf-8"
    )
    try:
        text = content.decode(used)
        del content, stream  # or the file would be in memory three times
        encoded = text.encode()
    except LookupError:
        raise DataError(f"{file}: dataset.encoding {quoted(used)} is unknown. Use a name such as cp1250.") from None
    except ValueError:
        raise DataError(f"{file}: this is not {used} text. Save it as UTF-8, or set dataset.encoding.") from None
    is_assumed = encoding is None and codecs.lookup(used).name == "cp1252"
    return encoded, [_ASSUMED] * is_assumed


def check_row_lengths(file: File, content: bytes) -> None:
    """Refuse a line that is too long. It steps from line end to line end as far as a row may reach."""
    start = 0
    while len(content) - start > MOST_ROW_BYTES:
        reach = start + MOST_ROW_BYTES
        end = content.rfind(b"\n", start, reach)
        if (end := end if end >= 0 else content.rfind(b"\r", start, reach)) < 0:
            line = 1 + (content.count(b"\n", 0, start) or content.count(b"\r", 0, start))
            remedy = "Shorten it, or save the table as Parquet."
            raise DataError(f"{file}:{line}: this row is past the limit of {MOST_ROW_BYTES:,} bytes. {remedy}")
        start = end + 1
