"""A column's terms as contrasts: weighted sums of the linear predictor at some of the column's values."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from evalreport.analyses.coefficients import ModelTerm
from evalreport.analyses.interventions import FEWEST_SHARING, TOO_RARE, SurveyedColumn, cells_like
from evalreport.core.rows import Floats
from evalreport.dataset.partitions import MISSING

MOST_CATEGORIES = 20
TRIED_QUANTILES = (0.05, 0.35, 0.65, 0.95)  # of the distinct values. None of them enters the report
OWN_DATES = "dates, which the model reads in its own way"
CONSTANT = "no variation"

_YEAR = pd.Timedelta(days=365.25)
_CYCLE = 28  # years, after which the calendar repeats
_MONDAY = pd.Timestamp("2001-01-01")
# For each field of a date: a moment with each of its values, which differ in no other field, and how it is written.
_FIELDS = {
    "month": (pd.date_range(_MONDAY, periods=12, freq="WOM-1MON"), "%B"),
    "day_of_week": (pd.date_range(_MONDAY, periods=7), "%A"),
    "hour": (pd.date_range(_MONDAY, periods=24, freq="h"), "%H:00"),
}


@dataclass
class Contrasts:
    """The values to try, and what to make of the linear predictor at them."""

    cells: Any  # an array of the column's type
    terms: list[ModelTerm] = field(default_factory=list)
    weights: list[Floats] = field(default_factory=list)  # of each term, for each value
    spreads: list[float] = field(default_factory=list)  # each term's standard deviation over the rows
    bends: list[Floats] = field(default_factory=list)  # contrasts that are 0 if the effect is a straight line

    def add(self, term: ModelTerm, weights: Floats, share: float | None = None) -> None:
        """`share` is that of the rows with the term's value, if it has one."""
        self.terms.append(term)
        self.weights.append(weights)
        self.spreads.append(1.0 if share is None else (share * (1 - share)) ** 0.5)


def contrasts_of(column: SurveyedColumn, is_preprocessed: bool) -> Contrasts | str:
    """A column's contrasts, or the reason why it has none."""
    if column.kind == "date":
        return _dates(column) if is_preprocessed else OWN_DATES
    return _numbers(column) if column.kind == "number" else _categories(column)


def _categories(column: SurveyedColumn) -> Contrasts | str:
    """Against the most frequent; true against false."""
    shared = column.shared(MOST_CATEGORIES)
    names = [column.spelled(cell) for cell in shared]
    if len(shared) < 2:
        return TOO_RARE
    base = names.index("false") if column.is_boolean and "false" in names else int(names[0] == MISSING)
    found, each = Contrasts(shared.array), np.eye(len(shared))
    for at, name in enumerate(names):
        if at != base:
            term = ModelTerm(column=column.name, value=name, reference=names[base])
            found.add(term, each[at] - each[base], float(column.cells.isin(shared.iloc[[at]]).mean()))
    return found


def _numbers(column: SurveyedColumn) -> Contrasts | str:
    """The slope; and a gap against the mean, if many rows have one."""
    numbers = column.numbers()
    is_known, gaps = np.isfinite(numbers), int(np.isnan(numbers).sum())
    distinct = np.unique(numbers[is_known])
    if len(distinct) + (gaps >= FEWEST_SHARING) < 2:
        return CONSTANT
    points = distinct if len(distinct) <= 4 else distinct[np.multiply(TRIED_QUANTILES, len(distinct)).astype(int)]
    found = Contrasts(cells_like(column.cells, [*points, *[np.nan] * (gaps >= FEWEST_SHARING)]))
    each, slope = np.eye(len(found.cells)), np.zeros(len(found.cells))
    mean, deviation = _moments(numbers[is_known], column.weight[is_known])
    if len(points) > 1:
        slope = (each[len(points) - 1] - each[0]) / (points[-1] - points[0])
        found.add(ModelTerm(column=column.name, deviation=deviation), slope * deviation)
        found.bends = [each[at] - each[0] - slope * (points[at] - points[0]) for at in range(1, len(points) - 1)]
    if gaps >= FEWEST_SHARING:
        term = ModelTerm(column=column.name, value=MISSING, reference="the mean" if len(points) > 1 else "present")
        found.add(term, each[-1] - each[0] - slope * (mean - points[0]), gaps / len(numbers))
    return found


def _dates(column: SurveyedColumn) -> Contrasts | str:
    """The trend, and each month, weekday and hour against the most frequent, with the trend taken out."""
    is_known = column.cells.notna().to_numpy()
    dates = column.cells[is_known]
    if dates.nunique() < 2:
        return CONSTANT
    alike = [_MONDAY + cycles * _CYCLE * _YEAR for cycles in range(3)]
    moments = pd.DatetimeIndex([*alike, *(moment for tried, _ in _FIELDS.values() for moment in tried)])
    found = Contrasts(cells_like(column.cells, moments.tz_localize(dates.dt.tz)))
    each, years = np.eye(len(moments)), ((moments - _MONDAY) / _YEAR).to_numpy()
    slope = (each[2] - each[0]) / years[2]
    _, deviation = _moments(((dates - dates.min()) / _YEAR).to_numpy(), column.weight[is_known])
    found.add(ModelTerm(column=column.name, deviation=deviation, unit="year"), slope * deviation)
    found.bends, start = [each[1] - each[0] - slope * years[1]], 3
    for name, (tried, spelling) in _FIELDS.items():
        values = getattr(dates.dt, name).astype(int) - getattr(tried[0], name)
        places = SurveyedColumn(name, "category", values, column.weight, None).shared(len(tried)).tolist()
        for place in places[1:]:
            at, base = start + place, start + places[0]
            value, reference = (moments[it].strftime(spelling) for it in (at, base))
            weights = each[at] - each[base] - slope * (years[at] - years[base])
            found.add(
                ModelTerm(column=column.name, value=value, reference=reference), weights, (values == place).mean()
            )
        start += len(tried)
    return found


def _moments(values: Floats, weight: Floats) -> tuple[float, float]:
    """The mean, and the standard deviation as the report gives it."""
    mean = float(np.average(values, weights=weight))
    return mean, float(f"{np.average((values - mean) ** 2, weights=weight) ** 0.5:.3g}")
