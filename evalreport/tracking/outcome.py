"""How the run of one config ended."""

import os
import traceback
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

from evalreport.core.errors import ConfigError, DataError, EvalReportError, ModelError, OutputError, WorkerError
from evalreport.results.envelope import Results

GATE_FAILED = 3
TRACEBACK_VARIABLE = "EVALREPORT_TRACEBACK"

_CAUSES = {
    ConfigError: "The config is wrong, or does not fit the data.",
    DataError: "The data could not be used.",
    ModelError: "A model could not be loaded or trained.",
    OutputError: "The report could not be drawn or written.",
    WorkerError: "A worker or the cluster failed.",
}


@dataclass(frozen=True)
class Failure:
    """An error, reduced to what is shown."""

    status: int
    message: str  # for the user's own log: it may quote a cell or a path
    cause: str  # for files that are passed on: it quotes nothing

    @classmethod
    def of(cls, error: Exception) -> Self:
        """Any exception, foreseen or not."""
        cause = next((cause for kind, cause in _CAUSES.items() if isinstance(error, kind)), "The run was not finished.")
        if isinstance(error, EvalReportError):
            status, message, hint = error.exit_status, str(error), ""
        elif isinstance(error, MemoryError):
            status, message, hint = 1, "Out of memory. Try fewer --jobs, or fewer rows or columns.", ""
        elif isinstance(error, OSError) and error.filename:
            status, message, hint = 1, f"{error.filename}: {error.strerror}.", ""
        else:
            status, message = 1, f"Unexpected {type(error).__name__}: {error}"
            hint = f"\nSet {TRACEBACK_VARIABLE}=1 to see where it happened."
        if os.environ.get(TRACEBACK_VARIABLE):
            hint = "\n" + "".join(traceback.format_exception(error)).rstrip()
        return cls(status, message + hint, cause)


@dataclass(frozen=True)
class Outcome:
    """A report that was written, or the reason why not. It has both if only the export failed."""

    config: Path
    name: str | None  # None if the config gives no usable one
    results: Results | None = None
    failure: Failure | None = None
    seconds: float = 0.0
    exported: list[str] = field(default_factory=list)  # a line on each file of `--export`

    @property
    def status(self) -> int:
        """The exit status, were this the only config."""
        if self.failure:
            return self.failure.status
        return GATE_FAILED if self.results and not self.results.passed else 0


def exit_status(statuses: Iterable[int]) -> int:
    """The first of 1, 2 and 3 that occurred."""
    return min(filter(None, statuses), default=0)
