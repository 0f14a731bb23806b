import joblib
import numpy as np
import pytest
import skops.io
from lightgbm import LGBMClassifier
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.calibration import CalibratedClassifierCV
from sklearn.compose import make_column_transformer
from sklearn.datasets import load_breast_cancer
from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestClassifier
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import FixedThresholdClassifier, GridSearchCV
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder
from xgboost import XGBClassifier

from evalreport.core.errors import ModelError


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize(
    "classifier",
    [
        RandomForestClassifier(3),
        HistGradientBoostingClassifier(max_iter=3),
        CalibratedClassifierCV(KNeighborsClassifier(), cv=2),
        FixedThresholdClassifier(LogisticRegression(), threshold=0.2),
        GridSearchCV(LogisticRegression(), {"C": [1, 2]}, cv=2, scoring="roc_auc"),
        MLPClassifier(3, max_iter=5),
        XGBClassifier(n_estimators=3, n_jobs=1),
        LGBMClassifier(n_estimators=3, n_jobs=1, verbose=-1),
    ],
    ids=lambda classifier: type(classifier).__name__,
)
def test_a_skops_file_is_scored_as_it_is(predictions, table, tmp_path, classifier):
    columns = make_column_transformer((OneHotEncoder(), ["colour"]), (SimpleImputer(), ["x"]))
    pipeline = make_pipeline(columns, classifier).fit(table[["colour", "x"]][:100], table.y[:100])
    skops.io.dump(pipeline, tmp_path / "m.skops")
    table.to_csv(tmp_path / "d.csv", index=False)
    got = predictions(dataset={"path": tmp_path / "d.csv", "target": "y"}, model={"path": tmp_path / "m.skops"})
    run = got.models["model"]
    assert (run.info.kind, got.split.kind) == ("fitted", "all_rows")
    assert_allclose(run.output.score, pipeline.predict_proba(table[["colour", "x"]])[:, 1])
    assert_array_equal(run.output.predicted, pipeline.predict(table[["colour", "x"]]))
    assert str(tmp_path) not in repr(run.info)


def halve(values):
    return values / 2


@pytest.mark.parametrize(("name", "dump"), [("m.joblib", joblib.dump), ("m.skops", skops.io.dump)])
def test_files_that_could_run_code_need_permission(predictions, table, tmp_path, name, dump):
    dump(make_pipeline(FunctionTransformer(halve), GaussianNB()).fit(table[["x"]], table.y), tmp_path / name)
    with pytest.raises(ModelError, match="--allow-code"):
        predictions(table, model={"path": tmp_path / name})
    assert predictions(table, model={"path": tmp_path / name}, allow_code=True).sample.size == 300


@pytest.mark.parametrize("name", ["m.skops", "m.pkl"])
def test_missing_and_damaged_files_are_named(predictions, table, tmp_path, name):
    with pytest.raises(ModelError, match=f"{name} is not a file"):
        predictions(table, model={"path": tmp_path / name}, allow_code=True)
    (tmp_path / name).write_text("not a model")
    with pytest.raises(ModelError, match=f"cannot load {name}"):
        predictions(table, model={"path": tmp_path / name}, allow_code=True)


def test_a_fitted_model_beside_a_trained_one_shares_its_rows_and_is_not_refitted(predictions, table):
    fitted = LGBMClassifier(n_estimators=3, verbose=-1).fit(table[["x"]].add_suffix(" value")[:80], table.y[:80] == 1)
    table = table.rename(columns={"x": "x value"})
    got = predictions(table, models={"old": fitted, "new": "lda"}, split={"test_size": 0.2})
    assert_allclose(got.models["old"].output.score, fitted.predict_proba(table.loc[got.rows, ["x value"]])[:, 1])


def test_built_in_data_is_known_by_its_loaders_numbers(predictions):
    X, y = load_breast_cancer(return_X_y=True)
    fitted = GaussianNB().fit(X, y)
    assert_allclose(
        predictions(dataset="breast_cancer", model=fitted).models["model"].output.score, fitted.predict_proba(X)[:, 0]
    )


def test_a_fitted_model_that_does_not_match_the_data_is_refused(predictions, table):
    for features, truth, says in [
        (table[["x"]], np.where(table.y, "up", "down"), '"down" is not a class'),
        (table[["x"]].add_suffix("ray"), table.y, 'column "xray"'),
        (table[["x"]].to_numpy(), table.y, "dataset.features"),
    ]:
        with pytest.raises(ModelError, match=says):
            predictions(table, model=GaussianNB().fit(features, truth))


@pytest.mark.parametrize("classifier", [GaussianNB(), RandomForestClassifier(2), KNeighborsClassifier()])
@pytest.mark.parametrize(("rows", "warns"), [(300, True), (200, False)])
def test_a_model_fitted_on_as_many_rows_as_it_is_scored_on_is_suspect(predictions, table, classifier, rows, warns):
    run = predictions(table, model=classifier.fit(table[["x"]][:rows], table.y[:rows])).models["model"]
    assert run.info.fitted_on_as_many_rows == warns


def test_a_column_that_was_text_in_training_must_be_read_as_text(predictions, table, tmp_path):
    table["code"] = np.where(table.y, "007", "008")
    encoder = make_pipeline(SimpleImputer(strategy="most_frequent"), OneHotEncoder(handle_unknown="ignore"))
    fitted = make_pipeline(make_column_transformer((encoder, ["code"])), LogisticRegression())
    fitted.fit(table[["code"]], table.y)
    table.assign(code=table.code.astype(int)).to_parquet(tmp_path / "d.parquet")
    with pytest.raises(ModelError, match=r'row 1: column "code" holds "7", but the model knows "007"'):
        predictions(dataset={"path": tmp_path / "d.parquet", "target": "y"}, model=fitted)
    table.to_csv(tmp_path / "d.csv", index=False)
    got = predictions(dataset={"path": tmp_path / "d.csv", "target": "y", "categorical": ["code"]}, model=fitted)
    assert_array_equal(got.models["model"].output.predicted, table.y)


def test_a_model_that_knows_classes_by_number_is_told_their_names(predictions, table):
    fitted = XGBClassifier(n_estimators=3, n_jobs=1).fit(table[["x"]], table.y)
    table["y"] = np.where(table.y, "bad", "good")
    got = predictions(table, dataset={"positive": "bad"}, model={"type": fitted, "classes": ["good", "bad"]})
    assert_allclose(got.models["model"].output.score, fitted.predict_proba(table[["x"]])[:, 1])
