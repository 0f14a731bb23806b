"""Which reports' last runs failed, so that the index does not pass an old page off as today's."""

import hashlib
import os
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

import msgspec

from evalreport.config.values import usable_name
from evalreport.core.errors import OutputError
from evalreport.core.files import write_atomically
from evalreport.tracking.outcome import Outcome
from evalreport.tracking.output.owners import rival
from evalreport.tracking.output.paths import FAILURE_SUFFIX, Folder


class FailedRun(msgspec.Struct):
    """It quotes nothing, since the folder is passed on."""

    cause: str
    at: str


def now() -> str:
    """UTC, in ISO 8601."""
    return datetime.now(UTC).isoformat(timespec="seconds")


def record_outcome(folder: Folder, outcome: Outcome) -> None:
    """Mark a failed report. A config too broken to give its name is charged to the name that it had last time."""
    before = _last_name(folder, outcome.config)
    if (name := outcome.name or before) is None:
        return
    if not (outcome.config.is_file() or folder.results(name).is_file()):  # a mistyped path
        return
    if rival(folder, name, outcome.config):  # the report is another config's, which did not fail
        return
    with suppress(OSError, OutputError):  # the failure may be that nothing can be written, which is already reported
        if outcome.failure:
            write_atomically(folder.failure(name), msgspec.json.encode(FailedRun(outcome.failure.cause, now())))
        if name != before:
            write_atomically(_name_file(folder, outcome.config), name.encode())
            if before and not folder.results(before).exists():  # a row that nothing would ever clear
                folder.failure(before).unlink(missing_ok=True)


def failed_runs(folder: Folder) -> dict[str, FailedRun]:
    """By the name of the report."""
    failed = {}
    for path in folder.state.glob(f"*{FAILURE_SUFFIX}"):
        with suppress(OSError, msgspec.DecodeError):  # a run that has just succeeded removes its record
            failed[path.stem] = msgspec.json.decode(path.read_bytes(), type=FailedRun)
    return failed


def _last_name(folder: Folder, config: Path) -> str | None:
    try:
        return usable_name(_name_file(folder, config).read_bytes().decode(errors="replace"))
    except OSError:
        return usable_name(config.stem)


def _name_file(folder: Folder, config: Path) -> Path:
    """Named for a hash of the config's path, which may hold a user's name."""
    return folder.state / f"{hashlib.sha256(os.fsencode(config.resolve())).hexdigest()[:16]}.name"
