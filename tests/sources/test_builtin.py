import numpy as np
import pytest
from sklearn import datasets

from evalreport.core.errors import ConfigError
from evalreport.dataset.assembly import load_dataset
from evalreport.sources.builtin import builtin_problems
from evalreport.tasks.classification.datasets import BUILTINS
from evalreport.validation import load_config


def builtin(name, seed=0, **keys):
    return load_dataset(load_config({"dataset": {"name": name, **keys}, "model": "lda", "seed": seed}))


@pytest.mark.parametrize("name", ["iris", "digits", "breast_cancer", "wine"])
def test_rows_features_and_class_numbers_are_scikit_learns(name):
    dataset, expected = builtin(name), getattr(datasets, f"load_{name}")()
    np.testing.assert_equal(dataset.frame[dataset.features].to_numpy(), expected.data)
    np.testing.assert_equal(dataset.sample.truth, expected.target)
    assert dataset.task.classes == [str(label) for label in expected.target_names]
    assert dataset.info.credit == BUILTINS[name].credit


def test_random_state_defaults_to_the_seed():
    values, truth = datasets.make_classification(50, random_state=7)
    for seed, params in [(7, {}), (1, {"random_state": 7})]:
        dataset = builtin("make_classification", seed, params={"n_samples": 50} | params)
        np.testing.assert_equal((dataset.frame.to_numpy(), dataset.sample.truth), (values, truth))


def test_malignant_is_positive_unless_the_config_says_otherwise():
    assert builtin("breast_cancer").sample.positive == 0
    assert builtin("breast_cancer", positive="benign").sample.positive == 1
    assert builtin("breast_cancer", classes=["benign", "malignant"]).info.class_rows == [357, 212]


def test_digits_come_with_pictures():
    dataset = builtin("digits", params={"n_class": 2})
    assert (dataset.task.classes, dataset.images.shape, dataset.images.max()) == (["0", "1"], (360, 8, 8), 255)


@pytest.mark.parametrize(
    ("name", "params", "location", "says"),
    [
        ("iriss", {}, ("name",), "Did you mean iris?"),
        ("digits", {"n_classes": 2}, ("params", "n_classes"), "n_class?"),
        ("iris", {"as_frame": True}, ("params", "as_frame"), "takes none"),
        ("make_classification", {"n_classes": 5000}, ("params", "n_classes"), "limit"),
        ("make_classification", {"n_samples": 10**6, "n_features": 10**4}, ("params",), "limit"),
    ],
)
def test_problems(name, params, location, says):
    ((found, message),) = builtin_problems(name, params, BUILTINS)
    assert found == location and says in message


@pytest.mark.parametrize(("name", "params"), [("make_classification", {"n_classes": 9}), ("digits", {"n_class": 1})])
def test_parameters_that_cannot_work_point_at_the_config(name, params):
    with pytest.raises(ConfigError, match=r"dataset\.params"):
        builtin(name, params=params)
