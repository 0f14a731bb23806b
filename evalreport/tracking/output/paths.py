"""The output folder: where each file goes, and the locks that let runs share it."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from evalreport.core.errors import DataError, OutputError
from evalreport.core.files import PAGE_MARK, check_replaceable, is_marked, writing
from evalreport.results.envelope import Run
from evalreport.results.reading import read_results
from evalreport.tracking.output.replacing import check_not_inputs, check_results_replaceable, folded

LOCK_SECONDS = 600
FAILURE_SUFFIX = ".failed"


@dataclass(frozen=True)
class Folder:
    """The value of `--out`."""

    path: Path

    @property
    def index(self) -> Path:
        return self.path / "index.html"

    @property
    def state(self) -> Path:
        """Locks, each report's config, and the records of failed runs."""
        return self.path / ".evalreport"

    def page(self, name: str) -> Path:
        return self.path / f"{name}.html"

    def results(self, name: str) -> Path:
        return self.path / f"{name}.json"

    def history(self, name: str) -> Path:
        return self.path / "history" / name

    def failure(self, name: str) -> Path:
        """A file that exists while the last run of `name` is one that failed."""
        return self.state / f"{name}{FAILURE_SUFFIX}"

    def owner(self, name: str) -> Path:
        """A file that says which config wrote `name` last."""
        return self.state / f"{name}.config"

    def known_runs(self, name: str) -> int:
        """How many runs the report that stands here has had, whatever is left of its history."""
        try:
            history = read_results(self.results(name), Run).history
        except DataError:
            return int(self.owner(name).is_file() and self.page(name).is_file())
        return history.runs + 1 if history else 0  # results saved from Python have none

    def check_index(self) -> None:
        """Refuse a folder whose index.html is someone else's."""
        check_replaceable(self.index, PAGE_MARK, "choose another folder with --out")

    def has_run(self, name: str) -> bool:
        """Whether a report of this name has been written here."""
        return self.history(name).is_dir() or is_marked(self.page(name), PAGE_MARK)

    def check_report(self, name: str, inputs: Iterable[Path] = ()) -> None:
        """Refuse a report that would replace an input or someone else's file."""
        remedy = "choose another --out folder or another name"
        with writing(self.path):
            check_not_inputs([self.page(name), self.results(name), self.index], inputs, remedy)
            check_results_replaceable(self.results(name), name, remedy, self.has_run(name))
        check_replaceable(self.page(name), PAGE_MARK, remedy)

    @contextmanager
    def locked(self, name: str) -> Iterator[None]:
        """Take turns at a report or at "index", which no report may be named. A killed run's lock ends with it."""
        from filelock import FileLock, Timeout

        with writing(self.state):
            self.state.mkdir(exist_ok=True)
            try:
                held = FileLock(self.state / f"{folded(name)}.lock").acquire(LOCK_SECONDS, poll_interval=0.02)
            except Timeout:
                raise OutputError(f"{self.path}: another run has been writing {name} for {LOCK_SECONDS} s.") from None
        with held:
            yield
