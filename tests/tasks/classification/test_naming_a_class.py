"""Wherever a config names a class, the same spellings work."""

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression as Base

import evalreport

X = np.random.default_rng(0).normal(size=120)
IS_SECOND = X + np.random.default_rng(1).normal(size=120) > 0.5


@pytest.mark.parametrize(
    ("first", "second", "written"),
    [
        ("0", "1", "1.0"),
        ("no", "yes", "yes"),
        ("No", "Yes", "YES"),
        ("False", "True", "true"),
        ("0", "1", "true"),
        ("1.5", "2.5", "2.50"),
        ("Some", "None", "None"),
    ],
)
def test_in_positive_gates_and_parameters(tmp_path, first, second, written):
    (tmp_path / "c.yaml").write_text(
        f"dataset: {{target: y, positive: {written}}}\nsections: [metrics]\nmodels:\n"
        f"  m: {{type: logistic_regression, params: {{class_weight: {{{first}: 1, {written}: 1000}}}}}}\n"
        f"gates: [{{metric: recall, class: {written}, min: 1}}, {{metric: rows, class: {written}, min: 1}}]"
    )
    results = evalreport.run(tmp_path / "c.yaml", {"x": X, "y": np.where(IS_SECOND, second, first)}).results
    assert results.positive == second
    assert [(gate.label, gate.value) for gate in results.gates] == [(second, 1), (second, IS_SECOND.sum())]


def test_predict_decides_even_in_a_namesake_of_a_built_in_model(predictions):
    class LogisticRegression(Base):
        def predict(self, x):
            return self.classes_[(self.predict_proba(x)[:, 1] > 0.1).astype(int)]

    got = predictions({"x": X, "y": IS_SECOND}, model=LogisticRegression()).models["model"].output
    assert (got.predicted == (got.score > 0.1)).all() and (got.predicted != (got.score > 0.5)).any()
