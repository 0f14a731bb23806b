import json

import numpy as np
import pytest
from sklearn.datasets import load_digits, load_wine
from sklearn.model_selection import StratifiedKFold, cross_val_score
from sklearn.naive_bayes import GaussianNB

import evalreport
from evalreport.results.envelope import results_from_json
from tests.analyses.samples import two_classes


def test_fold_scores_are_scikit_learns():
    config = {
        "dataset": "wine",
        "model": {"type": "naive_bayes", "preprocess": False},
        "metrics": ["roc_auc", "f1_macro"],
    }
    results = evalreport.run(config).results
    folds = StratifiedKFold(5, shuffle=True, random_state=0)
    for scores, scoring in zip(results.folds, ["roc_auc_ovr", "f1_macro"], strict=False):
        expected = cross_val_score(GaussianNB(), *load_wine(return_X_y=True), cv=folds, scoring=scoring)
        assert scores.values == pytest.approx(expected)
    assert results.metrics[0].value == pytest.approx(results.folds[0].mean)


def test_repeats_count_each_row_once():
    once, thrice = (
        evalreport.run({"dataset": "iris", "model": "lda", "split": {"folds": 5, "repeats": repeats}}).results
        for repeats in (1, 3)
    )
    assert thrice.rows == thrice.metrics[0].n == 150 == pytest.approx(np.sum(thrice.confusion["lda"]))
    assert thrice.metrics[0].low == pytest.approx(once.metrics[0].low, abs=0.01)
    assert len({example.row for example in thrice.examples}) == len(thrice.examples)


def test_models_are_ranked_and_told_apart_in_the_metrics_own_direction():
    (truth, good), (_, poor) = two_classes(skill=2), two_classes(skill=0.5)
    models = {"poor": poor, "good": good, "twin": good}
    results = evalreport.evaluate(truth, probability=models, metrics=["log_loss"]).results
    assert results.leaderboard == ["good", "twin", "poor"]
    ahead = {(c.a, c.b): c.ahead for c in results.comparisons}
    assert (ahead["good", "twin"], ahead["good", "poor"], ahead["twin", "baseline"]) == (None, "good", "twin")
    assert all(c.p_adjusted >= c.p_value for c in results.comparisons) and len(ahead) == 6


def test_rows_enter_the_results_only_on_request():
    data = {"y": [0, 1, 0, 1], "p": [0.6, 0.1, 0.2, 0.9], "who": ["first-one", "second-one", "third-one", "fourth-one"]}
    config = {"dataset": {"target": "y"}, "model": {"probability": "p"}}
    assert b"-one" not in evalreport.run(config, data).results.to_json()
    examples = evalreport.run(config | {"examples": {"columns": ["who"]}}, data).results.examples
    assert [(e.row, e.confidence, e.cells) for e in examples] == [
        (2, 0.9, {"who": "second-one"}),
        (1, 0.6, {"who": "first-one"}),
    ]


def test_mistaken_digits_come_with_their_own_pictures():
    results = evalreport.run({"dataset": "digits", "model": "lda", "sections": ["examples"]}).results
    digits = load_digits()
    assert len(results.examples) == 12
    for example in results.examples:
        assert example.truth == str(digits.target[example.row - 1]) != example.predicted
        assert np.array(example.image) / 255 == pytest.approx(digits.images[example.row - 1] / 16, abs=0.01)


@pytest.mark.parametrize(
    "answers",
    [
        {"truth": [0, 1], "probability": [0.5, 0.5]},
        {"truth": [0, 0, 0], "probability": [0.0, 0.0, 1.0], "classes": [0, 1]},
        {"truth": [1, 1, 1], "score": [3, 3, 3], "classes": [0, 1], "threshold": 3},
        {"truth": [0, 1, 1], "score": [-1e300, 0, 1e300]},
        {"truth": [0, 1, 0, 1], "probability": [0, 1, 0, 1], "group": [1, 1, 1, 1]},
        {"truth": [0, 1, 0, 1], "probability": [0.1, 0.8, 0.6, 0.3], "weight": [1e-9, 1, 1e9, 1]},
        {"truth": [0, 1, 2], "probability": np.eye(3), "group": [1, 2, 2], "weight": [1, 2, 3]},
        {"truth": [0, 0], "probability": np.eye(3)[:2], "classes": [0, 1, 2]},
    ],
)
def test_degenerate_test_sets_give_strict_json_that_reads_back(answers):
    results = evalreport.evaluate(**answers).results
    text = results.to_json()
    assert results_from_json(text).to_json() == text
    assert all((row["value"] is None) == bool(row["reason"]) for row in json.loads(text)["metrics"])
