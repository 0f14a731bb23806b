"""The two things that every stage passes on: the design of some rows, and a model's answers for them."""

from collections.abc import Callable, Sequence
from dataclasses import KW_ONLY, dataclass, replace
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Codes = NDArray[np.integer[Any]]
Mask = NDArray[np.bool_]
Dates = NDArray[np.datetime64]
MetricSpec = str | Callable[..., float]  # a name from the catalogue, `package.module:function`, or a function


@dataclass(frozen=True)
class RowWise:
    """A dataclass whose arrays each have an entry for each row."""

    @property
    def arrays(self) -> dict[str, NDArray[Any]]:
        """By the name of the field."""
        return {name: value for name, value in vars(self).items() if isinstance(value, np.ndarray)}

    def take(self, index: Codes) -> Self:
        """Some of the rows."""
        taken: dict[str, Any] = {name: values[index] for name, values in self.arrays.items()}
        return replace(self, **taken)


@dataclass(frozen=True)
class Rows(RowWise):
    """A sampling design. A task adds the truth in a subclass, which other code passes on unread.

    Repeated cross-validation stacks its repeats: each row is then present `repeats` times, in different folds.
    """

    strata: Codes  # of the target: splits keep their shares, and variances are estimated within them
    n_strata: int
    _: KW_ONLY
    weight: Floats | None = None  # above zero
    group: Codes | None = None  # numbered from 0
    period: Codes | None = None  # rises with time; rows of one time share a period
    fold: Codes | None = None  # numbered from 0 across all repeats; None for a single test set
    repeats: int = 1

    @property
    def size(self) -> int:
        """How many different rows there are."""
        return len(self.strata) // self.repeats

    def stratum_rows(self) -> Floats:
        """The number of rows in each stratum, every repeat included."""
        if self.n_strata == 2:  # far quicker than `bincount`, which first widens every code
            ones = np.count_nonzero(self.strata)
            return np.array([len(self.strata) - ones, ones], dtype=float)
        return np.bincount(self.strata, minlength=self.n_strata).astype(float)

    def stratum_weight(self) -> Floats:
        """The weight of each stratum."""
        if self.weight is None:
            return self.stratum_rows()
        return np.bincount(self.strata, self.weight, self.n_strata).astype(float)

    def reweighted(self, totals: Floats) -> Self:
        """Post-stratified, so that the strata have these weights."""
        weight = (totals / np.maximum(self.stratum_weight(), 1e-300))[self.strata]
        return replace(self, weight=weight if self.weight is None else weight * self.weight)

    def take(self, index: Codes) -> Self:
        """Some of the rows, as a single test set."""
        return RowWise.take(replace(self, fold=None), index)


@dataclass(frozen=True)
class Output(RowWise):
    """One model's answers. A task declares the arrays. A constant answer may be a broadcast view, which is free."""

    def lacks(self, need: str) -> str | None:
        """Why a metric with this need cannot be computed, if it cannot."""
        return None

    def meets(self, need: str) -> bool:
        """Whether a metric with this need can be computed."""
        return self.lacks(need) is None

    @classmethod
    def join(cls, parts: Sequence[Self]) -> Self:
        """The answers for several sets of rows, end to end."""
        joined: dict[str, Any] = {name: np.concatenate([it.arrays[name] for it in parts]) for name in parts[0].arrays}
        return replace(parts[0], **joined)


def rows_by_code(codes: Codes, size: int = 0) -> list[Codes]:
    """The rows that hold 0, 1, 2 and so on."""
    small = codes.astype(np.min_scalar_type(codes.max()))  # NumPy sorts 16-bit codes in linear time
    return np.split(np.argsort(small, kind="stable"), np.bincount(codes, minlength=size).cumsum()[:-1])


@dataclass(frozen=True)
class Categories:
    """A column of text. Codes index `names`, which are sorted; -1 is a missing cell."""

    codes: Codes
    names: list[str]


Column = Categories | Floats | Dates  # missing cells are NaN and NaT
