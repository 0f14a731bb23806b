"""The best model's most confident mistakes. Rows of a user's data appear only when the config asks."""

import numpy as np

from evalreport.analyses.context import Context
from evalreport.analyses.examples import Example, Examples
from evalreport.core.rows import Categories, Codes, Column, Floats
from evalreport.dataset.partitions import number_text
from evalreport.tallies.scored import ClassScored

PICTURES, BUILTIN_ROWS = 12, 5  # shown unasked, of built-in data
_LONGEST_CELL = 300


def compute(context: Context) -> Examples | None:
    """Most confident first."""
    dataset, scored = context.dataset, context.scored[context.leaderboard[0]]
    unasked = PICTURES if dataset.images is not None else BUILTIN_ROWS if dataset.info.builtin else 0
    count = context.config.examples.count if context.config.examples else unasked
    if not count or scored.output.predicted is None:
        return None
    wrong = np.flatnonzero((scored.predicted != scored.sample.truth) & (scored.predicted < scored.n_classes))
    confidence = _confidence(scored, wrong)
    order = np.argsort(-confidence, kind="stable")
    rows = (wrong if context.predictions.rows is None else context.predictions.rows[wrong])[order]
    firsts = np.sort(np.unique(rows, return_index=True)[1])[:count]  # a repeat may make the same mistake again
    return Examples(
        [
            Example(
                row=int(row + 1 if dataset.row_number is None else dataset.row_number[row]),
                truth=context.task.classes[scored.sample.truth[wrong[place]]],
                predicted=context.task.classes[scored.predicted[wrong[place]]],
                confidence=float(confidence[place]) if scored.output.is_probability else None,
                cells={name: _cell(column, row) for name, column in dataset.shown.items()},
                image=None if dataset.images is None else dataset.images[row].tolist(),
            )
            for row, place in zip(rows[firsts], order[firsts], strict=True)
        ]
    )


def _confidence(scored: ClassScored, rows: Codes) -> Floats:
    """The score of the predicted class."""
    if scored.output.score is None:
        return np.zeros(len(rows))
    return np.asarray(scored.take(rows).score_matrix[np.arange(len(rows)), scored.predicted[rows]])


def _cell(column: Column, row: int) -> str:
    if isinstance(column, Categories):
        return column.names[column.codes[row]][:_LONGEST_CELL] if column.codes[row] >= 0 else ""
    value = column[row]
    if np.isnan(value):
        return ""
    return str(np.datetime_as_string(value, "auto")) if column.dtype.kind == "M" else number_text(value)
