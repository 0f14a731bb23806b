"""Which columns a fitted estimator is given."""

import re
from typing import Any

from sklearn.frozen import FrozenEstimator

from evalreport.core.errors import ModelError, did_you_mean
from evalreport.core.versions import ESTIMATOR_LIBRARIES
from evalreport.dataset.dataset import Dataset
from evalreport.training.estimators.columns import text_column, untouched_frame
from evalreport.training.estimators.inspection import reads_documents
from evalreport.training.estimators.trust import library_of
from evalreport.training.fitted.graph import objects_in
from evalreport.training.fitted.inspection import fitted_members


def fitted_names(estimator: Any) -> list[str] | None:
    """The names of the columns that an estimator was fitted on, if they had names."""
    names = [str(name) for name in getattr(estimator, "feature_names_in_", getattr(estimator, "feature_names_", ()))]
    if not names:  # a wrapper does not pass on CatBoost's names, nor a pipeline those behind "passthrough"
        steps = [step for _, step in getattr(estimator, "steps", ()) if step not in (None, "passthrough")]
        inner = [each for each, places in fitted_members(estimator) if places is None]
        inner += [step for step in steps if not hasattr(step, "fit_resample")]
        return fitted_names(inner[0]) if inner else None
    return None if names == [f"Column_{place}" for place in range(len(names))] else names


def columns_of_fitted(estimator: Any, dataset: Dataset) -> list[str]:
    """The columns that a fitted estimator needs, in its order."""
    if reads_documents(estimator):
        return text_column(dataset)
    available = list(untouched_frame(dataset).columns)
    names = fitted_names(estimator)
    is_numbered = names == [str(place) for place in range(len(names or ()))]  # as CatBoost names an array's columns
    if names is not None and not (is_numbered and set(names) - set(available)):
        return _by_name(names, available)
    count = len(names) if names else getattr(estimator, "n_features_in_", None)
    if count == len(available):
        return available
    if count in (None, len(dataset.features)):
        return dataset.features
    raise ModelError(
        f"it was fitted on {count} unnamed columns, but the data has {len(available)}. "
        "List them in its order under dataset.features."
    )


def namings(estimator: Any, columns: list[str]) -> list[Any]:
    """The estimator, in the forms to try: a user's own first step may need names that it did not record."""
    if fitted_names(estimator) is not None or reads_documents(estimator):
        return [estimator]
    parts = [part for _, _, part in objects_in(estimator) if hasattr(part, "fit")]
    if all(library_of(type(part)) in ESTIMATOR_LIBRARIES for part in parts):
        return [estimator]
    named = FrozenEstimator(estimator)
    named.feature_names_in_ = columns
    return [named] if any(map(fitted_names, parts)) else [estimator, named]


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
