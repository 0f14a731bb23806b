import pickle

import numpy as np
import pandas as pd
import pytest
import skops.io
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from sklearn.compose import make_column_transformer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

import evalreport
from evalreport.core.errors import EvalReportError
from evalreport.training.export.cells import cell_reader
from evalreport.training.fitting import TrainingSet

QUICK = {"split": {"test_size": 0.3}, "sections": ["metrics"]}
XGB = {"type": "xgboost.XGBClassifier", "params": {"n_estimators": 5}}


@pytest.fixture(scope="module")
def customers(tmp_path_factory):
    """A file in which pandas and evalreport read nearly every column differently."""
    rng, size = np.random.default_rng(0), 300
    zone, plan, spend = rng.integers(1, 5, size), rng.choice(["gold", "tin "], size), rng.normal(size=size)
    left = (zone % 2) * 2 + (plan == "gold") + spend + rng.normal(size=size) > 2
    table = pd.DataFrame({"zone": zone, "plan": plan, "spend": spend.round(3), "y": np.where(left, "left", "stayed")})
    table["postcode"] = rng.choice(["00123", "04500", "99000"], size)
    table["market"] = rng.choice(["NA", "EMEA", "APAC"], size)
    table["paperless"] = rng.choice(["TRUE", "FALSE", ""], size)
    table["joined"] = (pd.Timestamp("2020-01-01") + pd.to_timedelta(rng.integers(0, 900, size), "D")).strftime(
        "%Y-%m-%d"
    )
    table["note"] = [
        f"{'angry' if it else 'calm'} call about bill {at}" for at, it in enumerate(left ^ (rng.random(size) < 0.3))
    ]
    table = table.astype(object)
    for at, (column, gap) in enumerate(
        [("zone", ""), ("plan", "?"), ("spend", "-999"), ("spend", "?"), ("joined", ""), ("note", "")]
    ):
        table.loc[at::23, column] = gap
    table.assign(household=np.arange(size) // 3).to_csv(
        path := tmp_path_factory.mktemp("export") / "d.csv", index=False
    )
    keys = {"categorical": "zone", "missing": "-999", "text": "note", "group": "household", "time": False}
    return {"path": path, "target": "y", "positive": "left", **keys}


def saved_and_loaded(model, folder):
    skops.io.dump(model, folder / "m.skops")
    types = skops.io.get_untrusted_types(file=folder / "m.skops")
    assert not [name for name in types if name.startswith("evalreport")]
    return skops.io.load(folder / "m.skops", trusted=types)


@pytest.mark.parametrize(
    "model",
    [
        {"type": "logistic_regression", "params": {"class_weight": {"left": 3}}},
        {"type": "svm"},
        {"type": "gradient_boosting", "params": {"max_iter": 5}, "calibrate": "isotonic"},
        {"type": "lda", "steps": ["imblearn.over_sampling.SMOTE"]},
        {
            "type": "sklearn.multiclass.OneVsRestClassifier",
            "params": {"estimator": "sklearn.naive_bayes.MultinomialNB"},
        },
        {"type": "sklearn.ensemble.StackingClassifier", "params": {"estimators": ["ridge", XGB]}},
        XGB | {"params": {"n_estimators": 5, "scale_pos_weight": 3}},
        {"type": "lightgbm.LGBMClassifier", "params": {"n_estimators": 5}},
        {"type": "catboost.CatBoostClassifier", "params": {"iterations": 5}},
    ],
    ids=lambda model: model["type"],
)
def test_the_file_answers_on_what_pandas_reads_as_a_fit_on_all_rows_does(customers, model, tmp_path):
    report = evalreport.run(
        {"dataset": customers, "models": {"m": model}, "threshold": {"recall": 0.8}, **QUICK}, jobs=1
    )
    work, threshold = report._evaluation.predictions.trainer.work, report.results.thresholds["m"]
    fit = TrainingSet(work, work.models["m"], work.rows).fit({})
    expected = fit.answer(work.inputs(fit.model, work.rows.index)).score

    exported, table = saved_and_loaded(report.fit(), tmp_path), pd.read_csv(customers["path"])
    table = table[table.columns[::-1]].set_axis([7] * len(table))
    if hasattr(exported, "predict_proba"):
        score = exported.predict_proba(table)[:, list(exported.classes_).index("left")]
    else:
        score = -exported.decision_function(table)
    assert_allclose(score, expected, atol=2e-3)
    assert list(exported.predict(table)) == list(np.where(score >= threshold, "left", "stayed"))
    assert [exported.predict(table[at : at + 1])[0] for at in range(6)] == list(exported.predict(table[:6]))

    given_back = {key: customers[key] for key in ("path", "target", "positive", "missing")}
    again = evalreport.run(
        {"dataset": given_back, "model": {"path": tmp_path / "m.skops"}, "sections": ["metrics"]}
    ).predictions
    assert_allclose(again["probability" if "probability" in again else "score"], score)
    assert list(again.predicted) == list(exported.predict(table))


