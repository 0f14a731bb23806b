import io

import pytest

from evalreport.cli import progress
from tests.batch.project import wait_until


@pytest.mark.parametrize("terminal", [True, False])
def test_long_work_shows_a_bar_on_a_terminal_and_plain_lines_elsewhere(monkeypatch, terminal):
    stream = io.StringIO()
    stream.isatty = lambda: terminal
    monkeypatch.setattr("sys.stderr", stream)
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setattr(progress, "BAR_AFTER_SECONDS", 0)
    monkeypatch.setattr(progress, "LINE_EVERY_SECONDS", 0.01)
    with progress.ProgressDisplay("Reading") as show:
        show("Training [red]m", 2, 5)
        wait_until(lambda: "Training [red]m: 2 of 5" in stream.getvalue(), seconds=30)
    assert ("\x1b" in stream.getvalue()) is terminal


def test_short_work_shows_nothing(capsys):
    with progress.ProgressDisplay("Reading") as show:
        show("Training", 2, 5)
    assert capsys.readouterr() == ("", "")
