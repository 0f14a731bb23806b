"""Fitting names into charts, whose fonts are the reader's and so cannot be measured here."""

from unicodedata import east_asian_width

from evalreport.core.display import shorten

FONT_SIZE = 13


def _ems(letter: str) -> float:
    if letter in "MWmw@%…" or east_asian_width(letter) in "WF":
        return 1.0
    if letter in "fijlrtI .,:;'|()[]":
        return 0.36
    return 0.74 if letter.isupper() else 0.62


def text_width(text: str) -> float:
    """A generous guess, in pixels."""
    return FONT_SIZE * sum(map(_ems, text))


def fit(text: str, width: float) -> str:
    """`text`, shortened to at most `width` pixels."""
    text = shorten(text, 100)
    lengths = range(len(text), 2, -1)
    return next((short for most in lengths if text_width(short := shorten(text, most)) <= width), text[:2])
