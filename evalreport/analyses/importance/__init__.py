"""Permutation importance."""

from msgspec import Struct

from evalreport.protocols.analysis import Analysis


class ColumnImportance(Struct, kw_only=True):
    """How much worse the metric gets when a column is shuffled, with the spread over shuffles and folds."""

    column: str
    mean: float
    low: float
    high: float


class Importance(Struct, kw_only=True):
    """Permutation importance on held-out rows, largest first."""

    metric: str
    columns: list[ColumnImportance]
    rows: int
    shuffles: int
    note: str | None = None  # what was skipped to bound the cost


class Importances(Struct):
    """Its fields of the results."""

    importance: dict[str, Importance] = {}


ANALYSIS = Analysis(place=150, shows="Permutation importance of each column", result=Importances)
