"""What the probe measured."""

from evalreport.analyses.context import Context
from evalreport.analyses.overfitting import TrainingScores


def compute(context: Context) -> TrainingScores:
    return TrainingScores(context.measured("overfitting"))
