import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

from evalreport.core.errors import ConfigError, ModelError

COSTS = {"costs": {"false_positive": 1, "false_negative": 5}}
STORED = {"probability": "p"}


def flagged(got, model="model"):
    return got.models[model].output.predicted == got.sample.positive


@pytest.mark.parametrize("positive", ["ant", "bee"])
@pytest.mark.parametrize(
    ("model", "threshold", "expected"),
    [
        (STORED, None, [False, False, True, True]),
        (STORED, 0.3, [False, True, True, True]),
        (STORED, {"top": 0.25}, [False, False, False, True]),
        ({"score": "p"}, 0.3, [False, True, True, True]),
    ],
)
def test_a_row_is_positive_from_the_threshold_up(predictions, positive, model, threshold, expected):
    data = {"y": ["ant", "bee", "ant", "bee"], "p": [0.1, 0.3, 0.5, 0.9]}
    got = predictions(data, dataset={"positive": positive}, model=model, threshold=threshold)
    assert flagged(got).tolist() == expected


def test_given_labels_win_over_the_default_cut_only(predictions):
    data, model = {"y": [0, 1], "p": [0.1, 0.3], "label": [1, 1]}, STORED | {"predicted": "label"}
    assert flagged(predictions(data, model=model)).tolist() == [True, True]
    assert flagged(predictions(data, model=model, threshold=0.2)).tolist() == [False, True]


def test_a_bare_score_has_no_labels(predictions):
    run = predictions({"y": [0, 1], "p": [0.1, 0.9]}, model={"score": "p"}).models["model"]
    assert (run.output.predicted, run.threshold) == (None, None)
    assert "threshold" in run.info.decision


def test_a_chosen_threshold_gains_nothing_on_noise(predictions):
    """Scored on the rows that chose it, the best cut of 40 random scores is right about 60% of the time."""
    accuracies = []
    for seed in range(100):
        data = {"y": np.arange(40) % 2, "p": np.random.default_rng(seed).random(40)}
        got = predictions(data, model=STORED, threshold={"maximize": "accuracy"}, seed=seed)
        accuracies.append((flagged(got) == data["y"]).mean())
    assert np.mean(accuracies) == pytest.approx(0.5, abs=0.03)


@settings(max_examples=25, deadline=None, derandomize=True)
@given(seed=st.integers(0, 999), digits=st.sampled_from([1, 9]), role=st.sampled_from([None, "weight", "group"]))
def test_row_order_changes_no_decision(predictions, seed, digits, role):
    rng = np.random.default_rng(seed)
    data = pd.DataFrame({"y": np.arange(60) % 2, "p": rng.random(60).round(digits), "z": rng.integers(1, 20, 60)})

    def decisions(rows):
        got = predictions(rows, dataset={role: "z"} if role else {}, model=STORED, threshold=COSTS, slices=["z"])
        return sorted(rows.assign(flag=flagged(got)).itertuples(index=False))

    assert decisions(data) == decisions(data.sample(frac=1, random_state=seed))


def test_test_labels_cannot_move_a_trained_models_threshold(predictions, table):
    table["part"] = ["train"] * 200 + ["test"] * 100
    keys = {"model": {"type": "lda", "search": {"tol": [1e-4, 0.9]}}, "threshold": COSTS, "split": {"column": "part"}}
    before = predictions(table, **keys).models["lda"]
    table.loc[200:, "y"] = 1 - table.y[200:]
    after = predictions(table, **keys).models["lda"]
    assert (before.threshold, before.info.chosen) == (after.threshold, after.info.chosen)
    assert_array_equal(before.output.predicted, before.output.score >= before.threshold)


def test_a_model_that_memorises_still_reaches_its_recall(predictions, table):
    """On its own training rows a forest would suggest a threshold near 0.6, and miss half the positives."""
    model = {"type": "random_forest", "params": {"n_estimators": 20}}
    got = predictions(table, models={"model": model}, threshold={"recall": 0.9}, split={"folds": 3})
    assert flagged(got)[table.y == 1].mean() > 0.8


@pytest.mark.parametrize(
    ("threshold", "flags"),
    [
        (COSTS, True),
        ({"costs": {"false_positive": 1, "false_negative": 2}}, False),
        ({"maximize": "f1"}, True),
        ({"maximize": "accuracy"}, False),
        (0.1, False),
    ],
)
def test_the_baseline_takes_the_better_of_all_and_none(predictions, threshold, flags):
    got = predictions({"y": [0, 0, 0, 1] * 5, "p": np.linspace(0, 1, 20)}, model=STORED, threshold=threshold)
    assert set(flagged(got, "baseline")) == {flags}


@pytest.mark.parametrize(
    ("data", "model", "threshold", "says"),
    [
        ({"y": [0, 1, 2], "p": [0, 1, 2]}, {"predicted": "p"}, 0.5, "two classes"),
        ({"y": [0, 1], "p": [0, 1]}, {"predicted": "p"}, 0.5, "no model gives"),
        ({"y": [0, 1], "p": [0.2, 0.7]}, STORED, 30, "0.3"),
        ({"y": ["no", "no", "yes"], "p": [0.2, 0.1, 0.7]}, STORED, COSTS, '"yes" has only one row'),
    ],
)
def test_thresholds_that_cannot_work_are_refused(predictions, data, model, threshold, says):
    with pytest.raises(ConfigError, match=says):
        predictions(data, model=model, threshold=threshold)


def test_a_class_too_rare_to_tune_on_is_named(predictions):
    data = {"y": ["no"] * 18 + ["yes"] * 2, "x": np.sin(range(20))}
    with pytest.raises(ModelError, match='class "yes"'):
        predictions(data, model="naive_bayes", threshold=COSTS, split={"folds": 2})
