"""Partial dependence (Friedman, 2001)."""

from typing import Literal

from msgspec import Struct

from evalreport.protocols.analysis import Analysis

AnswerScale = Literal["probability", "score", "prediction"]


class MeanAnswer(Struct, kw_only=True):
    """The mean answer at each value of a column, with its least and its most over the folds if there are several."""

    label: str | None = None  # the part that it is for, if the task has parts
    mean: list[float]
    low: list[float] = []
    high: list[float] = []


class ColumnDependence(Struct, kw_only=True):
    """How the answers move with one column."""

    column: str
    kind: Literal["number", "category", "date"]
    values: list[str]
    positions: list[float] = []  # on an axis. A last value without one is the gap
    answers: list[MeanAnswer]  # of many parts, those that move most


class Dependence(Struct, kw_only=True):
    """One model's top columns, the most important first."""

    scale: AnswerScale = "prediction"
    columns: list[ColumnDependence] = []
    omitted: dict[str, str] = {}  # the top columns that are not shown, each with the reason
    rows: int = 0
    folds: int = 0
    reason: str | None = None  # why the model has none


class Dependences(Struct):
    """Its fields of the results."""

    dependence: dict[str, Dependence] = {}


ANALYSIS = Analysis(
    place=153,
    shows="How the prediction moves with each of the top columns (only on request: it reveals the model)",
    result=Dependences,
    requires=("importance",),
    is_default=False,
)
