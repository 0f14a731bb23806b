"""The classes as an estimator knows them."""

from typing import Any

import numpy as np

from evalreport.config import Config
from evalreport.dataset import Dataset
from evalreport.errors import ModelError
from evalreport.predictions import Codes


def sorted_classes(config: Config, dataset: Dataset) -> Codes:
    """The classes in the order that scikit-learn would number them. Its holdouts and its ties depend on that."""
    if config.dataset.name == "breast_cancer":  # the one loader whose numbers do not follow its names
        return np.argsort([code != dataset.find_class("malignant") for code in range(len(dataset.classes))])
    try:
        return np.array(dataset.classes, dtype=float).argsort(kind="stable")
    except ValueError:
        return np.array(dataset.classes).argsort(kind="stable")


def class_named(label: Any, config: Config, dataset: Dataset) -> int:
    """The class that an estimator's label stands for. Built-in data is also known by its loader's numbers."""
    if (found := dataset.find_class(str(label))) is not None:
        return found
    if dataset.info.builtin and label in range(len(dataset.classes)):
        return int(sorted_classes(config, dataset)[int(label)])
    raise ModelError(
        f'its class "{label}" is not a class of the data ({", ".join(dataset.classes[:10])}). '
        "Classes match by name, never by position. If the data has no row of it, list it under dataset.classes."
    )
