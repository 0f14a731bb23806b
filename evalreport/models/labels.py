"""The classes as an estimator knows them."""

from typing import Any

import numpy as np

from evalreport.config import Config
from evalreport.dataset import Dataset
from evalreport.errors import ModelError
from evalreport.predictions import Codes


def sorted_ranks(config: Config, dataset: Dataset) -> Codes:
    """The number that scikit-learn would give each class. Its stratified holdouts and its ties depend on that."""
    if dataset.info.builtin and config.dataset.classes is None:
        return np.arange(len(dataset.classes))
    try:
        labels = np.array(dataset.classes, dtype=float)
    except ValueError:
        labels = np.array(dataset.classes)
    return labels.argsort(kind="stable").argsort()


def class_named(label: Any, config: Config, dataset: Dataset) -> int:
    """The class that an estimator's label stands for. Built-in data is also known by its loader's numbers."""
    if (found := dataset.find_class(str(label))) is not None:
        return found
    if dataset.info.builtin and config.dataset.classes is None and label in range(len(dataset.classes)):
        return int(label)
    raise ModelError(
        f'its class "{label}" is not a class of the data ({", ".join(dataset.classes[:10])}). '
        "Classes match by name, never by position. If the data has no row of it, list it under dataset.classes."
    )
