import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.metrics import roc_auc_score

import evalreport
from evalreport.core.errors import ModelError

XGB, LGBM, CAT = "xgboost.XGBClassifier", "lightgbm.LGBMClassifier", "catboost.CatBoostClassifier"
SMALL = {XGB: {"n_estimators": 20}, LGBM: {"n_estimators": 20}, CAT: {"iterations": 30, "learning_rate": 0.3}}
SMALL |= {"gradient_boosting": {"max_iter": 20}, "random_forest": {"n_estimators": 20}}


@pytest.fixture(scope="module")
def loans():
    """Categories come first in the table, and last in the preprocessed matrix."""
    rng = np.random.default_rng(0)
    income, debt = rng.normal(size=(2, 500))
    y = np.where(2 * debt - 2 * income + rng.normal(size=500) > 0, "bad", "good")
    return pd.DataFrame(
        {"id": np.arange(500), "region": rng.choice(list("abc"), 500), "income": income, "debt": debt, "y": y}
    )


def report(loans, model, positive="bad", **dataset):
    keys = {"model": model, "split": {"test_size": 0.3}, "sections": ["metrics"]}
    return evalreport.run({"dataset": {"target": "y", "positive": positive, **dataset}, **keys}, loans, jobs=1)


@pytest.mark.parametrize(
    ("kind", "keys"),
    [
        ("gradient_boosting", {"params": {"monotonic_cst": [0, -1, 1]}}),
        ("gradient_boosting", {"params": {"monotonic_cst": [0, 0, -1, 1]}}),  # with the column that is left out
        ("gradient_boosting", {"params": {"monotonic_cst": {"Income": -1, "debt": 1}}, "calibrate": "sigmoid"}),
        ("gradient_boosting", {"search": {"monotonic_cst": [[0, 1, -1], [0, -1, 1]]}}),
        (
            "random_forest",
            {"params": {"monotonic_cst": {"income": -1, "debt": 1}}, "steps": ["imblearn.over_sampling.SMOTE"]},
        ),
        (XGB, {"params": {"monotone_constraints": "(0,-1,1)"}}),
        (XGB, {"params": {"monotone_constraints": {"income": -1, "debt": 1}, "scale_pos_weight": 2}}),
        (LGBM, {"params": {"monotone_constraints": [0, -1, 1]}}),
        (LGBM, {"params": {"monotone_constraints": [0, -1, 1]}, "preprocess": False}),
        (CAT, {"params": {"monotone_constraints": [0, -1, 1], "class_weights": [1, 2]}, "calibrate": "sigmoid"}),
        (CAT, {"params": {"monotone_constraints": "income:-1,debt:1"}}),
    ],
)
def test_the_positive_class_rises_and_falls_with_the_users_columns(loans, kind, keys):
    model = report(loans, {"type": kind, **keys, "params": SMALL[kind] | keys.get("params", {})}).fit()
    bad = list(model.classes_).index("bad")
    assert roc_auc_score(loans.y == "bad", model.predict_proba(loans)[:, bad]) > 0.93
    for column, sign in (("income", -1), ("debt", 1)):
        scores = [model.predict_proba(loans[:40].assign(**{column: value}))[:, bad] for value in np.linspace(-2, 2, 9)]
        assert (sign * np.diff(scores, axis=0)).min() >= -1e-7


def test_an_estimator_object_keeps_scikit_learns_direction(loans):
    model = HistGradientBoostingClassifier(max_iter=20, monotonic_cst={"income": 1, "debt": -1})  # for "good"
    assert report(loans, model).results.overall("model", "roc_auc").value > 0.93


def test_categorical_features_and_interactions_follow_too(loans):
    params = {"max_iter": 5, "categorical_features": ["region"], "interaction_cst": [["region", "debt"], ["income"]]}
    fitted = report(loans, {"type": "gradient_boosting", "params": params}).fit()[-1]
    assert fitted.is_categorical_.tolist() == [False, False, True]
    assert fitted.interaction_cst == [[1, 2], [0]]
    fitted = report(
        loans, {"type": XGB, "params": SMALL[XGB] | {"interaction_constraints": "[[0, 2], [1]]"}}, exclude="id"
    )
    assert fitted.fit()[-1].estimators_[0].interaction_constraints == "[[1, 2], [0]]"


@pytest.mark.parametrize(
    ("keys", "says"),
    [
        ({"params": {"monotonic_cst": [1, -1]}}, 'in this order: "region", "income", "debt"'),
        ({"params": {"monotonic_cst": {"incom": 1}}}, "Did you mean income"),
        ({"params": {"monotonic_cst": {"region": 1}}}, "does not hold numbers"),
        ({"params": {"monotonic_cst": {"debt": 2}}}, "takes 1, -1 or 0"),
        ({"params": {"categorical_features": [0]}}, 'could be "region" or'),
        ({"params": {"monotonic_cst": [0, 1, 1]}, "steps": ["sklearn.decomposition.PCA"]}, "PCA changes the columns"),
        (
            {"type": "sklearn.ensemble.BaggingClassifier"}
            | {
                "params": {
                    "bootstrap_features": True,
                    "estimator": {"type": "decision_tree", "params": {"monotonic_cst": [0, 1, 1]}},
                }
            },
            "draws among them",
        ),
        ({"type": CAT, "params": {"cat_features": ["region"]}}, "preprocess: false"),
    ],
)
def test_what_cannot_follow_is_refused(loans, keys, says):
    with pytest.raises(ModelError, match=says):
        report(loans, {"type": "gradient_boosting", **keys})
