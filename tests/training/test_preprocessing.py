import pickle

import numpy as np
import pandas as pd
import pytest
import skops.io
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.metrics import roc_auc_score
from sklearn.preprocessing import StandardScaler

from evalreport.tasks.classification.estimators.catalogue import MODELS
from evalreport.training.preprocessing import Style, fit_preprocessing


def every_kind(table):
    rng = np.random.default_rng(1)
    table["opened"] = pd.Timestamp("2020-01-01") + pd.to_timedelta(rng.integers(0, 9999, 300), "h")
    table["town"] = [f"town {n}" for n in rng.integers(0, 100, 300)]
    table["flag"] = rng.random(300) < 0.5
    table.loc[::9, ["opened", "x"]] = None
    return table.drop(columns="y"), table.y.to_numpy()


@pytest.mark.parametrize("is_weighted", [False, True])
def test_it_is_scikit_learns_fitted_to_the_training_rows(table, is_weighted):
    table.loc[::7, "x"] = np.nan
    table.loc[250:, "colour"] = "unseen"
    train, test, weight = table[:200], table[200:], np.arange(1.0, 201) if is_weighted else None
    medians = train[["x", "noise"]].median()
    scaler = StandardScaler().fit(train[["x", "noise"]].fillna(medians), sample_weight=weight)
    colours = test.colour.to_numpy(str)[:, None] == np.array(["crimson", "ochre", "teal"])
    expected = np.column_stack([scaler.transform(test[["x", "noise"]].fillna(medians)), test.x.isna(), colours])
    transformer, _ = fit_preprocessing(train.drop(columns="y"), Style("scaled"), train.y.to_numpy(), weight)
    assert_allclose(transformer.transform(test), expected)


@pytest.mark.parametrize("style", ["trees", "scaled", "positive"])
def test_it_takes_rows_that_it_has_never_seen_by_the_names_of_their_columns(table, style):
    frame, truth = every_kind(table)
    transformer, matrix = fit_preprocessing(frame[:200], Style(style), truth[:200], None)
    later = frame[200:].reset_index(drop=True)
    whole = transformer.transform(later)
    assert_allclose(transformer.transform(later[later.columns[::-1]].assign(extra=1)), whole)
    assert_allclose(transformer.transform(later[7:8]), whole[7:8])
    strange = later[:2].assign(
        colour=["mauve", np.nan], town="nowhere", noise=np.nan, opened=pd.Timestamp("1999-07-01")
    )
    got = transformer.transform(strange)
    assert got.shape == (2, matrix.shape[1]) and (style == "trees" or np.isfinite(got).all())


def test_it_loads_and_works_without_evalreport(table, tmp_path):
    frame, truth = every_kind(table)
    transformer, _ = fit_preprocessing(frame, Style("scaled"), truth, np.arange(1.0, 301))
    assert b"evalreport" not in pickle.dumps(transformer)
    saved = skops.io.dumps(transformer)
    again = skops.io.loads(saved, trusted=skops.io.get_untrusted_types(data=saved))
    assert_allclose(again.transform(frame), transformer.transform(frame))


def test_test_rows_do_not_move_a_fit(predictions, table):
    table["part"] = ["train"] * 200 + ["test"] * 100
    changed = table.copy()
    changed.loc[250:, ["x", "colour"]] = 1e6, "aaa"
    models = ["logistic_regression", "extra_trees"]
    one, other = (predictions(each, models=models, split={"column": "part"}).models for each in (table, changed))
    for model in models:
        assert_allclose(one[model].output.score[:50], other[model].output.score[:50])


@pytest.mark.parametrize("model", [*MODELS, "sklearn.naive_bayes.ComplementNB", "lightgbm.LGBMClassifier"])
def test_every_model_takes_every_kind_of_column(predictions, table, model):
    rng = np.random.default_rng(1)
    table["flag"] = pd.array(np.where(rng.random(300) < 0.1, None, rng.random(300) < 0.5), dtype="boolean")
    table["opened"] = pd.Timestamp("2020-01-01", tz="Asia/Tokyo") + pd.to_timedelta(rng.integers(0, 99, 300), "D")
    table["town"] = [f"town {n}" for n in rng.integers(0, 100, 300)]
    table["late"] = np.where(np.arange(300) >= 200, rng.random(300), np.nan)
    table["steady"] = np.where(np.arange(300) >= 200, rng.random(300), 1)
    table.loc[::9, ["opened", "colour", "noise"]] = None
    table["part"] = ["train"] * 200 + ["test"] * 100
    got = predictions(table, models={"m": model}, split={"column": "part"})
    assert roc_auc_score(got.sample.truth, got.models["m"].output.score) > 0.55


@pytest.mark.parametrize(("model", "classes"), [("logistic_regression", 2), ("gradient_boosting", 2), ("lda", 12)])
def test_thousands_of_categories_keep_their_signal(predictions, model, classes):
    town = np.random.default_rng(0).integers(0, 1200, 12_000)
    got = predictions({"town": [f"t{n}" for n in town], "y": town % classes}, model=model, split={"test_size": 0.2})
    assert (got.models[model].output.predicted == got.sample.truth).mean() > 0.75


def test_a_date_tells_the_day_of_the_week(predictions):
    days = pd.Timestamp("2021-01-01") + pd.to_timedelta(np.random.default_rng(0).integers(0, 400, 300), "D")
    got = predictions({"day": days.to_numpy(), "y": days.day_of_week == 2}, model="logistic_regression")
    assert_array_equal(got.models["logistic_regression"].output.predicted, got.sample.truth)


@pytest.mark.parametrize("model", ["lda", "ridge"])
def test_with_nothing_to_learn_from_a_model_predicts_the_class_shares(predictions, model):
    got = predictions({"x": [1] * 20, "y": [0, 0, 0, 1] * 5}, model=model)
    assert_allclose(got.models[model].output.score, 0.25)
    assert "No column varied" in got.models[model].info.warnings[0]


def test_a_one_hot_matrix_is_bounded(monkeypatch):
    monkeypatch.setattr("evalreport.training.preprocessing.MOST_ONE_HOT_CELLS", 1000 * 30)
    frame = pd.DataFrame({f"of {size}": (np.arange(1000) % size).astype(str) for size in (3, 20, 50)})
    assert fit_preprocessing(frame, Style("scaled"), np.arange(1000) % 2, None)[1].shape == (1000, 3 + 20 + 1)
