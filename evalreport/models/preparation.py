"""From a model's config to an estimator that is ready to fit or to apply."""

import copy
import math
import re
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import ParameterGrid, ParameterSampler
from sklearn.utils import get_tags
from sklearn.utils.validation import check_is_fitted

from evalreport.config import Config, ModelConfig
from evalreport.dataset import Dataset
from evalreport.errors import ModelError
from evalreport.models.catalogue import MODELS, ModelEntry, find_class
from evalreport.models.columns import columns_of_fitted, columns_to_train_on
from evalreport.models.encoding import DESCRIPTIONS, Style
from evalreport.models.labels import class_named, sorted_ranks
from evalreport.models.loading import load_model
from evalreport.models.messages import without_paths
from evalreport.models.trust import library_of
from evalreport.predictions import Codes
from evalreport.results import ModelInfo

MOST_CANDIDATES = 60

# Quiet, on one core (the fits run side by side), and leaving no files behind.
_LIBRARY_DEFAULTS: dict[str, dict[str, Any]] = {
    "xgboost": {"n_jobs": 1},
    "lightgbm": {"n_jobs": 1, "verbose": -1, "deterministic": True, "force_col_wise": True},
    "catboost": {"thread_count": 1, "verbose": False, "allow_writing_files": False, "random_state": None},
}
_MEMORISING = "(Forest|ExtraTrees|Boost(ing)?|Bagging|XGB|LGBM|Neighbors)Classifier"
_BY_PATH = {entry.path.rpartition(".")[2]: entry for entry in MODELS.values()}


@dataclass(frozen=True)
class Model:
    """An estimator, with all that is settled about it before any fit."""

    estimator: Any
    info: ModelInfo
    entry: ModelEntry  # for an estimator outside the catalogue, that of its last step or a middling one
    columns: list[str]
    abilities: set[str]
    # A fitted model's classes in the order of its `classes_`, or every class in the order in which to number them.
    classes: Codes
    style: Style | None = None
    candidates: list[dict[str, Any]] = field(default_factory=list)
    named_classes: dict[Any, int] = field(default_factory=dict)  # the labels in parameters such as class_weight

    @property
    def is_trained(self) -> bool:
        """Whether it is fitted here."""
        return self.info.kind == "trained"

    @property
    def memorises(self) -> bool:
        """Whether it holds a tree ensemble or nearest neighbours, which fit their training rows closely by design."""
        parts = [self.estimator, *parameters_of(self.estimator).values()]
        return any(re.search(_MEMORISING, base.__name__) for part in parts for base in type(part).__mro__)


def parameters_of(estimator: Any) -> dict[str, Any]:
    """An estimator's parameters, with those of the estimators within it."""
    return dict(estimator.get_params()) if hasattr(estimator, "get_params") else {}


def prepare(name: str, config: Config, dataset: Dataset) -> Model:
    """The model of this name, or an error that points at it in the config."""
    settings, allow_code = config.models[name], config.source.allow_code
    try:
        if settings.path is not None:
            estimator = load_model(config.resolve(settings.path), allow_code=allow_code)
            return _fitted(estimator, f" from {settings.path.name}", config, dataset)
        if isinstance(settings.type, str | type) or not _is_fitted(settings.type):
            return _to_train(settings, config, dataset)
        if settings.params or settings.search or settings.preprocess:
            raise ModelError("it is fitted already. To train it afresh, pass sklearn.base.clone(estimator).")
        return _fitted(settings.type, "", config, dataset)
    except ModelError as error:
        raise ModelError(config.source.describe(config.model_location(name), str(error))) from error.__cause__


def _is_fitted(estimator: Any) -> bool:
    try:
        check_is_fitted(estimator)
    except NotFittedError:
        return False
    except (TypeError, AttributeError):  # it does not follow scikit-learn's conventions
        return hasattr(estimator, "classes_") or not hasattr(estimator, "fit")
    return True


