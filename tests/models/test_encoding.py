import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.compose import make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.metrics import roc_auc_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

from evalreport.models.catalogue import MODELS
from evalreport.models.encoding import Encoder, make_table


def test_the_encoding_is_scikit_learns_fitted_to_the_training_rows(table):
    table.loc[::7, "x"] = np.nan
    table.loc[250:, "colour"] = "unseen"
    train, test = np.arange(200), np.arange(200, 300)
    oracle = make_column_transformer(
        (make_pipeline(SimpleImputer(strategy="median"), StandardScaler()), ["x", "noise"]),
        (OneHotEncoder(handle_unknown="ignore"), ["colour"]),
    ).fit(table.iloc[train])
    numbers, encoder = make_table(table, ["x", "noise", "colour"]), Encoder("scaled", 0)
    encoder.fit_transform(numbers.take(train), table.y.to_numpy()[train], None)
    got = encoder.transform(numbers.take(test))
    assert_allclose(np.delete(got, 2, axis=1), oracle.transform(table.iloc[test]))
    assert_array_equal(got[:, 2], table.x[test].isna())
    assert encoder.origin.tolist() == [0, 1, 0, 2, 2, 2]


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
    monkeypatch.setattr("evalreport.models.encoding.MOST_ONE_HOT_CELLS", 1000 * 30)
    frame = pd.DataFrame({f"of {size}": (np.arange(1000) % size).astype(str) for size in (3, 20, 50)})
    encoder = Encoder("scaled", 0)
    encoder.fit_transform(make_table(frame, list(frame)), np.arange(1000) % 2, None)
    assert np.bincount(encoder.origin).tolist() == [3, 20, 1]
