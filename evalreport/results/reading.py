"""Reading a results file, whole or in part."""

from pathlib import Path
from typing import Any, TypeVar

import msgspec

from evalreport.core.errors import DataError
from evalreport.results.envelope import SCHEMA_VERSION, Results, Run, whole_results
from evalreport.results.upgrades import upgrade

RunKind = TypeVar("RunKind", bound=Run)


class NewerFormat(DataError):
    """A results file was written by a later version of evalreport."""


class _Version(msgspec.Struct):
    schema_version: int


def read_results(path: Path, kind: type[RunKind]) -> RunKind:
    """The run in a file. Raises `DataError`, or its kind `NewerFormat`."""
    try:
        content = path.read_bytes()
    except OSError as error:
        raise DataError(f"{path}: cannot read the results: {error.strerror}.") from None
    decoded: Any = whole_results() if kind is Results else kind
    try:
        text = content.decode("utf-8-sig")
        try:
            run: RunKind = msgspec.json.decode(text, type=decoded)
        except msgspec.ValidationError:  # a later format need not have this one's fields
            _check_version(path, msgspec.json.decode(text, type=_Version).schema_version)
            raise
        _check_version(path, run.schema_version)
        if not (run.leaderboard and run.listed and set(run.listed) <= set(run.metric_info)):
            raise ValueError("it lacks its models or metrics")
    except (msgspec.DecodeError, ValueError, RecursionError) as error:
        raise DataError(f"{path}: this is not a results file of evalreport, or it is damaged ({error}).") from None
    upgrade(run)
    return run


def owner_of(path: Path) -> str | None:
    """The name of the report whose whole results a file holds, if any. Raises `NewerFormat`."""
    try:
        return read_results(path, Run).name if path.is_file() else None
    except NewerFormat:
        raise
    except DataError:
        return None


def _check_version(path: Path, version: int) -> None:
    if version > SCHEMA_VERSION:
        raise NewerFormat(
            f"{path}: its schema_version is {version}, and this evalreport reads up to version {SCHEMA_VERSION}. "
            "It is from a newer evalreport: upgrade to use it."
        )
