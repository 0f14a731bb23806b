"""A `top` that counts rows."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from evalreport import pipeline
from evalreport.core.errors import ConfigError
from evalreport.validation import load_config
from tests.tasks.classification.test_costs import COSTS, customers, losses, run


@pytest.mark.parametrize("count", [3, 71])
@pytest.mark.parametrize(
    ("dataset", "split"),
    [
        ({}, {"folds": 5, "repeats": 2}),
        ({"group": "shop"}, {"folds": 3}),
        ({"time": "shop"}, {"folds": 3}),
        ({"group": "shop"}, {"test_size": 0.3}),
    ],
)
def test_the_budget_is_for_all_the_scored_rows(predictions, count, dataset, split):
    models = {"trained": "lda", "stored": {"probability": "p"}}
    got = predictions(customers(), dataset=dataset, models=models, split=split, threshold={"top": count})
    for name in models:
        output, repeats = got.models[name].output, got.sample.repeats
        assert output.predicted.reshape(repeats, -1).sum(axis=1).tolist() == [count] * repeats
        assert (output.score >= got.models[name].threshold).sum() == count * repeats
    if got.sample.fold is not None:
        fold = got.sample.fold
        shares = np.bincount(fold) * count / got.sample.size
        assert np.abs(np.bincount(fold, got.models["trained"].output.predicted) - shares).max() < 1


def test_folds_beside_a_holdout_and_subsamples_get_the_same_share(predictions):
    keys = {"models": {"m": "lda"}, "split": {"test_size": 0.25, "folds": 3}, "metrics": ["selection_rate"]}
    got = predictions(customers(), threshold={"top": 20}, **keys)
    assert got.validation.models["m"].output.predicted.mean() == got.models["m"].output.predicted.mean() == 0.2
    assert got.models["m"].measured["overfitting"] == pytest.approx(0.2)


@settings(max_examples=25)
@given(st.integers(0, 999), st.integers(2, 60), st.booleans())
def test_ties_and_weights_never_break_the_budget(predictions, seed, count, is_weighted):
    data = customers(seed, 60).round({"p": 1})
    dataset, weight = ({"weight": "w"}, data.w / data.w.mean()) if is_weighted else ({}, np.ones(60))
    got = predictions(data, dataset=dataset, model={"probability": "p"}, threshold={"top": count})
    fitting = [used for cut in (2, *data.p) if (used := weight @ (data.p >= cut)) <= count + 1e-9]
    assert weight @ got.models["model"].output.predicted == pytest.approx(max(fitting))


@pytest.mark.parametrize("model", ["lda", {"probability": "p"}])
@pytest.mark.parametrize(("split", "rows"), [(None, 400), ({"test_size": 0.25}, 100)])
def test_check_refuses_a_count_above_the_scored_rows(model, split, rows):
    config = load_config({"dataset": {"target": "y"}, "model": model, "split": split, "threshold": {"top": rows + 1}})
    with pytest.raises(ConfigError, match=f"only {rows} are scored"):
        pipeline.check(config, customers())


@pytest.mark.parametrize("top", [0.1, 40])
@pytest.mark.parametrize(("alarm", "flags"), [(40, "random"), (4000, "none")])
def test_the_baseline_keeps_to_the_budget_too(top, alarm, flags):
    data = customers()
    results = run(data, threshold={"top": top, "costs": COSTS | {"false_positive": alarm}})
    none, every = losses(data, np.zeros(400, bool)).mean(), alarm * (data.y == 0).mean()
    assert results.overall("baseline", "cost").value == pytest.approx(min(none, 0.9 * none + 0.1 * every))
    assert results.threshold_study.baseline_flags == flags


def test_labels_past_the_budget_are_named():
    data = customers().assign(said=lambda it: (it.p > 0.2).astype(int))
    models = {"m": {"probability": "p"}, "rule": {"predicted": "said"}}
    findings = run(data, models=models, threshold={"top": 40, "costs": COSTS}).findings
    assert [it.model for it in findings if "past the budget of 10%" in it.message] == ["rule"]
