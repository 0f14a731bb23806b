"""The matrix that preprocessing will make of some columns, without making it."""

from dataclasses import dataclass, field
from typing import Any

from evalreport.results.inputs import ColumnInfo
from evalreport.training.costs.growth import Extent
from evalreport.training.costs.rates import FitCost
from evalreport.training.widths import MOST_DENSE_TERMS, MOST_LEVELS, MOST_ONE_HOT_CELLS, MOST_TARGETS, MOST_TERMS

_DATE_LEVELS = (12, 7)  # month and weekday, beside the time elapsed
_TEXTS_SAMPLED = 500

# Seconds
_NUMBER, _CATEGORY, _WORD, _ENCODED = 3e-8, 2.5e-7, 8e-7, 1e-8


@dataclass
class Census:
    """Some columns, by kind."""

    numbers: int = 0
    with_gaps: int = 0  # of the numbers
    levels: list[int] = field(default_factory=list)  # of each column of categories
    words: list[float] = field(default_factory=list)  # in a cell of each column of free text

    def add(self, info: ColumnInfo, distinct: Any) -> None:
        """Count a column. `distinct` is an array of its values if they are texts, or else None."""
        if info.kind == "date":
            self.numbers += 1
            self.levels += _DATE_LEVELS
        elif distinct is None:
            self.numbers += 1
            self.with_gaps += info.missing > 0
        elif info.kind == "text":
            some = distinct[:: len(distinct) // _TEXTS_SAMPLED + 1]
            self.words.append(1 + sum(str(text).count(" ") for text in some) / max(len(some), 1))
        else:
            self.levels.append(len(distinct) + (info.missing > 0))

    def extent(self, rows: float, shares: tuple[float, ...], *, one_hot: bool, sparse: bool = False) -> Extent:
        """For some rows, whose strata have these shares."""
        rows, strata = max(rows, 1), max(len(shares), 2)
        few = sorted(count for count in self.levels if count <= MOST_LEVELS)
        while one_hot and few and few[-1] > MOST_TARGETS and rows * sum(few) > MOST_ONE_HOT_CELLS:
            few.pop()
        encoded = min(strata, MOST_TARGETS) if strata > 2 else 1
        filled = self.numbers + len(few) + (len(self.levels) - len(few)) * encoded
        columns: float = filled + one_hot * (self.with_gaps + sum(few) - len(few))
        for words in self.words:
            terms = min(20 * (rows * words) ** 0.5, MOST_TERMS)  # Heaps' law
            columns += terms if sparse else min(terms, MOST_DENSE_TERMS)
        nonzero = filled + sum(words**0.95 for words in self.words) if sparse and self.words else None
        return Extent(rows, max(columns, 1), strata, nonzero, shares)

    def encoding(self, x: Extent) -> FitCost:
        """The cost of preprocessing, which copies the rows, and the matrix twice."""
        a_row = _NUMBER * self.numbers + _CATEGORY * len(self.levels) + _WORD * sum(self.words) + _ENCODED * x.filled
        size = x.size / x.rows
        working = x.rows * (2 * size + 20 * len(self.levels) + 30 * sum(self.words))
        return FitCost(x.rows * a_row, a_row, working, x.size, 2 * size)
