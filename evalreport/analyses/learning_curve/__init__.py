"""Learning curves."""

from msgspec import Struct

from evalreport.protocols.analysis import Analysis


class LearningPoint(Struct, kw_only=True):
    """The leading metric after fitting on some of the training rows."""

    rows: int
    training: float | None
    test: float | None


class LearningCurves(Struct):
    """Its fields of the results."""

    learning_curves: dict[str, list[LearningPoint]] = {}


ANALYSIS = Analysis(
    place=190,
    shows="The score against the number of training rows (only on request: it refits every model)",
    result=LearningCurves,
    is_default=False,
)
