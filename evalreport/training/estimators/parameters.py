"""Arguments that YAML has no way to write: tuples, and the functions that score columns."""

import inspect
from importlib import import_module
from typing import Any

from evalreport.core.errors import ModelError, did_you_mean

SCORE_FUNCTIONS = ("f_classif", "chi2", "mutual_info_classif", "f_regression", "r_regression", "mutual_info_regression")


def as_argument(kind: type, name: str, value: Any) -> Any:
    """A parameter's value as its estimator takes it."""
    if name == "score_func" and isinstance(value, str):
        if (function := value.removeprefix("sklearn.feature_selection.")) not in SCORE_FUNCTIONS:
            raise ModelError(f'unknown function "{value}". {did_you_mean(function, SCORE_FUNCTIONS)}')
        return getattr(import_module("sklearn.feature_selection"), function)
    if isinstance(value, list) and (parameter := inspect.signature(kind).parameters.get(name)):
        return tuple(value) if isinstance(parameter.default, tuple) else value
    return value
