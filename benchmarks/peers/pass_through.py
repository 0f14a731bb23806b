"""For the peers that insist on an estimator."""

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin


class PassThrough(ClassifierMixin, BaseEstimator):
    """A classifier whose features are its probabilities."""

    def fit(self, probabilities: np.ndarray, truth: np.ndarray) -> "PassThrough":
        self.classes_ = np.arange(probabilities.shape[1])
        return self

    def predict_proba(self, probabilities: np.ndarray) -> np.ndarray:
        return np.asarray(probabilities)

    def predict(self, probabilities: np.ndarray) -> np.ndarray:
        return self.predict_proba(probabilities).argmax(axis=1)
