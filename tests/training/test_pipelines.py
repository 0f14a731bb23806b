"""Steps, nested estimators and calibration, against the same written by hand for scikit-learn."""

import numpy as np
import pandas as pd
import pytest
import yaml
from imblearn.over_sampling import SMOTE
from imblearn.pipeline import make_pipeline
from numpy.testing import assert_allclose
from sklearn.calibration import CalibratedClassifierCV
from sklearn.decomposition import PCA
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.ensemble import BaggingClassifier, StackingClassifier, VotingClassifier
from sklearn.feature_selection import SelectKBest, mutual_info_classif
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold, train_test_split
from sklearn.multiclass import OneVsRestClassifier
from sklearn.preprocessing import MinMaxScaler, StandardScaler
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

import evalreport
from evalreport import pipeline
from evalreport.core.errors import ConfigError, ModelError
from evalreport.validation import load_config

HOLDOUT = {"test_size": 0.3}
SELECT, STACK, VOTE = (
    f"sklearn.{name}"
    for name in ("feature_selection.SelectKBest", "ensemble.StackingClassifier", "ensemble.VotingClassifier")
)
BAG, OVER = "sklearn.ensemble.BaggingClassifier", "imblearn.over_sampling.SMOTE"
FOLDS = StratifiedKFold(shuffle=True, random_state=0)
TREE = DecisionTreeClassifier(max_depth=2, random_state=0)


def linear():
    return LogisticRegression(max_iter=1000)


@pytest.fixture
def numbers():
    rng = np.random.default_rng(1)
    table = pd.DataFrame(rng.normal(size=(240, 4)), columns=list("abcd"))
    return table.assign(y=(table.a - table.b + rng.normal(size=240) > 1).astype(int))


BY_HAND = {
    f"{{steps: [{OVER}, {{type: {SELECT}, params: {{k: 2}}}}], type: logistic_regression}}": make_pipeline(
        SMOTE(random_state=0), SelectKBest(k=2), linear()
    ),
    "{steps: {type: sklearn.decomposition.PCA, params: {n_components: 2}}, type: svm, calibrate: sigmoid}": (
        CalibratedClassifierCV(make_pipeline(PCA(2), SVC()), cv=FOLDS, ensemble=False)
    ),
    "{steps: [{type: sklearn.preprocessing.MinMaxScaler, params: {feature_range: [0, 9]}}], "
    "type: logistic_regression}": (make_pipeline(MinMaxScaler((0, 9)), linear())),
    f"{{type: {STACK}, params: {{estimators: {{a: {{type: lda}}, b: {{type: svm, calibrate: isotonic}}}}}}}}": (
        StackingClassifier(
            [
                ("a", LinearDiscriminantAnalysis()),
                ("b", CalibratedClassifierCV(SVC(), method="isotonic", cv=FOLDS, ensemble=False)),
            ],
            cv=FOLDS,
        )
    ),
    f"{{type: {VOTE}, params: {{voting: soft, "
    f"estimators: [lda, {{type: decision_tree, params: {{max_depth: 2}}}}]}}}}": (
        VotingClassifier([("a", LinearDiscriminantAnalysis()), ("b", TREE)], voting="soft")
    ),
    f"{{type: {BAG}, params: {{estimator: lda}}}}": BaggingClassifier(LinearDiscriminantAnalysis(), random_state=0),
    "{type: sklearn.multiclass.OneVsRestClassifier, params: {estimator: {type: logistic_regression}}}": (
        OneVsRestClassifier(linear())
    ),
}


@pytest.mark.parametrize("written", BY_HAND)
def test_a_config_gives_the_scores_of_the_pipeline_by_hand(predictions, numbers, written):
    got = predictions(numbers, models={"m": yaml.safe_load(written)}, split=HOLDOUT).models["m"].output.score
    train, test = train_test_split(numbers, test_size=0.3, stratify=numbers.y, random_state=0)
    scaler = StandardScaler().fit(train.drop(columns="y"))
    fitted = BY_HAND[written].fit(scaler.transform(train.drop(columns="y")), train.y)
    assert_allclose(got, fitted.predict_proba(scaler.transform(test.sort_index().drop(columns="y")))[:, 1], atol=1e-6)


def test_selection_and_sampling_see_no_test_row():
    rng = np.random.default_rng(0)
    noise = pd.DataFrame(rng.normal(size=(150, 400))).add_prefix("x")
    model = {"steps": [OVER, {"type": SELECT, "params": {"k": 15}}], "type": "knn", "calibrate": "sigmoid"}
    report = evalreport.evaluate(np.arange(150) % 4 == 0, features=noise, model=model, sections=["metrics"])
    row = report.results.overall("model", "roc_auc")
    assert row.low < 0.5 < row.high


