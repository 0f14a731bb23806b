"""The values at which a column is tried: round ones inside the bulk of the data, or ones that many rows share."""

from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
import pandas as pd

from evalreport.analyses.interventions import FEWEST_SHARING, TOO_RARE, SurveyedColumn, cells_like
from evalreport.core.round_numbers import even_edges
from evalreport.dataset.partitions import FEWEST_ROWS, MISSING, MOST_NUMBERS, number_text

MOST_POINTS = 20
MOST_CATEGORIES = 10
TAIL = 0.05  # of the rows lie beyond each end of a grid, and at least `FEWEST_ROWS`
# From the finest period to the coarsest: the whole weeks, or else the time, that each holds, and how it is written.
_PERIODS = {
    "h": ("1h", "%Y-%m-%d %H:00"),
    "D": ("1D", "%Y-%m-%d"),
    "W": ("7D", "%Y-%m-%d"),
    "M": ("28D", "%Y-%m"),
    "Q": ("91D", "%Y Q%q"),
    "Y": ("364D", "%Y"),
}


@dataclass(frozen=True)
class ValueGrid:
    """The values of one column."""

    kind: Literal["number", "category", "date"]
    values: list[str]
    positions: list[float]
    cells: Any  # an array of the column's type
    cycle: pd.Timedelta | None = None  # dates move by multiples of it

    def cells_for(self, own: "pd.Series[Any]", at: slice) -> Any:
        """The column in a copy of some rows for each of some values.

        A date moves into a period by whole weeks, so that its weekday and hour do not pass for an effect of time.
        """
        places = np.arange(len(self.values))[at]
        cells = self.cells.take(places.repeat(len(own)))
        if self.cycle is None:
            return cells
        start = pd.Series(cells)
        since: Any = pd.Series(own.array.take(np.tile(np.arange(len(own)), len(places)))) - start
        return cells_like(own, start + (since % self.cycle).fillna(pd.Timedelta(0)))


def grid_of(column: SurveyedColumn) -> ValueGrid | str:
    """The grid, or the reason why there is none."""
    grid = {"number": _numbers, "category": _categories, "date": _dates}[column.kind](column)
    return grid if len(grid.values) > 1 else TOO_RARE


def _categories(column: SurveyedColumn) -> ValueGrid:
    shared = column.shared(MOST_CATEGORIES)
    return ValueGrid("category", [column.spelled(cell) for cell in shared], [], shared.array)


def _numbers(column: SurveyedColumn) -> ValueGrid:
    numbers, points = column.numbers(), []
    ordered = np.sort(numbers[np.isfinite(numbers)])
    if len(np.unique(ordered)) > MOST_NUMBERS and (bulk := _bulk(ordered)):
        low, high = map(float, bulk)
        are_whole = bool((ordered % 1 == 0).all())
        edges = even_edges(low, high, int(min(MOST_POINTS, high - low)) if are_whole else MOST_POINTS)
        points = [edge for edge in edges if low <= edge <= high]
    if len(points) < 2:
        points = sorted(float(str(cell)) for cell in column.shared(MOST_NUMBERS + 1).dropna())
    values, cells = list(map(number_text, points)), cells_like(column.cells, points)
    if np.isnan(numbers).sum() >= FEWEST_SHARING:
        values, cells = [*values, MISSING], cells_like(column.cells, [*points, np.nan])
    return ValueGrid("number", values, points, cells) if len(points) > 1 else ValueGrid("category", values, [], cells)


def _dates(column: SurveyedColumn) -> ValueGrid:
    """The finest periods of which few enough lie inside the bulk. Of too many years, every so many."""
    zone = column.cells.dt.tz
    if not (bulk := _bulk(np.sort(column.cells.dt.tz_localize(None).dropna().to_numpy()))):
        return ValueGrid("date", [], [], None)
    low, high = bulk
    unit = next((unit for unit, (cycle, _) in _PERIODS.items() if high - low <= MOST_POINTS * pd.Timedelta(cycle)), "Y")
    periods, (cycle, spelling) = pd.period_range(low, high, freq=unit), _PERIODS[unit]
    periods = periods[:: len(periods) // (MOST_POINTS + 3) + 1]
    starts = periods.start_time
    values = list(starts.strftime(spelling) if unit == "W" else periods.strftime(spelling))
    starts = starts.tz_localize(zone, ambiguous=np.ones(len(starts), bool), nonexistent="shift_forward")
    positions = list(map(float, range(len(values))))
    return ValueGrid("date", values, positions, cells_like(column.cells, starts), pd.Timedelta(cycle))


def _bulk(ordered: Any) -> tuple[Any, Any] | None:
    """The ends of some sorted values without their tails, if they differ."""
    inner = ordered[(tail := max(int(TAIL * len(ordered)), FEWEST_ROWS)) : -tail]
    return (inner[0], inner[-1]) if len(inner) and inner[0] < inner[-1] else None
