"""A column as a few named values to slice by. No value that fewer than ten rows share is ever named."""

from itertools import pairwise

import numpy as np

from evalreport.analysis.round_numbers import roundest_between
from evalreport.dataset import Categories, Column, Dates
from evalreport.predictions import Floats

FEWEST_ROWS = 10
MOST_VALUES = 200
MOST_NUMBERS = 12  # distinct ones; more are binned
MOST_PERIODS = 16
OTHER, MISSING = "other", "(missing)"


def slice_values(column: Column, repeats: int) -> tuple[Categories, str | None]:
    """The value of each row, and a note on how the values were made."""
    if isinstance(column, Categories):
        values, note = column, None
    else:
        values, note = _periods(column) if column.dtype.kind == "M" else _bins(column)  # type: ignore[arg-type]
    names = [*values.names, MISSING]
    codes = np.where(values.codes < 0, len(names) - 1, values.codes)
    rows = np.bincount(codes, minlength=len(names)) // repeats
    largest = np.argsort(-rows, kind="stable")[:MOST_VALUES]
    kept = [code for code in sorted(largest) if rows[code] >= FEWEST_ROWS and names[code] != OTHER]
    renumber = np.full(len(names), len(kept))
    renumber[kept] = np.arange(len(kept))
    folded = np.count_nonzero(rows[(renumber == len(kept)) & (np.array(names, dtype=object) != OTHER)])
    if folded:
        why = f"fewer than {FEWEST_ROWS} rows" if len(kept) < MOST_VALUES - 1 else "the fewest rows"
        what = "One value" if folded == 1 else f"{folded:,} values"
        note = f"{note or ''} {what} with {why} {'is' if folded == 1 else 'are'} counted under “{OTHER}”.".lstrip()
    rest = [OTHER] if rows[kept].sum() < rows.sum() else []
    return Categories(renumber[codes], [names[code] for code in kept] + rest), note


def number_text(value: float) -> str:
    """A number as it would be typed."""
    return f"{value:.15g}"


def _bins(numbers: Floats) -> tuple[Categories, str | None]:
    known = ~np.isnan(numbers)
    ordered = np.sort(numbers[known])
    distinct = ordered[np.flatnonzero(np.diff(ordered, prepend=np.nan) != 0)]
    if len(distinct) <= MOST_NUMBERS:
        codes, names, note = distinct.searchsorted(numbers), [number_text(value) for value in distinct], None
    else:
        edges = sorted({_edge(ordered, distinct, share) for share in (0.2, 0.4, 0.6, 0.8)})
        texts = [number_text(edge) for edge in edges]
        names = [f"under {texts[0]}", *(f"{a} to under {b}" for a, b in pairwise(texts)), f"{texts[-1]} or more"]
        codes, note = (
            np.searchsorted(edges, numbers, "right"),
            "Numbers are binned, into about a fifth of the rows each.",
        )
    return Categories(np.where(known, codes, -1), names), note


def _edge(ordered: Floats, distinct: Floats, share: float) -> float:
    """A round number near a quantile or, inside a large tie, just above the tie."""
    low, high = ordered[(np.array([share - 0.03, share + 0.03]) * len(ordered)).astype(int)]
    if low == high:
        place = min(int(distinct.searchsorted(low)), len(distinct) - 2)
        low, high = distinct[place : place + 2]
    return roundest_between(float(low), float(high))


def _periods(dates: Dates) -> tuple[Categories, str]:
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
    return Categories(codes, names), f"Dates are grouped by {period}."
