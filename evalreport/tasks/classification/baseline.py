"""The no-skill model, which knows only how frequent each class is."""

import numpy as np

from evalreport.config import ThresholdConfig
from evalreport.core.rows import Floats
from evalreport.results.inputs import ModelInfo
from evalreport.stats.measure import point_value
from evalreport.tallies.sample import ClassOutput, ClassSample
from evalreport.tallies.scored import ClassScored
from evalreport.tasks.classification.metrics.catalogue import CATALOGUE


def baseline(
    known: ClassSample, rows: int, whose: str, rule: ThresholdConfig | None, budget: float | None
) -> tuple[ModelInfo, ClassOutput]:
    """The same answer for each of `rows` rows, from the rows that are `known`. It takes no memory.

    `budget` is the share of rows that may be flagged.
    """
    totals = known.stratum_weight()
    shares = totals / totals.sum()
    answer, decision = int(shares.argmax()), "It always predicts the most frequent class."
    at_random = None
    if rule and rule.costs:
        answer, at_random, decision = _cheapest(known, budget)
    elif rule and rule.maximize:
        answer = _better_answer(known, shares, rule.maximize)
        decision = "It flags every row or none, whichever serves the threshold's aim better."
    score = shares if known.positive is None else shares[known.positive]
    predicted = np.broadcast_to(np.array(answer, dtype=known.truth.dtype), rows)
    info = ModelInfo(kind="baseline", description=f"No skill: the class shares of the {whose} rows", decision=decision)
    return info, ClassOutput(predicted, np.broadcast_to(score, (rows, *score.shape)), True, at_random)


def _cheapest(known: ClassSample, budget: float | None) -> tuple[int, float | None, str]:
    """The cost of flagging rows at random is linear in their share, so the best is none or all that is allowed."""
    assert known.positive is not None
    positive, negative, exposure = known.positive, 1 - known.positive, known.class_exposure()
    pays = exposure[negative] < exposure[positive]
    if budget is None or budget == 1:
        return positive if pays else negative, None, "It flags every row or none, whichever costs less."
    if pays:
        return (
            negative,
            budget,
            "It flags no row, but its cost is that of spending the budget at random, which is less.",
        )
    return negative, None, "It flags no row, which costs no more than spending the budget at random."


def _better_answer(known: ClassSample, shares: Floats, objective: str) -> int:
    assert known.positive is not None
    positive, negative, metric = known.positive, 1 - known.positive, CATALOGUE.find(objective)
    present = np.flatnonzero(shares)
    summary = ClassSample(present, 2, positive, weight=shares[present])

    def merit(answer: int) -> tuple[float, float]:
        value = point_value(metric, ClassScored(summary, ClassOutput(np.full(len(present), answer))))
        return -np.inf if np.isnan(value) else metric.merit(value), shares[answer]

    return max(negative, positive, key=merit)
