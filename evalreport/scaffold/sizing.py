"""Models and a split that suit a table's size. The budgets are fixed, so a table gets one proposal on any machine."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from evalreport.config.schema import DEFAULT_FOLDS
from evalreport.core.rows import Codes
from evalreport.protocols.estimator import ModelEntry
from evalreport.training.costs.columns import Census
from evalreport.training.costs.figures import duration, memory_size
from evalreport.training.costs.rates import LAWS, family

# For one model. Each budget grows with a table so large that merely reading it costs a good part of that.
SECONDS, SECONDS_A_CELL = 90, 4e-6
BYTES, COPIES_OF_THE_MATRIX = 700e6, 5

TEST_SIZE = 0.2
MANY_ROWS = 100_000  # past this, one held-out part is precise enough, and five times quicker than five folds
ENOUGH_FOR_A_HOLDOUT = 10_000
MOST_SCORES = 5_000_000  # of one model: scored rows times classes
_CONFIRMING = 2  # a lead in cross-validation is confirmed by further fits


@dataclass(frozen=True)
class Option:
    """A model that could be proposed."""

    name: str  # in the config
    type: str
    params: dict[str, Any] = field(default_factory=dict)
    one_hot: bool = False
    takes_sparse: bool = True

    @property
    def value(self) -> Any:
        """As the config has it."""
        return {"type": self.type, "params": self.params} if self.params else self.type


class Sized(NamedTuple):
    """What to propose."""

    models: list[tuple[Option, str]]  # each with a comment, if it is not the first choice
    folds: int
    test_size: float | None  # in place of the folds
    why: str  # of the split


@dataclass(frozen=True)
class Sizer:
    """For one table."""

    census: Census
    stratum_rows: Codes
    entries: Mapping[str, ModelEntry]

    def choose(self, ladders: Sequence[Sequence[Option]], tested: int | None) -> Sized:
        """From each ladder, the first model that is affordable. `tested` counts the table's own test rows, if any."""
        rows, strata = int(self.stratum_rows.sum()), len(self.stratum_rows)
        folds = max(min(int(self.stratum_rows.min()), DEFAULT_FOLDS), 2)
        if tested is not None:
            return Sized([self._first(it, 1 - tested / rows, 1) for it in ladders], folds, None, "")
        crossed = [self._first(it, 1 - 1 / folds, folds * _CONFIRMING) for it in ladders]
        scores = rows * strata if strata > 2 else 0
        is_costly = scores > MOST_SCORES or any(comment for _, comment in crossed)
        if rows < ENOUGH_FOR_A_HOLDOUT or not (rows > MANY_ROWS or is_costly):
            return Sized(crossed, folds, None, "each row is scored by a model that never saw it")
        why = (
            "with this many rows, one test set is enough" if rows > MANY_ROWS else "folds would take long at this size"
        )
        share = TEST_SIZE
        if scores * share > MOST_SCORES:
            share = float(f"{MOST_SCORES / scores:.1g}")
            why = f"about {round(share * rows, -2):,.0f} test rows, as each has a score for every class"
        return Sized([self._first(it, 1 - share, 1) for it in ladders], folds, share, why)

    def _first(self, ladder: Sequence[Option], share: float, fits: int) -> tuple[Option, str]:
        """If none is affordable, the one that comes nearest."""
        strains = [self._strain(option, share, fits) for option in ladder]
        at = min(range(len(ladder)), key=lambda at: max(strains[at][0], 1))
        return ladder[at], f"lighter than {ladder[0].type}, which could {strains[0][1]}" if at else ""

    def _strain(self, option: Option, share: float, fits: int) -> tuple[float, str]:
        """The larger of its time and its memory as multiples of their budgets, and that one in words."""
        rows, entry = int(self.stratum_rows.sum()), self.entries[option.type]
        shares = tuple((self.stratum_rows[self.stratum_rows > 0] / rows).tolist())
        x = self.census.extent(rows * share, shares, one_hot=option.one_hot, sparse=option.takes_sparse)
        cost = LAWS[family(entry.path)].cost(x, entry.defaults | option.params)
        seconds = fits * (cost.fit + cost.apply * rows * (1 - share))
        slow = seconds / max(SECONDS, SECONDS_A_CELL * x.rows * x.filled)
        large = cost.peak / max(BYTES, COPIES_OF_THE_MATRIX * x.size)
        return max((slow, f"take {duration(seconds)}"), (large, f"need {memory_size(cost.peak)}"))
