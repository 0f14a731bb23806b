"""What the probe measured."""

from evalreport.analyses.context import Context
from evalreport.analyses.importance import Importances


def compute(context: Context) -> Importances:
    return Importances(context.measured("importance"))
