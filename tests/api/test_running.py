import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn.base import clone
from sklearn.compose import make_column_transformer
from sklearn.datasets import load_iris
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import fbeta_score, log_loss, roc_auc_score
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder

import evalreport
from evalreport.core.errors import InputError

RNG = np.random.default_rng(0)
P = RNG.random(120)
IS_BAD = RNG.random(120) < P
TRUTH = np.where(IS_BAD, "bad", "good")
REGION = RNG.choice(["north", "south"], 120)
AUC = roc_auc_score(IS_BAD, P)


def values(report, metric="roc_auc"):
    rows = report.metrics
    overall = rows[(rows.metric == metric) & rows["class"].isna() & rows["slice"].isna()]
    return dict(zip(overall.model, overall.value, strict=True))


def evaluate(truth=TRUTH, **keys):
    return evalreport.evaluate(truth, **{"positive": "bad", "metrics": ["roc_auc"], "sections": ["metrics"]} | keys)


@pytest.mark.parametrize(
    "wrap",
    [
        np.ndarray.tolist,
        tuple,
        np.asarray,
        pd.Series,
        pd.Index,
        pd.array,
        pl.Series,
        pd.DataFrame,
        lambda a: a[:, None],
    ],
)
def test_every_kind_of_column_gives_the_same_answer(wrap):
    assert values(evaluate(wrap(TRUTH), probability=wrap(P))) == pytest.approx({"model": AUC, "baseline": 0.5})


@pytest.mark.parametrize(
    "truth", [IS_BAD, IS_BAD.astype(int), IS_BAD.astype(float), pd.Series(IS_BAD, dtype="category")]
)
def test_conventional_classes_need_no_positive(truth):
    both = np.column_stack([1 - P, P])
    assert values(evaluate(truth, probability=both, positive=None))["model"] == pytest.approx(AUC)


@pytest.mark.parametrize(
    "keys",
    [
        {"probability": np.column_stack([P, 1 - P])},
        {"probability": np.column_stack([P, 1 - P]).tolist()},
        {"probability": pd.DataFrame(np.column_stack([P, 1 - P]))},
        {"probability": np.column_stack([1 - P, P]), "classes": np.array(["good", "bad"])},
        {"probability": pd.DataFrame({"good": 1 - P, "bad": P})},
        {"probability": pl.DataFrame({"good": 1 - P, "bad": P})},
        {"probability": {"good": 1 - P, "bad": P}},
        {"score": P * 100},
    ],
)
def test_columns_find_their_classes(keys):
    assert values(evaluate(**keys))["model"] == pytest.approx(AUC)


def test_predict_proba_of_many_classes_is_in_sorted_order():
    X, y = load_iris(return_X_y=True)
    y = np.array([10, 9, 100])[y]
    probability = GaussianNB().fit(X, y).predict_proba(X)
    report = evalreport.evaluate(y, probability=probability, metrics="log_loss")
    assert values(report, "log_loss")["model"] == pytest.approx(log_loss(y, probability))


def test_several_models_of_every_kind():
    features = pd.DataFrame({"p": P, "region": REGION})
    pipeline = make_pipeline(
        make_column_transformer((OneHotEncoder(), ["region"]), remainder="passthrough"), GaussianNB()
    )
    models = {
        "flipped": {"score": -(P**3)},
        "fitted": LogisticRegression().fit(features[["p"]], TRUTH),
        "pipeline": pipeline,
        "named": "lda",
    }
    report = evaluate(probability={"old": P, "new": P**2}, models=models, features=features, slices=["region"])
    got = values(report)
    assert list(report.results.models) == ["old", "new", *models, "baseline"]
    assert got["old"] == got["new"] == got["fitted"] == pytest.approx(1 - got["flipped"])
    assert got["pipeline"] == pytest.approx(got["old"], abs=0.05)
    assert not hasattr(pipeline[-1], "classes_")


