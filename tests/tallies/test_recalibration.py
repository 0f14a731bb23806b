import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import expit, logit, softmax
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.calibration import CalibratedClassifierCV
from sklearn.frozen import FrozenEstimator

from evalreport.tallies.probability.recalibration import recalibrated
from evalreport.tallies.sample import ClassOutput, ClassSample
from tests.analyses.samples import many_classes, two_classes

each_method = pytest.mark.parametrize("method", ["sigmoid", "isotonic"])


class Echo(ClassifierMixin, BaseEstimator):
    def fit(self, X, y):
        self.classes_ = np.unique(y)
        return self

    def decision_function(self, X):
        return X

    def predict(self, X):
        return self.classes_[X.argmax(axis=1) if X.ndim == 2 else (X > 0).astype(int)]


def by_scikit_learn(truth, score, method, fold, weight=None):
    expected = np.empty((len(truth), truth.max() + 1))
    for number in np.unique(fold):
        train = fold != number
        model = CalibratedClassifierCV(FrozenEstimator(Echo().fit(score, truth)), method=method)
        model.fit(score[train], truth[train], sample_weight=None if weight is None else weight[train] / weight.mean())
        expected[~train] = model.predict_proba(score[~train])
    return expected[:, 1] if score.ndim == 1 else expected


def mapped(truth, score, method, fold=None, is_probability=True, **design):
    classes = 2 if score.ndim == 1 else score.shape[1]
    sample = ClassSample(np.asarray(truth), classes, 1 if classes == 2 else None, **design)
    fold = np.arange(len(score)) % 5 if fold is None else np.asarray(fold)
    output = recalibrated(sample, ClassOutput(np.zeros(len(score), int), score, is_probability), method, fold)
    assert output.is_probability and output.predicted is None
    return output.score


@pytest.mark.filterwarnings("ignore:Since FrozenEstimator")
@each_method
@pytest.mark.parametrize("is_weighted", [False, True])
@pytest.mark.parametrize("is_probability", [False, True])
@pytest.mark.parametrize("draw", [two_classes, many_classes])
def test_it_agrees_with_scikit_learn(draw, is_probability, is_weighted, method):
    truth, probability = draw(2000)
    score = probability**2 if is_probability else 600 + 40 * np.log(probability)
    weight = 50 * np.random.default_rng(1).gamma(2, size=2000) * (1 + truth) if is_weighted else None
    found = mapped(truth, score, method, None, is_probability, weight=weight)
    known = logit(score) if is_probability and method == "sigmoid" else score if is_probability else score - 600
    expected = by_scikit_learn(truth, known, method, np.arange(2000) % 5, weight)
    # scikit-learn's isotonic regression reaches 0 and 1, where ours stops at Platt's targets.
    assert found == pytest.approx(expected, abs=1e-5 if method == "sigmoid" else 0.008)
    if method == "isotonic" and score.ndim == 1:
        inside = (expected > 0.01) & (expected < 0.99)
        assert found[inside] == pytest.approx(expected[inside], abs=1e-9)
        assert 0 < found.min() < found.max() < 1


@each_method
@pytest.mark.parametrize("shape", ["probability", "heavy tails"])
def test_merging_close_scores_changes_next_to_nothing(method, shape):
    truth, probability = two_classes(60_000)
    score = probability**3 if shape == "probability" else (probability / (1 - probability)) ** 0.75
    known = logit(score) if (shape, method) == ("probability", "sigmoid") else score
    expected = by_scikit_learn(truth, known, method, np.arange(60_000) % 5)
    apart = np.abs(mapped(truth, score, method, None, shape == "probability") - expected).mean()
    assert apart < (1e-5 if method == "sigmoid" else np.abs(expected - probability).mean() / 4)  # its own error


@pytest.mark.parametrize("draw", [two_classes, many_classes])
def test_calibrated_probabilities_stay_as_they_are(draw):
    truth, probability = draw(50_000)
    assert np.abs(mapped(truth, probability, "sigmoid") - probability).mean() < 0.004


@each_method
def test_the_truth_of_a_fold_has_no_part_in_its_probabilities(method):
    truth, probability = two_classes()
    first = np.arange(600) % 5 == 0
    before, after = (mapped(each, probability, method) for each in (truth, np.where(first, 1 - truth, truth)))
    assert (before[first] == after[first]).all() and np.abs(before - after)[~first].mean() > 0.05


@each_method
def test_the_positive_class_may_be_the_first(method):
    truth, probability = two_classes()
    sample, fold = ClassSample(truth, 2, 1), np.arange(600) % 5
    one, other = (
        recalibrated(each, ClassOutput(None, probability, True), method, fold).score
        for each in (sample, replace(sample, strata=1 - truth, positive=0))
    )
    assert (one == other).all()


@each_method
def test_a_reversed_score_is_not_flipped(method):
    truth, probability = two_classes()
    assert mapped(truth, 1 - probability, method) == pytest.approx(truth.mean(), abs=0.03)


def test_a_few_certain_mistakes_do_not_flatten_the_sigmoid():
    truth, probability = two_classes(5000)
    votes = np.round(probability, 2)
    votes[np.flatnonzero(truth)[:10]] = 0
    assert np.abs(mapped(truth, votes, "sigmoid") - votes).mean() < 0.02


@each_method
def test_one_fold_has_nothing_to_learn_from(method):
    score = np.array([0.2, 0.9])
    assert mapped([0, 1], score, method, [3, 3]).tolist() == [0.2, 0.9]
    assert mapped([0, 1], score, method, [0, 0], is_probability=False).tolist() == [0.5, 0.5]


@each_method
@given(st.integers(0, 10**6), st.integers(2, 40), st.sampled_from([2, 3, 6]), st.sampled_from([0, 1e-9, 1, 1e3, 1e12]))
def test_any_rows_give_probabilities_whatever_their_order(method, seed, rows, classes, scale):
    rng = np.random.default_rng(seed)
    truth, fold, weight = rng.integers(0, classes, rows), rng.integers(0, 5, rows), rng.lognormal(0, 2, rows)
    score = scale * (rng.normal(size=(rows, classes)) + rng.choice([0, 9]) * np.eye(classes)[truth])
    if is_probability := bool(seed % 2):
        score = expit(score) if classes == 2 else softmax(score, axis=1)
    score, order = score[:, 1] if classes == 2 else score, rng.permutation(rows)
    with np.errstate(divide="raise", over="raise", invalid="raise"):
        found = mapped(truth, score, method, fold, is_probability, weight=weight)
    assert ((found >= 0) & (found <= 1)).all() and (classes == 2 or found.sum(axis=1) == pytest.approx(1))
    shuffled = mapped(truth[order], score[order], method, fold[order], is_probability, weight=1000 * weight[order])
    assert shuffled == pytest.approx(found[order], abs=1e-6)


def test_it_imports_neither_scikit_learn_nor_pandas():
    code = (
        "import sys, numpy as np; from evalreport.tallies.probability.recalibration import *; x = np.arange(20);"
        "recalibrated(ClassSample(x % 2, 2, 1), ClassOutput(None, x / 20), 'isotonic', x % 5);"
        "assert not {'sklearn', 'pandas'} & sys.modules.keys()"
    )
    subprocess.run([sys.executable, "-c", code], check=True)