@pytest.mark.parametrize(
    ("keys", "label"),
    [
        ({"steps": [{"type": SELECT, "search": {"k": [1, 2]}}]}, "SelectKBest.k"),
        ({"steps": [SELECT], "search": {"SelectKBest.k": [1, 2]}}, "SelectKBest.k"),
        ({"steps": [SELECT], "search": {"selectkbest__k": [1, 2]}, "calibrate": "sigmoid"}, "selectkbest__k"),
        ({"steps": [SELECT], "search": {"steps.0.k": [1, 2], "C": [1]}}, "steps.0.k"),
        (
            {"type": VOTE, "params": {"voting": "soft", "estimators": {"one": {"type": "lda", "steps": [SELECT]}}}}
            | {"search": {"one.SelectKBest.k": [1, 2]}},
            "one.SelectKBest.k",
        ),
    ],
)
def test_a_search_reaches_into_steps_and_members(predictions, numbers, keys, label):
    got = predictions(numbers, models={"m": {"type": "logistic_regression", **keys}}, split=HOLDOUT)
    assert got.models["m"].info.chosen[0][label] == "2"  # both a and b matter


def test_a_search_may_choose_among_estimators(predictions, numbers):
    model = {"type": BAG, "search": {"estimator": ["sklearn.dummy.DummyClassifier", {"type": "lda"}]}}
    got = predictions(numbers, models={"m": model}, split=HOLDOUT)
    assert got.models["m"].info.chosen == [{"estimator": "LinearDiscriminantAnalysis()"}]


def test_a_score_function_is_named(predictions, numbers):
    step = {"type": SELECT, "params": {"k": 2, "score_func": "chi2"}, "search": {}}
    trainer = predictions(numbers, models={"m": {"type": "lda", "steps": [step]}}, split=HOLDOUT).trainer
    assert trainer.models["m"].style.numbers == "positive"
    step["params"]["score_func"] = "mutual_info_classif"
    trainer = predictions(numbers, models={"m": {"type": "lda", "steps": [step]}}, split=HOLDOUT).trainer
    assert trainer.models["m"].estimator[0].score_func is mutual_info_classif


def test_steps_that_take_no_gaps_get_none_even_before_trees(predictions, table):
    table.loc[::7, "x"] = np.nan
    got = predictions(table, models={"m": {"type": "decision_tree", "steps": [OVER]}}, split=HOLDOUT)
    assert "median" in got.models["m"].info.preprocessing


PLACES = [
    lambda it: {"type": "lda", "steps": [it]},
    lambda it: {"type": BAG, "params": {"estimator": it}},
    lambda it: {"type": BAG, "search": {"estimator": [it]}},
    lambda it: {"type": STACK, "params": {"estimators": {"a": {"type": "lda", "steps": [it]}}}},
    lambda it: {"type": STACK, "params": {"estimators": [["a", it]]}},
    lambda it: {
        "type": "lda",
        "steps": [{"type": "sklearn.pipeline.FeatureUnion", "params": {"transformer_list": [["a", it]]}}],
    },
]
UNSAFE = [
    {"type": "subprocess.Popen"},
    {"type": "sklearn.cluster.FeatureAgglomeration", "params": {"memory": "cache"}},
    {"type": "sklearn.cluster.FeatureAgglomeration", "search": {"memory": ["cache"]}},
    {"type": "sklearn.feature_extraction.text.CountVectorizer", "params": {"input": "filename"}},
]


@pytest.mark.parametrize("unsafe", UNSAFE)
@pytest.mark.parametrize("place", range(len(PLACES)))
def test_no_level_runs_code_or_reaches_files(place, unsafe):
    with pytest.raises(ConfigError, match="--allow-code"):
        load_config({"dataset": "iris", "model": PLACES[place](unsafe)})


