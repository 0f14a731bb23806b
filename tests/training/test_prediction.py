import subprocess
import sys

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.datasets import load_wine
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler


def test_out_of_fold_probabilities_equal_scikit_learns(predictions):
    X, y = load_wine(return_X_y=True)
    pipeline = make_pipeline(StandardScaler(), LogisticRegression())
    folds = StratifiedKFold(5, shuffle=True, random_state=0)
    got = predictions(dataset="wine", model="logistic_regression")
    expected = cross_val_predict(pipeline, X, y, cv=folds, method="predict_proba")
    assert list(got.models) == ["logistic_regression", "baseline"]
    assert_allclose(got.models["logistic_regression"].output.score, expected, atol=1e-9)


def test_stored_models_are_scored_on_the_trained_models_rows(predictions, table):
    table["p"] = np.linspace(0, 1, 300) ** 2
    models = {"vendor": {"probability": "p"}, "ours": "lda"}
    got = predictions(table, models=models, split={"test_size": 0.2, "folds": 3, "repeats": 2})
    assert list(got.models) == ["vendor", "ours", "baseline"]
    assert_array_equal(got.models["vendor"].output.score, table.p[got.rows])
    assert_array_equal(got.sample.truth, table.y[got.rows])
    assert list(got.validation.models) == ["ours", "baseline"]
    assert not set(got.rows) & set(got.validation.rows)


def test_repeats_are_stacked(predictions, table):
    table["p"] = np.linspace(0, 1, 300) ** 2
    got = predictions(table, models={"vendor": {"probability": "p"}, "ours": "lda"}, split={"folds": 3, "repeats": 2})
    assert (got.sample.size, got.rows.tolist()) == (300, [*range(300)] * 2)
    assert set(got.sample.fold[:300]) == {0, 1, 2} and set(got.sample.fold[300:]) == {3, 4, 5}
    assert_array_equal(got.models["vendor"].output.score, np.tile(table.p, 2))


def test_a_separate_file_is_the_test_set(predictions, table, tmp_path):
    table[:200].to_csv(tmp_path / "train.csv", index=False)
    table[200:].to_csv(tmp_path / "test.csv", index=False)
    dataset = {"path": tmp_path / "train.csv", "target": "y"}
    got = predictions(dataset=dataset, model="lda", split={"test": tmp_path / "test.csv"})
    assert (got.split.train_rows, got.sample.truth.tolist()) == (200, table.y[200:].tolist())


def test_the_baseline_knows_only_the_weighted_training_rows(predictions):
    data = {"y": [0, 0, 0, 1, 1, 1, 1, 0], "w": [1, 1, 2, 6, 6, 1, 1, 50], "part": ["train"] * 5 + ["test"] * 3}
    data["x"] = [0.1, 0.5, 0.2, 0.7, 0.3, 0.9, 0.4, 0.6]
    got = predictions(data, dataset={"weight": "w"}, model="naive_bayes", split={"column": "part"})
    baseline = got.models["baseline"].output
    assert (baseline.score.tolist(), baseline.predicted.tolist()) == ([0.75] * 3, [1] * 3)


def test_stored_predictions_are_not_copied(predictions):
    got = predictions({"y": [0, 1, 1, 1], "p": [0.2, 0.5, 0.4, 0.9]}, model={"probability": "p"})
    baseline = got.models["baseline"].output
    assert got.rows is None
    assert baseline.score.strides == baseline.predicted.strides == (0,)
    assert got.models["model"].output.predicted.tolist() == [0, 1, 0, 1]


def test_stored_predictions_need_neither_scikit_learn_nor_pandas(tmp_path):
    (tmp_path / "d.csv").write_text("y,p,g\n" + "".join(f"{n % 2},{n / 40},{n // 4}\n" for n in range(40)))
    code = (
        "import sys, evalreport\n"
        "evalreport.run({'dataset': {'path': 'd.csv', 'target': 'y', 'group': 'g'}, 'model': {'probability': 'p'},"
        " 'threshold': {'maximize': 'f1'}})\n"
        "assert not {'sklearn', 'pandas'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], check=True, cwd=tmp_path)


@pytest.mark.parametrize("model", ["lda", "ridge", "xgboost.XGBClassifier"])
def test_a_class_missing_from_training_gets_the_lowest_score_and_is_named(predictions, table, model):
    table["y"] = np.where(table.y, "yew", "oak")
    table.loc[0, "y"] = "ash"
    got = predictions(table, models={"m": model})
    run = got.models["m"]
    assert run.output.score[0].argmin() == 0 and np.isfinite(run.output.score).all()
    assert any('"ash"' in warning for warning in run.info.warnings)
    assert (run.output.predicted == got.sample.truth).mean() > 0.65
