"""What estimators say, made fit for a report: their warnings and errors may quote cells and paths."""

import re
from collections.abc import Iterable
from typing import Any

import pandas as pd

HIDDEN = "…"
MOST_WARNINGS = 5

_PATH = re.compile(r"""(?<![\w/])(?:[A-Za-z]:[\\/]|\\\\|~?/(?=[^\s/]))[^'"\n:;,]*""")
_CLOCK = re.compile(r"\[\d\d:\d\d:\d\d\] *")
_LITERAL = re.compile(r"\[.*\]|\{.*\}|(?<![\w.])[-+]?\d[\w.:/+-]*(?<![.:])", re.DOTALL)
_ARRAY = re.compile(r"\[[\s\[]*[-+]?\d+\.[\d\s][^,].*\]", re.DOTALL)


def parameter_texts(params: dict[str, Any]) -> dict[str, str]:
    """Parameters as the page shows them: short, and without paths or memory addresses."""
    texts = {key: re.sub(r" at 0x\w+", "", str(value)) for key, value in params.items()}
    return {key: _one_line(_without_paths(text), 200) for key, text in texts.items()}


def _without_paths(text: str) -> str:
    return _PATH.sub(HIDDEN, text)


class Censor:
    """Takes the cells of some tables out of messages."""

    def __init__(self, *frames: pd.DataFrame) -> None:
        self.frames = frames

    def error(self, text: str) -> str:
        """An error without paths, text cells or arrays. Other numbers stay, as they are mostly what explains it."""
        return _one_line(_ARRAY.sub(HIDDEN, _without_paths(self._without_cells(text[:5000]))), 600)

    def warnings(self, texts: Iterable[str]) -> list[str]:
        """The different warnings, without paths, text cells, lists or numbers."""
        different = list(dict.fromkeys(_CLOCK.sub("", text[:2000]) for text in texts))[:100]
        cleaned = self._without_cells("\0".join(different)).split("\0") if different else []
        lines = (_one_line(_LITERAL.sub(HIDDEN, _without_paths(text)), 300) for text in cleaned)
        return list(dict.fromkeys(lines))[:MOST_WARNINGS]

    def _without_cells(self, text: str) -> str:
        quoted = {
            spelling
            for frame in self.frames
            for _, cells in frame.items()
            if cells.dtype.kind == "O"
            for cell in map(str, cells.dropna().unique().tolist())
            for spelling in (cell.strip()[:1000], repr(cell)[1:-1])
            if spelling and spelling in text
        }
        for cell in sorted(quoted, key=lambda cell: (-len(cell), cell)):
            before = r"(?<!\w)" if len(cell) > 1 else "(?<=['\"])"  # a lone letter is more often a word, or a name
            text = re.sub(rf"{before}{re.escape(cell)}(?!\w)", HIDDEN, text)
        return text


def _one_line(text: str, length: int) -> str:
    line = " ".join(text.split())
    return line if len(line) <= length else line[: length - 1] + HIDDEN
