"""From scores to decisions. A threshold that is chosen is never scored on the rows that chose it."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from evalreport.config import ThresholdConfig
from evalreport.metrics import choose_threshold
from evalreport.models.dealing import queue_places
from evalreport.predictions import Codes, Floats, Output, Sample

CROSS_FIT_FOLDS = 5
DEFAULT_CUT = 0.5


def cut(output: Output, threshold: float | Floats, sample: Sample) -> Output:
    """The output with the positive class predicted wherever the score reaches the threshold."""
    assert output.score is not None
    is_second_class = output.score >= threshold if sample.positive == 1 else output.score < threshold
    return replace(output, predicted=is_second_class.view(np.int8))


def default_decision(output: Output, sample: Sample) -> tuple[Output, float | None, str]:
    """Stored answers without a `threshold`: the decisions, the cut-off that made them, and a sentence on it."""
    if output.predicted is not None:
        return output, None, "The predicted labels are used as given."
    if not output.is_probability:
        remedy = "predicted or threshold" if sample.n_classes == 2 else "predicted"
        return output, None, f"A score only ranks, so there are no predicted labels. Give {remedy} to get them."
    if sample.n_classes == 2:
        return cut(output, DEFAULT_CUT, sample), DEFAULT_CUT, describe(ThresholdConfig.model_validate(DEFAULT_CUT))
    assert output.score is not None
    return replace(output, predicted=output.score.argmax(axis=1)), None, "The most probable class is predicted."


def learns_from_truth(rule: ThresholdConfig) -> bool:
    """Whether the threshold is chosen by looking at the true classes."""
    return rule.value is None and rule.top is None


def cross_fit(rule: ThresholdConfig, sample: Sample, score: Floats, ties: Sequence[NDArray[Any]], seed: int) -> Floats:
    """For each row, a threshold chosen on other rows. `ties` are further columns that tell equal rows apart."""
    fold = _order_free_folds(sample, score, ties, seed)
    chosen = np.empty(CROSS_FIT_FOLDS)
    for number in range(CROSS_FIT_FOLDS):
        others = np.flatnonzero(fold != number)
        chosen[number] = choose_threshold(rule, sample.take(others), score[others])
    return chosen[fold]


def _order_free_folds(sample: Sample, score: Floats, ties: Sequence[NDArray[Any]], seed: int) -> Codes:
    """Random folds that depend on what the rows hold, and not on their order."""
    rng = np.random.default_rng(seed)
    if sample.group is not None:
        return queue_places(sample, rng) % CROSS_FIT_FOLDS
    order = score.argsort()
    if not np.diff(score[order]).all():
        weight = [] if sample.weight is None else [sample.weight]
        order = np.lexsort([*ties, *weight, sample.truth, score])
    fold = np.empty(len(score), dtype=np.int8)
    fold[order] = queue_places(sample.take(order), rng) % CROSS_FIT_FOLDS
    return fold


def describe(rule: ThresholdConfig, where: str = "") -> str:
    """A sentence on how a threshold decides. `where` says which rows chose it."""
    if rule.value is not None:
        return f"A row is called positive when its score is at least {rule.value:g}."
    if rule.costs is not None:
        miss, alarm = rule.costs.false_negative, rule.costs.false_positive
        aim = f"minimise cost (a miss costs {miss:g}, a false alarm {alarm:g})"
    elif rule.maximize is not None:
        aim = f"maximise {rule.maximize}"
    elif rule.top is not None:
        aim = f"flag the top {rule.top * 100:g}% of rows"
    else:
        (name,) = rule.given("recall", "precision")
        aim = f"reach a {name} of {getattr(rule, name) * 100:g}%"
    return f"The threshold is chosen to {aim}{where}."
