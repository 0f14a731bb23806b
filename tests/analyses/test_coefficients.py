import numpy as np
import pandas as pd
import pytest
from imblearn.over_sampling import SMOTE
from imblearn.pipeline import make_pipeline as make_resampling_pipeline
from scipy import stats
from sklearn.base import clone
from sklearn.calibration import CalibratedClassifierCV
from sklearn.compose import make_column_transformer
from sklearn.decomposition import PCA, KernelPCA
from sklearn.feature_selection import RFE, SelectKBest
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LogisticRegression, RidgeClassifier, SGDClassifier
from sklearn.model_selection import FixedThresholdClassifier, GridSearchCV
from sklearn.multiclass import OneVsRestClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import Normalizer, OneHotEncoder, PolynomialFeatures, SplineTransformer, StandardScaler
from sklearn.svm import SVC

import evalreport
from evalreport.analyses.coefficients.predictor import NOT_LINEAR, PAIRS, SEVERAL
from evalreport.analyses.coefficients.probe import CURVED, ENTANGLED, MOST_COLUMNS, MOST_TERMS
from evalreport.analyses.interventions import UNUSED

RNG = np.random.default_rng(0)
X = pd.DataFrame(RNG.normal(size=(600, 3)) * [1, 1000, 0.01] + [0, 5e4, 0], columns=["a", "income", "noise"])
ODDS = 1.5 * X.a - (X.income - 5e4) / 1000
TWO = np.where(ODDS + RNG.logistic(size=600) > 1, "left", "stayed")
THREE = np.array(["b", "c", "a"])[np.digitize(ODDS + RNG.logistic(size=600), [-1, 1])]


def run(data, model, dataset=None, **keys):
    config = {"dataset": {"target": "y", **(dataset or {})}, "models": {"m": model}, "sections": ["coefficients"]}
    return evalreport.run(config | keys, data, jobs=1)


def linear(*arguments, **keys):
    return run(*arguments, **keys).results.coefficients["m"]


def per_unit(found, part=0):
    slopes = {term.column: term.coefficients[part].mean / term.deviation for term in found.terms if term.deviation}
    return np.array([slopes[name] for name in X if name not in found.omitted])


def scaled(*steps, y=TWO):
    return make_pipeline(StandardScaler(), *steps).fit(X, y)


@pytest.mark.parametrize("positive", ["left", "stayed"])
def test_a_fitted_model_is_given_in_the_columns_own_units(positive):
    fitted = scaled(LogisticRegression())
    found = linear(X.assign(y=TWO), fitted, {"positive": positive})
    assert per_unit(found) == pytest.approx(
        fitted[1].coef_[0] / fitted[0].scale_ * (-1 if positive == "left" else 1), 1e-5
    )
    assert [term.column for term in found.terms] == list(X) and found.scale == "log_odds"
    assert [term.deviation for term in found.terms] == pytest.approx(X.std(ddof=0), rel=0.005)
    assert (found.terms[0].coefficients[0].label, found.terms[0].coefficients[0].low) == (positive, None)


def test_a_trained_model_has_a_range_over_its_folds(predictions):
    got = predictions(
        X.assign(y=TWO), dataset={"positive": "stayed"}, model="logistic_regression", sections=["coefficients"]
    )
    fits = [
        make_pipeline(StandardScaler(), LogisticRegression()).fit(X.iloc[fold.train], TWO[fold.train])
        for fold in got.trainer.layout.split.folds
    ]
    slopes = np.array([fit[1].coef_[0] / fit[0].scale_ for fit in fits])
    for term, expected in zip(got.models["logistic_regression"].measured["coefficients"].terms, slopes.T, strict=True):
        (one,) = term.coefficients
        found = np.array([one.mean, one.low, one.high]) / term.deviation
        assert found == pytest.approx([expected.mean(), expected.min(), expected.max()], rel=1e-4)
        jackknife = np.sqrt(4 / 5 * ((expected - expected.mean()) ** 2).sum())
        assert one.margin / term.deviation == pytest.approx(stats.t.ppf(0.975, 4) * jackknife, rel=1e-3)


def test_folds_in_time_order_give_a_range_and_no_interval():
    report = run(X.assign(y=TWO, day=np.arange(600)), "lda", {"positive": "left", "time": "day"}, split={"folds": 4})
    (one,) = report.results.coefficients["m"].terms[0].coefficients
    assert one.margin is None and one.low < one.mean < one.high and "It is not a 95% interval" in report.html()


