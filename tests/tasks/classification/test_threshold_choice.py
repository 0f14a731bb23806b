import numpy as np
import pytest
from hypothesis import given, settings
from sklearn.metrics import f1_score

from evalreport.config import ThresholdConfig
from evalreport.tasks.classification.decisions.choice import choose_threshold
from tests.stats.cases import cases, scored


def choose(case, **rule):
    return choose_threshold(ThresholdConfig(**rule), case.sample, case.score)


@settings(max_examples=25)
@given(cases(classes=(2, 2), rows=(8, 25)))
def test_each_rule_matches_a_search_of_every_cutoff(case):
    truth = case.sample.truth == 1
    weight = np.ones(case.size) if case.sample.weight is None else case.sample.weight
    options = [case.score >= cutoff for cutoff in [2, *np.unique(case.score)[::-1]]]

    def cost(flagged):
        return weight @ (flagged & ~truth) + 5 * (weight @ (~flagged & truth))

    def f1(flagged):
        return f1_score(truth, flagged, sample_weight=weight, zero_division=0)

    def recall(flagged):
        return weight @ (flagged & truth) / (weight @ truth)

    cheapest = case.score >= choose(case, costs={"false_positive": 1, "false_negative": 5})
    assert cost(cheapest) == pytest.approx(min(map(cost, options)))
    assert f1(case.score >= choose(case, maximize="f1")) == pytest.approx(max(map(f1, options)))
    fewest = next(flagged for flagged in options if recall(flagged) >= 0.8 - 1e-12)
    assert ((case.score >= choose(case, recall=0.8)) == fewest).all()
    precise = [flagged for flagged in options[1:] if np.average(truth[flagged], weights=weight[flagged]) >= 0.7 - 1e-12]
    if precise:
        assert recall(case.score >= choose(case, precision=0.7)) == pytest.approx(max(map(recall, precise)))


def test_the_cut_lies_between_two_scores():
    case = scored([0, 0, 1, 1], [0.1, 0.2, 0.6, 0.9])
    assert choose(case, maximize="accuracy") == pytest.approx(0.4)
    assert choose(case, top=0.25) == pytest.approx(0.75)
    assert choose(case, value=0.3) == 0.3


def test_the_positive_class_may_come_first():
    assert choose(scored([1, 1, 1, 0], [0.1, 0.2, 0.6, 0.9], positive=0), maximize="f1") == pytest.approx(0.75)
