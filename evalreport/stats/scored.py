"""One model's output beside the truth, with what all its metrics share."""

from collections.abc import Callable, Hashable, Sequence
from functools import cached_property
from typing import Any, Self, TypeVar, cast

from evalreport.core.rows import Codes, Floats, Output, Rows, rows_by_code
from evalreport.stats.design import Design

_T = TypeVar("_T")


class Scored:
    """A task's subclass adds the tallies that its formulas read. Each is made when it is first needed, and once.

    No tally refers back to its owner, so the arrays of a large test set are freed without the garbage collector.
    """

    def __init__(self, sample: Rows, output: Output, is_refitted: bool = True) -> None:
        self.sample, self.output = sample, output
        self.is_refitted = is_refitted  # each fold's scores, if there are folds, come from a fit of their own
        self.size = sample.size

    @classmethod
    def of(cls, sample: Any, output: Any, is_refitted: bool = True) -> Any:
        """Other rows or answers of the same task."""
        return cls(sample, output, is_refitted)

    @property
    def default_average(self) -> str | None:
        """How a metric of one part is averaged when its name does not say."""
        return None

    def has_exact_strata(self, in_units: bool) -> bool:
        """Whether the rows of a stratum are all alike to a metric, which may be one in units such as money."""
        return False

    @property
    def parts(self) -> Sequence["Scored"]:
        """Each part of the target, such as a tag, against the rest."""
        return []

    def arguments(self, need: str, parameters: Sequence[str]) -> tuple[tuple[Any, Any], dict[str, Any]]:
        """The truth and the answers for a user's metric function, and keywords for those of its parameters."""
        raise NotImplementedError

    @cached_property
    def _cache(self) -> dict[Hashable, Any]:
        return {}

    def cached(self, key: Hashable, compute: Callable[[], _T]) -> _T:
        """A value that is computed once for these rows."""
        if key not in self._cache:
            self._cache[key] = compute()
        return cast(_T, self._cache[key])

    @cached_property
    def is_constant(self) -> bool:
        """Whether every row got the same answer, as from the baseline."""
        return all(part.strides[0] == 0 for part in self.output.arrays.values())

    @cached_property
    def stratum_rows(self) -> Floats:
        """The number of rows in each stratum."""
        return self.sample.stratum_rows()

    @cached_property
    def stratum_weight(self) -> Floats:
        """The weight of each stratum."""
        return self.sample.stratum_weight()

    @cached_property
    def rarest(self) -> float:
        """The rows of the smallest stratum that has any."""
        return float(self.stratum_rows[self.stratum_rows > 0].min())

    @cached_property
    def design(self) -> Design:
        """What its weights, groups, times and repeats imply."""
        return Design.of(self.sample, self.stratum_rows)

    def take(self, index: Codes) -> Any:
        """Some of the rows, as a single test set."""
        return self.of(self.sample.take(index), self.output.take(index))

    def standardised_to(self, other: Self) -> Any:
        """These rows, weighted to the other's shares of the strata (indirect standardisation)."""
        return self.of(self.sample.reweighted(other.stratum_weight), self.output)

    @property
    def folds(self) -> list[Self]:
        """Each fold's rows; all of them, without cross-validation."""
        return self._folds or [self]

    @cached_property
    def _folds(self) -> list[Any]:
        return [] if self.sample.fold is None else [self.take(rows) for rows in rows_by_code(self.sample.fold)]

    def folds_to_rank(self, fewest: int = 0) -> list[Self]:
        """The folds, if each has a scale of its own and about `fewest` rows of every stratum; else all the rows."""
        folds = self.folds if self.is_refitted else [self]
        return folds if len(folds) == 1 or self.rarest >= fewest * len(folds) else [self]
