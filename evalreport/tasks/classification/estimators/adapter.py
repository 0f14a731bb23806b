"""A classifier is trained on the numbers 0, 1, 2 and so on, and its answers are put back in the dataset's order."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.dummy import DummyClassifier

from evalreport.core.errors import ModelError
from evalreport.core.rows import Codes, Floats
from evalreport.core.spelling import as_number, quoted_list
from evalreport.protocols.estimator import Adapter
from evalreport.tallies.sample import ClassOutput, ClassSample
from evalreport.tasks.classification.estimators.labels import (
    check_binary_members,
    class_named,
    fitted_classes,
    labels_in,
    relabel,
    takes_one_as_positive,
)
from evalreport.tasks.classification.estimators.wrappers import own_threshold, with_labels, with_threshold
from evalreport.tasks.classification.task import Classification
from evalreport.training.estimators.by_column import MONOTONE
from evalreport.training.estimators.inspection import estimators_in, is_a, last_step, members, parameters_of, values_of
from evalreport.training.estimators.trust import library_of

MOST_CLASSES_NAMED = 10

_BY_ORDER = ("priors", "class_prior", *MONOTONE)  # parameters that know a class by its place


@dataclass
class ClassifierAdapter(Adapter):
    """For one classifier."""

    task: Classification
    abilities: set[str]
    classes: Codes  # the dataset's class for each of the estimator's
    is_fitted: bool = False  # it came fitted, and so answers in labels of its own
    in_own_labels: bool = False  # it is told the user's labels in place of numbers
    named: dict[Any, int] = field(default_factory=dict)  # the class of each label in parameters such as class_weight

    @classmethod
    def to_train(cls, task: Classification, variants: Sequence[Any]) -> Self:
        """For an estimator, given with each candidate of its search."""
        classes = task.sorted_classes
        if task.positive is not None and any(map(takes_one_as_positive, variants)):
            classes = np.array([1 - task.positive, task.positive])
        for each in variants if len(classes) > 2 else ():
            check_binary_members(each)
        labels = [label for each in variants for item in parameters_of(each).items() for label in labels_in(*item)]
        able = set.intersection(*(_abilities(each, len(classes)) for each in variants))
        return cls(task, able, classes, named={label: class_named(label, task) for label in labels})

    @classmethod
    def of_fitted(cls, task: Classification, estimator: Any, meant: list[str] | None) -> Self:
        """`meant` are the names of its classes, if it knows them by number."""
        if not (hasattr(estimator, "predict") and hasattr(estimator, "classes_")):
            raise ModelError(
                f"this {type(estimator).__name__} is not a fitted classifier: it lacks predict or classes_."
            )
        classes = fitted_classes(list(estimator.classes_), meant, task)
        return cls(task, _abilities(estimator, len(classes)), classes, is_fitted=True)

    def for_fit(self, estimator: Any, sample: ClassSample) -> tuple[Self, NDArray[Any]]:
        """Only the classes that have training rows are numbered."""
        classes = self._present(sample)
        number = np.full(sample.n_classes, -1)
        number[classes] = np.arange(len(classes))
        told = self.task.own_labels if self.in_own_labels else number
        relabel(
            estimator, {label: told.item(code) for label, code in self.named.items() if number[code] >= 0}, len(classes)
        )
        return replace(self, classes=classes), told[sample.truth]

    def for_export(self, estimator: Any) -> Self:
        """It is told the user's labels, unless it takes only numbers or the classes' order means something to it."""
        labels, parts = self.task.own_labels, estimators_in(estimator)
        takes_numbers = any(library_of(type(part)) in ("xgboost", "catboost") for part in parts)
        takes_numbers |= self.task.positive is not None and takes_one_as_positive(estimator)
        if self.named:  # ensembles number the classes for their members, and `class_weight` reads "01" as 1
            takes_numbers |= any(members(part) and not is_a(part, "Pipeline") for part in parts)
            takes_numbers |= any(isinstance(label, str) and as_number(label) is not None for label in labels)
        goes_by_order = any(value is not None for key in _BY_ORDER for value in values_of(estimator, key))
        if takes_numbers or (goes_by_order and not np.array_equal(labels.argsort(), self.classes)):
            return self
        return replace(self, classes=labels.argsort(), in_own_labels=True)

    def exported(self, estimator: Any, threshold: float | None) -> Any:
        """It answers in the user's labels."""
        labels, positive = self.task.own_labels, self.task.positive
        is_numbered = labels.dtype.kind == "i" and np.array_equal(labels[self.classes], range(len(self.classes)))
        if not (self.in_own_labels or (is_numbered and library_of(type(last_step(estimator))) != "catboost")):
            threshold = own_threshold(estimator) if threshold is None else threshold
            estimator = with_labels(estimator, labels[self.classes])
        if threshold is None or positive is None:
            return estimator
        return with_threshold(estimator, threshold, labels.item(positive))

    def answer(self, estimator: Any, matrix: Any, need: str | None = None) -> ClassOutput:
        """The model's own predictions, and its scores if it has them."""
        is_probability, score = "probabilities" in self.abilities, None
        if need != "labels" and "scores" in self.abilities:
            score = self._by_class(self._own_scores(estimator, matrix, is_probability), is_probability)
        wants_labels = need in (None, "labels") or score is None
        return ClassOutput(self._own_labels(estimator, matrix) if wants_labels else None, score, is_probability)

    @property
    def direction(self) -> int:
        """Libraries constrain the probability of their second class."""
        return -1 if self.task.positive == self.classes[0] else 1

    def without_features(self) -> tuple[Any, str]:
        """A model of the class shares."""
        return DummyClassifier(), "No column varied in the training rows, so it predicts their class shares."

    def remarks(self, folds: Iterable[tuple[ClassSample, ClassSample]]) -> list[str]:
        """On the classes that were tested but not learnt."""
        unseen: set[int] = set()
        for train, test in folds:
            seen = self.classes if self.is_fitted else self._present(train)
            unseen |= set(np.setdiff1d(np.flatnonzero(test.stratum_rows()), seen).tolist())
        names = quoted_list((self.task.classes[code] for code in sorted(unseen)), MOST_CLASSES_NAMED)
        return [f"It was tested on classes that its training rows lacked, and could not predict them: {names}."] * bool(
            unseen
        )

    def explain(self, failure: str, sample: ClassSample) -> str:
        """With classes by name in place of the numbers that it knew."""
        known_as = {
            f"class {at}": f'class "{self.task.classes[code]}"' for at, code in enumerate(self._present(sample))
        }
        return re.sub(r"class \d+", lambda found: known_as.get(found[0], found[0]), failure)

    def _present(self, sample: ClassSample) -> Codes:
        return self.classes[sample.stratum_rows()[self.classes] > 0]

    def _own_labels(self, estimator: Any, matrix: Any) -> Codes:
        known = estimator.classes_ if self.is_fitted or self.in_own_labels else np.arange(len(self.classes))
        places = pd.Index(known).get_indexer(pd.Index(np.ravel(estimator.predict(matrix))))
        if len(places) != _rows(matrix) or (places < 0).any():
            raise ModelError("predict did not give one of the model's classes for each row.")
        return self.classes[places]

    def _own_scores(self, estimator: Any, matrix: Any, is_probability: bool) -> Floats:
        uses_probability = is_probability or isinstance(estimator, DummyClassifier)
        method = "predict_proba" if uses_probability else "decision_function"
        scores = np.asarray(getattr(estimator, method)(matrix), dtype=float)
        if scores.ndim == 1:
            scores = np.column_stack([1 - scores if uses_probability else -scores, scores])
        if scores.shape != (_rows(matrix), len(self.classes)):
            raise ModelError(f"{method} gave an array of shape {scores.shape}, not a column for each class.")
        if not np.isfinite(scores).all() or (uses_probability and np.abs(scores - 0.5).max() > 0.5 + 1e-6):
            raise ModelError(f"{method} gave values that are missing or out of range. Check the model's params.")
        if not self.is_fitted and (order := getattr(estimator, "classes_", None)) is not None:
            scores = scores[:, np.argsort(order)]  # CatBoost keeps the order in which its parameters name them
        return scores.clip(0, 1) if uses_probability else scores

    def _by_class(self, own: Floats, is_probability: bool) -> Floats:
        """Scores in the dataset's order. A class that the model never saw gets the lowest."""
        unseen = np.zeros((len(own), 1)) if is_probability else own.min(axis=1, keepdims=True) - 1
        scores = np.repeat(unseen, len(self.task.classes), axis=1)
        scores[:, self.classes] = own
        return scores if self.task.positive is None else scores[:, self.task.positive].copy()


def _rows(matrix: Any) -> int:
    return len(matrix) if isinstance(matrix, list) else int(matrix.shape[0])


def _abilities(estimator: Any, n_classes: int) -> set[str]:
    is_calibration = is_a(estimator, "CalibratedClassifierCV") and estimator.estimator is not None
    if is_calibration and "scores" not in _abilities(estimator.estimator, n_classes):
        return {"labels"}
    if hasattr(estimator, "predict_proba"):
        return {"labels", "scores", "probabilities"}
    scores_pairs = n_classes > 2 and "ovo" in values_of(estimator, "decision_function_shape")
    return {"labels", "scores"} if hasattr(estimator, "decision_function") and not scores_pairs else {"labels"}
