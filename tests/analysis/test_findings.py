"""Each finding raises its alarm when it should, and none does on sound work."""

import numpy as np
import pandas as pd
import pytest

import evalreport
from tests.analysis.samples import two_classes

TRUTH, PROBABILITY = two_classes(3000)
QUICK = {"sections": ["summary"]}


def codes(report):
    return [finding.code for finding in report.results.findings]


def table(rows=400, skill=0.7):
    rng = np.random.default_rng(1)
    truth = rng.integers(0, 2, rows)
    return pd.DataFrame(rng.normal(size=(rows, 4)) + skill * truth[:, None], columns=list("abcd")).assign(y=truth)


def train(data, model="logistic_regression", **dataset):
    return evalreport.run({"dataset": {"target": "y", **dataset}, "model": model, **QUICK}, data=data)


def stored(truth=TRUTH, **answers):
    return evalreport.evaluate(truth, **answers, **QUICK)


ALARMS = {
    "leakage": lambda: train(table().assign(refund=lambda t: t.y * 50 + t.a)),
    "reversed_score": lambda: stored(score=-PROBABILITY),
    "no_better_than_baseline": lambda: train(table(skill=0)),
    "duplicate_rows": lambda: train(pd.concat([table(), table().head(60)], ignore_index=True)),
    "identifier_feature": lambda: train(table().assign(id=[f"c{n}" for n in range(400)]), features=["a", "b", "id"]),
    "overfitting": lambda: train(table(), "decision_tree"),
    "not_converged": lambda: train(table(), {"type": "logistic_regression", "params": {"max_iter": 1}}),
    "miscalibrated": lambda: stored(probability=PROBABILITY**0.4),
    "few_rows": lambda: stored(TRUTH[:30], probability=PROBABILITY[:30]),
    "rows_dropped": lambda: stored([None, *TRUTH[1:]], probability=PROBABILITY),
}


@pytest.mark.parametrize("code", ALARMS)
def test_a_true_alarm(code):
    findings = ALARMS[code]().results.findings
    assert code in [finding.code for finding in findings]
    ranks = [["critical", "warning", "note"].index(finding.severity) for finding in findings]
    assert ranks == sorted(ranks)


def test_rare_events_can_be_miscalibrated_by_little_in_absolute_terms():
    truth, probability = two_classes(20_000, prevalence=0.01)
    assert "miscalibrated" in codes(stored(truth, probability=np.minimum(3 * probability, 1)))
    assert codes(stored(truth, probability=probability)) == []


def test_a_forest_overfits_only_when_it_has_learnt_nothing():
    forest = {"type": "random_forest", "params": {"n_estimators": 30}}
    assert "overfitting" not in codes(train(table(), forest))
    assert "overfitting" in codes(train(table(skill=0), forest))


@pytest.mark.parametrize("dataset", ["iris", "wine", "breast_cancer"])
def test_silence_on_sound_models(dataset):
    assert codes(evalreport.run({"dataset": dataset, "model": "logistic_regression", **QUICK})) == []


def test_silence_on_sound_scores():
    for seed in range(20):
        truth, probability = two_classes(seed=seed)
        assert codes(stored(truth, probability=probability)) == []