def _fitted(estimator: Any, origin: str, config: Config, dataset: Dataset) -> Model:
    if not (hasattr(estimator, "predict") and hasattr(estimator, "classes_")):
        raise ModelError(f"a {type(estimator).__name__} without predict and classes_ is not a fitted classifier.")
    classes = [class_named(label, config, dataset) for label in np.asarray(estimator.classes_).tolist()]
    if len(set(classes)) < len(classes):
        raise ModelError("two of its classes match the same class of the data. List them under dataset.classes.")
    info = ModelInfo(kind="fitted", description=f"{_title(estimator)}, already fitted{origin}")
    columns = columns_of_fitted(estimator, dataset)
    return Model(estimator, info, _entry(estimator), columns, _abilities(estimator, len(classes)), np.array(classes))


def _to_train(settings: ModelConfig, config: Config, dataset: Dataset) -> Model:
    entry = MODELS.get(settings.type) if isinstance(settings.type, str) else None
    given = (entry.defaults if entry else {}) | settings.params
    if entry and settings.preprocess is not False and not (settings.params or settings.search):
        given |= entry.safeguards
    estimator = _build(settings.type, given, config)
    params = parameters_of(estimator)
    preprocess = not _has_pipeline(params) if settings.preprocess is None else settings.preprocess
    style = _style(estimator) if preprocess else None
    candidates, notes = _candidates(settings.search, config.seed)
    variants = [_configured(estimator, candidate) for candidate in candidates] or [estimator]

    classes = sorted_ranks(config, dataset).argsort()
    if (positive := dataset.sample.positive) is not None and _favours_class_one(variants):
        classes = np.array([1 - positive, positive])
    labels = [label for variant in variants for item in parameters_of(variant).items() for label in _labels_in(*item)]
    shown = given if isinstance(settings.type, str | type) else _changed_parameters(settings.type) | given
    info = ModelInfo(
        kind="trained",
        description=entry.description if entry else _title(estimator),
        parameters=as_text(shown),
        preprocessing=DESCRIPTIONS[style] if style else None,
        warnings=notes,
    )
    return Model(
        estimator,
        info,
        _entry(estimator),
        columns=dataset.features if preprocess else columns_to_train_on(params, dataset),
        abilities=set.intersection(*(_abilities(variant, len(classes)) for variant in variants)),
        classes=classes,
        style=style,
        candidates=candidates,
        named_classes={label: class_named(label, config, dataset) for label in labels},
    )


def _build(model_type: Any, params: dict[str, Any], config: Config) -> Any:
    """A new estimator, with every source of chance in it seeded."""
    if isinstance(model_type, str):
        model_type = find_class(model_type, allow_code=config.source.allow_code)
    try:
        if isinstance(model_type, type):
            defaults = _LIBRARY_DEFAULTS.get(library_of(model_type), {})
            estimator = model_type(
                **{key: _seeded(key, value, config.seed) for key, value in defaults.items()} | params
            )
        else:
            estimator = _configured(model_type, params)
        is_regressor = hasattr(estimator, "__sklearn_tags__") and get_tags(estimator).estimator_type == "regressor"
    except Exception as error:
        raise ModelError(f"it cannot be built: {type(error).__name__}: {error}") from error
    if is_regressor or not hasattr(estimator, "predict"):
        raise ModelError(f"{_title(estimator)} is not a classifier.")
    for key, value in parameters_of(estimator).items():
        if (seeded := _seeded(key, value, config.seed)) is not value:
            estimator.set_params(**{key: seeded})
    return estimator


def _seeded(key: str, value: Any, seed: int) -> Any:
    if key.rpartition("__")[2] == "random_state" and value is None:
        return seed
    if hasattr(value, "get_n_splits") and getattr(value, "random_state", seed) is None:
        value = copy.copy(value)
        value.random_state = seed if getattr(value, "shuffle", True) else None
    return value


def _configured(estimator: Any, params: dict[str, Any]) -> Any:
    fresh = clone(estimator, safe=False)
    return fresh.set_params(**clone(params, safe=False)) if params else fresh


