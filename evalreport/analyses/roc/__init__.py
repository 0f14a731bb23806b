"""ROC curves."""

from typing import Literal

from msgspec import Struct

from evalreport.protocols.analysis import Analysis
from evalreport.results.estimates import Estimate, Line


class MeanRoc(Struct, kw_only=True):
    """A ROC curve over more than two classes."""

    model: str
    average: Literal["macro", "micro"]
    roc_auc: Estimate
    roc: Line


class MeanRocs(Struct):
    """Its fields of the results."""

    mean_roc: list[MeanRoc] = []


ANALYSIS = Analysis(place=100, shows="ROC curves", result=MeanRocs, needs=("ranking",), requires=("curves",))
