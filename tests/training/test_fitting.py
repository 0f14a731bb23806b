import warnings

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.calibration import CalibratedClassifierCV
from sklearn.compose import make_column_transformer
from sklearn.datasets import load_iris
from sklearn.ensemble import RandomForestClassifier
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.feature_selection import SelectKBest, mutual_info_classif
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.model_selection import GridSearchCV, KFold, train_test_split
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.svm import SVC

from evalreport.core.errors import ModelError
from evalreport.training.estimators.inspection import memorises
from evalreport.workers import Workers

HOLDOUT = {"test_size": 0.3}


def test_a_forest_on_text_labels_is_the_one_a_script_would_fit(predictions, table):
    data = table[["x", "noise"]].assign(y=np.where(table.y, "bad", "good"))
    train, test = train_test_split(data, test_size=0.3, stratify=data.y, random_state=4)
    params = {"n_estimators": 4, "class_weight": {"bad": 3, "good": 1}}
    forest = RandomForestClassifier(random_state=4, **params).fit(train[["x", "noise"]], train.y)
    dataset = {"positive": "bad", "classes": ["good", "bad"]}
    got = predictions(data, dataset=dataset, model={"type": "random_forest", "params": params}, split=HOLDOUT, seed=4)
    output, features = got.models["random_forest"].output, test.sort_index()[["x", "noise"]]
    assert_array_equal(output.score, forest.predict_proba(features)[:, 0])
    assert_array_equal(output.predicted == 1, forest.predict(features) == "bad")


def test_a_decision_function_points_at_the_positive_class(predictions, table):
    scores = [
        predictions(table, dataset={"positive": positive}, model="svm", split=HOLDOUT).models["svm"].output
        for positive in (0, 1)
    ]
    assert not scores[1].is_probability
    assert_array_equal(scores[1].score > 0, scores[1].predicted == 1)
    assert_allclose(scores[0].score, -scores[1].score)


def test_scores_for_pairs_of_classes_are_not_taken_for_scores_of_classes(predictions):
    assert predictions(dataset="iris", model=SVC(decision_function_shape="ovo")).models["model"].output.score is None


@pytest.mark.parametrize("model", ["xgboost.XGBClassifier", "lightgbm.LGBMClassifier"])
def test_boosting_libraries_take_text_labels_and_weigh_the_positive_class(predictions, table, model, capfd):
    table["y"] = np.where(table.y, "bad", "good")
    models = {str(n): {"type": model, "params": {"n_estimators": 5, "scale_pos_weight": n}} for n in (1, 9)}
    got = predictions(table, dataset={"positive": "bad"}, models=models, split=HOLDOUT)
    assert got.models["9"].output.score.mean() > got.models["1"].output.score.mean() + 0.1
    assert memorises(got.trainer.models["1"].estimator)
    assert capfd.readouterr() == ("", "")


def test_one_seed_fixes_nested_estimators_whatever_the_jobs(predictions):
    forest = CalibratedClassifierCV(RandomForestClassifier(3), cv=KFold(2, shuffle=True))
    pipeline = make_pipeline(SelectKBest(mutual_info_classif, k=5), forest)
    data = pd.DataFrame(np.random.default_rng(0).integers(0, 3, (90, 9)), columns=[*"abcdefghy"])

    class Eager(Workers):
        def map(self, function, shared, items, *, heavy):
            return super().map(function, shared, items, heavy=True)

    def run(seed, workers):
        got = predictions(data, model=pipeline, seed=seed, workers=workers, split={"folds": 3}, sections=["importance"])
        return got.models["model"].output.score.tolist(), got.models["model"].measured["importance"]

    np.random.seed(1)
    assert run(0, Workers(1)) == run(0, Eager(2)) != run(1, Workers(1))
    assert np.random.random() == np.random.RandomState(1).random()
    assert forest.estimator.random_state is None and forest.cv.random_state is None


def test_weights_reach_every_step_of_a_pipeline(predictions, table):
    table = table.drop(columns="colour").assign(w=np.where(table.y, 3.0, 1.0))
    train, test = train_test_split(table, test_size=0.3, stratify=table.y, random_state=0)
    pipeline = make_pipeline(StandardScaler(), LogisticRegression())
    got = predictions(table, dataset={"weight": "w"}, model=pipeline, split=HOLDOUT)
    weights = {f"{step}__sample_weight": train.w / train.w.mean() for step in pipeline.named_steps}
    pipeline.fit(train[["x", "noise"]], train.y, **weights)
    expected = pipeline.predict_proba(test.sort_index()[["x", "noise"]])[:, 1]
    assert_allclose(got.models["model"].output.score, expected, atol=1e-6)


@pytest.mark.parametrize(
    "model",
    ["logistic_regression", "decision_tree", "knn", "lda", GridSearchCV(GaussianNB(), {"priors": [None]}, cv=2)],
)
def test_weights_count_but_their_scale_does_not(predictions, table, model):
    def run(weight):
        return predictions(table.assign(w=weight), dataset={"weight": "w"}, models={"m": model}).models["m"]

    weight = np.where(table.y, 9.0, 1.0) + np.cos(table.noise) / 2
    weighted = run(weight)
    assert_array_equal(weighted.output.score, run(weight * 1234.567).output.score)
    assert not np.allclose(weighted.output.score, run(1.0).output.score)
    assert any("takes no weights" in note for note in weighted.info.warnings) == (model in ("knn", "lda"))