@pytest.mark.parametrize("labels", [[3, 10], [False, True], ["no", "yes"], [2, 10, 5], ["b", "a", "c"], ["1", "2"]])
@pytest.mark.parametrize("model", ["lda", XGB])
def test_it_answers_in_the_users_labels(model, labels):
    codes = np.arange(90) % len(labels)
    truth, features = pd.Series(labels).take(codes).to_numpy(), pd.DataFrame({"x": codes + np.linspace(0, 0.1, 90)})
    report = evalreport.evaluate(
        truth, features=features, model=model, positive=None if labels[2:] else labels[1], **QUICK
    )
    predicted = report.fit().predict(features).tolist()
    assert predicted == truth.tolist() and type(predicted[0]) is type(labels[0])
    assert set(report.predictions.truth) == set(labels)


@pytest.mark.parametrize(
    "model",
    [
        make_pipeline(
            make_column_transformer((OneHotEncoder(), ["colour"]), (StandardScaler(), ["x"])), LogisticRegression()
        ),
        {"type": "lightgbm.LGBMClassifier", "params": {"n_estimators": 20}, "preprocess": False},
    ],
)
@pytest.mark.parametrize("from_file", [False, True])
def test_a_model_without_our_preprocessing_comes_out_too(table, model, from_file, tmp_path):
    table.to_csv(tmp_path / "d.csv", index=False)
    dataset = {"target": "y", "path": tmp_path / "d.csv"}
    report = evalreport.run({"dataset": dataset, "model": model, **QUICK}, None if from_file else table)
    exported, teal = saved_and_loaded(report.fit(), tmp_path), table.colour == "teal"
    assert (exported.predict(table) == table.y).mean() > 0.75
    assert_allclose(exported.predict_proba(table[teal]), exported.predict_proba(table)[teal])


def test_fit_takes_the_best_trained_model_and_searches_again(table):
    models = {"cheat": {"probability": "p"}, "stump": {"type": "decision_tree", "params": {"max_leaf_nodes": 2}}}
    models["linear"] = {"type": "logistic_regression", "search": {"C": [1e-9, 1]}}
    keys = {"models": models, "metrics": ["log_loss"], **QUICK}
    report = evalreport.run({"dataset": {"target": "y"}, **keys}, table.assign(p=table.y * 0.98 + 0.01))
    assert report.fit()[-1].C == 1
    assert report.fit("stump")[-1].tree_.n_node_samples[0] == len(table)
    with pytest.raises(EvalReportError, match='no trained model is named "cheat"'):
        report.fit("cheat")
    with pytest.raises(EvalReportError, match="holds no rows"):
        pickle.loads(pickle.dumps(report)).fit()


@pytest.mark.parametrize("cells", [{"joined": "03/04/2021"}, {"joined": 44000}, {"spend": "1,5"}])
def test_what_could_be_misread_is_an_error(customers, cells):
    exported = evalreport.run({"dataset": customers, "model": "lda", **QUICK}).fit()
    with pytest.raises(ValueError, match=str(*cells.values())):
        exported.predict(pd.read_csv(customers["path"]).assign(**cells))


