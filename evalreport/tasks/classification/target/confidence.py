"""Telling the confidence in a predicted label, max(p, 1 - p), from the probability p of the positive class."""

from collections.abc import Iterable

import numpy as np

from evalreport.core.rows import Floats, Mask
from evalreport.core.spelling import words
from evalreport.tasks.classification.target.association import is_cut, is_overstated, rank_test

CONFIDENCE_WORDS = {"confidence", "conf", "certainty"}
_FEWEST_ROWS = 20  # from which the truth alone can tell


def is_confidence(values: Floats, is_positive: Mask, said_positive: Mask | None, others: Iterable[str] = ()) -> bool:
    """Whether numbers that stand for the positive class are a confidence. `others` name the table's spare columns."""
    low, high = values.min(), values.max()
    if low < 0 or not 0.5 < high <= 1:
        return False
    if said_positive is not None and said_positive.any():
        return _contradicts_labels(values, is_positive, said_positive)
    if low < 0.5:
        return False
    if said_positive is not None and is_positive.mean() < 0.5 and rank_test(values, is_positive).z < -2:
        return True
    has_labels = said_positive is not None or any(map(may_hold_labels, others))
    return _contradicts_truth(values, is_positive, has_labels)


def may_hold_labels(name: str) -> bool:
    """Whether a column is called something like `label` or `prediction`."""
    return any(word.startswith(("pred", "label")) for word in words(name))


def _contradicts_labels(values: Floats, is_positive: Mask, said_positive: Mask) -> bool:
    """The two readings differ only in the rows that are predicted negative, so those rows decide."""
    denied, truth = values[~said_positive], is_positive[~said_positive]
    if not len(denied) or denied.max() <= 0.5 or is_cut(values, said_positive):
        return False
    # Read as a confidence, they give the labels by some threshold. One that a language model states may stray.
    gives_labels = denied.min() + values[said_positive].min() >= 0.99
    if not (gives_labels or min((denied >= 0.5).mean(), (values[said_positive] >= 0.5).mean()) >= 0.8):
        return False
    # A probability over 0.5 means that most of these rows are positive, and the more so the higher it is.
    majority_z = (2 * truth.sum() - len(truth)) / np.sqrt(len(truth))
    trend_z = rank_test(denied, truth).z
    if rank_test(values, said_positive).auc > 0.85:  # the labels nearly follow them, so little support is needed
        return bool(max(majority_z, trend_z) < 0.5)
    return bool(majority_z < 1.5 and trend_z < 2.5)


def _contradicts_truth(values: Floats, is_positive: Mask, has_labels: bool) -> bool:
    """A confidence is high for sure rows of both classes: it ranks badly, and its high values are often negative."""
    median = np.median(values)
    # Noise above 0.5 can look the same. So the table must hold labels, or the values must have a confidence's shape:
    # a heap near 1, and a tail that reaches towards 0.5.
    is_likely = median >= 0.6 if has_labels else median >= 0.8 and values.min() < 0.75
    if len(values) < _FEWEST_ROWS or not is_likely or np.ptp(values) < 0.05:
        return False
    is_high, skill = values >= median, rank_test(values, is_positive)
    return is_overstated(values[is_high], is_positive[is_high]) and (skill.auc < 0.6 or skill.z < 2)
