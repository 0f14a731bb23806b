"""Printing. Whatever a name or a cell holds, it reaches the terminal as text."""

import os
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import click

from evalreport.core.display import legible


def say(text: str = "", *, err: bool = False, **style: Any) -> None:
    """Print one line, styled where there is a terminal. A closed pipe or a full log does not stop the reports."""
    line = legible(text).replace("\n", "\\n").replace("−", "-").replace("…", "...")
    try:
        click.echo(click.style(line, **style) if style and not os.environ.get("NO_COLOR") else line, err=err)
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), (sys.stderr if err else sys.stdout).fileno())


def complain(message: str, about: Path | None = None) -> None:
    """Print an error, naming the config that it is about unless it does so itself."""
    prefix = "" if about is None or str(about) in message else f"{about}: "
    for line in f"{prefix}{message}".split("\n"):
        say(line, err=True, fg="red")


def aligned(rows: Sequence[Sequence[str]]) -> list[str]:
    """Rows as lines, their cells in columns."""
    from rich.cells import cell_len, set_cell_size

    widths = [max(map(cell_len, column)) for column in zip(*rows, strict=True)]
    return ["  ".join(map(set_cell_size, row, widths)).rstrip() for row in rows]


def open_in_browser(page: Path) -> None:
    """Show a page, or say that there is nothing to show it in."""
    import webbrowser

    if not webbrowser.open(page.resolve().as_uri()):
        say(f"No browser was found to open {page}.", err=True)
