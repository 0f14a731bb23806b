import pytest
from sklearn.datasets import load_wine
from sklearn.model_selection import StratifiedKFold, cross_validate
from sklearn.naive_bayes import GaussianNB

import evalreport


def test_nothing_is_measured_for_sections_that_are_left_out(predictions):
    run = predictions(dataset="iris", model="lda").models["lda"]
    assert list(run.measured) == ["overfitting"]
    assert run.measured.get("overfitting") > 0.9  # a finding rests on it


def test_the_learning_curve_ends_at_the_cross_validated_scores():
    folds = StratifiedKFold(5, shuffle=True, random_state=0)
    expected = cross_validate(GaussianNB(), *load_wine(return_X_y=True), cv=folds, return_train_score=True)
    model = {"type": GaussianNB(), "preprocess": False}
    config = {"dataset": "wine", "model": model, "metrics": ["accuracy"], "sections": ["learning_curve"]}
    results = evalreport.run(config).results
    curve = results.learning_curves["model"]
    first, *_, last = curve
    assert (len(curve), last.rows) == (5, 142)
    assert first.rows < 20 and first.test < last.test
    assert last.test == pytest.approx(expected["test_score"].mean())
    assert last.training == results.training_scores["model"] == pytest.approx(expected["train_score"].mean())


def test_sizes_that_a_model_cannot_learn_from_are_left_off_the_curve():
    model = {"type": "knn", "params": {"n_neighbors": 30}}
    results = evalreport.run({"dataset": "iris", "model": model, "sections": ["learning_curve"]}).results
    curve = results.learning_curves["knn"]
    assert [point.rows for point in curve] == [48, 84, 120]
