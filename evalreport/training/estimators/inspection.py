"""What can be told about an estimator by looking at it."""

import inspect
import re
from typing import Any

from sklearn.exceptions import NotFittedError
from sklearn.utils import InputTags, get_tags
from sklearn.utils.validation import check_is_fitted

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


def members(estimator: Any) -> dict[str, Any]:
    """The estimators directly within one, by the names that `set_params` knows them by."""
    found: dict[str, Any] = {}
    for key, value in estimator.get_params(deep=False).items() if hasattr(estimator, "get_params") else ():
        pairs = [it[:2] for it in value if isinstance(it, tuple | list) and it[1:]] if isinstance(value, list) else []
        found |= {str(name): part for name, part in pairs or [(key, value)] if _is_estimator(part)}
    return found


def estimators_in(estimator: Any) -> list[Any]:
    """It and the estimators within it, at any depth."""
    return [estimator, *(part for member in members(estimator).values() for part in estimators_in(member))]


def _is_estimator(value: Any) -> bool:
    return not isinstance(value, type) and (hasattr(value, "fit") or is_sampler(value))


def is_sampler(step: Any) -> bool:
    """Whether a step changes the training rows, and not their columns."""
    return hasattr(step, "fit_resample") and not hasattr(step, "steps")


def is_a(estimator: Any, *names: str) -> bool:
    """Whether it is of one of some classes, without importing them."""
    return any(base.__name__ in names for base in type(estimator).__mro__)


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


def changed_parameters(estimator: Any) -> dict[str, Any]:
    """The plain parameters of an estimator that differ from their defaults. Others could hold data."""
    try:
        defaults = parameters_of(type(estimator)())
    except (TypeError, AttributeError):
        defaults = {name: each.default for name, each in inspect.signature(type(estimator)).parameters.items()}
    plain = {key: value for key, value in parameters_of(estimator).items() if isinstance(value, str | int | float)}
    return {key: value for key, value in plain.items() if "__" not in key and repr(value) != repr(defaults.get(key))}
