"""Columns as a few named values to slice by. No value that fewer than ten rows share is ever named."""

from dataclasses import dataclass
from itertools import pairwise
from typing import Literal

import numpy as np

from evalreport.config.schema import CROSS
from evalreport.core.round_numbers import roundest_between
from evalreport.core.rows import Categories, Codes, Column, Dates, Floats
from evalreport.dataset.dataset import Precedent

FEWEST_ROWS = 10
MOST_VALUES = 200
MOST_NUMBERS = 12  # distinct ones; more are binned
MOST_PERIODS = 16
OTHER, MISSING = "other", "(missing)"


@dataclass(frozen=True)
class Levels:
    """One column's values, however rare, with a note on how they were made."""

    values: Categories
    note: str | None = None
    edges: list[float] | None = None  # of a column of numbers; empty if they stand as they are
    dated: bool = False


@dataclass(frozen=True)
class Partition:
    """The slice of each row."""

    codes: Codes
    names: list[str]
    kinds: list[Literal["value", "missing", "pooled"]]
    note: str | None


def levels_of(name: str, column: Column, precedent: Precedent) -> Levels:
    """Text as it is, dates by period, and numbers in the bins of earlier runs or else in new ones."""
    if isinstance(column, Categories):
        return Levels(column)
    if column.dtype.kind == "M":
        return _periods(column)  # type: ignore[arg-type]
    return _bins(column, precedent.bins.get(name), precedent.may_rebin)  # type: ignore[arg-type]


def partition(columns: list[Levels], repeats: int) -> Partition:
    """The combinations of some columns' values. The rare ones are pooled."""
    spelled = [[*each.values.names, _unused(MISSING, each.values.names)] for each in columns]
    codes = np.zeros(len(columns[0].values.codes), np.int64)
    present = np.zeros((1, 0), np.int64)  # each combination that occurs, as a code in each column
    for each, names in zip(columns, spelled, strict=True):
        codes = codes * len(names) + each.values.codes.astype(np.int64) % len(names)
        if present.size:
            combined, codes = np.unique(codes, return_inverse=True)
        else:
            combined = np.arange(len(names))
        present = np.column_stack([present[combined // len(names)], combined % len(names)])
    rows = np.bincount(codes, minlength=len(present)) // repeats
    kept = [code for code in sorted(np.argsort(-rows, kind="stable")[:MOST_VALUES]) if rows[code] >= FEWEST_ROWS]
    renumber = np.full(len(present), len(kept), np.min_scalar_type(MOST_VALUES))
    renumber[kept] = np.arange(len(kept))
    gaps = np.array([len(names) - 1 for names in spelled])
    found = Partition(
        renumber[codes],
        [CROSS.join(names[at] for names, at in zip(spelled, present[code], strict=True)) for code in kept],
        ["missing" if (present[code] == gaps).any() else "value" for code in kept],
        " ".join(dict.fromkeys(each.note for each in columns if each.note)) or None,
    )
    if not (pooled := np.count_nonzero(rows) - len(kept)):
        return found
    other = _unused(OTHER, found.names)
    why = f"fewer than {FEWEST_ROWS} rows" if len(kept) < MOST_VALUES - 1 else "the fewest rows"
    what = f"One value with {why} is" if pooled == 1 else f"{pooled:,} values with {why} are"
    note = f"{found.note or ''} {what} counted under “{other}”.".lstrip()
    return Partition(found.codes, [*found.names, other], [*found.kinds, "pooled"], note)


def _unused(name: str, taken: list[str]) -> str:
    """A name of ours that no real value has."""
    folded = {each.casefold() for each in taken}
    while name in folded:
        name = "(rare values)" if name == OTHER else f"({name})"
    return name


def number_text(value: float) -> str:
    """A number as it would be typed."""
    return f"{value:.15g}"


def _bins(numbers: Floats, edges: list[float] | None, may_rebin: bool) -> Levels:
    known = ~np.isnan(numbers)
    ordered = np.sort(numbers[known])
    distinct = ordered[np.flatnonzero(np.diff(ordered, prepend=np.nan) != 0)]
    if edges and may_rebin and np.diff([0, *ordered.searchsorted(edges), len(ordered)]).max() > len(ordered) / 2:
        edges = None
    note = "Numbers are binned as in earlier runs."
    # Numbers that stood as they are stay so when a few more turn up.
    if not edges and len(distinct) <= MOST_NUMBERS * (1 if edges is None else 2):
        names = [number_text(value) for value in distinct]
        return Levels(
            Categories(np.where(known, distinct.searchsorted(numbers), -1), names), None, [] if names else None
        )
    if not edges:
        edges = sorted({_edge(ordered, distinct, share) for share in (0.2, 0.4, 0.6, 0.8)})
        note = "Numbers are binned, into about a fifth of the rows each."
    texts = [number_text(edge) for edge in edges]
    names = [f"under {texts[0]}", *(f"{a} to under {b}" for a, b in pairwise(texts)), f"{texts[-1]} or more"]
    return Levels(Categories(np.where(known, np.searchsorted(edges, numbers, "right"), -1), names), note, edges)


def _edge(ordered: Floats, distinct: Floats, share: float) -> float:
    """A round number near a quantile or, inside a large tie, just above the tie."""
    low, high = ordered[(np.array([share - 0.03, share + 0.03]) * len(ordered)).astype(int)]
    if low == high:
        place = min(int(distinct.searchsorted(low)), len(distinct) - 2)
        low, high = distinct[place : place + 2]
    return roundest_between(float(low), float(high))


def _periods(dates: Dates) -> Levels:
    """Days, weeks, months, quarters or years: the finest of which there are few enough."""
    known = ~np.isnat(dates)
    days, of_row = np.unique(dates[known].astype("datetime64[D]"), return_inverse=True)
    months = days.astype("datetime64[M]")
    starts = {
        "day": days,
        "week": days - ((days.astype(int) + 3) % 7).astype("timedelta64[D]"),  # day 0 was a Thursday
        "month": months,
        "quarter": months - (months.astype(int) % 3).astype("timedelta64[M]"),
        "year": days.astype("datetime64[Y]"),
    }
    period = next((name for name, start in starts.items() if len(np.unique(start)) <= MOST_PERIODS), "year")
    distinct, of_day = np.unique(starts[period], return_inverse=True)
    names = [str(start) for start in distinct]
    if period == "week":
        names = [f"week of {name}" for name in names]
    elif period == "quarter":
        names = [f"{name[:-3]} Q{int(name[-2:]) // 3 + 1}" for name in names]
    codes = np.full(len(dates), -1)
    codes[known] = of_day[of_row]
    return Levels(Categories(codes, names), f"Dates are grouped by {period}.", dated=True)
