"""scikit-learn's own wrappers, put around a classifier that is fitted already."""

from typing import Any

from numpy.typing import NDArray
from sklearn.ensemble import VotingClassifier
from sklearn.model_selection import FixedThresholdClassifier
from sklearn.multiclass import OneVsRestClassifier
from sklearn.preprocessing import LabelBinarizer, LabelEncoder
from sklearn.utils import Bunch

from evalreport.training.estimators.inspection import is_a, last_step


def with_labels(estimator: Any, labels: NDArray[Any]) -> Any:
    """An ensemble of one, which names the classes of a classifier that knows them as 0, 1, 2 and so on."""
    is_probability = hasattr(estimator, "predict_proba")
    if not is_probability and len(labels) == 2 and hasattr(estimator, "decision_function"):  # which a vote would lose
        rest = OneVsRestClassifier(estimator)
        rest.estimators_, rest.label_binarizer_ = [estimator], LabelBinarizer(sparse_output=True).fit([0, 1])
        rest.classes_ = rest.label_binarizer_.classes_ = labels
        return rest
    vote = VotingClassifier([("model", estimator)], voting="soft" if is_probability else "hard")
    vote.estimators_, vote.named_estimators_ = [estimator], Bunch(model=estimator)
    vote.le_ = LabelEncoder()
    vote.classes_ = vote.le_.classes_ = labels
    return vote


def own_threshold(estimator: Any) -> float | None:
    """The cut of a classifier that brings its own, which an ensemble around it would pass over."""
    if not is_a(last := last_step(estimator), "BaseThresholdClassifier"):
        return None
    threshold = last.best_threshold_ if hasattr(last, "best_threshold_") else last.threshold
    return None if threshold == "auto" else float(threshold)


def with_threshold(estimator: Any, threshold: float, positive: Any) -> Any:
    """It predicts the positive class wherever that class's score reaches the threshold."""
    method = "predict_proba" if hasattr(estimator, "predict_proba") else "decision_function"
    cut = FixedThresholdClassifier(estimator, threshold=threshold, pos_label=positive, response_method=method)
    cut.estimator_ = estimator
    return cut
