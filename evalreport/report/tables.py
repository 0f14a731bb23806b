"""Tables as sections describe them. `components.html.j2` lays them out."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from evalreport.formats import UNDEFINED, number, sentence, span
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
    gloss: str = ""  # a few words of explanation under the text
    flag: str = ""  # a word of warning after the text


@dataclass
class Table:
    """Rows that each start with their heading. A row of one cell heads the rows below it."""

    caption: str
    columns: list[str]
    rows: Sequence[Sequence[Cell | str]]
    words: Sequence[int] = ()  # the other columns that hold words, and so align left
    note: str | None = None

    @property
    def reasons(self) -> list[str]:
        """Each reason for an undefined cell, once."""
        return list(dict.fromkeys(cell.reason for _, cell in self._cells() if cell.reason))

    @property
    def spanned(self) -> set[int]:
        """The columns that hold intervals."""
        return {column for column, cell in self._cells() if cell.interval}

    @property
    def layouts(self) -> list[str]:
        """The classes by which the style sheet may rearrange it: on a phone, and where a long table has the room."""
        columns, spanned = len(self.columns), len(self.spanned)
        suits = {
            "stacked": (4 if spanned else 6) <= columns <= 8,
            "abreast": len(self.rows) > 8 and spanned > 0 and 4.5 * columns + 6.5 * spanned <= 53,  # in rem
        }
        return [layout for layout, suited in suits.items() if suited]

    def _cells(self) -> Iterator[tuple[int, Cell]]:
        return ((column, cell) for row in self.rows for column, cell in enumerate(row) if isinstance(cell, Cell))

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
    return Cell(UNDEFINED, reason=reason and sentence(reason), tone="quiet")


def estimate_cell(estimate: Estimate | None, tone: str = "") -> Cell:
    """A value above its interval. What was not measured is a dash."""
    if estimate is None:
        return Cell("–", tone="quiet")
    if estimate.value is None:
        return undefined_cell(estimate.reason)
    return Cell(number(estimate.value, estimate), span(estimate), tone=tone)
