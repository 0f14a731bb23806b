"""Columns that give the target away: wholly, for much of one stratum, or two together."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations
from typing import Literal

import numpy as np
import pandas as pd

from evalreport.core.rows import Codes, Floats, Mask, Rows
from evalreport.stats.sampling import balanced_rows
from evalreport.training.screening import ROWS_SCANNED, as_numbers

CERTAIN = 0.998
SUSPICIOUS = 0.97  # a leak with a few errors in it, if no honest column comes near
COPIED = 0.95  # the same, for a column of two values
NEAR = 0.9
FAR = 0.75
EASY_AUC = 0.85
MOST_EXAMINED = 40  # of the strongest columns, for partial and joint leaks
MOST_PARTIAL = 4  # columns; where more mark a stratum or come near, the task is only an easy one
FEWEST_MARKED = 15  # rows
LEAST_RATIO = 50  # how many times as common a leak's mark is in its stratum as outside it


@dataclass(frozen=True)
class Leak:
    """Features that give the target away: one (wholly, but for noise, or for much of a stratum), or two together."""

    kind: Literal["whole", "noisy", "partial", "joint"]
    columns: list[str]
    label: int = 0  # for a partial one: the stratum that it marks,
    share: float = 1.0  # and how much of it


def find_leaks(frame: pd.DataFrame, sample: Rows, strengths: dict[str, float], seed: int) -> list[Leak]:
    """The columns that give the target away. Where others come near, the task is only an easy one."""
    stands_apart = not any(NEAR <= strength < SUSPICIOUS for strength in strengths.values())
    whole = [name for name, strength in strengths.items() if strength >= (SUSPICIOUS if stands_apart else CERTAIN)]
    leaks = [Leak("whole", [name]) for name in whole]
    rows = balanced_rows(sample.strata, 5 * ROWS_SCANNED, np.random.default_rng(seed))
    strongest = [name for name in sorted(strengths, key=lambda name: -strengths[name]) if name not in whole]
    strata = sample.strata[rows]
    columns = {name: as_numbers(frame[name].take(rows)) for name in strongest[:MOST_EXAMINED]}
    partial = [leak for name, column in columns.items() if (leak := _partial_leak(name, *column, strata))]
    marked = {leak.columns[0] for leak in partial}
    numbers = {name: values for name, (values, is_category) in columns.items() if not (is_category or name in marked)}
    flags = {name for name, (values, _) in columns.items() if len(np.unique(values)) == 2}  # not measurements
    if len(partial) <= MOST_PARTIAL:
        leaks += [it for it in partial if it.columns[0] in flags or not _is_easy(numbers, strata == it.label)]
    if sample.n_strata != 2:
        return leaks
    is_easy, near = _is_easy(numbers, strata == 1), [name for name in strongest if strengths[name] >= FAR]
    is_copied = any(strengths[name] >= (COPIED if name in flags else SUSPICIOUS) for name in near)
    if is_copied and not is_easy and len(near) < min(MOST_PARTIAL, len(strongest)):  # noisy copies hide each other
        leaks += [Leak("noisy", [name]) for name in near if strengths[name] >= NEAR and name not in marked]
    weak = {name: numbers[name] for name in numbers if strengths[name] < (FAR if is_easy else NEAR)}
    return leaks + _joint_leaks(weak, strata == 1)


def _is_easy(numbers: dict[str, Floats], is_member: Mask) -> bool:
    """Whether several ordinary columns each tell a stratum from the rest well."""
    ranks = [_mean_rank(values[is_member], values[~is_member]) for values in numbers.values()]
    return sum(abs(rank - 0.5) >= EASY_AUC - 0.5 for rank in ranks) >= MOST_PARTIAL - 1


def _mean_rank(values: Floats, among: Floats) -> float:
    """The share of `among` that lies below the average value, gaps aside."""
    values, among = values[~np.isnan(values)], np.sort(among[~np.isnan(among)])
    if not (len(values) and len(among)):
        return 0.5
    return float(np.mean(among.searchsorted(values) + among.searchsorted(values, "right")) / 2 / len(among))


def _partial_leak(name: str, values: Floats, is_category: bool, strata: Codes) -> Leak | None:
    """A mark that half of a stratum has and next to no other row, as a field that is filled in after the event."""
    totals = np.bincount(strata)
    for label in np.argsort(totals)[np.count_nonzero(totals < FEWEST_MARKED) :][:20]:
        is_member = strata == label
        for mark in _marks(values, is_category, is_member):
            hits, strays = np.count_nonzero(mark & is_member), np.count_nonzero(mark & ~is_member)
            share, stray_share = hits / totals[label], (strays + 1) / (len(strata) - totals[label] + 1)
            if hits >= FEWEST_MARKED and share >= max(0.5, LEAST_RATIO * stray_share):
                return Leak("partial", [name], int(label), float(share))
    return None


def _marks(values: Floats, is_category: bool, is_member: Mask) -> Iterator[Mask]:
    """Sets of rows that a leak might mark: one value, all but one, some categories, or a tail."""
    codes = np.unique(values, return_inverse=True)[1]  # gaps are one value
    inside, outside = (np.bincount(codes[side], minlength=codes.max() + 1) for side in (is_member, ~is_member))
    marks = [codes == inside.argmax(), codes != outside.argmax()]
    if is_category:
        yield from (
            *marks,
            np.isin(codes, np.flatnonzero((inside >= FEWEST_MARKED) & (outside * LEAST_RATIO <= inside))),
        )
        return
    others = np.sort(values[~is_member & ~np.isnan(values)])

    def looks_ordinary(mark: Mask, fewest: int) -> bool:
        """An honest measurement shades from one stratum into the next. What a leak misses looks like any other row."""
        missed = values[is_member & ~mark & ~np.isnan(values)]
        return len(missed) >= fewest if len(missed) < 5 else abs(_mean_rank(missed, others) - 0.5) < 0.15

    yield from (mark for mark in marks if looks_ordinary(mark, 0))
    if len(others):
        low, high = others[(np.array([0.005, 0.995]) * (len(others) - 1)).round().astype(int)]
        yield from (tail for tail in (values < low, values > high) if looks_ordinary(tail, 5))


def _joint_leaks(numbers: dict[str, Floats], is_second: Mask) -> list[Leak]:
    """Two columns whose order or equality is the target, as an amount paid is beside the amount due."""
    if min(np.count_nonzero(is_second), np.count_nonzero(~is_second)) < 2 * FEWEST_MARKED:
        return []
    sign = np.where(is_second, 1 / np.count_nonzero(is_second), -1 / np.count_nonzero(~is_second))
    return [
        Leak("joint", [first, second])
        for (first, a), (second, b) in combinations(numbers.items(), 2)
        if max(abs(sign @ (a > b)), abs(sign @ (a < b)), abs(sign @ (a == b))) >= 2 * SUSPICIOUS - 1
    ][:MOST_PARTIAL]