def test_categories_stand_against_the_most_frequent_and_rare_ones_are_not_named():
    town = RNG.permutation(np.repeat(["north", "south", "east", "Secretville"], [200, 300, 81, 19]))
    data = X.assign(town=town, flag=RNG.random(600) < 0.8)
    parts = make_column_transformer((OneHotEncoder(), ["town"]), (StandardScaler(), list(X)), ("passthrough", ["flag"]))
    fitted = make_pipeline(parts, LogisticRegression()).fit(data, TWO)
    report = run(data.assign(y=TWO), fitted, {"positive": "stayed"})
    _, east, north, south, *_, flag = fitted[1].coef_[0]
    terms = report.results.coefficients["m"].terms
    found = {(term.value, term.reference): term.coefficients[0].mean for term in terms if term.value}
    expected = {("north", "south"): north - south, ("east", "south"): east - south, ("true", "false"): flag}
    assert found == pytest.approx(expected, rel=1e-5)
    assert "Secretville" not in report.html() + report.results.to_json().decode()


def test_gaps_dates_and_crowded_categories_recover_the_true_effects():
    rng, rows = np.random.default_rng(1), 30_000
    when = pd.Timestamp("2020-01-01") + pd.to_timedelta(rng.integers(0, 1461, rows), unit="D")
    x, shop, is_gap = rng.normal(5, 1, rows), np.minimum(rng.geometric(0.05, rows), 99), rng.random(rows) < 0.2
    odds = (
        np.where(is_gap, -1, x - 5)
        + 0.5 * (when - when.min()).days / 365.25
        + (when.day_of_week == 5)
        - (when.month == 7)
    )
    data = pd.DataFrame({"when": when, "x": np.where(is_gap, np.nan, x), "shop": [f"s{it}" for it in shop]})
    y = odds + (shop == 2) + rng.logistic(size=rows) > 1
    found = linear(data.assign(y=y), "logistic_regression", {"categorical": ["shop"]}, split={"folds": 2})
    effects = {term.value or term.column: term.coefficients[0].mean / (term.deviation or 1) for term in found.terms}
    saturday, july = (
        effects.get(it, 0) - effects.get(other, 0) for it, other in [("Saturday", "Monday"), ("July", "May")]
    )
    assert [effects["when"], effects["x"], effects["(missing)"], saturday, july] == pytest.approx(
        [0.5, 1, -1, 1, -1], abs=0.25
    )
    assert effects["when"] == pytest.approx(0.5, abs=0.04)
    assert next(term.value for term in found.terms if term.column == "shop") == "s2" and effects["s2"] > 0.3


def test_many_classes_are_in_the_datasets_order():
    fitted = scaled(LogisticRegression(), y=THREE)
    found = linear(X.assign(y=THREE), fitted, {"classes": ["c", "a", "b"]})
    assert found.scale == "multinomial" and [one.label for one in found.terms[0].coefficients] == ["c", "a", "b"]
    expected = (fitted[1].coef_ - fitted[1].coef_.mean(axis=0)) / fitted[0].scale_
    assert np.array([per_unit(found, part) for part in range(3)]) == pytest.approx(expected[[2, 0, 1]], rel=1e-4)


def test_a_class_that_the_model_never_saw_has_no_coefficient():
    fitted = make_pipeline(StandardScaler(), LogisticRegression()).fit(X[THREE != "b"], THREE[THREE != "b"])
    found = linear(X.assign(y=THREE), fitted)
    assert [one.label for one in found.terms[0].coefficients] == ["a", "c"] and found.scale == "multinomial"
    assert per_unit(found, 1) - per_unit(found, 0) == pytest.approx(fitted[1].coef_[0] / fitted[0].scale_, rel=1e-4)


def test_selectors_and_samplers_are_followed():
    steps = StandardScaler(), SMOTE(random_state=0), SelectKBest(k=2), LogisticRegression()
    fitted = make_resampling_pipeline(*steps).fit(X, TWO)
    found = linear(X.assign(y=TWO), fitted, {"positive": "stayed"})
    assert per_unit(found) == pytest.approx(fitted[-1].coef_[0] / fitted[0].scale_[:2], rel=1e-5)
    assert found.omitted == {"noise": UNUSED}
    noise = pd.DataFrame(np.random.default_rng(3).normal(size=(600, 30))).add_prefix("n")
    trained = linear(X.join(noise).assign(y=TWO), clone(fitted).set_params(selectkbest__k=6), {"positive": "stayed"})
    assert [term.unused for term in trained.terms[:2]] == [0, 0]
    assert sum(5 - term.unused for term in trained.terms) == 5 * 6 and len(trained.terms) > 6