@pytest.mark.parametrize(
    ("model", "says"),
    [
        ({"type": "catboost.CatBoostClassifier", "params": {"allow_writing_files": None}}, "--allow-code"),
        (
            {
                "type": BAG,
                "params": {"estimator": "catboost.CatBoostClassifier"},
                "search": {"estimator__train_dir": ["x"]},
            },
            "--allow-code",
        ),
        (
            {"type": BAG, "params": {"estimator": {"type": "sklearn.model_selection.GridSearchCV"}}},
            "no scikit-learn-style",
        ),
        ({"type": "lda", "steps": ["PCA"]}, "Write sklearn.decomposition.PCA"),
        ({"type": "lda", "steps": [{"type": SELECT, "k": 3}]}, "steps.0.k: unknown key. Parameters go under params"),
        ({"type": "lda", "steps": [{"type": SELECT, "params": {"k": -1}}]}, "steps.0.params.k: it must be"),
        ({"type": "lda", "steps": [{"type": SELECT, "params": {"score_func": "os.system"}}]}, "unknown function"),
        ({"type": "lda", "steps": [{"params": {"k": 1}}]}, "type is missing"),
        ({"type": "lda", "steps": [SELECT], "search": {"SelectBest.k": [1]}}, "Did you mean SelectKBest"),
        (
            {"type": "lda", "steps": [{"type": SELECT, "params": {"k": 1}}], "search": {"SelectKBest.k": [1]}},
            "also under params",
        ),
        ({"type": STACK}, "needs params: {estimators:"),
        ({"type": STACK, "params": {"estimators": {"a": "ldaa"}}}, "Did you mean lda"),
        ({"type": "lda", "calibrate": "platt"}, "sigmoid"),
        ({"predicted": "p", "calibrate": "sigmoid"}, "labels cannot be calibrated"),
        ({"probability": "p", "steps": [SELECT]}, "go with type"),
    ],
)
def test_a_fault_is_named_with_its_place(model, says):
    with pytest.raises(ConfigError) as refused:
        load_config({"dataset": "iris", "model": model})
    assert says in str(refused.value)


def test_a_nested_catboost_writes_nothing(predictions, numbers, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    member = {"type": "catboost.CatBoostClassifier", "params": {"iterations": 3}}
    predictions(numbers, models={"m": {"type": VOTE, "params": {"estimators": [member]}}}, split=HOLDOUT)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("model", "says"),
    [
        (
            {"type": "lda", "steps": [{"type": "sklearn.decomposition.PCA", "params": {"n_components": 9}}]},
            "n_components",
        ),
        ({"type": "lda", "steps": [{"type": OVER, "params": {"k_neighbors": 100}}]}, "n_neighbors"),
        ({"type": VOTE, "params": {"estimators": ["lda", "knn"]}, "calibrate": "sigmoid"}, "nothing to calibrate"),
        ({"type": VOTE, "params": {"estimators": ["sklearn.linear_model.Ridge"]}}, "should be a classifier"),
    ],
)
def test_check_refuses_what_only_a_fit_shows(numbers, model, says):
    with pytest.raises(ModelError, match=says):
        pipeline.check(load_config({"dataset": {"target": "y"}, "model": model}), numbers)


def test_check_passes_what_fails_only_on_few_rows(numbers):
    large = pd.concat([numbers] * 4, ignore_index=True)
    config = load_config({"dataset": {"target": "y"}, "model": {"type": "knn", "params": {"n_neighbors": 500}}})
    assert pipeline.check(config, large).info.rows == 960


def test_the_page_shows_the_steps_and_a_config_that_gives_them_again(numbers, tmp_path):
    numbers.to_csv(tmp_path / "d.csv", index=False)
    member = {"type": "svm", "steps": [{"type": SELECT, "params": {"k": 2}}], "calibrate": "sigmoid"}
    model = {"type": STACK, "steps": [OVER], "params": {"estimators": {"<b>": member}}}
    report = evalreport.run(
        {"dataset": {"path": tmp_path / "d.csv", "target": "y"}, "model": model, "sections": ["reproduce"]}
    )
    sampler, stack = report.results.models["StackingClassifier"].steps
    assert [sampler.title, *(it.title for it in stack.members["<b>"])] == [
        "SMOTE",
        "SelectKBest",
        "SVC",
        "CalibratedClassifierCV",
    ]
    page = report.html(static=True)
    assert "k = 2" in page and "&lt;b&gt;:" in page and "gives these numbers again" in page
    again = evalreport.run(yaml.safe_load(report.results.provenance.config), numbers)
    assert again.results.metrics == report.results.metrics


@pytest.mark.parametrize(
    "keys",
    [
        {"model": make_pipeline(PCA(2), linear())},
        {"model": {"type": "lda", "steps": [PCA(2)]}},
        {"model": {"type": "lda", "params": {"priors": np.array([0.2, 0.3, 0.5])}}},
        {"model": "lda", "metrics": ["accuracy", lambda truth, predicted: 1.0]},
    ],
)
def test_a_config_that_only_names_objects_makes_no_promise(keys):
    report = evalreport.run({"dataset": "iris", "sections": ["reproduce"], **keys})
    assert report.results.provenance.lacks == ["the Python objects that it only names"]
    assert "gives these numbers again" not in report.html(static=True)
