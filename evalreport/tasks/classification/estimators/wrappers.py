"""scikit-learn's own wrappers, put around a classifier that is fitted already."""

from typing import Any

from numpy.typing import NDArray
from sklearn.ensemble import VotingClassifier
from sklearn.model_selection import FixedThresholdClassifier
from sklearn.preprocessing import LabelEncoder
from sklearn.utils import Bunch


def with_labels(estimator: Any, labels: NDArray[Any], *, is_probability: bool) -> Any:
    """A vote of one, which names the classes of a classifier that knows them as 0, 1, 2 and so on."""
    vote = VotingClassifier([("model", estimator)], voting="soft" if is_probability else "hard")
    vote.estimators_, vote.named_estimators_ = [estimator], Bunch(model=estimator)
    vote.le_ = LabelEncoder()
    vote.classes_ = vote.le_.classes_ = labels
    return vote


def with_threshold(estimator: Any, threshold: float, positive: Any, *, is_probability: bool) -> Any:
    """It predicts the positive class wherever that class's score reaches the threshold."""
    method = "predict_proba" if is_probability else "decision_function"
    cut = FixedThresholdClassifier(estimator, threshold=threshold, pos_label=positive, response_method=method)
    cut.estimator_ = estimator
    return cut
