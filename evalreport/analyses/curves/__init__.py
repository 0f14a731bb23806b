"""ROC, precision-recall and gain curves, which three sections draw."""

from msgspec import Struct, field

from evalreport.protocols.analysis import Analysis
from evalreport.results.estimates import Estimate, Line


class Decile(Struct, kw_only=True):
    """The rows with the highest scores, down to a share of all rows."""

    share: float
    gain: Estimate
    lift: Estimate
    precision: float


class Curves(Struct, kw_only=True):
    """One model's ranking of one class against the rest. Under cross-validation, the mean over folds."""

    model: str
    label: str = field(name="class")
    prevalence: float
    roc_auc: Estimate
    average_precision: Estimate
    roc: Line
    precision_recall: Line
    gain: Line  # lift is y / x
    deciles: list[Decile]


class RankingCurves(Struct):
    """Its fields of the results."""

    curves: list[Curves] = []  # the positive class of two; else every class or, of very many, the weakest


ANALYSIS = Analysis(place=90, result=RankingCurves, needs=("ranking",))
