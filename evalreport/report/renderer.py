"""Draws pages in a process of their own, which warms up while the caller trains and measures."""

import tempfile
from pathlib import Path
from typing import Self

from evalreport.core.errors import EvalReportError, OutputError
from evalreport.results.envelope import Results
from evalreport.workers.process import Died, Process


class Renderer:
    """A drawing process, started at once and good for many pages, one at a time.

    vl-convert holds the GIL, takes 0.4 s to wake, and can abort its process, so a thread would not do.
    """

    def __init__(self, static: bool = False) -> None:
        self._static = static
        self._start()

    def page(self, results: Results, template: Path | None = None) -> str:
        """The report as one HTML file. `template` is a folder of the user's templates."""
        if not self._process.is_alive:
            self.close()
            self._start()
        try:
            return str(self._process.call(_draw, results, self._static, template and Path(template).absolute()))
        except Died as death:
            self._log.seek(0)
            why = (
                self._log.read().decode(errors="replace").strip() or f"the drawing process ended with {death}."
            ).splitlines()[-1]
        except EvalReportError:
            raise
        except Exception as error:
            why = f"{type(error).__name__}: {error}"
        raise OutputError(f"The page of {results.name} could not be drawn: {why}")

    def close(self) -> None:
        """End the process."""
        self._process.kill()
        self._log.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def _start(self) -> None:
        self._log = tempfile.TemporaryFile()  # noqa: SIM115 (it lives as long as the process)
        self._process = Process("evalreport.report.warm_up:warm_up", "static" * self._static, log=self._log)


def _draw(results: Results, static: bool, template: Path | None) -> str:
    from evalreport.report.page import draw_page

    return draw_page(results, static, template)


def render_page(results: Results, *, static: bool = False, template: Path | None = None) -> str:
    """The report as one HTML file. `static` leaves the scripts out."""
    with Renderer(static) as renderer:
        return renderer.page(results, template)
