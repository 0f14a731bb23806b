"""The classes as an estimator knows them."""

from typing import Any

import numpy as np

from evalreport.config.values import LABEL_PARAMETERS
from evalreport.core.errors import ModelError, did_you_mean
from evalreport.core.rows import Codes
from evalreport.core.spelling import as_number
from evalreport.tasks.classification.task import Classification
from evalreport.training.estimators.inspection import parameters_of

_TRUTH_VALUES = (["false", "no"], ["true", "yes"])  # under `params`, YAML reads each pair as one boolean


def class_named(label: Any, task: Classification, remedy: str = "") -> int:
    """The class that an estimator's label stands for. Built-in data is also known by its loader's numbers."""
    text = str(label)
    for spelling in (text, *next((pair for pair in _TRUTH_VALUES if text.lower() in pair), ())):
        if (found := task.known.find(spelling)) is not None:
            return found
    if task.builtin and (number := as_number(text)) in range(len(task.classes)):
        return int(task.sorted_classes[int(number or 0)])
    raise ModelError(f'its class "{label}" is not a class of the data. {remedy or did_you_mean(text, task.classes)}')


def fitted_classes(own: list[Any], meant: list[str] | None, task: Classification) -> Codes:
    """The class behind each of a fitted model's. They match by name, unless the config says what is `meant`."""
    if any(np.ndim(label) for label in own):
        raise ModelError("it predicts several targets at once, and a report is on one.")
    if meant is not None and len(meant) != len(own):
        raise ModelError(f"classes lists {len(meant)} classes, but the model has {len(own)}.")
    remedy = (
        f"The data has {', '.join(task.classes[:10])}. If the model knows them by other labels, list them in its "
        "order under the model's classes. If the data only lacks rows of this class, add it to dataset.classes."
    )
    classes = [class_named(label, task, "" if meant else remedy) for label in meant or own]
    if len(set(classes)) < len(classes):
        raise ModelError("two of its classes stand for one class of the data. Check dataset.classes.")
    return np.array(classes)


def labels_in(key: str, value: Any) -> list[Any]:
    """The classes that a parameter names."""
    name = key.rpartition("__")[2]
    if name in ("class_weight", "class_weights", "sampling_strategy") and isinstance(value, dict):
        return list(value)
    return [value] if name in LABEL_PARAMETERS and value is not None else []


def relabel(estimator: Any, told: dict[Any, Any]) -> None:
    """Put what the estimator is told of each class in place of its label, in every parameter that names classes."""
    for key, value in parameters_of(estimator).items():
        if labels_in(key, value) and isinstance(value, dict):
            estimator.set_params(**{key: {told[label]: value[label] for label in value if label in told}})
        elif labels_in(key, value):
            estimator.set_params(**{key: told.get(value, value)})
