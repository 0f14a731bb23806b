"""Tables as sections describe them. `components.html.j2` lays them out."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from evalreport.core.display import UNDEFINED, number, sentence, span
from evalreport.results.estimates import Estimate

PHONE_LETTERS = 56  # in a line of column headings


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
class HtmlTable:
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
        """How the style sheet may rearrange it, on a phone or to shorten it. Whether it fits is up to the browser."""
        columns, spanned = len(self.columns), len(self.spanned)
        wide = columns >= (4 if spanned else 5)
        longest = max(map(len, " ".join(self.columns[1:]).split()), default=0)
        crowded = columns > 7 or spanned > 4 or longest * (columns - 1) > PHONE_LETTERS
        suits = {
            "stacked": wide and not crowded,
            "tiled": wide and crowded,
            "abreast": len(self.rows) > 8 and spanned > 0,
        }
        return [layout for layout, suited in suits.items() if suited]

    def _cells(self) -> Iterator[tuple[int, Cell]]:
        return ((column, cell) for row in self.rows for column, cell in enumerate(row) if isinstance(cell, Cell))

    def split(self, most: int) -> list["HtmlTable"]:
        """The table in parts of at most `most` columns beside the headings, so that each fits on paper."""
        parts = -(-(len(self.columns) - 1) // most)
        width = -(-(len(self.columns) - 1) // parts)
        return [
            replace(
                self,
                caption=self.caption if start == 1 else f"{self.caption}, continued",
                columns=[self.columns[0], *self.columns[start : start + width]],
                rows=[[row[0], *row[start : start + width]] for row in self.rows],
                words=[place - start + 1 for place in self.words if start <= place < start + width],
                note=self.note if start + width >= len(self.columns) else None,
            )
            for start in range(1, len(self.columns), width)
        ]


def undefined_cell(reason: str | None) -> Cell:
    """A value that does not exist."""
    return Cell(UNDEFINED, reason=reason and sentence(reason), tone="quiet")


def estimate_cell(estimate: Estimate | None, tone: str = "") -> Cell:
    """A value with its interval. What was not measured is a dash."""
    if estimate is None:
        return Cell("–", tone="quiet")
    if estimate.value is None:
        return undefined_cell(estimate.reason)
    return Cell(number(estimate.value, estimate), span(estimate), tone=tone)
