"""The index of an output folder. It is made afresh from the files there, so no run can lose another's row."""

from collections.abc import Iterator

from evalreport.core.errors import DataError
from evalreport.core.files import remove_abandoned, write_atomically
from evalreport.report import render_index
from evalreport.report.index import IndexEntry
from evalreport.results.envelope import Run
from evalreport.results.reading import read_results
from evalreport.results.tracking import History
from evalreport.tracking.headline import gate_tally, headline, headline_change
from evalreport.tracking.history.changes import gates_passed
from evalreport.tracking.output.failures import failed_runs, now
from evalreport.tracking.output.paths import Folder


def prepare_index() -> None:
    """Load what drawing an index needs, so that it takes no time later."""
    render_index([], now())


def write_index(folder: Folder) -> None:
    """Draw the index from what is in the folder now."""
    with folder.locked("index"):
        folder.check_index()
        write_atomically(folder.index, render_index(index_entries(folder), now()).encode())
        remove_abandoned(folder.path)
        remove_abandoned(folder.state)


def index_entries(folder: Folder) -> list[IndexEntry]:
    """A row for each report, and for each config that has only ever failed."""
    entries = {entry.name: entry for entry in _reports(folder)}
    for name, failed in failed_runs(folder).items():
        entry = entries.setdefault(name, IndexEntry(name=name))
        entry.error, entry.failed_at = failed.cause, failed.at
    return [entries[name] for name in sorted(entries)]


def _reports(folder: Folder) -> Iterator[IndexEntry]:
    for path in folder.path.glob("*.json"):
        if folder.page(path.stem).is_file():  # other JSON files may be large, and are not opened
            try:
                yield _entry(path.stem, read_results(path, Run))
            except DataError:
                if folder.history(path.stem).is_dir():
                    yield IndexEntry(name=path.stem, error="Its results file is damaged, or from a newer evalreport.")


def _entry(name: str, run: Run) -> IndexEntry:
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
        idle_gates=gate_tally(run) if passed and not all(gate.compared for gate in run.gates) else None,
        longer=next(((since, it) for since, it in history.longer_view(model, metric) if it.model == model), None),
    )
