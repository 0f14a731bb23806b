"""S3, Google Cloud Storage and Azure, through pyarrow. Only the environment says who asks, and which host."""

import io
import os
from datetime import timedelta
from typing import Any, BinaryIO
from urllib.parse import urlsplit

from pyarrow import fs

from evalreport.config.places import StoreUrl
from evalreport.core.errors import DataError
from evalreport.sources.files.storage import File, Storage
from evalreport.sources.guard import Guard

_PIECE_BYTES = 2**23  # each must arrive within the timeout
_BUFFER_BYTES = 2**18  # a file up to this size takes one request
_ATTEMPTS = 3


def _variable(*names: str) -> str | None:
    return next(filter(None, map(os.environ.get, names)), None)


def _s3(url: StoreUrl, seconds: float) -> Any:
    endpoint = _variable("AWS_ENDPOINT_URL_S3", "AWS_ENDPOINT_URL")
    return fs.S3FileSystem(
        region=_variable("AWS_REGION", "AWS_DEFAULT_REGION") if endpoint else fs.resolve_s3_region(url.parts[0]),
        endpoint_override=endpoint,
        connect_timeout=seconds / _ATTEMPTS,  # the process cannot end while the client is still trying
        request_timeout=max(seconds / _ATTEMPTS - 5, 1),  # it takes some seconds to notice a stall
        retry_strategy=fs.AwsStandardS3RetryStrategy(_ATTEMPTS),
    )


def _gcs(url: StoreUrl, seconds: float) -> Any:
    scheme, _, host = (_variable("STORAGE_EMULATOR_HOST") or "").rpartition("://")
    emulator = {"anonymous": True, "scheme": scheme or "http", "endpoint_override": host} if host else {}
    return fs.GcsFileSystem(retry_time_limit=timedelta(seconds=seconds / 2), **emulator)


def _azure(url: StoreUrl, seconds: float) -> Any:
    pairs = (pair.partition("=") for pair in (_variable("AZURE_STORAGE_CONNECTION_STRING") or "").split(";"))
    given = {name.strip(): value.strip() for name, _, value in pairs}
    account = given.get("AccountName") or _variable("AZURE_STORAGE_ACCOUNT_NAME", "AZURE_STORAGE_ACCOUNT")
    if account is None:
        raise DataError(f"{url}: set the environment variable AZURE_STORAGE_ACCOUNT_NAME to the storage account.")
    key = given.get("AccountKey") or _variable("AZURE_STORAGE_ACCOUNT_KEY", "AZURE_STORAGE_KEY")
    token = given.get("SharedAccessSignature") or _variable("AZURE_STORAGE_SAS_TOKEN")
    options = {"account_key": key} if key else {"sas_token": "?" + token.lstrip("?")} if token else {}
    endpoint, suffix = urlsplit(given.get("BlobEndpoint", "")), given.get("EndpointSuffix")
    for service in ("blob", "dfs"):
        if endpoint.netloc:  # an authority that starts with a dot follows the account's name
            authority = endpoint.netloc.replace(f"{account}.blob.", f".{service}.")
            options |= {f"{service}_storage_authority": authority, f"{service}_storage_scheme": endpoint.scheme}
        elif suffix:
            options[f"{service}_storage_authority"] = f".{service}.{suffix}"
    return fs.AzureFileSystem(account, **options)


_CLIENTS = {"s3": _s3, "gs": _gcs, "az": _azure}


class Store(Storage):
    """The objects of a bucket."""

    threads = 16

    def __init__(self, url: StoreUrl, seconds: float) -> None:
        self.prefix, self._seconds = f"{url.store}://", seconds
        self._client = Guard(url, seconds).call(_CLIENTS[url.store], url, seconds)

    def _guard(self, path: str) -> Guard:
        return Guard(self.prefix + path, self._seconds)

    def _file(self, info: Any) -> File:
        return File(
            self, info.path.removesuffix("/"), info.type == fs.FileType.Directory, info.size or 0, info.mtime_ns
        )

    def find(self, path: str) -> File | None:
        info = self._guard(path).call(self._client.get_file_info, path)
        if info.type == fs.FileType.File and not info.size and self.children(folder := File(self, path, True)):
            return folder  # some tools mark a folder by an empty object of its name
        return None if info.type == fs.FileType.NotFound else self._file(info)

    def children(self, folder: File) -> list[File]:
        # pyarrow shows a folder of GCS only if it has a marker object, so there folders are known by their files.
        selector = fs.FileSelector(folder.path, allow_not_found=True, recursive=self.prefix == "gs://")
        start, found = f"{folder.path}/", dict[tuple[str, bool], File]()
        for info in self._guard(folder.path).call(self._client.get_file_info, selector):
            name, slash, _ = info.path.removeprefix(start).partition("/")
            if name and info.path.startswith(start):
                file = File(self, start + name, True) if slash else self._file(info)
                found[name, file.is_folder] = file
        return [it for (name, _), it in found.items() if it.is_folder or it.size or (name, True) not in found]

    def open(self, file: File) -> BinaryIO:
        guard = self._guard(file.path)
        return io.BufferedReader(_Download(guard.call(self._client.open_input_file, file.path), guard), _BUFFER_BYTES)


class _Download(io.RawIOBase):
    """An object, of which only the ranges that are read are fetched."""

    def __init__(self, remote: Any, guard: Guard) -> None:
        self._remote, self._guard, self._at = remote, guard, 0
        self._size: int = remote.size()

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        self._at = offset + (0, self._at, self._size)[whence]
        return self._at

    def readinto(self, buffer: Any) -> int:
        length = max(min(len(buffer), _PIECE_BYTES, self._size - self._at), 0)
        buffer[:length] = self._guard.call(self._fetch, length) if length else b""
        self._at += length
        return length

    def readall(self) -> bytes:
        return b"".join(iter(lambda: self.read(_PIECE_BYTES), b""))

    def _fetch(self, length: int) -> bytes:
        piece: bytes = self._remote.read_at(length, self._at)
        if len(piece) != length:
            raise OSError("The download was cut short.")
        return piece
