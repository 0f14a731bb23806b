"""The classes as an estimator knows them."""

from typing import Any

import numpy as np

from evalreport.config import Config
from evalreport.dataset import Dataset
from evalreport.errors import ModelError, did_you_mean
from evalreport.predictions import Codes


def sorted_classes(config: Config, dataset: Dataset) -> Codes:
    """The classes in the order that scikit-learn would number them. Its holdouts and its ties depend on that."""
    if config.dataset.name == "breast_cancer":  # the one loader whose numbers do not follow its names
        return np.argsort([code != dataset.find_class("malignant") for code in range(len(dataset.classes))])
    try:
        return np.array(dataset.classes, dtype=float).argsort(kind="stable")
    except ValueError:
        return np.array(dataset.classes).argsort(kind="stable")


def class_named(label: Any, config: Config, dataset: Dataset, remedy: str = "") -> int:
    """The class that an estimator's label stands for. Built-in data is also known by its loader's numbers."""
    if (found := dataset.find_class(str(label))) is not None:
        return found
    if dataset.info.builtin and label in range(len(dataset.classes)):
        return int(sorted_classes(config, dataset)[int(label)])
    raise ModelError(
        f'its class "{label}" is not a class of the data. {remedy or did_you_mean(str(label), dataset.classes)}'
    )


def fitted_classes(own: list[Any], meant: list[str] | None, config: Config, dataset: Dataset) -> Codes:
    """The class behind each of a fitted model's. They match by name, unless the config says what is `meant`."""
    if any(np.ndim(label) for label in own):
        raise ModelError("it predicts several targets at once, and a report is on one.")
    if meant is not None and len(meant) != len(own):
        raise ModelError(f"classes lists {len(meant)} classes, but the model has {len(own)}.")
    remedy = (
        f"The data has {', '.join(dataset.classes[:10])}. If the model knows them by other labels, list them in its "
        "order under the model's classes. If the data only lacks rows of this class, add it to dataset.classes."
    )
    classes = [class_named(label, config, dataset, "" if meant else remedy) for label in meant or own]
    if len(set(classes)) < len(classes):
        raise ModelError("two of its classes stand for one class of the data. Check dataset.classes.")
    return np.array(classes)