def _candidates(search: dict[str, list[Any]], seed: int) -> tuple[list[dict[str, Any]], list[str]]:
    """The combinations to try, and a note if some were left out."""
    combinations = math.prod(len(values) for values in search.values())
    if combinations <= MOST_CANDIDATES:
        return list(ParameterGrid(search)) if search else [], []
    if combinations > 10**9:
        raise ModelError(f"search spans {combinations:,} combinations. List fewer values.")
    note = f"The search tried {MOST_CANDIDATES} of its {combinations:,} combinations, drawn at random."
    return list(ParameterSampler(search, MOST_CANDIDATES, random_state=seed)), [note]


def _has_pipeline(params: dict[str, Any]) -> bool:
    return any(key.rpartition("__")[2] == "steps" for key in params)


def _favours_class_one(variants: list[Any]) -> bool:
    """The boosting libraries take class 1 to be the positive one."""
    return any(key.endswith("scale_pos_weight") for variant in variants for key in parameters_of(variant))


def _labels_in(key: str, value: Any) -> list[Any]:
    """The classes that a parameter names."""
    name = key.rpartition("__")[2]
    if name in ("class_weight", "class_weights", "sampling_strategy") and isinstance(value, dict):
        return list(value)
    return [value] if name in ("pos_label", "constant") and value is not None else []


def numbered_for(model: Model, candidate: dict[str, Any], classes: Codes) -> Any:
    """A new estimator for one fit, whose parameters name each class by its place in `classes`."""
    estimator = _configured(model.estimator, candidate)
    places = {code: place for place, code in enumerate(classes.tolist())}
    numbers = {label: places[code] for label, code in model.named_classes.items() if code in places}
    for key, value in parameters_of(estimator).items() if numbers else ():
        if _labels_in(key, value) and isinstance(value, dict):
            estimator.set_params(**{key: {numbers[label]: value[label] for label in value if label in numbers}})
        elif _labels_in(key, value):
            estimator.set_params(**{key: numbers.get(value, value)})
    return estimator


def _style(estimator: Any) -> Style:
    if library_of(type(estimator)) in _LIBRARY_DEFAULTS:
        return "trees"
    if not hasattr(estimator, "__sklearn_tags__"):
        return "scaled"
    accepts = get_tags(estimator).input_tags
    return "trees" if accepts.allow_nan else "positive" if accepts.positive_only else "scaled"


def _abilities(estimator: Any, n_classes: int) -> set[str]:
    if hasattr(estimator, "predict_proba"):
        return {"labels", "scores", "probabilities"}
    scores_pairs = n_classes > 2 and any(
        key.endswith("decision_function_shape") and value == "ovo" for key, value in parameters_of(estimator).items()
    )
    return {"labels", "scores"} if hasattr(estimator, "decision_function") and not scores_pairs else {"labels"}


def _last_step(estimator: Any) -> Any:
    return _last_step(estimator.steps[-1][1]) if hasattr(estimator, "steps") else estimator


def _entry(estimator: Any) -> ModelEntry:
    return _BY_PATH.get(type(_last_step(estimator)).__name__, ModelEntry("", ""))


def _title(estimator: Any) -> str:
    name = type(_last_step(estimator)).__name__
    return f"Pipeline ending in {name}" if hasattr(estimator, "steps") else name


def _changed_parameters(estimator: Any) -> dict[str, Any]:
    """The plain parameters of the last step that differ from their defaults. Others could hold data."""
    last = _last_step(estimator)
    try:
        defaults = parameters_of(type(last)())
    except TypeError:
        defaults = {}
    plain = {key: value for key, value in parameters_of(last).items() if isinstance(value, str | int | float)}
    return {key: value for key, value in plain.items() if "__" not in key and repr(value) != repr(defaults.get(key))}


def as_text(params: dict[str, Any]) -> dict[str, str]:
    """Parameters as the page shows them."""
    return {key: without_paths(re.sub(r" at 0x\w+", "", str(value)))[:200] for key, value in params.items()}
