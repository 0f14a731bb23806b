"""Compressed files, which read as the file inside them."""

import io
from dataclasses import dataclass
from typing import BinaryIO

import pyarrow as pa

from evalreport.core.errors import DataError
from evalreport.sources.files.storage import File
from evalreport.sources.limits import check_limit, most_unpacked_bytes

_SIGNATURES = {
    "gzip": (b"\x1f\x8b",),
    "bz2": tuple(b"BZh%d1AY" % level for level in range(1, 10)),
    "zstd": (b"\x28\xb5\x2f\xfd",),
    "lz4": (b"\x04\x22\x4d\x18",),
}


def unpacked(file: File, start: bytes) -> File:
    """The file inside one that starts so, or that file itself."""
    codec = next((codec for codec, signatures in _SIGNATURES.items() if start.startswith(signatures)), None)
    codec = codec or ("brotli" if file.name.lower().endswith(".br") else None)  # which has no signature
    return _Packed(file.storage, file.path, False, file.size, file.version, codec) if codec else file


@dataclass(frozen=True)
class _Packed(File):
    codec: str = ""

    def start(self, length: int) -> bytes:
        return self._unpack(length)

    def open(self) -> BinaryIO:
        most = most_unpacked_bytes(self.size)
        content = self._unpack(most + 1)
        check_limit(
            self, len(content), most, "unpacked bytes for a file of its size", "Unpack it, or save it as Parquet."
        )
        return io.BytesIO(content)

    def for_arrow(self) -> pa.NativeFile:
        return pa.BufferReader(self.open().read())

    def _unpack(self, length: int) -> bytes:
        with super().open() as stream:
            try:
                return bytes(pa.input_stream(stream, compression=self.codec).read(length))
            except OSError:
                remedy = "Copy or export it again."
                raise DataError(f"{self}: the {self.codec} file is damaged or cut short. {remedy}") from None
