"""The files that `--junit` and `--markdown` ask for."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from evalreport.core.errors import InputError
from evalreport.core.files import check_replaceable, is_marked, write_atomically, writing
from evalreport.tracking.outcome import Failure, Outcome
from evalreport.tracking.output.paths import Folder
from evalreport.tracking.output.replacing import SUMMARY_MARK, folded


@dataclass(frozen=True)
class Summary:
    """One of them."""

    option: str
    path: Path
    content: Callable[[Sequence[Outcome]], bytes]

    def check(self) -> None:
        """Refuse a path that holds someone else's file."""
        check_replaceable(self.path, SUMMARY_MARK.encode(), f"give {self.option} another file")

    def write(self, outcomes: Sequence[Outcome]) -> None:
        """Write the file."""
        self.check()
        write_atomically(self.path, self.content(outcomes))


def withdraw_summaries(junit_path: Path | None, markdown_path: Path | None) -> None:
    """Put a failure in the place of an earlier run's files, which would pass for this one's if it never ended."""
    unfinished = Failure(1, "", "The run has not finished: it is still going, or was stopped, or failed to start.")
    for summary in _asked_for(junit_path, markdown_path):
        with writing(summary.path):
            if is_marked(summary.path, SUMMARY_MARK.encode()):
                summary.write([Outcome(Path("evalreport"), None, failure=unfinished)])


def _asked_for(junit_path: Path | None, markdown_path: Path | None) -> list[Summary]:
    if junit_path is None and markdown_path is None:
        return []
    from evalreport.tracking.ci.junit import junit
    from evalreport.tracking.ci.markdown import markdown

    asked = [("--junit", junit_path, junit), ("--markdown", markdown_path, markdown)]
    return [Summary(option, path, content) for option, path, content in asked if path is not None]


def plan_summaries(
    junit_path: Path | None, markdown_path: Path | None, folder: Folder, names: Iterable[str]
) -> list[Summary]:
    """Those that were asked for, once it is clear that each has a path to itself."""
    if not (summaries := _asked_for(junit_path, markdown_path)):
        return []
    reports = [path for name in names for path in (folder.page(name), folder.results(name))]
    taken = {_identity(path) for path in (folder.path, folder.index, *reports)}
    for summary in summaries:
        if _identity(summary.path) in taken:
            raise InputError(f"{summary.option} {summary.path}: another output goes there. Give it a file of its own.")
        taken.add(_identity(summary.path))
        summary.check()
    return summaries


def _identity(path: Path) -> str:
    return folded(str(path.resolve()))
