"""Tables as sections describe them. `components.html.j2` lays them out."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from evalreport.formats import UNDEFINED, capital, number, sentence, span
from evalreport.results import Estimate


@dataclass
class Cell:
    """A cell with more to it than text."""

    text: str
    interval: str = ""
    reason: str | None = None  # why it is undefined: a note under the table
    tone: str = ""  # "best", "quiet", "good" or "bad"
    colour: str | None = None  # of a swatch before the text
    bar: float | None = None  # the length of a bar after the text, from 0 to 1
    flag: str = ""  # a word of warning after the text


@dataclass
class Table:
    """Rows that each start with their heading. A row of one cell heads the rows below it."""

    caption: str
    columns: list[str]
    rows: Sequence[Sequence[Cell | str]]
    words: Sequence[int] = ()  # the other columns that hold words, and so align left
    note: str | None = None
    reasons: list[str] = field(init=False)

    def __post_init__(self) -> None:
        given = (cell.reason for row in self.rows for cell in row if isinstance(cell, Cell))
        self.reasons = list(dict.fromkeys(filter(None, given)))

    def split(self, most: int) -> list["Table"]:
        """The table in parts of at most `most` columns beside the headings, so that each fits on paper."""
        parts = -(-(len(self.columns) - 1) // most)
        width = -(-(len(self.columns) - 1) // parts)
        return [
            replace(
                self,
                caption=self.caption if start == 1 else f"{self.caption}, continued",
                columns=[self.columns[0], *self.columns[start : start + width]],
                rows=[[row[0], *row[start : start + width]] for row in self.rows],
                words=[place - start + 1 for place in self.words if place >= start],
                note=self.note if start + width >= len(self.columns) else None,
            )
            for start in range(1, len(self.columns), width)
        ]


def undefined_cell(reason: str | None) -> Cell:
    """A value that does not exist."""
    return Cell(UNDEFINED, reason=reason and sentence(capital(reason)), tone="quiet")


def estimate_cell(estimate: Estimate | None, tone: str = "") -> Cell:
    """A value above its interval. What was not measured is a dash."""
    if estimate is None:
        return Cell("–", tone="quiet")
    if estimate.value is None:
        return undefined_cell(estimate.reason)
    return Cell(number(estimate.value, estimate), span(estimate), tone=tone)
