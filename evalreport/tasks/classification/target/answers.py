"""Predicted labels. Those that are no class are wrong answers, unless they are the classes written in another way."""

import re

import numpy as np

from evalreport.columns.kinds.distinct import Distinct
from evalreport.columns.kinds.inference import Columns
from evalreport.core.display import percent
from evalreport.core.labels import Labels
from evalreport.core.rows import Codes, Mask
from evalreport.core.spelling import as_number, fold, near_spellings, quoted, quoted_list
from evalreport.sources.arrays import from_texts
from evalreport.sources.limits import MOST_CLASSES
from evalreport.sources.table import Table
from evalreport.tasks.classification.target.classes import PAIRS, conventional_pair, encode
from evalreport.tasks.classification.target.names import without_prefix
from evalreport.tasks.classification.target.numbers import require

MOST_INVALID = 0.2  # of the rows
IF_NUMBERS = "For probabilities or scores, write probability or score in place of predicted."
_REMEDY = "Write predictions as the target is written or, if it is a class too, list all in dataset.classes."


def read_answers(
    columns: Columns, name: str, column: Distinct, classes: Labels, truth: Codes, optional: Mask | None
) -> Codes:
    """A column of predicted labels as class numbers. The `optional` rows need none."""
    most = 2 * MOST_CLASSES
    if len(column.texts) > most and np.sort(column.counts)[-most:].sum() < 0.8 * len(column.codes):
        raise columns.table.error(None, name, f"has too many values to be labels. {IF_NUMBERS}")
    is_class = np.array([classes.find(label) is not None for label in column.names], np.bool_)
    column = column.without(column.spells_gap(columns.missing) & ~is_class)
    require(columns.table, name, column.codes < 0, optional)
    if (bare := without_prefix(column.names, classes)) != column.names:
        column = Distinct(column.codes, from_texts(bare))
    invalid = invalid_answers(columns.table, name, column, classes, truth)
    return np.maximum(encode(classes, columns.table, name, column, invalid), 0)


def invalid_answers(table: Table, name: str, column: Distinct, classes: Labels, truth: Codes) -> set[str]:
    """The labels that count as wrong answers. Raises `DataError` where they are more likely a fault of the file."""
    matched = [classes.alike(label) for label in column.names]
    is_invalid = np.array([not alike for alike in matched], np.bool_)
    if not is_invalid.any():
        return set()
    invalid = column.without(~is_invalid).names
    unused = set(np.unique(truth).tolist()) - {at for alike in matched for at in alike}
    numbers = [number for number in map(as_number, invalid) if number is not None]
    share = column.counts[is_invalid].sum() / column.counts.sum()
    suspects, why = invalid, None
    if share > 0.01 and any(number != number.to_integral_value() for number in numbers):
        why = f". {IF_NUMBERS}"
    elif unused and _is_another_coding(column.spread(is_invalid, False), invalid, unused, classes, truth):
        why = f", and {quoted_list(classes.names[at] for at in sorted(unused))} is never predicted. {_REMEDY}"
    elif respelled := _respellings(invalid, classes):
        suspects, why = respelled, f", but looks like one of them. {_REMEDY}"
    elif share > MOST_INVALID:
        why = f". Such answers fill {percent(share)} of the rows, and at most a fifth may. {_REMEDY}"
    if why is None:
        return set(invalid)
    row, label = column.first(np.isin(column.names, suspects))
    message = f"holds {quoted(label)}, which is not one of the target's classes {quoted_list(classes.names)}{why}"
    raise table.error(row, name, message)


def _is_another_coding(rows: Mask, invalid: list[str], unused: set[int], classes: Labels, truth: Codes) -> bool:
    """Whether the labels stand in for the classes that are never predicted, as 1 and 2 do for 0 and 1."""
    known = [as_number(label) for label in classes.names]
    if numbers := [number for number in known if number is not None] if None not in known else []:
        beyond = set(map(as_number, invalid)) & {min(numbers) - 1, max(numbers) + 1}
        if beyond and unused & {known.index(min(numbers)), known.index(max(numbers))}:
            return True
    return len(invalid) <= len(unused) and rows.sum() >= 3 and bool(np.isin(truth[rows], list(unused)).mean() > 0.5)


def _respellings(invalid: list[str], classes: Labels) -> list[str]:
    """The labels that are a class but for a slip, punctuation or an abbreviation, or its like in another pair."""

    def letters(label: str) -> str:
        return re.sub(r"[\W_]+", "", fold(label))

    near = {spelling for label in classes.names for spelling in near_spellings(label)}
    worded = [letters(label) for label in classes.names if as_number(label) is None]
    near |= {word[:end] for word in worded for end in range(min(3, len(word)), len(word) + 1)}
    if conventional_pair(classes.names):
        near |= {member for pair in PAIRS for member in pair if member != "-1"}  # -1 is as often "no answer"
    return [
        label
        for label in invalid
        if near & near_spellings(label) or (letters(label) and as_number(label) is None and letters(label) in near)
    ]
