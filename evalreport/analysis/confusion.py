"""Confusion matrices, and the most frequent confusions."""

import numpy as np

from evalreport.analysis.study import Study
from evalreport.metrics import Scored
from evalreport.predictions import Floats
from evalreport.results import Mistake

MOST_MISTAKES = 20


def _matrix(scored: Scored) -> Floats:
    return scored.confusion.weight / scored.sample.repeats


def matrices(study: Study) -> dict[str, list[list[int | float]]]:
    """For each model that gives labels."""
    found = {model: _matrix(scored) for model, scored in study.scored.items() if scored.output.predicted is not None}
    return {
        model: (matrix.astype(np.int64) if (matrix % 1 == 0).all() and matrix.max() < 2**53 else matrix).tolist()
        for model, matrix in found.items()
    }


def mistakes(study: Study) -> dict[str, list[Mistake]]:
    """For each of the user's models that gives labels."""
    return {
        model: _most_frequent(_matrix(scored), study.classes)
        for model, scored in study.contestants.items()
        if scored.output.predicted is not None
    }


def _most_frequent(matrix: Floats, classes: list[str]) -> list[Mistake]:
    truth, predicted = np.nonzero(matrix - np.diag(matrix.diagonal()))
    order = np.argsort(-matrix[truth, predicted], kind="stable")[:MOST_MISTAKES]
    return [
        Mistake(truth=classes[i], predicted=classes[j], count=float(matrix[i, j]), share=matrix[i, j] / matrix[i].sum())
        for i, j in zip(truth[order], predicted[order], strict=True)
    ]
