"""Progress on long work: a bar on a terminal, and a line now and then in a log. Short work shows nothing."""

import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Self

from evalreport.cli.terminal import say
from evalreport.core.display import legible
from evalreport.core.errors import CostWarning, MemoryWarning
from evalreport.workers.notices import listening

if TYPE_CHECKING:
    from rich.live import Live
    from rich.table import Table

BAR_AFTER_SECONDS = 2.0
LINE_EVERY_SECONDS = 15.0


class ProgressDisplay:
    """A `Progress` callback that shows on standard error, within its `with` block. It prints notices too."""

    def __init__(self, doing: str, total: int = 0, *, quiet: bool = False) -> None:
        self._step = doing, 0, total
        self._began = time.monotonic()
        self._ended = threading.Event()
        self._drawing = threading.Lock()
        self._live: Live | None = None
        self._quiet, self._listening = quiet, listening(self._notify)
        self._thread = None if quiet else threading.Thread(target=self._show, daemon=True)

    def __call__(self, doing: str, finished: int, total: int) -> None:
        self._step = doing, finished, total

    def __enter__(self) -> Self:
        self._listening.__enter__()
        if self._thread:
            self._thread.start()
        return self

    def __exit__(self, *error: object) -> None:
        self._listening.__exit__(None, None, None)
        self._ended.set()
        if self._thread:
            self._thread.join()
        if self._live:
            self._live.stop()

    @contextmanager
    def paused(self) -> Iterator[None]:
        """Take the bar away while something else is printed."""
        with self._drawing:
            if self._live:
                self._live.stop()
            yield
            self._draw()

    def _notify(self, notice: CostWarning) -> None:
        """A quiet run may be slow, but one that is killed for want of memory could not say why."""
        if not self._quiet or isinstance(notice, MemoryWarning):
            with self.paused():
                say(str(notice), err=True, fg="yellow")

    def _draw(self) -> None:
        if self._live:
            self._live.start()
            self._live.console.show_cursor()  # or a kill would leave the terminal without one

    def _show(self) -> None:
        if not (sys.stderr and sys.stderr.isatty()):
            while not self._ended.wait(LINE_EVERY_SECONDS):
                say(self._words(), err=True)
        elif not self._ended.wait(BAR_AFTER_SECONDS):
            from rich.console import Console
            from rich.live import Live

            with self._drawing:
                console = Console(stderr=True)
                self._live = Live(console=console, get_renderable=self._bar, transient=True, redirect_stdout=False)
                self._draw()

    def _words(self) -> str:
        doing, finished, total = self._step
        steps = f": {finished:,} of {total:,}" if total else ""
        return f"{legible(doing)}{steps}, {time.monotonic() - self._began:.0f} s"

    def _bar(self) -> "Table":
        from rich.progress_bar import ProgressBar
        from rich.table import Table
        from rich.text import Text

        _, finished, total = self._step
        line = Table.grid(padding=(0, 1))
        line.add_row(ProgressBar(total or None, finished, width=24), Text(self._words(), no_wrap=True))
        return line
