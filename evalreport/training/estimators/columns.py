"""Which columns an estimator is given."""

from typing import Any

import numpy as np
import pandas as pd

from evalreport.core.errors import ModelError
from evalreport.dataset.dataset import Dataset
from evalreport.training.estimators.inspection import reads_documents, values_of


def untouched_frame(dataset: Dataset) -> pd.DataFrame:
    """The columns for estimators that are not preprocessed. Those from Python keep their own types."""
    frame = dataset.frame if dataset.frame_as_given is None else dataset.frame_as_given
    assert frame is not None
    return frame


def columns_to_train_on(estimator: Any, dataset: Dataset) -> list[str]:
    """The features, and any other column that a pipeline asks for."""
    if reads_documents(estimator):
        return text_column(dataset)
    available, wanted = list(untouched_frame(dataset).columns), set(dataset.features)
    for *_, selection in (step for steps in values_of(estimator, "transformers") for step in steps):
        if callable(selection):
            continue
        if not all(isinstance(each, str) for each in np.ravel(selection)):
            return available  # positions count the columns as the user's table has them
        wanted.update(np.ravel(selection))
    return [column for column in available if column in wanted]


def text_column(dataset: Dataset) -> list[str]:
    """The one column for an estimator that reads documents."""
    columns = [column.name for column in dataset.info.columns if column.kind in ("text", "category")]
    if len(columns) != 1:
        raise ModelError(f"it reads one column of text, but the data has {len(columns)}. Name it in dataset.features.")
    return columns