def test_a_pipeline_gets_the_columns_it_names_but_no_other_identifier(predictions, table):
    table["note"] = [
        f"case number {n} was thought {'lovely' if y else 'dreadful'} today" for n, y in enumerate(table.y)
    ]
    table = table.sort_values("y").assign(id=range(300))
    columns = [(CountVectorizer(), "note"), (OneHotEncoder(), ["colour"])]
    pipeline = make_pipeline(make_column_transformer(*columns, remainder="passthrough"), LogisticRegression())
    run = predictions(table, model=pipeline, sections=["importance"], metrics=["accuracy"]).models["model"]
    assert run.measured["importance"].columns[0].column == "note"
    assert {column.column for column in run.measured["importance"].columns} == {"x", "noise", "colour", "note"}


def test_an_estimator_needs_only_fit_and_predict(predictions, table):
    class FirstColumn:
        def fit(self, X, y):
            return self

        def predict(self, X):
            return (X[:, 0] > 0).astype(int)

    model = {"type": FirstColumn(), "preprocess": False}
    got = predictions(table.drop(columns="colour").assign(w=table.noise**2), dataset={"weight": "w"}, model=model)
    assert_array_equal(got.models["model"].output.predicted, table.x > 0)


def test_search_picks_by_the_leading_metric(predictions):
    def chosen(metric):
        model = {"type": "logistic_regression", "search": {"class_weight": [None, {"malignant": 500}]}}
        got = predictions(dataset="breast_cancer", models={"m": model}, metrics=[metric], split=HOLDOUT)
        return got.models["m"].info.chosen

    assert chosen("recall") == [{"class_weight": "{'malignant': 500}"}]
    assert chosen("log_loss") == [{"class_weight": "None"}]


def test_search_keeps_groups_whole(predictions):
    """One neighbour would look perfect if a group's twin rows were in the inner training rows."""
    rng = np.random.default_rng(0)
    x = rng.normal(size=200)
    data = pd.DataFrame({"x": x, "y": x + rng.normal(size=200) > 0, "g": range(200)}).iloc[np.tile(range(200), 4)]
    model = {"type": "knn", "search": {"n_neighbors": [1, 80]}}
    got = predictions(data, dataset={"group": "g"}, model=model, split=HOLDOUT)
    assert got.models["knn"].info.chosen == [{"n_neighbors": "80"}]


def test_search_is_bounded_and_passes_over_what_cannot_be_fitted(predictions):
    model = {"type": "knn", "search": {"n_neighbors": list(range(1, 200))}}
    warned = predictions(dataset="iris", model=model, split=HOLDOUT).models["knn"].info.warnings
    assert "60 of its 199" in warned[0] and "passed over" in warned[1]


def test_stopping_early_is_reported_and_not_printed(predictions):
    run = predictions(dataset="wine", models={"m": {"type": "logistic_regression", "params": {"max_iter": 1}}}).models[
        "m"
    ]
    assert not run.converged and len(run.info.warnings) == 1


def test_warnings_travel_without_cells_or_paths(predictions, table, tmp_path):
    class Talkative(GaussianNB):
        def fit(self, X, y):
            warnings.warn(f"Odd row: crimson with {X[0, 0]} in {tmp_path / 'a b.csv'}: {X[:2]}", stacklevel=1)
            return super().fit(X, y)

    assert predictions(table, model=Talkative()).models["model"].info.warnings == [
        "UserWarning: Odd row: … with … in …: …"
    ]


def test_a_failure_names_the_model_the_cause_and_the_remedy_but_no_cell(predictions, table):
    with pytest.raises(ModelError, match=r"models\.raw: .*could not convert string.*preprocess: true") as caught:
        predictions(table, models={"raw": {"type": "lda", "preprocess": False}})
    assert not any(colour in str(caught.value) for colour in table.colour)


@pytest.mark.parametrize(
    ("model", "says"),
    [
        (LinearRegression(), "not a classifier"),
        (StandardScaler(), "not a classifier"),
        ({"type": "sklearn.ensemble.VotingClassifier", "params": {"estimators": []}}, "estimators"),
        ({"type": GaussianNB().fit(*load_iris(return_X_y=True)), "params": {"priors": None}}, "fitted already"),
        ({"type": "lda", "classes": ["a", "b"]}, "for a fitted model"),
        ({"type": "lda", "params": {"shrinkage": 0.1}}, "shrinkage"),
        ({"type": "svm", "params": {"class_weight": {"rose": 2}}}, '"rose" is not a class'),
    ],
)
def test_unusable_models_are_explained(predictions, model, says):
    with pytest.raises(ModelError, match=says):
        predictions(dataset="iris", model=model)


def test_a_failure_names_a_class_with_very_few_rows(predictions, table):
    table["y"] = np.where(table.index < 2, "scarce", table.y.astype(str))
    with pytest.raises(ModelError, match=r'sample in class "scarce".*1 of its training rows had class "scarce"'):
        predictions(table, model="qda")
