"""Which columns a fitted estimator is given."""

import re
from typing import Any

from evalreport.core.errors import ModelError, did_you_mean
from evalreport.dataset.dataset import Dataset
from evalreport.training.estimators.columns import text_column, untouched_frame
from evalreport.training.estimators.inspection import reads_documents
from evalreport.training.fitted.inspection import text_columns


def fitted_names(estimator: Any) -> list[str] | None:
    """The names of the columns that an estimator was fitted on, if they had names."""
    names = [str(name) for name in getattr(estimator, "feature_names_in_", getattr(estimator, "feature_names_", ()))]
    made_up = ([f"Column_{place}" for place in range(len(names))], [str(place) for place in range(len(names))])
    return None if names in made_up else names


def columns_of_fitted(estimator: Any, dataset: Dataset) -> list[str]:
    """The columns that a fitted estimator needs, in its order."""
    if reads_documents(estimator):
        return text_column(dataset)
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
