import pickle

import joblib
import numpy as np
import pytest
import sklearn
import skops.io
import xgboost
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder

from evalreport import pipeline
from evalreport.core.errors import ModelError
from evalreport.training.fitted.versions import other_versions
from evalreport.validation import load_config
from tests.training.fitted import matrix

BOTH = f"It was saved with scikit-learn 1.2.3, but is read with scikit-learn {sklearn.__version__}."


@pytest.fixture
def save_as_old(monkeypatch):
    def save(model, path, dump=skops.io.dump, **options):
        with monkeypatch.context() as patch:
            patch.setattr(sklearn.base, "__version__", "1.2.3")
            dump(model, path, **options)
        return path

    return save


def check(table, model, **keys):
    pipeline.check(load_config({"dataset": {"target": "y"}, "model": model}, **keys), table)


def test_a_model_that_works_names_both_versions(predictions, table, tmp_path, save_as_old):
    path = save_as_old(GaussianNB().fit(table[["x"]], table.y), tmp_path / "m.skops")
    assert predictions(table, model={"path": path}).models["model"].info.warnings == [
        f"{BOTH} That may change its answers."
    ]


@pytest.mark.parametrize("compress", [0, "zlib", "gzip", "bz2", "xz", "lzma"])
def test_the_version_is_found_under_any_compression(tmp_path, save_as_old, compress):
    assert other_versions(save_as_old(GaussianNB(), tmp_path / "m.joblib", joblib.dump, compress=compress)) == BOTH


def test_a_model_that_cannot_load_or_predict_names_both_versions(table, tmp_path, save_as_old):
    model = GaussianNB().fit(table[["x"]], table.y)
    del model.var_
    with pytest.raises(ModelError, match=f"failed. AttributeError.*var_.*{BOTH}"):
        check(table, {"path": save_as_old(model, tmp_path / "m.skops")})
    path = save_as_old(model, tmp_path / "m.pkl", joblib.dump)
    path.write_bytes(path.read_bytes().replace(b"GaussianNB", b"GaussianNO"))
    with pytest.raises(ModelError, match=f"cannot load m.pkl.*GaussianNO.*{BOTH}"):
        check(table, {"path": path}, allow_code=True)


def test_the_boosting_libraries_versions_are_found(table, tmp_path):
    models = [each.fit(table[["x"]], table.y) for each in (matrix.xgboost(), matrix.lightgbm(), matrix.catboost([]))]
    content, path = pickle.dumps(models), tmp_path / "m.pkl"
    path.write_bytes(content)
    assert other_versions(path) is None
    stamp = b"".join(b"i" + bytes([int(part)]) for part in xgboost.__version__.split("."))
    for now, then in [(stamp, b"i\2i\1i\4"), (b"version=v4", b"version=v3"), (b"tags/v1.", b"tags/v0.")]:
        content = content.replace(now, then)
    path.write_bytes(content)
    assert other_versions(path).startswith("It was saved with XGBoost 2.1.4, LightGBM 3 and CatBoost 0.")


def test_check_finds_the_one_row_that_a_model_refuses_and_does_not_quote_it(table):
    table = table.sample(3000, replace=True, random_state=0, ignore_index=True)
    encoder = OneHotEncoder(sparse_output=False)
    models = {"x": GaussianNB().fit(table[["x"]], table.y)}
    models["colour"] = make_pipeline(encoder, GaussianNB()).fit(table[["colour"]], table.y)
    for column, cell, says in [("x", np.nan, "contains NaN"), ("colour", "mauve ", "unknown categories")]:
        check(table, models[column])
        table.loc[1234, column] = cell
        with pytest.raises(ModelError, match=says) as caught:
            check(table, models[column])
        assert "mauve" not in str(caught.value)
