"""The classes as an estimator knows them."""

from typing import Any

import numpy as np

from evalreport.config.values import LABEL_PARAMETERS
from evalreport.core.errors import ModelError, did_you_mean
from evalreport.core.rows import Codes
from evalreport.core.spelling import as_number
from evalreport.tasks.classification.task import Classification
from evalreport.training.estimators.inspection import estimators_in, is_a, parameters_of, values_of

_BINARY_SCORES = ("average_precision", "f1", "jaccard", "precision", "recall", "neg_brier_score")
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


def takes_one_as_positive(estimator: Any) -> bool:
    """Whether some part acts on the class that it knows as 1, which must then be the one to detect."""
    has_threshold = any(is_a(part, "BaseThresholdClassifier") for part in estimators_in(estimator))
    is_scored = any(isinstance(name, str) and name in _BINARY_SCORES for name in values_of(estimator, "scoring"))
    return has_threshold or is_scored or bool(values_of(estimator, "scale_pos_weight"))


def check_binary_members(estimator: Any) -> None:
    """Refuse a class's name where a member sees only the two sides of one question."""
    for part in estimators_in(estimator):
        if is_a(part, "OneVsRestClassifier", "OneVsOneClassifier", "OutputCodeClassifier"):
            for key in (key for key, value in parameters_of(part).items() if labels_in(key, value)):
                raise ModelError(
                    f"within {type(part).__name__} each fit has two sides and no classes, so {key.rpartition('__')[2]} "
                    "cannot name any. Use class_weight: balanced, or a column of weights."
                )


def relabel(estimator: Any, told: dict[Any, Any], count: int) -> None:
    """In every parameter that names some of the `count` classes, put what the estimator is told for their labels."""
    for key, value in parameters_of(estimator).items():
        if key.endswith("class_weights") and isinstance(value, dict):  # CatBoost wants them all, in order
            weights = {told[label]: value[label] for label in value if label in told}
            estimator.set_params(**{key: tuple(weights.get(number, 1) for number in range(count))})
        elif labels_in(key, value) and isinstance(value, dict):
            estimator.set_params(**{key: {told[label]: value[label] for label in value if label in told}})
        elif labels_in(key, value):
            estimator.set_params(**{key: told.get(value, value)})
