import inspect

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.compose import make_column_transformer
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.inspection import partial_dependence
from sklearn.linear_model import LogisticRegression
from sklearn.multiclass import OutputCodeClassifier
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder

import evalreport
from evalreport.analyses.dependence.grids import MOST_POINTS, grid_of
from evalreport.analyses.dependence.probe import LABELS_ONLY, TIMES_IMPORTANCE
from evalreport.analyses.importance.probe import MOST_PREDICTIONS
from evalreport.analyses.interventions import IDENTIFIER, REFUSED, TEXT, TOO_RARE, SurveyedColumn
from evalreport.protocols.analysis import default_sections

with_own_grids = pytest.mark.skipif(
    "custom_values" not in inspect.signature(partial_dependence).parameters,
    reason="scikit-learn, the reference here, takes a grid only from 1.7",
)


def run(data, model, dataset=None, **keys):
    config = {"dataset": {"target": "y", **(dataset or {})}, "models": {"m": model}, "sections": ["dependence"]}
    return evalreport.run(config | keys, data, jobs=1)


def columns_of(*arguments, **keys):
    return {one.column: one for one in run(*arguments, **keys).results.dependence["m"].columns}


def test_it_is_only_on_request():
    assert not {"dependence", "coefficients"} & set(default_sections())


@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize("is_weighted", [False, True])
@with_own_grids
def test_a_fitted_model_agrees_with_scikit_learn(table, classes, is_weighted):
    X = table.drop(columns="y").astype({"colour": "category"})
    y = table.y + (classes == 3) * (X.x > 1)
    fitted = HistGradientBoostingClassifier(max_iter=10).fit(X, y)
    weight = np.random.default_rng(0).gamma(1, size=300) if is_weighted else None
    data, dataset = (X.assign(y=y, w=weight), {"weight": "w"}) if is_weighted else (X.assign(y=y), {})
    found = columns_of(data, fitted, dataset)
    assert list(found) == ["x", "colour", "noise"]
    for name, one in found.items():
        tried = {name: one.positions or one.values}
        expected = partial_dependence(
            fitted,
            X,
            [name],
            method="brute",
            custom_values=tried,
            sample_weight=weight,
            categorical_features=["colour"],
        )
        assert np.array([answer.mean for answer in one.answers]) == pytest.approx(expected["average"], abs=1e-5)
        assert [answer.label for answer in one.answers] == (["1"] if classes == 2 else ["0", "1", "2"])
        assert not one.answers[0].low


@with_own_grids
def test_a_trained_model_is_averaged_over_its_folds(predictions, table):
    data, settings = table.drop(columns="colour"), {"type": "logistic_regression", "preprocess": False}
    got = predictions(data, dataset={"positive": 0}, models={"m": settings}, sections=["dependence"])
    one = got.models["m"].measured["dependence"].columns[0]
    X, curves = data.drop(columns="y"), []
    for fold in got.trainer.layout.split.folds:
        fit = LogisticRegression().fit(X.iloc[fold.train], data.y[fold.train])
        curves.append(
            1 - partial_dependence(fit, X.iloc[fold.test], ["x"], custom_values={"x": one.positions})["average"][0]
        )
    (answer,) = one.answers
    expected = [np.mean(curves, axis=0), np.min(curves, axis=0), np.max(curves, axis=0)]
    assert answer.label == "0" and np.array([answer.mean, answer.low, answer.high]) == pytest.approx(
        np.array(expected), abs=1e-5
    )


def mixed(rows=1500):
    rng = np.random.default_rng(0)
    when = pd.Timestamp("2023-01-01") + pd.to_timedelta(rng.integers(0, 400, rows), unit="D")
    data = pd.DataFrame(
        {
            "when": when,
            "flag": pd.array(np.where(rng.random(rows) < 0.1, None, rng.random(rows) < 0.4), "boolean"),
            "kids": rng.integers(0, 4, rows),
            "income": np.where(rng.random(rows) < 0.1, np.nan, rng.lognormal(10, 0.5, rows)),
            "town": np.r_[["Secretville"] * 19, rng.choice(["north", "south"], rows - 19)],
        }
    )
    odds = 2 * data.flag.fillna(False).astype(float) + data.kids - 3 * data.income.isna() + 4 * (when.day_of_week == 6)
    return data.assign(y=odds + rng.logistic(size=rows) > 2.5)


def test_each_kind_of_column():
    report = run(mixed(), "logistic_regression")
    found = {one.column: one for one in report.results.dependence["m"].columns}
    assert found["flag"].values == ["false", "true", "(missing)"] and found["kids"].positions == [0, 1, 2, 3]
    assert (np.diff(found["kids"].answers[0].mean) > 0.1).all()
    *known, gap = found["income"].answers[0].mean
    assert found["income"].values[-1] == "(missing)" and gap < min(known) - 0.2
    # 1 January and 1 October were Sundays, which must not pass for an effect of those months.
    assert found["when"].values[:2] == ["2023-01", "2023-02"] and np.ptp(found["when"].answers[0].mean) < 0.15
    page = report.html()
    assert "With the value missing" in page and "Secretville" not in page + report.results.to_json().decode()


