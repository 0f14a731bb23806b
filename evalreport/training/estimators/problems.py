"""What can be wrong with a model before any data is read."""

import warnings
from collections.abc import Iterator, Mapping
from typing import Any

from evalreport.config.origin import Location
from evalreport.core.errors import ModelError, did_you_mean
from evalreport.protocols.task import Task
from evalreport.training.estimators.trust import import_estimator, library_of, parameter_names, refusal

_BY_IMPORT_PATH = {"xgboost|xgb": "xgboost.XGB", "lightgbm|lgbm|lgb": "lightgbm.LGBM", "catboost": "catboost.CatBoost"}


def find_class(model_type: str, task: type[Task], *, allow_code: bool) -> type:
    """The estimator class behind a short name or an import path."""
    path = task.models[model_type].path if model_type in task.models else model_type
    return import_estimator(path, task.estimator_type, allow_code=allow_code)


def model_problems(
    model_type: Any, params: Mapping[str, Any], search: Mapping[str, Any], task: type[Task], *, allow_code: bool
) -> Iterator[tuple[Location, str]]:
    """What is wrong with a model's type, parameters and search, by place within the model."""
    if isinstance(model_type, list | tuple):
        yield ("type",), "this is one model, not a list. List several under models, as in models: [lda, knn]."
        return
    is_named = isinstance(model_type, str)
    if is_named and "." not in model_type:
        if model_type not in task.models:
            kind, written = task.estimator_type, model_type.lower().removesuffix(task.estimator_type)
            hints = (
                f"Write {path}{kind.title()}." for names, path in _BY_IMPORT_PATH.items() if written in names.split("|")
            )
            yield (
                ("type",),
                f'unknown model "{model_type}". {next(hints, None) or did_you_mean(model_type, task.models)}',
            )
        if model_type not in task.models or not (params or search):
            return
    try:
        estimator = find_class(model_type, task, allow_code=allow_code) if is_named else model_type
    except ModelError as error:
        yield ("type",), str(error)
        return
    if not (is_named or any(hasattr(estimator, method) for method in ("fit", "predict", "predict_proba"))):
        yield ("type",), f"expected a model's name or a {task.estimator_type}, not a {type(estimator).__name__}."
        return
    grid = {name: values if isinstance(values, list) else [] for name, values in search.items()}
    for key, settings in [("params", {name: [value] for name, value in params.items()}), ("search", grid)]:
        for name, values in settings.items():
            if problem := _parameter_problem(estimator, str(name), values, trusted=allow_code or not is_named):
                yield (key, str(name)), problem
    for name in params.keys() & search.keys():
        yield ("search", name), "this parameter is also under params. Keep one of them."


def _parameter_problem(estimator: Any, name: str, values: list[Any], *, trusted: bool) -> str | None:
    known, takes_any = parameter_names(estimator)
    if name not in known and not (takes_any and trusted):
        return f"unknown parameter. {did_you_mean(name, known)}"
    for value in values:
        if problem := (None if trusted else refusal(estimator, name, value)) or _bad_value(estimator, name, value):
            return problem
    return None


def _bad_value(estimator: Any, name: str, value: Any) -> str | None:
    """scikit-learn checks parameters at the start of `fit`, so a fit on no data gives its verdict at no cost."""
    if not isinstance(estimator, type) or library_of(estimator) != "sklearn":
        return None
    try:
        with warnings.catch_warnings(action="ignore"):
            estimator(**{name: value}).fit(None, None)
    except Exception as error:
        if type(error).__name__ == "InvalidParameterError":
            return f"it must be {str(error).partition(' must be ')[2]}"
    return None
