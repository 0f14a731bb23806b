"""Confusion matrices, and the most frequent confusions."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from evalreport.analyses.confusion import Confusions, Mistake
from evalreport.analyses.context import Context
from evalreport.core.rows import Floats
from evalreport.results.estimates import BASELINE
from evalreport.tallies.scored import ClassScored

MOST_MISTAKES = 20


def _matrix(scored: ClassScored) -> Floats:
    return scored.confusion.weight / scored.sample.repeats


def _plain(sums: Floats) -> Any:
    return (sums.astype(np.int64) if (sums % 1 == 0).all() and sums.max() < 2**53 else sums).tolist()


def compute(context: Context) -> Confusions:
    """For each model that gives labels."""
    matrices = {model: _matrix(scored) for model, scored in context.scored.items() if scored.output.meets("labels")}
    return Confusions(
        confusion={model: _plain(matrix[:, :-1]) for model, matrix in matrices.items()},
        unanswered={model: _plain(matrix[:, -1]) for model, matrix in matrices.items() if matrix[:, -1].any()},
        mistakes={
            model: _most_frequent(it, context.task.classes) for model, it in matrices.items() if model != BASELINE
        },
    )


def _most_frequent(matrix: Floats, classes: Sequence[str]) -> list[Mistake]:
    truth, predicted = np.nonzero(matrix[:, :-1] - np.diag(matrix.diagonal()))
    order = np.argsort(-matrix[truth, predicted], kind="stable")[:MOST_MISTAKES]
    return [
        Mistake(truth=classes[i], predicted=classes[j], count=float(matrix[i, j]), share=matrix[i, j] / matrix[i].sum())
        for i, j in zip(truth[order], predicted[order], strict=True)
    ]