@pytest.mark.parametrize(
    "wrap", [np.asarray, np.ndarray.tolist, pd.DataFrame, pl.DataFrame, lambda X: np.rec.fromarrays(X.T)]
)
def test_features_of_every_kind_equal_the_built_in_data(wrap):
    X, y = load_iris(return_X_y=True)
    keys = {"metrics": ["log_loss"], "sections": ["metrics"]}
    expected = evalreport.run({"dataset": "iris", "model": LogisticRegression(), **keys})
    got = evalreport.evaluate(y, features=wrap(X), model=LogisticRegression(), **keys)
    assert values(got, "log_loss") == pytest.approx(values(expected, "log_loss"))


def test_columns_with_other_roles_never_become_features():
    frame = pd.DataFrame({"p": P, "status": TRUTH, "w": P + 1})
    report = evaluate(frame.status, features=frame, model="lda", weight="w", slices={"leak": IS_BAD})
    assert [column.name for column in report.results.data.columns] == ["p"]


@pytest.mark.parametrize(
    "slices", [{"region": REGION}, pd.Series(REGION, name="region"), [pl.Series("region", REGION)], REGION.tolist()]
)
def test_weights_groups_slices_thresholds_and_custom_metrics(slices):
    def f3(truth, predicted, sample_weight):
        return fbeta_score(truth, predicted, beta=3, pos_label="bad", sample_weight=sample_weight)

    f3.greater_is_better = True
    keys = {"weight": P + 1, "group": np.arange(120) // 2, "threshold": 0.3, "sections": ["slices"]}
    rows = evaluate(probability=P, slices=slices, metrics=[f3], **keys).metrics.dropna(subset="slice")
    north = REGION == "north"
    expected = f3(TRUTH[north], np.where(P >= 0.3, "bad", "good")[north], P[north] + 1)
    assert rows[rows["slice"].str["value"] == "north"].value.tolist() == pytest.approx([expected])


def test_a_series_keeps_its_index_unless_another_has_it_in_another_order():
    truth = pd.Series(TRUTH, index=np.arange(120) * 7)
    assert values(evaluate(truth, probability=pd.Series(P)))["model"] == pytest.approx(AUC)
    with pytest.raises(evalreport.DataError, match="different orders"):
        evaluate(truth, probability=pd.Series(P, truth.index).sort_values())


@pytest.mark.parametrize(
    ("keys", "says"),
    [
        ({}, "needs probability="),
        ({"probability": P[1:]}, "119 rows"),
        ({"probability": 0.5}, "one value for each row"),
        ({"probability": iter(P)}, "one value for each row"),
        ({"probability": np.ones((120, 3))}, "3 columns for 2 classes"),
        ({"probability": [[0.1, 0.9], [0.2]]}, "differ in length"),
        ({"probability": P * 2}, "probabilit"),
        ({"probability": P, "positive": None}, "positive"),
        ({"probabilty": P}, "probability?"),
        ({"probability": P, "metrics": ["roc_au"]}, "roc_auc"),
        ({"probability": P, "weight": "w"}, "not a column"),
        ({"probability": P, "jobs": 0}, "jobs"),
        ({"model": "lda"}, "needs features"),
        ({"model": "lda", "features": np.ones((120, 2, 2))}, "2-D"),
        ({"models": {"mine": P}, "features": P[:, None]}, "not a ndarray"),
        ({"truth": [], "probability": []}, "row"),
    ],
)
def test_bad_input_raises_an_error_of_ours(keys, says):
    with pytest.raises(evalreport.InputError, match=says):
        evaluate(**keys)


@pytest.mark.parametrize("wrap", [pd.DataFrame, pl.DataFrame, dict])
def test_run_takes_data_and_checks_gates(wrap):
    config = {"dataset": {"target": "y", "positive": "bad"}, "model": {"probability": "p"}}
    for limit in (0.5, 0.99):
        report = evalreport.run(config | {"gates": [{"metric": "roc_auc", "min": limit}]}, wrap({"y": TRUTH, "p": P}))
        assert report.passed == (limit < AUC)


def test_a_config_file_writes_nothing_and_runs_code_only_with_permission(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("c.yaml").write_text("dataset: iris\nmodel: lda\nmetrics: ['sklearn.metrics:accuracy_score']")
    with pytest.raises(evalreport.ConfigError, match="--allow-code"):
        evalreport.run("c.yaml")
    assert evalreport.run(tmp_path / "c.yaml", allow_code=True).metrics.value[0] == pytest.approx(0.98)
    assert [path.name for path in tmp_path.iterdir()] == ["c.yaml"]


def test_importing_the_package_loads_no_library():
    code = "import sys, evalreport; evalreport.DataError; assert not {'numpy', 'pydantic', 'yaml'} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)


def test_a_script_needs_no_main_guard(tmp_path):
    (tmp_path / "script.py").write_text(
        "import evalreport\n"
        "from sklearn.naive_bayes import GaussianNB\n"
        "print('started')\n"
        "class Mine(GaussianNB): pass\n"
        "data = {'name': 'make_classification', 'params': {'n_samples': 5000}}\n"
        "evalreport.run({'dataset': data, 'model': Mine()}, jobs=2).save('out.html')\n"
    )
    done = subprocess.run([sys.executable, "script.py"], cwd=tmp_path, capture_output=True, text=True, check=True)
    assert (done.stdout, done.stderr) == ("started\n", "")
    assert "Mine" in (tmp_path / "out.html").read_text(encoding="utf-8")


def test_a_text_pipeline_takes_a_list_of_texts():
    texts = [f"review number {n} says that the meal was {word}" for n, word in enumerate(TRUTH)]
    pipeline = make_pipeline(TfidfVectorizer(), LogisticRegression())
    models = {"fresh": pipeline, "fitted": clone(pipeline).fit(texts[:50], TRUTH[:50])}
    report = evaluate(features=texts, models=models, sections=["importance"])
    assert values(report) == {"fresh": 1, "fitted": 1, "baseline": 0.5}


def test_an_estimator_object_and_its_short_name_see_the_same_features():
    features = {"day": [f"2024-03-{1 + int(p * 28):02}" for p in P], "amount": [f"{p:.3f}" for p in P[::-1]]}
    by_name = evaluate(features=features, model="logistic_regression")
    assert values(evaluate(features=features, model=LogisticRegression())) == values(by_name)


@pytest.mark.parametrize(
    ("arguments", "keywords", "says"),
    [
        ([TRUTH, P], {}, "evaluate(y, probability=p)"),
        ([], {"y_true": TRUTH, "y_pred": TRUTH}, "Use truth="),
        ([TRUTH], {"probability": P, "pos_label": "bad"}, "Use positive="),
        ([TRUTH], {"features": pl.LazyFrame({"p": P}), "model": "lda"}, ".collect()"),
        ([TRUTH], {"features": {"p": P}, "models": ["lda", "lda"]}, "a second lda"),
    ],
)
def test_habits_from_other_libraries_get_the_remedy(arguments, keywords, says):
    with pytest.raises(InputError) as caught:
        evalreport.evaluate(*arguments, **keywords)
    assert says in str(caught.value)


def test_models_may_be_a_list():
    assert set(values(evaluate(features={"p": P}, models=[GaussianNB(), "lda"]))) == {"GaussianNB", "lda", "baseline"}


@pytest.mark.parametrize(("keys", "title"), [({}, "Classifier evaluation"), ({"name": "loans"}, "loans")])
def test_the_heading_without_a_title(keys, title):
    assert evaluate(probability=P, **keys).results.title == title


def test_numbered_models_are_not_taken_for_the_classes_false_and_true():
    truth = np.arange(40) % 2 == 1
    results = evalreport.evaluate(truth, score={0: truth + np.arange(40) / 100, 1: np.arange(40.0)}).results
    assert results.leaderboard == ["0", "1"] and results.overall("0", "roc_auc").value == 1


def test_polars_keeps_its_names_and_its_categories():
    colour = pl.Series("colour", list("pq") * 20).cast(pl.Categorical)
    results = evalreport.evaluate(
        pl.DataFrame({"won": [0, 1] * 20}), features=colour.to_frame(), model="decision_tree"
    ).results
    assert (results.data.target, results.overall("model", "accuracy").value) == ("won", 1)


def test_a_record_array_may_have_a_field_called_items():
    report = evaluate(features=np.rec.fromarrays([P, P[::-1]], names="items,price"), model="lda")
    assert [column.name for column in report.results.data.columns] == ["items", "price"]
