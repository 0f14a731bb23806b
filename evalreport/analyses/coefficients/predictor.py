"""The linear predictor inside a fitted estimator, whatever wraps it."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy.special import expit, softmax

from evalreport.analyses.coefficients import LinearScale
from evalreport.core.rows import Floats

NOT_LINEAR = "not a linear model"
SEVERAL = "a mean of several calibrated models, each with its own"
PAIRS = "a linear model for each pair of classes, and none for a class"


@dataclass(frozen=True)
class LinearPredictor:
    """The steps that lead to a linear estimator, and that estimator."""

    steps: tuple[Any, ...]
    estimator: Any
    is_calibrated: bool = False

    def __call__(self, matrix: Any) -> Floats:
        """Its values for preprocessed rows, as (rows, outputs)."""
        matrix = self._through_steps(matrix)
        method = getattr(self.estimator, "decision_function", None) or self.estimator.predict
        values = np.asarray(method(matrix), dtype=float)
        return values.reshape(len(values), -1)

    def scale(self, matrix: Any) -> LinearScale:
        """What its values mean, by whether the estimator's own probabilities follow from them."""
        if not hasattr(self.estimator, "decision_function"):
            return "prediction"
        if not hasattr(self.estimator, "predict_proba"):
            return "score"
        values, own = self(matrix), self.estimator.predict_proba(self._through_steps(matrix))
        if values.shape[1] == 1:
            return "log_odds" if np.allclose(expit(values[:, 0]), own[:, 1], rtol=0, atol=1e-5) else "score"
        return "multinomial" if np.allclose(softmax(values, axis=1), own, rtol=0, atol=1e-5) else "score"

    def _through_steps(self, matrix: Any) -> Any:
        for step in self.steps:
            matrix = step.transform(matrix)
        return matrix


def linear_predictor(estimator: Any) -> LinearPredictor | str:
    """That of a fitted estimator, or the reason why it has none."""
    kind = type(estimator).__name__
    if kind == "FrozenEstimator":
        return linear_predictor(estimator.estimator)
    if hasattr(estimator, "steps"):  # samplers act only in fitting
        *steps, last = (step for _, step in estimator.steps)
        own = tuple(step for step in steps if hasattr(step, "transform") and not hasattr(step, "fit_resample"))
        inner = linear_predictor(last)
        return inner if isinstance(inner, str) else replace(inner, steps=own + inner.steps)
    if hasattr(estimator, "calibrated_classifiers_"):
        first, *others = estimator.calibrated_classifiers_
        inner = linear_predictor(first.estimator)
        return inner if isinstance(inner, str) else SEVERAL if others else replace(inner, is_calibrated=True)
    if hasattr(estimator, "best_estimator_"):
        return linear_predictor(estimator.best_estimator_)
    if kind.endswith(("ThresholdClassifier", "ThresholdClassifierCV")):
        return linear_predictor(getattr(estimator, "estimator_", estimator.estimator))
    if kind.startswith("Voting") and len(estimator.estimators_) == 1:
        return linear_predictor(estimator.estimators_[0])
    parts = estimator.estimators_ if kind.startswith("OneVsRest") else [estimator]
    parts = [estimator.estimator_] if kind in ("RFE", "RFECV") else parts
    classes = len(getattr(estimator, "classes_", ()))
    if not all(hasattr(part, "coef_") for part in parts) or (classes and not hasattr(estimator, "decision_function")):
        return NOT_LINEAR
    return (
        PAIRS
        if classes > 2 and hasattr(estimator, "support_") and hasattr(estimator, "kernel")
        else LinearPredictor((), estimator)
    )