def test_components_are_carried_back_to_the_columns():
    fitted = scaled(PCA(2), LogisticRegression())
    expected = fitted[2].coef_[0] @ fitted[1].components_ / fitted[0].scale_
    assert per_unit(linear(X.assign(y=TWO), fitted, {"positive": "stayed"})) == pytest.approx(expected, rel=1e-5)


@pytest.mark.parametrize(
    "wrap",
    [
        lambda it: CalibratedClassifierCV(it, ensemble=False),
        lambda it: CalibratedClassifierCV(FrozenEstimator(it.fit(StandardScaler().fit_transform(X), TWO))),
        lambda it: FixedThresholdClassifier(make_pipeline("passthrough", it), threshold=0.3),
        lambda it: GridSearchCV(it, {"C": [1.0]}),
        lambda it: RFE(it, n_features_to_select=3),
        OneVsRestClassifier,
    ],
)
def test_wrappers_are_seen_through(wrap):
    plain, fitted = scaled(LogisticRegression()), scaled(wrap(LogisticRegression()))
    found = linear(X.assign(y=TWO), fitted, {"positive": "stayed"})
    assert per_unit(found) == pytest.approx(plain[1].coef_[0] / plain[0].scale_, rel=1e-5)
    assert found.before_calibration == isinstance(fitted[1], CalibratedClassifierCV)


@pytest.mark.parametrize("estimator", [RidgeClassifier(), SVC(kernel="linear"), SGDClassifier(loss="modified_huber")])
def test_a_score_is_not_called_an_odds_ratio(estimator):
    fitted = scaled(estimator)
    report = run(X.assign(y=TWO), fitted, {"positive": "stayed"})
    found = report.results.coefficients["m"]
    assert found.scale == "score" and "multiplies" not in report.html()
    assert per_unit(found) == pytest.approx(np.ravel(fitted[1].coef_) / fitted[0].scale_, rel=1e-5)


@pytest.mark.parametrize(
    ("model", "reason"),
    [
        ("naive_bayes", NOT_LINEAR),
        ("svm", NOT_LINEAR),
        (SVC(kernel="linear"), PAIRS),
        (CalibratedClassifierCV(RidgeClassifier()), SEVERAL),
        (make_pipeline(StandardScaler(), PolynomialFeatures(), LogisticRegression()), ENTANGLED),
        (make_pipeline(SplineTransformer(), LogisticRegression()), CURVED),
    ],
)
def test_the_page_says_why_there_are_none(model, reason):
    report = run(X.assign(y=THREE), model)
    assert not report.results.coefficients["m"].terms and reason in report.html()


def test_a_curved_column_leaves_the_others_their_coefficients():
    parts = make_column_transformer((SplineTransformer(), ["a"]), remainder=StandardScaler())
    found = linear(X.assign(y=TWO), make_pipeline(parts, LogisticRegression()), {"positive": "left"})
    assert found.omitted == {"a": CURVED} and [term.column for term in found.terms] == ["income", "noise"]


def test_a_wide_table_is_bounded():
    data = pd.DataFrame(np.random.default_rng(0).normal(size=(200, 400))).add_prefix("c")
    found = linear(data.assign(y=data.c377 > 0), "logistic_regression", split={"folds": 2})
    assert (found.terms[0].column, len(found.terms)) == ("c377", MOST_TERMS) and f"the {MOST_COLUMNS} " in found.notes[
        0
    ]


def test_the_page_gives_odds_ratios():
    fitted = scaled(LogisticRegression())
    page = " ".join(run(X.assign(y=TWO), fitted, {"positive": "left"}).html().split())
    a, income, _ = -fitted[1].coef_[0] / fitted[0].scale_
    assert f"multiplies the odds of “left” by {np.exp(a * float(f'{X.a.std(ddof=0):.3g}')):.2f}." in page
    assert f">{np.exp(1000 * income):.2f} per 1,000" in page


@pytest.mark.parametrize("step", [Normalizer(), KernelPCA(3, kernel="rbf")])
def test_a_step_that_mixes_the_columns_leaves_no_coefficient(step):
    found = linear(X.assign(y=TWO), scaled(step, LogisticRegression()), {"positive": "left"})
    assert found.omitted == dict.fromkeys(X, ENTANGLED)
