"""Which columns an estimator is given."""

import re
from typing import Any

import numpy as np
import pandas as pd

from evalreport.core.errors import ModelError, did_you_mean
from evalreport.dataset.dataset import Dataset
from evalreport.training.estimators.inspection import reads_documents, text_columns, values_of


def untouched_frame(dataset: Dataset) -> pd.DataFrame:
    """The columns for estimators that are not preprocessed. Those from Python keep their own types."""
    frame = dataset.frame if dataset.frame_as_given is None else dataset.frame_as_given
    assert frame is not None
    return frame


def columns_to_train_on(estimator: Any, dataset: Dataset) -> list[str]:
    """The features, and any other column that a pipeline asks for."""
    if reads_documents(estimator):
        return _text_column(dataset)
    available, wanted = list(untouched_frame(dataset).columns), set(dataset.features)
    for *_, selection in (step for steps in values_of(estimator, "transformers") for step in steps):
        if callable(selection):
            continue
        if not all(isinstance(each, str) for each in np.ravel(selection)):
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
    if reads_documents(estimator):
        return _text_column(dataset)
    available = list(untouched_frame(dataset).columns)
    if (names := fitted_names(estimator)) is not None:
        columns = _by_name(names, available)
        _check_text(estimator, dict(zip(names, columns, strict=True)), dataset)
        return columns
    count = getattr(estimator, "n_features_in_", None)
    if count == len(available):
        return available
    if count in (None, len(dataset.features)):
        return dataset.features
    raise ModelError(
        f"it was fitted on {count} unnamed columns, but the data has {len(available)}. "
        "List them in its order under dataset.features."
    )


def _check_text(estimator: Any, columns: dict[str, str], dataset: Dataset) -> None:
    """An encoder that ignores unknown categories would pass over every cell of such a column without a word."""
    for name in text_columns(estimator):
        cells = untouched_frame(dataset)[columns[name]] if name in columns else None
        if cells is not None and cells.dtype.kind != "O" and cells.notna().any():
            raise ModelError(
                f'it was fitted on text in column "{name}", which here holds numbers or dates. '
                "List the column under dataset.categorical or, in Python, convert it."
            )


def _text_column(dataset: Dataset) -> list[str]:
    columns = [column.name for column in dataset.info.columns if column.kind in ("text", "category")]
    if len(columns) != 1:
        raise ModelError(f"it reads one column of text, but the data has {len(columns)}. Name it in dataset.features.")
    return columns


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
