"""What can be wrong with a model before any data is read."""

import inspect
import warnings
from collections.abc import Iterator, Mapping
from typing import Any

from evalreport.core.errors import ModelError, did_you_mean
from evalreport.protocols.task import Task
from evalreport.training.estimators.parameters import as_argument
from evalreport.training.estimators.spec import EstimatorSpec, Problem, read_spec, specs_in
from evalreport.training.estimators.trust import PART, STEP, import_estimator, library_of, parameter_names, refusal

_BY_IMPORT_PATH = {"xgboost|xgb": "xgboost.XGB", "lightgbm|lgbm|lgb": "lightgbm.LGBM", "catboost": "catboost.CatBoost"}
_EXAMPLES = {"estimators": "{a: lda, b: decision_tree}", "estimator": "decision_tree"}


def find_class(spec: EstimatorSpec, task: type[Task], *, allow_code: bool) -> type:
    """The estimator class behind a short name or an import path."""
    path = task.models[spec.type].path if spec.type in task.models else spec.type
    role = {"model": task.estimator_type, "step": STEP, "parameter": PART}[spec.position]
    return import_estimator(path, role, allow_code=allow_code)


def model_problems(keys: Mapping[str, Any], task: type[Task], *, allow_code: bool) -> list[Problem]:
    """What is wrong with a model and every estimator within it, by place within the model."""
    spec, problems = read_spec(keys)
    return [*problems, *_problems(spec, task, allow_code)]


def _problems(spec: EstimatorSpec, task: type[Task], allow_code: bool) -> Iterator[Problem]:
    if spec.type is not None:
        try:
            yield from _parameter_problems(spec, task, allow_code)
        except ModelError as error:
            yield (*spec.location, "type"), str(error)
    values = [*spec.steps.values(), *spec.params.values(), *(searched.values for searched in spec.search.values())]
    for inner in specs_in(values):
        yield from _problems(inner, task, allow_code)


def _parameter_problems(spec: EstimatorSpec, task: type[Task], allow_code: bool) -> Iterator[Problem]:
    is_named = isinstance(spec.type, str)
    if is_named and spec.position != "step" and spec.type in task.models and not (spec.params or spec.search):
        return  # without importing scikit-learn
    estimator = _estimator(spec, task, allow_code)
    settings = [(name, (*spec.location, "params", name), [value]) for name, value in spec.params.items()]
    settings += [(name, searched.location, searched.values) for name, searched in spec.search.items()]
    for name, location, values in settings:
        if problem := _parameter_problem(estimator, name, values, trusted=allow_code or not is_named):
            yield location, problem
    for name, each in inspect.signature(estimator).parameters.items() if isinstance(estimator, type) else ():
        is_required = each.default is each.empty and each.kind == each.POSITIONAL_OR_KEYWORD
        if is_required and name not in spec.params | spec.search:
            yield (*spec.location, "params"), f"{spec.name} needs params: {{{name}: {_EXAMPLES.get(name, '...')}}}."


def _estimator(spec: EstimatorSpec, task: type[Task], allow_code: bool) -> Any:
    """Its class, or the object that Python gave."""
    kind = spec.type
    if isinstance(kind, list | tuple):
        raise ModelError("this is one model, not a list. List several under models, as in models: [lda, knn].")
    if not isinstance(kind, str):
        if not any(hasattr(kind, method) for method in ("fit", "predict", "predict_proba")):
            expected = "an import path" if spec.position == "step" else f"a model's name or a {task.estimator_type}"
            raise ModelError(f"expected {expected}, not a {type(kind).__name__}.")
        return kind
    if "." not in kind and spec.position == "step":
        raise ModelError(f'a step is an import path, not "{kind}". {_path_hint(kind)}')
    if "." not in kind and kind not in task.models:
        role, written = task.estimator_type, kind.lower().removesuffix(task.estimator_type)
        hints = (
            f"Write {path}{role.title()}." for names, path in _BY_IMPORT_PATH.items() if written in names.split("|")
        )
        raise ModelError(f'unknown model "{kind}". {next(hints, None) or did_you_mean(kind, task.models)}')
    return find_class(spec, task, allow_code=allow_code)


def _path_hint(name: str) -> str:
    from sklearn.utils import all_estimators

    paths = {it.lower(): f"{kind.__module__.partition('._')[0]}.{it}" for it, kind in all_estimators("transformer")}
    paths |= {"smote": "imblearn.over_sampling.SMOTE"}
    path = paths.get(name.lower().replace("_", ""))
    return f"Write {path}." if path else "One is sklearn.decomposition.PCA."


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
    if not isinstance(estimator, type) or library_of(estimator) not in ("sklearn", "imblearn"):
        return None
    if any(specs_in(value)) or name == "monotonic_cst":  # which may name columns here, whatever the estimator
        return None
    try:
        with warnings.catch_warnings(action="ignore"):
            estimator(**{name: as_argument(estimator, name, value)}).fit(None, None)
    except ModelError as error:
        return str(error)
    except Exception as error:
        if type(error).__name__ == "InvalidParameterError":
            return f"it must be {str(error).partition(' must be ')[2]}"
    return None
