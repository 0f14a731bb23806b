"""The no-skill model, which knows only how frequent each class is."""

import numpy as np

from evalreport.config import ThresholdConfig
from evalreport.core.rows import Floats
from evalreport.results.inputs import ModelInfo
from evalreport.stats.measure import point_value
from evalreport.tallies.sample import ClassOutput, ClassSample
from evalreport.tallies.scored import ClassScored
from evalreport.tasks.classification.metrics.catalogue import CATALOGUE


def baseline(known: ClassSample, rows: int, whose: str, rule: ThresholdConfig | None) -> tuple[ModelInfo, ClassOutput]:
    """The same answer for each of `rows` rows, from the rows that are `known`. It takes no memory."""
    totals = known.stratum_weight()
    shares = totals / totals.sum()
    answer, decision = int(shares.argmax()), "It always predicts the most frequent class."
    if rule and rule.given("costs", "maximize"):
        answer = _better_answer(known, shares, rule)
        decision = "It flags every row or none, whichever serves the threshold's aim better."
    score = shares if known.positive is None else shares[known.positive]
    predicted = np.broadcast_to(np.array(answer, dtype=known.truth.dtype), rows)
    info = ModelInfo(kind="baseline", description=f"No skill: the class shares of the {whose} rows", decision=decision)
    return info, ClassOutput(predicted, np.broadcast_to(score, (rows, *score.shape)), is_probability=True)


def _better_answer(known: ClassSample, shares: Floats, rule: ThresholdConfig) -> int:
    assert known.positive is not None
    positive, negative = known.positive, 1 - known.positive
    if rule.costs is not None:
        flag = shares[negative] * rule.costs.false_positive < shares[positive] * rule.costs.false_negative
        return positive if flag else negative
    assert rule.maximize is not None
    metric = CATALOGUE.find(rule.maximize)
    present = np.flatnonzero(shares)
    summary = ClassSample(present, 2, positive, weight=shares[present])

    def merit(answer: int) -> tuple[float, float]:
        value = point_value(metric, ClassScored(summary, ClassOutput(np.full(len(present), answer))))
        return -np.inf if np.isnan(value) else metric.merit(value), shares[answer]

    return max(negative, positive, key=merit)