def test_texts_identifiers_and_one_groups_values_stay_out():
    rng = np.random.default_rng(0)
    y, group = rng.integers(0, 2, 600), np.arange(600) // 30
    words = [f"word{number}" for number in range(200)]
    X = pd.DataFrame(
        {
            "review": [" ".join([*rng.choice(words, 8), ["awful", "lovely"][each]]) for each in y],
            "customer_id": [f"C{number:05}" for number in range(600)],
            "surname": [f"Family{number}" for number in group],
            "x": y + rng.normal(size=600),
        }
    )
    parts = (TfidfVectorizer(), "review"), (OneHotEncoder(), ["customer_id", "surname"]), ("passthrough", ["x"])
    fitted = make_pipeline(make_column_transformer(*parts), LogisticRegression()).fit(X, y)
    dataset = {"features": list(X), "group": "g"}
    report = run(X.assign(y=y, g=group), fitted, dataset, sections=["dependence", "coefficients"])
    for found in (report.results.dependence["m"], report.results.coefficients["m"]):
        assert found.omitted.pop("surname") in (TOO_RARE, IDENTIFIER)
        assert found.omitted == {"review": TEXT, "customer_id": IDENTIFIER}
    written = report.html() + report.results.to_json().decode()
    assert not any(cell in written for cell in ("word1", "lovely", "C000", "Family1")) and "free text" in written


@settings(max_examples=60)
@given(st.integers(0, 10**6), st.integers(5, 400), st.integers(-8, 9), st.sampled_from(["float64", "float32", "int64"]))
def test_a_grid_of_numbers_is_round_and_inside_the_bulk_or_else_shared(seed, rows, power, kind):
    rng = np.random.default_rng(seed)
    cells = pd.Series(rng.lognormal(0, 2, rows) * 10.0**power * (rng.random(rows) < rng.random())).astype(kind)
    grid = grid_of(SurveyedColumn("x", "number", cells, np.ones(rows), None))
    if grid != TOO_RARE:
        assert 2 <= len(grid.values) <= MOST_POINTS + 1 and grid.cells.dtype == cells.array.dtype
        assert np.asarray(grid.cells) == pytest.approx(grid.positions, rel=1e-6)
        for value in grid.cells:
            is_inside = min((cells <= value).sum(), (cells >= value).sum()) > 10
            assert (cells == value).sum() >= 20 or (is_inside and float(f"{value:.4g}") == pytest.approx(value))


@pytest.mark.parametrize("zone", [None, "Europe/London"])
@pytest.mark.parametrize("days", [0.5, 9, 90, 400, 1500, 5000, 40_000])
def test_dates_move_into_each_period_and_keep_their_weekday(days, zone):
    hours = pd.to_timedelta(np.random.default_rng(0).random(300) * days, unit="D")
    cells = pd.Series(pd.Timestamp("1990-03-01", tz=zone) + hours)
    grid = grid_of(SurveyedColumn("x", "date", cells, np.ones(300), None))
    moved = pd.Series(grid.cells_for(cells, slice(1, 2)))
    assert 4 <= len(set(grid.values)) == len(grid.values) <= MOST_POINTS + 3 and moved.dtype == cells.dtype
    assert moved.between(grid.cells[1], grid.cells[2] + pd.Timedelta(days=int(days > 1000)), inclusive="left").all()
    assert days < 90 or (moved.dt.tz_localize(None).dt.day_of_week == cells.dt.day_of_week).mean() > 0.9


def test_only_the_top_columns_are_kept_and_the_cost_is_bounded():
    predicted = []

    class Counting(GaussianNB):
        def predict_proba(self, X):
            predicted.append(len(X))
            return super().predict_proba(X)

    data = pd.DataFrame(np.random.default_rng(0).normal(size=(5000, 40))).add_prefix("c")
    data["y"] = data.c37 + data.c1 / 2 > 0
    run(data, Counting(), metrics=["roc_auc"], sections=["importance"])
    without = sum(predicted)
    found = run(data, Counting(), metrics=["roc_auc"]).results
    names = [one.column for one in found.dependence["m"].columns]
    assert names == [one.column for one in found.importance["m"].columns[:6]] and names[:2] == ["c37", "c1"]
    assert 0 < sum(predicted) - 2 * without <= TIMES_IMPORTANCE * MOST_PREDICTIONS


@with_own_grids
def test_a_sample_of_weighted_rows_stands_for_them_all():
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.normal(size=(20_000, 2)), columns=["a", "b"])
    y, weight = X.a + X.b + rng.logistic(size=20_000) > 3, np.exp(X.b)
    fitted = LogisticRegression().fit(X, y)
    one = columns_of(X.assign(y=y, w=weight), fitted, {"weight": "w"})["a"]
    expected = partial_dependence(fitted, X, ["a"], custom_values={"a": one.positions}, sample_weight=weight)
    assert one.answers[0].mean == pytest.approx(expected["average"][0], rel=0.03)


def test_a_value_that_the_model_refuses_costs_only_its_column():
    rng = np.random.default_rng(0)
    X = pd.DataFrame({"zone": 7 * rng.integers(0, 30, 900), "x": rng.normal(size=900)})
    y = X.x + X.zone % 2 + rng.normal(size=900) > 0
    model = make_pipeline(
        make_column_transformer((OneHotEncoder(), ["zone"]), ("passthrough", ["x"])), LogisticRegression()
    )
    found = run(X.assign(y=y), model).results.dependence["m"]
    assert [one.column for one in found.columns] == ["x"] and found.omitted == {"zone": REFUSED}


def test_the_page_says_what_it_drew_and_what_it_could_not(table):
    models = {"m": "logistic_regression", "ridge": "ridge", "codes": OutputCodeClassifier(GaussianNB(), random_state=1)}
    report = run(table.assign(p=0.5), None, models=models | {"kept": {"probability": "p"}}, metrics=["brier"])
    found, page = report.results.dependence, " ".join(report.html().split())
    top = found["m"].columns[0]
    assert (found["ridge"].scale, found["codes"].reason) == ("score", LABELS_ONLY)
    assert f"when “x” is −{-top.positions[0]}, and {top.answers[0].mean[-1]:.0%} when it is {top.values[-1]}." in page
    assert "stored predictions, without the model" in page and LABELS_ONLY in page
