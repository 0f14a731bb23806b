"""Scores on the training rows, and whether training went well."""

from msgspec import Struct

from evalreport.protocols.analysis import Analysis


class TrainingScores(Struct):
    """Its fields of the results."""

    training_scores: dict[str, float] = {}  # the leading metric, averaged over folds


ANALYSIS = Analysis(place=170, result=TrainingScores, is_essential=True)
