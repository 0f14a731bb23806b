"""The no-skill model, which knows only how frequent each class is."""

import numpy as np

from evalreport.config import ThresholdConfig
from evalreport.metrics import find_metric, point_value
from evalreport.predictions import Floats, Output, Sample
from evalreport.results import ModelInfo


def baseline_info(rule: ThresholdConfig | None, *, training: bool) -> ModelInfo:
    """What the baseline is."""
    rows = "training" if training else "evaluated"
    if _has_objective(rule):
        decision = "It flags every row or none, whichever serves the threshold's aim better."
    else:
        decision = "It always predicts the most frequent class."
    return ModelInfo(kind="baseline", description=f"No skill: the class shares of the {rows} rows", decision=decision)


def baseline_output(known: Sample, rows: int, rule: ThresholdConfig | None) -> Output:
    """The same answer for each of `rows` rows, from the rows that are `known`. It takes no memory."""
    totals = known.class_weight()
    shares = totals / totals.sum()
    answer = _better_answer(known, shares, rule) if rule and _has_objective(rule) else int(shares.argmax())
    score = shares if known.positive is None else shares[known.positive]
    predicted = np.broadcast_to(np.array(answer, dtype=known.truth.dtype), rows)
    return Output(predicted, np.broadcast_to(score, (rows, *score.shape)), is_probability=True)


def _has_objective(rule: ThresholdConfig | None) -> bool:
    return rule is not None and bool(rule.given("costs", "maximize"))


def _better_answer(known: Sample, shares: Floats, rule: ThresholdConfig) -> int:
    assert known.positive is not None
    positive, negative = known.positive, 1 - known.positive
    if rule.costs is not None:
        flag = shares[negative] * rule.costs.false_positive < shares[positive] * rule.costs.false_negative
        return positive if flag else negative
    assert rule.maximize is not None
    metric = find_metric(rule.maximize)
    present = np.flatnonzero(shares)
    summary = Sample(present, 2, positive, weight=shares[present])

    def merit(answer: int) -> tuple[float, float]:
        value = point_value(metric, summary, Output(np.full(len(present), answer)))
        return -np.inf if np.isnan(value) else metric.info(2).merit(value), shares[answer]

    return max(negative, positive, key=merit)
