"""Which columns an estimator is given."""

import re
from collections.abc import Mapping
from typing import Any

import numpy as np

from evalreport.dataset import Dataset
from evalreport.errors import ModelError, did_you_mean


def columns_to_train_on(params: Mapping[str, Any], dataset: Dataset) -> list[str]:
    """The features, and any other column that a pipeline with these parameters asks for."""
    assert dataset.frame is not None
    available = list(dataset.frame.columns)
    wanted = set(dataset.features)
    for name, steps in params.items():
        for *_, selection in steps if name.rpartition("__")[2] == "transformers" else ():
            if callable(selection):
                continue
            if isinstance(selection, slice) or not all(isinstance(each, str) for each in np.ravel(selection)):
                return available  # positions count the columns as the user's table has them
            wanted.update(np.ravel(selection))
    return [column for column in available if column in wanted]


def fitted_names(estimator: Any) -> list[str] | None:
    """The names of the columns that an estimator was fitted on, if they had names."""
    names = [str(name) for name in getattr(estimator, "feature_names_in_", getattr(estimator, "feature_names_", ()))]
    made_up = ([f"Column_{place}" for place in range(len(names))], [str(place) for place in range(len(names))])
    return None if names in made_up else names


def columns_of_fitted(estimator: Any, dataset: Dataset) -> list[str]:
    """The columns that a fitted estimator needs, in its order."""
    assert dataset.frame is not None
    available = list(dataset.frame.columns)
    if (names := fitted_names(estimator)) is not None:
        return _by_name(names, available)
    count = getattr(estimator, "n_features_in_", None)
    if count == len(available):
        return available
    if count in (None, len(dataset.features)):
        return dataset.features
    raise ModelError(
        f"it was fitted on {count} unnamed columns, but the data has {len(available)}. "
        "List them in its order under dataset.features."
    )


def _by_name(names: list[str], available: list[str]) -> list[str]:
    def plain(name: str) -> str:  # headers are trimmed on reading, and LightGBM turns spaces into underscores
        return re.sub(r"\s", "_", name.strip().casefold())

    columns = {plain(column): column for column in available} | {column: column for column in available}
    for name in names:
        if name not in columns and plain(name) not in columns:
            raise ModelError(
                f'it was fitted on a column "{name}", which is not among the columns that models may be given. '
                + did_you_mean(name, available)
            )
    return [columns.get(name) or columns[plain(name)] for name in names]
