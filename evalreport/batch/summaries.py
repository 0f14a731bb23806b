"""The files that `--junit` and `--markdown` ask for."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from evalreport.batch.folder import Folder
from evalreport.batch.outcome import Outcome
from evalreport.batch.ownership import SUMMARY_MARK, folded
from evalreport.errors import InputError
from evalreport.files import check_replaceable, write_atomically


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


def plan_summaries(
    junit_path: Path | None, markdown_path: Path | None, folder: Folder, names: Iterable[str]
) -> list[Summary]:
    """Those that were asked for, once it is clear that each has a path to itself."""
    if junit_path is None and markdown_path is None:
        return []
    from evalreport.batch.junit import junit
    from evalreport.batch.markdown import markdown

    asked = [("--junit", junit_path, junit), ("--markdown", markdown_path, markdown)]
    summaries = [Summary(option, path, content) for option, path, content in asked if path is not None]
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
