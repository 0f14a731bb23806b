"""Confusion matrices."""

from msgspec import Struct

from evalreport.protocols.analysis import Analysis


class Mistake(Struct, kw_only=True):
    """An off-diagonal cell of a confusion matrix."""

    truth: str
    predicted: str
    count: float
    share: float  # of the rows of `truth`


class Confusions(Struct):
    """Its fields of the results."""

    confusion: dict[str, list[list[int | float]]] = {}  # sums of weights where given; the mean over repeats
    unanswered: dict[str, list[int | float]] = {}  # by true class: answers that are no class
    mistakes: dict[str, list[Mistake]] = {}  # the most frequent first


ANALYSIS = Analysis(
    place=70,
    shows="The confusion matrix, and the most frequent confusions",
    result=Confusions,
    needs=("confusion",),
    is_essential=True,
)
