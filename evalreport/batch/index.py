"""The index of an output folder. It is made afresh from the files there, so no run can lose another's row."""

from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime

import msgspec

from evalreport.analysis.history import PastRun, gates_passed
from evalreport.batch.digest import headline, headline_change
from evalreport.batch.folder import FAILURE_SUFFIX, Folder
from evalreport.batch.outcome import Outcome
from evalreport.batch.results_file import read_results
from evalreport.errors import DataError, OutputError
from evalreport.files import remove_abandoned, write_atomically
from evalreport.report import render_index
from evalreport.report.index import IndexEntry
from evalreport.results import History


class _FailureRecord(msgspec.Struct):
    cause: str
    at: str


def record_failure(folder: Folder, outcome: Outcome) -> None:
    """Have the index show that a config's last run failed, until one succeeds."""
    name, failure = outcome.name, outcome.failure
    if name and failure and (outcome.config.is_file() or folder.results(name).is_file()):  # else a mistyped path
        with suppress(OutputError):  # the failure may be that nothing can be written, which is already reported
            write_atomically(folder.failure(name), msgspec.json.encode(_FailureRecord(failure.cause, _now())))


def prepare_index() -> None:
    """Load what drawing an index needs, so that it takes no time later."""
    render_index([], _now())


def write_index(folder: Folder) -> None:
    """Draw the index from what is in the folder now."""
    with folder.locked("index"):
        folder.check_index()
        write_atomically(folder.index, render_index(index_entries(folder), _now()).encode())
        remove_abandoned(folder.path)
        remove_abandoned(folder.state)


def index_entries(folder: Folder) -> list[IndexEntry]:
    """A row for each report, and for each config that has only ever failed."""
    entries = {entry.name: entry for entry in _reports(folder)}
    for path in folder.state.glob(f"*{FAILURE_SUFFIX}"):
        with suppress(OSError, msgspec.DecodeError):  # a run that has just succeeded removes its record
            record = msgspec.json.decode(path.read_bytes(), type=_FailureRecord)
            entry = entries.setdefault(path.stem, IndexEntry(name=path.stem))
            entry.error, entry.failed_at = record.cause, record.at
    return [entries[name] for name in sorted(entries)]


def _reports(folder: Folder) -> Iterator[IndexEntry]:
    for path in folder.path.glob("*.json"):
        if folder.page(path.stem).is_file():  # other JSON files may be large, and are not opened
            try:
                yield _entry(path.stem, read_results(path, PastRun))
            except DataError:
                if folder.history(path.stem).is_dir():
                    yield IndexEntry(name=path.stem, error="Its results file is damaged, or from a newer evalreport.")


def _entry(name: str, run: PastRun) -> IndexEntry:
    model, metric, history = run.leaderboard[0], run.listed[0], run.history or History(runs=0)
    passed = gates_passed(run)
    return IndexEntry(
        name=name,
        title=run.title,
        created=run.created,
        model=model,
        metric=run.metric_info[metric].title,
        estimate=headline(run),
        change=headline_change(run),
        trend=[point.values[model][0] if model in point.values else None for point in history.trend],
        gates=None if passed is None else "passed" if passed else "failed",
        failed_gates=[gate.message for gate in run.gates if not gate.passed],
    )


def _now() -> str:
    return datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
