"""Scores fold by fold."""

from msgspec import Struct

from evalreport.protocols.analysis import Analysis


class FoldScores(Struct, kw_only=True):
    """One metric on each fold: of the evaluated rows or, beside a holdout, of the training rows."""

    model: str
    metric: str
    values: list[float | None]
    mean: float | None
    deviation: float | None


class Folds(Struct):
    """Its fields of the results."""

    folds: list[FoldScores] = []


ANALYSIS = Analysis(
    place=180, shows="Scores on each fold, and on the training rows", result=Folds, requires=("overfitting",)
)
