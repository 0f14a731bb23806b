import numpy as np
import pandas as pd
import pytest
from sklearn.inspection import permutation_importance
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import GaussianNB

from evalreport.analyses.importance.probe import MOST_COLUMNS, MOST_PREDICTIONS


@pytest.mark.parametrize("metric", ["roc_auc", "log_loss", "accuracy"])
def test_importance_is_by_original_column(predictions, table, metric):
    importance = (
        predictions(table, model="lda", metrics=[metric], sections=["importance"]).models["lda"].measured["importance"]
    )
    assert (importance.metric, importance.rows) == (metric, 300)
    assert [column.column for column in importance.columns] == ["x", "colour", "noise"]
    assert all(column.low <= column.mean <= column.high for column in importance.columns)
    assert importance.columns[-1].mean == pytest.approx(0, abs=0.02)


def test_a_subsample_of_a_rare_class_estimates_scikit_learns_importance(predictions):
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.normal(size=(30_000, 3)), columns=[*"abc"])
    y = X.a * 2 + X.b + rng.normal(size=len(X)) > 4
    fitted = LogisticRegression().fit(X, y)
    got = predictions(X.assign(y=y), model=fitted, metrics=["average_precision"], sections=["importance"])
    importance = got.models["model"].measured["importance"]
    expected = permutation_importance(fitted, X, y, scoring="average_precision", n_repeats=2, random_state=0)
    assert importance.rows < 10_000
    assert [column.mean for column in importance.columns] == pytest.approx(expected.importances_mean, abs=0.04)


def test_the_cost_is_bounded_on_a_wide_table(predictions):
    predicted = []

    class Counting(GaussianNB):
        def predict_proba(self, X):
            predicted.append(len(X))
            return super().predict_proba(X)

    data = pd.DataFrame(np.random.default_rng(0).normal(size=(400, 500))).add_prefix("c")
    data["y"] = data.c377 + data.c1 / 2 > 0
    got = predictions(data, model=Counting(), metrics=["roc_auc"], sections=["importance"])
    importance = got.models["model"].measured["importance"]
    assert (importance.columns[0].column, len(importance.columns)) == ("c377", MOST_COLUMNS)
    assert "500 columns" in importance.note
    assert sum(predicted) <= MOST_PREDICTIONS


def test_a_model_without_probabilities_is_measured_by_what_it_has(predictions, table):
    run = predictions(table, model="ridge", metrics=["log_loss"], sections=["importance", "folds"]).models["ridge"]
    assert (run.measured["importance"].metric, run.measured.get("overfitting")) == ("roc_auc", None)
