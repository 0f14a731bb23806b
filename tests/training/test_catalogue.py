import subprocess
import sys

import pytest

from evalreport.tasks.classification.estimators.catalogue import MODELS
from evalreport.tasks.classification.task import Classification
from evalreport.training.estimators.problems import model_problems
from evalreport.training.fitted.safety.trusted_types import foreign_types


def problems(model_type, params=None, search=None, allow_code=False):
    keys = {"type": model_type, "params": params, "search": search}
    return dict(model_problems(keys, Classification, allow_code=allow_code))


@pytest.mark.parametrize("name", MODELS)
def test_every_short_name_learns_iris(predictions, name):
    got = predictions(dataset="iris", model=name, split={"test_size": 0.4})
    assert (got.models[name].output.predicted == got.sample.truth).mean() > 0.8


def test_unknown_names_get_suggestions():
    assert "random_forest?" in problems("randomforest")["type",]
    assert "n_estimators?" in problems("random_forest", {"n_estimator": 5})["params", "n_estimator"]
    assert "gamma?" in problems("svm", search={"gama": [1]})["search", "gama"]
    assert "GaussianNB?" in problems("sklearn.naive_bayes.GausianNB")["type",]
    assert "max_depth?" in problems("xgboost.XGBClassifier", {"max_dept": 2})["params", "max_dept"]


def test_bad_values_are_found_without_data():
    found = problems("logistic_regression", {"C": -1, "tol": 1e-3}, {"solver": ["lbfgs", "fast"]})
    assert set(found) == {("params", "C"), ("search", "solver")}
    assert "Got -1" in found["params", "C"]


def test_a_parameter_is_set_or_searched():
    assert set(problems("svm", {"C": 1}, {"C": [1, 2]})) == {("search", "C")}


@pytest.mark.parametrize(
    "path",
    [
        "os.mkdir",
        "sklearn.datasets.fetch_openml",
        "sklearn.pipeline.Pipeline",
        "sklearn.linear_model.LinearRegression",
        "sklearn.utils._testing.MinimalClassifier",
        "lightgbm.DaskLGBMClassifier",
        "sklearn.",
        ".",
    ],
)
def test_only_the_libraries_classifiers_load_freely(path):
    assert set(problems(path)) == {("type",)}


def test_other_modules_are_imported_only_with_permission(tmp_path, monkeypatch):
    (tmp_path / "homemade.py").write_text("from sklearn.naive_bayes import GaussianNB\nclass Mine(GaussianNB): pass")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", sys.path.copy())
    assert "--allow-code" in problems("homemade.Mine")["type",]
    assert "homemade" not in sys.modules
    assert problems("homemade.Mine", {"var_smoothing": 0.1}, allow_code=True) == {}


@pytest.mark.parametrize(
    ("path", "params"),
    [
        ("lightgbm.LGBMClassifier", {"output_model": "model.txt"}),
        ("lightgbm.LGBMClassifier", {"forcedsplits_filename": "splits.json"}),
        ("lightgbm.LGBMClassifier", {"boosting_type": "gbdt output_model=model.txt"}),
        ("xgboost.XGBClassifier", {"callbacks": ["x"]}),
    ],
)
def test_parameters_that_reach_outside_need_permission(path, params):
    assert problems(path, params)
    assert not problems(path, params, allow_code=True)


def test_ordinary_boosting_parameters_pass():
    assert not problems("lightgbm.LGBMClassifier", {"num_leaves": 7, "path_smooth": 1, "scale_pos_weight": 3})
    assert not problems("xgboost.XGBClassifier", {"eta": 0.1, "objective": "binary:logistic", "max_depth": 2})


@pytest.mark.parametrize(
    ("path", "trusted"),
    [
        ("sklearn.tree._tree.Tree", True),
        ("sklearn.feature_selection._univariate_selection.f_classif", True),
        ("sklearn.datasets.dump_svmlight_file", False),
        ("sklearn.pipeline.deepcopy", False),
        ("shutil.copy", False),
    ],
)
def test_types_that_a_skops_file_may_hold(path, trusted):
    module, _, name = path.rpartition(".")
    node = {"__module__": module, "__class__": name, "__loader__": "TreeNode" if name == "Tree" else "FunctionNode"}
    assert foreign_types([node], [path]) == [path] * (not trusted)


def test_checking_short_names_imports_no_heavy_library():
    code = (
        "import sys; from evalreport.training.estimators.problems import model_problems\n"
        "from evalreport.tasks.classification import TASK\n"
        "for name in ('lda', 'lad', 'os.mkdir'): list(model_problems({'type': name}, TASK, allow_code=False))\n"
        "assert not {'sklearn', 'pandas', 'pyarrow', 'scipy'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], check=True)


@pytest.mark.parametrize(
    ("written", "says"),
    [("XGBoost", "xgboost.XGBClassifier"), ("lightgbm", "lightgbm.LGBMClassifier"), (["lda", "knn"], "under models")],
)
def test_a_library_or_a_list_in_place_of_a_model(written, says):
    assert says in problems(written)["type",]
