"""Draws pages in a process of their own, which warms up while the caller trains and measures."""

import os
import pickle
import subprocess
import sys
import tempfile
from contextlib import suppress
from pathlib import Path
from types import TracebackType
from typing import IO, Self, cast

from evalreport.errors import EvalReportError, OutputError
from evalreport.results import Results


class Renderer:
    """A drawing process, started at once and good for many pages, one at a time.

    vl-convert holds the GIL, takes 0.4 s to wake, and can abort its process, so a thread would not do.
    """

    def __init__(self, static: bool = False) -> None:
        self._static = static
        self._start()

    def page(self, results: Results, template: Path | None = None) -> str:
        """The report as one HTML file. `template` is a folder of the user's templates."""
        if self._process.poll() is not None:
            self.close()
            self._start()
        try:
            pickle.dump((results.to_json(), template and Path(template).absolute()), self._requests)
            self._requests.flush()
            answer: str | EvalReportError = pickle.load(self._answers)
        except (OSError, EOFError, pickle.UnpicklingError):
            raise OutputError(f"The page of {results.name} could not be drawn: {self._last_words()}") from None
        except BaseException:  # after an interrupt, the answer on its way would be taken for the next page's
            self.close()
            raise
        if isinstance(answer, EvalReportError):
            raise answer
        return answer

    def close(self) -> None:
        """End the process."""
        self._process.kill()
        self._process.wait()
        for stream in (self._requests, self._answers, self._log):
            with suppress(OSError):
                stream.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, trace: TracebackType | None
    ) -> None:
        self.close()

    def _start(self) -> None:
        self._log = tempfile.TemporaryFile()  # noqa: SIM115 (it lives as long as the process)
        self._process = subprocess.Popen(
            # It imports from where this process does, and with -P from nowhere else.
            [sys.executable, "-P", "-m", "evalreport.report.serve", "static" if self._static else "interactive"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._log,
            env=os.environ | {"PYTHONPATH": os.pathsep.join(map(str, sys.path))},
        )
        self._requests = cast(IO[bytes], self._process.stdin)
        self._answers = cast(IO[bytes], self._process.stdout)

    def _last_words(self) -> str:
        """Why the process ended."""
        status = self._process.wait()
        self._log.seek(0)
        lines = self._log.read().decode(errors="replace").strip().splitlines()
        return lines[-1] if lines else f"the drawing process ended with status {status}."


def render_page(results: Results, *, static: bool = False, template: Path | None = None) -> str:
    """The report as one HTML file. `static` leaves the scripts out."""
    with Renderer(static) as renderer:
        return renderer.page(results, template)
