"""New estimators: built and seeded."""

import copy
from typing import Any

from sklearn.linear_model import LogisticRegression

from evalreport.core.errors import ModelError
from evalreport.training.estimators.inspection import estimators_in, is_a, parameters_of
from evalreport.training.estimators.trust import library_of

# Quiet, on one core (the fits run side by side), and leaving no files behind.
BOOSTING_DEFAULTS: dict[str, dict[str, Any]] = {
    "xgboost": {"n_jobs": 1},
    "lightgbm": {"n_jobs": 1, "verbose": -1, "deterministic": True, "force_col_wise": True},
    "catboost": {"thread_count": 1, "logging_level": "Silent", "allow_writing_files": False, "random_state": None},
}
# CatBoost refuses a parameter beside its synonym.
_SYNONYMS = {"random_seed": "random_state", "verbose": "logging_level", "silent": "logging_level"}


def build(model_type: Any, params: dict[str, Any], seed: int) -> Any:
    """A new estimator from a class or an instance, with every source of chance in it seeded."""
    try:
        if isinstance(model_type, type):
            if library_of(model_type) == "catboost":  # `clone` fails on its lists
                params = {key: tuple(value) if isinstance(value, list) else value for key, value in params.items()}
            estimator = model_type(**_defaults(model_type, params, seed) | copy.deepcopy(params))
        else:
            estimator = configured(model_type, params)
        for stack in (part for part in estimators_in(estimator) if is_a(part, "StackingClassifier")):
            if stack.final_estimator is None:  # until it is set, the stack seems to have no way to predict
                stack.final_estimator = LogisticRegression()
        parameters = parameters_of(estimator)
    except ModelError:
        raise
    except Exception as error:
        raise ModelError(f"it cannot be built: {type(error).__name__}: {error}") from error
    for key, value in parameters.items():
        if (seeded := _seeded(key, value, seed)) is not value:
            estimator.set_params(**{key: seeded})
    return estimator


def configured(estimator: Any, params: dict[str, Any]) -> Any:
    """A copy of an unfitted estimator with some parameters changed. `clone` fails on CatBoost's list parameters."""
    fresh = copy.deepcopy(estimator)
    if params:
        try:
            fresh.set_params(**copy.deepcopy(params))
        except (AttributeError, ValueError) as error:
            raise ModelError(f"cannot set {', '.join(params)}: {error}") from error
    return fresh


def _defaults(kind: type, params: dict[str, Any], seed: int) -> dict[str, Any]:
    taken = {_SYNONYMS.get(key) for key in params}
    defaults = BOOSTING_DEFAULTS.get(library_of(kind), {})
    return {key: _seeded(key, value, seed) for key, value in defaults.items() if key not in taken}


def _seeded(key: str, value: Any, seed: int) -> Any:
    if key.rpartition("__")[2] == "random_state" and value is None:
        return seed
    is_splitter = hasattr(value, "get_n_splits")
    if is_splitter and getattr(value, "shuffle", True) and getattr(value, "random_state", seed) is None:
        value = copy.copy(value)
        value.random_state = seed
    return value
