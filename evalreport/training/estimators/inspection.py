"""What can be told about an estimator by looking at it."""

import re
from typing import Any

from sklearn.exceptions import NotFittedError
from sklearn.utils import InputTags, get_tags
from sklearn.utils.validation import check_is_fitted, has_fit_parameter

_MEMORISING = "(Forest|ExtraTrees|Boost(ing)?|Bagging|XGB|LGBM|Neighbors)(Classifier|Regressor)"


def parameters_of(estimator: Any) -> dict[str, Any]:
    """An estimator's parameters, with those of the estimators within it."""
    return dict(estimator.get_params()) if hasattr(estimator, "get_params") else {}


def values_of(estimator: Any, name: str) -> list[Any]:
    """The values of every parameter of this name, at any depth."""
    return [value for key, value in parameters_of(estimator).items() if key.rpartition("__")[2] == name]


def parts_of(estimator: Any) -> list[Any]:
    """The estimator, and the values of its parameters at any depth."""
    return [estimator, *parameters_of(estimator).values()]


def last_step(estimator: Any) -> Any:
    """The step at the end of a pipeline, or the estimator itself."""
    return last_step(estimator.steps[-1][1]) if hasattr(estimator, "steps") else estimator


def title(estimator: Any) -> str:
    """What to call an estimator."""
    name = type(last_step(estimator)).__name__
    return f"Pipeline ending in {name}" if hasattr(estimator, "steps") else name


def is_fitted(estimator: Any) -> bool:
    """Whether it has been fitted."""
    try:
        check_is_fitted(estimator)
    except NotFittedError:
        return False
    except (TypeError, AttributeError):  # it does not follow scikit-learn's conventions
        return hasattr(estimator, "classes_") or not hasattr(estimator, "fit")
    return True


def has_type(estimator: Any, estimator_type: str) -> bool:
    """Whether it predicts, and does not say that it is of another type."""
    kind = get_tags(estimator).estimator_type if hasattr(estimator, "__sklearn_tags__") else None
    return hasattr(estimator, "predict") and kind in (None, estimator_type)


def input_tags(estimator: Any) -> InputTags:
    """What input it accepts."""
    return get_tags(estimator).input_tags if hasattr(estimator, "__sklearn_tags__") else InputTags()


def brings_its_preprocessing(estimator: Any) -> bool:
    """Whether it is or holds a pipeline, or holds a frozen model, which expects the columns that it was fitted on."""
    return bool(values_of(estimator, "steps")) or "FrozenEstimator" in (
        type(part).__name__ for part in parts_of(estimator)
    )


def reads_documents(estimator: Any) -> bool:
    """Whether it starts with a text vectoriser, which takes a list of texts and not a table."""
    return any(not input_tags(steps[0][1]).two_d_array for steps in values_of(estimator, "steps")[:1])


def memorises(estimator: Any) -> bool:
    """Whether it holds a tree ensemble or nearest neighbours, which fit their training rows closely by design."""
    return any(re.search(_MEMORISING, base.__name__) for part in parts_of(estimator) for base in type(part).__mro__)


def weight_keyword(estimator: Any) -> str | None:
    """The argument of `fit` through which weights reach the last step."""
    if hasattr(estimator, "steps"):
        name, last = estimator.steps[-1]
        changes_rows = any(hasattr(step, "fit_resample") for _, step in estimator.steps)
        keyword = None if changes_rows else weight_keyword(last)
        return keyword and f"{name}__{keyword}"
    inner = getattr(estimator, "estimator", None)
    if hasattr(estimator, "refit") and hasattr(estimator, "scoring") and inner is not None:  # searches pass it on
        return weight_keyword(inner)
    inner_takes_it = inner is None or weight_keyword(inner) == "sample_weight"
    return "sample_weight" if inner_takes_it and has_fit_parameter(estimator, "sample_weight") else None


def changed_parameters(estimator: Any) -> dict[str, Any]:
    """The plain parameters of the last step that differ from their defaults. Others could hold data."""
    last = last_step(estimator)
    try:
        defaults = parameters_of(type(last)())
    except TypeError:
        defaults = {}
    plain = {key: value for key, value in parameters_of(last).items() if isinstance(value, str | int | float)}
    return {key: value for key, value in plain.items() if "__" not in key and repr(value) != repr(defaults.get(key))}
