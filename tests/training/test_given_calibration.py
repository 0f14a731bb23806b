"""`calibrate` on stored and fitted models."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit, softmax
from sklearn.linear_model import RidgeClassifier

import evalreport

QUICK = {"sections": ["metrics"]}


@pytest.fixture(scope="module")
def scores():
    rng = np.random.default_rng(0)
    x = rng.normal(size=4000)
    return pd.DataFrame({"x": x, "p": expit(x - 1), "y": (rng.random(4000) < expit(x - 1)).astype(int)})


@pytest.mark.parametrize("method", ["sigmoid", "isotonic"])
@pytest.mark.parametrize("form", ["score", "probability", "fitted"])
def test_it_recovers_the_true_probabilities(scores, form, method):
    model = {"score": {"score": "raw"}, "probability": {"probability": "bold"}}.get(form)
    model = model or {"type": RidgeClassifier(class_weight="balanced").fit(scores[["x"]][:500], scores.y[:500])}
    table = scores.assign(raw=600 + 50 * scores.x, bold=expit(3 * scores.x)).drop(columns="p")
    report = evalreport.run({"dataset": {"target": "y"}, "model": model | {"calibrate": method}, **QUICK}, table)
    rows = report.predictions
    assert np.abs(rows.probability - scores.p).mean() < 0.025
    assert (rows.predicted == (rows.probability >= 0.5)).all()
    assert "log_loss" in report.results.listed and f"calibrated ({method})" in report.results.models["model"].decision


def test_noise_gains_nothing_from_its_own_rows():
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"y": rng.integers(0, 2, 200), "s": rng.normal(size=200)})
    model = {"score": "s", "calibrate": "isotonic"}
    results = evalreport.run({"dataset": {"target": "y"}, "model": model, "metrics": "brier", **QUICK}, table).results
    assert results.overall("model", "brier").value >= results.overall("baseline", "brier").value


def test_many_classes_in_any_order_of_rows():
    rng = np.random.default_rng(0)
    logits = rng.normal(size=(1500, 3)).round(1)
    truth = (logits + rng.gumbel(size=logits.shape)).argmax(axis=1)
    table = pd.DataFrame(softmax(4 * logits, axis=1)).add_prefix("p_").assign(y=truth)
    models = {"raw": {"probability": "p_*"}, "mended": {"probability": "p_*", "calibrate": "sigmoid"}}
    config = {"dataset": {"target": "y"}, "models": models, "metrics": "log_loss", **QUICK}
    first, second = (evalreport.run(config, rows).results for rows in (table, table.sample(frac=1, random_state=0)))
    mended = first.overall("mended", "log_loss").value
    assert mended < 0.7 * first.overall("raw", "log_loss").value
    assert second.overall("mended", "log_loss").value == pytest.approx(mended, abs=1e-12)
