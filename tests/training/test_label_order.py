"""What the classes are called, and so how they sort, changes neither the report nor the exported model."""

import numpy as np
import pandas as pd
import pytest
import skops.io
from numpy.testing import assert_allclose

import evalreport
from evalreport.core.errors import ModelError

QUICK = {"split": {"test_size": 0.3}, "sections": ["metrics"]}
CAT, SELECTION = "catboost.CatBoostClassifier", "sklearn.model_selection"
TREES = {"type": "xgboost.XGBClassifier", "params": {"n_estimators": 5}}
RFECV = {"type": "sklearn.feature_selection.RFECV", "params": {"estimator": "lda", "scoring": "average_precision"}}
MODELS = {
    "fixed cut": lambda yes, no: {
        "type": f"{SELECTION}.FixedThresholdClassifier",
        "params": {"estimator": TREES, "threshold": 0.2},
    },
    "tuned cut": lambda yes, no: {
        "type": f"{SELECTION}.TunedThresholdClassifierCV",
        "params": {"estimator": "ridge", "scoring": "f1"},
    },
    "scored": lambda yes, no: {"type": "sklearn.linear_model.LogisticRegressionCV", "params": {"scoring": "f1"}},
    "scored step": lambda yes, no: {"type": "ridge", "steps": [RFECV]},
    "weighted": lambda yes, no: {"type": "logistic_regression", "params": {"class_weight": {yes: 5}}},
    "catboost": lambda yes, no: {"type": CAT, "params": {"iterations": 30, "class_weights": {yes: 5, no: 1}}},
    "calibrated catboost": lambda yes, no: {
        "type": CAT,
        "params": {"iterations": 30, "class_weights": {yes: 5}},
        "calibrate": "sigmoid",
    },
}


@pytest.mark.parametrize("name", MODELS)
def test_the_positive_class_may_sort_first_or_last(table, name):
    found = []
    for yes, no in [(1, 0), ("churned", "stayed"), ("Yes", "No"), ("01", "02")]:
        rows = table.assign(y=np.where(table.y == 1, yes, no), part=np.where(table.index < 200, "train", "test"))
        config = {"dataset": {"target": "y", "positive": yes}, "model": MODELS[name](yes, no), "sections": ["metrics"]}
        report = evalreport.run(config | {"split": {"column": "part"}}, rows, jobs=1)
        found.append([*(report.predictions.predicted == yes), *(report.fit().predict(rows) == yes)])
    assert np.mean(np.array(found[0][100:]) == table.y) > 0.6
    agreement = np.mean(np.equal(found[1:], found[0]), axis=1)
    assert agreement.min() > (0.9 if "catboost" in name else 0.999)  # its draws depend on the order


def test_catboosts_weights_may_name_many_classes_in_any_order():
    def scores(weights):
        model = {"type": CAT, "params": {"iterations": 10, "class_weights": weights}}
        return evalreport.run({"dataset": "iris", "model": model, **QUICK}).predictions.filter(like="probability")

    assert_allclose(scores({"virginica": 3, "setosa": 2}), scores({"setosa": 2, "versicolor": 1, "virginica": 3}))


def test_a_class_cannot_be_named_where_members_see_only_two_sides():
    member = {"type": "logistic_regression", "params": {"class_weight": {"setosa": 9}}}
    model = {"type": "sklearn.multiclass.OneVsRestClassifier", "params": {"estimator": member}}
    with pytest.raises(ModelError, match="class_weight cannot name any"):
        evalreport.run({"dataset": "iris", "model": model})


def test_a_text_that_a_fitted_model_reads_is_not_called_left_out(tmp_path):
    table = pd.DataFrame({"y": np.arange(100) % 2, "x": np.arange(100) % 7})
    table["note"] = [f"call {at} was very {['calm', 'angry'][at % 2]}" for at in range(100)]
    skops.io.dump(
        evalreport.run({"dataset": {"target": "y", "text": "note"}, "model": "ridge", **QUICK}, table).fit(),
        tmp_path / "m.skops",
    )
    results = evalreport.run(
        {"dataset": {"target": "y"}, "model": {"path": tmp_path / "m.skops"}, **QUICK}, table
    ).results
    assert [column.left_out for column in results.data.columns] == [None, None]
