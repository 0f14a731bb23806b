"""The history folder of one report: a results file for each run, never changed once written.

A file is named for its place in the order, its time and its verdict, as `000012-20270102T031500Z-failed.json`. So the
order survives a wrong clock, and the last run that passed is found without opening the failed ones after it.
"""

import os
import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from msgspec.structs import replace

from evalreport.core.errors import DataError
from evalreport.results.envelope import Results, Run
from evalreport.results.reading import NewerFormat, read_results
from evalreport.results.tracking import History
from evalreport.tracking.history.changes import describe_history, has_max_drop, may_be_reference, trend
from evalreport.tracking.history.reference import Past

TREND_RUNS = 60  # this one included
TREND_BYTES = 40_000_000  # of files read for the trend. Only runs with thousands of classes or slices reach it.
USUAL_RUNS = 15  # that passed, by which the usual rows are known
MOST_NAMED = 5
_FAILED = "-failed.json"


class Archive:
    """The runs on file, opened only as they are needed."""

    def __init__(self, folder: Path, known_runs: int = 0) -> None:
        """`known_runs` is how many there have been, by the report beside the history."""
        self.folder, self.known_runs = folder, known_runs
        names = os.listdir(folder) if folder.is_dir() else []  # noqa: PTH208 (a Path for each of thousands is slow)
        self.names = sorted((name for name in names if name.endswith(".json") and name[0] != "."), key=_place)
        self._read: dict[str, Run | DataError] = {}

    def past(self, needs_reference: bool) -> Past:
        """What the gates compare with. Without `max_drop`, only a recent accepted run counts as a reference."""
        passed = list(self._passed())[::-1]
        if needs_reference:
            found = self._reference()
            return Past(None, found, [*passed]) if isinstance(found, str) else Past(found, None, [*passed])
        return Past(next((run for run in passed if run.accepted), None), None if passed else self._gap(), [*passed])

    def precedent(self, sliced: bool) -> tuple[dict[str, str], dict[str, list[float]]]:
        """The roles that the last runs found, and the bins that each column last had. Runs that passed count first."""
        passed = self._passed()
        last = [*islice(passed, 1), *(run for name in self.names[-1:] if isinstance(run := self._run(name), Run))]
        roles = {role: getattr(run.split, role) for run in last[::-1] for role in run.data.found}
        runs = [*last[:1], *(passed if sliced else []), *last[1:]]
        return roles, {column: edges for run in runs[::-1] for column, edges in run.bins.items()}

    def _passed(self) -> Iterator[Run]:
        """The latest runs that failed no gate, newest first, back to one that was accepted."""
        for name in islice((name for name in reversed(self.names) if not name.endswith(_FAILED)), USUAL_RUNS):
            if isinstance(run := self._run(name), Run) and may_be_reference(run):
                yield run
                if run.accepted:
                    return

    def _reference(self) -> Run | str | None:
        """The last run that passed a `max_drop` gate or was accepted, however long ago; or a clause on why it is lost.

        A run without that gate may hold a regression. It stands in only if there is no such run, and then one from
        before the gate first failed is preferred.
        """
        stand_in, wants_earlier = None, True
        for name in reversed(self.names):
            if name.endswith(_FAILED):
                wants_earlier = wants_earlier or (isinstance(run := self._run(name), Run) and has_max_drop(run))
            elif isinstance(run := self._run(name), DataError):
                return f"{self._shown(name)} cannot be read"
            elif may_be_reference(run):
                if run.accepted or has_max_drop(run):
                    return run
                if wants_earlier:
                    stand_in, wants_earlier = run, False
        return (self._gap() if wants_earlier else None) or stand_in

    def _gap(self) -> str | None:
        is_short = self._last_number() > sum(_place(name)[0] > 0 for name in self.names)
        return f"a file is missing from {self._shown('')}" if is_short else None

    def history(self, results: Results, past: Past) -> History:
        """A new run among those on file."""
        recent = self._recent(self.names)
        notes = [*self._unreadable(), *filter(None, [past.hint])]
        if self.known_runs and not self.names:
            notes.append(f"This report has run before, but {self._shown('')} is empty or gone.")
        return describe_history(results, recent, len(self.names), notes, past.reference)

    def entry(self, results: Results) -> tuple[Path, bytes]:
        """The file for a new run. It leaves out the trend, which `with_trend` finds again in the files before it."""
        name = f"{self._last_number() + 1:06}-{stamp(results)}{'.json' if may_be_reference(results) else _FAILED}"
        history = results.history and replace(results.history, trend=[])
        return self.folder / name, replace(results, history=history).to_json()

    def with_trend(self, results: Results, name: str) -> Results:
        """The run in the file `name`, as it was when its page was first drawn."""
        if results.history is None or results.history.trend:
            return results
        in_place = self.folder.name == results.name  # a file that was copied elsewhere is drawn on its own
        earlier = self._recent([other for other in self.names if in_place and _place(other) < _place(name)])
        return replace(results, history=replace(results.history, trend=trend(results, earlier)))

    def _last_number(self) -> int:
        return _place(self.names[-1])[0] if self.names else self.known_runs

    def _recent(self, names: list[str]) -> list[Run]:
        runs: list[Run] = []
        size = 0
        for name in reversed(names[-(TREND_RUNS - 1) :]):
            if isinstance(run := self._run(name), Run):
                runs.append(run)
                if (size := size + (self.folder / name).stat().st_size) > TREND_BYTES:
                    break
        return runs[::-1]

    def _run(self, name: str) -> Run | DataError:
        if name not in self._read:
            try:
                self._read[name] = read_results(self.folder / name, Run)
            except DataError as error:
                self._read[name] = error
        return self._read[name]

    def _unreadable(self) -> list[str]:
        notes = [
            f"{self._shown(name)} {'is from a newer evalreport' if isinstance(run, NewerFormat) else 'is damaged'}. "
            "It was left alone, and is not in the trend."
            for name, run in self._read.items()
            if isinstance(run, DataError)
        ]
        more = len(notes) - MOST_NAMED
        return notes[:MOST_NAMED] + ([f"More history files that cannot be read: {more}."] if more > 0 else [])

    def _shown(self, name: str) -> str:
        """A file as seen from the output folder, since notes reach the page."""
        return f"history/{self.folder.name}/{name}".encode(errors="replace").decode()


def stamp(results: Results) -> str:
    """The time of a run, as part of a file name."""
    return f"{re.sub(r'[^0-9T]', '', results.created[:19])}Z"


def _place(name: str) -> tuple[int, str]:
    """Files that were named by someone else come before all of ours."""
    numbered = re.match(r"([0-9]{6,12})-[0-9]{8}T", name)
    return int(numbered[1]) if numbered else 0, name