@pytest.mark.parametrize("written_as", ["%d/%m/%Y", "%m/%d/%Y", "%d.%m.%y", "%d %b %Y", "%Y/%m/%d %H:%M"])
def test_dates_are_taken_as_the_training_table_wrote_them(written_as, tmp_path):
    days = pd.Series(pd.date_range("2021-01-01", periods=200, freq="3D")).sample(frac=1, random_state=0)
    table = pd.DataFrame({"day": days.dt.strftime(written_as), "y": (days.dt.month % 2).to_numpy()})
    table.iloc[0, 0] = None
    table.to_csv(tmp_path / "d.csv", index=False)
    dataset = {"path": tmp_path / "d.csv", "target": "y", "time": False}
    exported = saved_and_loaded(
        evalreport.run({"dataset": dataset, "model": "logistic_regression", **QUICK}).fit(), tmp_path
    )
    rows = pd.read_csv(tmp_path / "d.csv")
    assert (exported.predict(rows) == rows.y)[1:].all()
    assert_allclose(exported.predict_proba(rows)[1:], exported.predict_proba(table.assign(day=days))[1:])
    assert exported.predict(rows[:1].assign(day=np.nan))[0] == exported.predict(rows)[0]
    for other in ("03-04-21", 44000):
        with pytest.raises(ValueError, match=str(other)):
            exported.predict(rows.assign(day=other))


@settings(max_examples=40, deadline=None, derandomize=True)
@given(
    st.lists(
        st.sampled_from(["1", "1.0", "01", "2.50", "v1.0", "v1", "True", "TRUE", "NA", "None", "a b", None]), min_size=2
    )
)
def test_the_reader_leaves_the_training_cells_as_they_are(cells):
    frame = pd.DataFrame({"c": ["x", *cells]}).fillna(np.nan)
    assert cell_reader(frame, (), [], {}).transform(frame).c.fillna("gap").tolist() == frame.c.fillna("gap").tolist()


@pytest.mark.parametrize("split", [{"folds": 3}, {"test_size": 0.3}])
@pytest.mark.parametrize("classes", [2, 3])
def test_the_predictions_give_the_reports_figures_again(table, split, classes):
    table = table.assign(
        y=np.array(["b", "a", "c"])[np.where(table.noise > 1, classes - 1, table.y)], w=np.arange(300) % 4 + 1
    )
    table["key"] = [f"k{at}" for at in range(300)]
    keys = {"metrics": ["roc_auc", "accuracy"], "slices": ["colour"], "sections": ["metrics", "slices"]}
    dataset = {"target": "y", "weight": "w", "id": "key", **({"positive": "a"} if classes == 2 else {})}
    report = evalreport.run({"dataset": dataset, "models": ["lda", "ridge"], "split": split, **keys}, table, jobs=1)
    rows = report.predictions
    assert list(rows.columns[:6]) == ["row", "key", "model", "fold", "truth", "predicted"]
    assert (rows.truth == table.y[rows.row - 1].to_numpy()).all() and (
        rows.key == "k" + (rows.row - 1).astype(str)
    ).all()
    stored = {"score": "score" if classes == 2 else "score_*", "predicted": "predicted", "by": "model"}
    dataset |= {"target": "truth", "weight": "weight"}
    again = evalreport.run({"dataset": dataset, "model": stored, **keys}, rows)
    for model in ("lda", "ridge"):
        assert again.results.overall(model, "accuracy").value == pytest.approx(
            report.results.overall(model, "accuracy").value
        )
        ranking = pytest.approx(report.results.overall(model, "roc_auc").value, abs=0.02 if "folds" in split else 1e-9)
        assert again.results.overall(model, "roc_auc").value == ranking


def test_repeats_are_numbered(table):
    rows = evalreport.run(
        {"dataset": {"target": "y"}, "model": "lda", **QUICK, "split": {"folds": 3, "repeats": 2}}, table
    ).predictions
    assert rows.groupby(["repeat", "fold"]).size().to_dict() == {
        (repeat, fold): 100 for repeat in (1, 2) for fold in (1, 2, 3)
    }


def test_metrics_can_be_grouped_and_pivoted_by_slice(table):
    metrics = evalreport.evaluate(
        table.y, probability=(table.x > 0) * 0.6 + 0.2, slices={"colour": table.colour}
    ).metrics
    sliced = metrics[metrics.slice.notna() & metrics["class"].isna()]
    assert {"column": "colour", "value": "teal"} in list(sliced.slice)
    assert (
        len(metrics.groupby("slice").value.mean())
        == len(sliced.pivot(index="slice", columns="metric", values="value"))
        == 3
    )
    wide = sliced.pivot(index="slice_value", columns="metric", values="value")
    teal = table[table.colour == "teal"]
    assert wide.loc["teal", "accuracy"] == pytest.approx(((teal.x > 0) == teal.y).mean())
