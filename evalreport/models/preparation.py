"""From a model's config to an estimator that is ready to fit or to apply."""

import math
import warnings
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from sklearn.model_selection import ParameterGrid, ParameterSampler

from evalreport.config import Config, ModelConfig
from evalreport.dataset import Dataset
from evalreport.errors import ModelError
from evalreport.models import estimators
from evalreport.models.building import BOOSTING_DEFAULTS, build, configured, labels_in
from evalreport.models.catalogue import MODELS, ModelEntry, find_class
from evalreport.models.columns import columns_of_fitted, columns_to_train_on
from evalreport.models.encoding import DESCRIPTIONS, Style
from evalreport.models.labels import class_named, fitted_classes, sorted_classes
from evalreport.models.loading import load_model
from evalreport.models.messages import as_text
from evalreport.models.trust import library_of
from evalreport.predictions import Codes
from evalreport.results import ModelInfo

MOST_CANDIDATES = 60
MOST_COMBINATIONS = 10**9

OTHER_VERSION = "It was saved with other versions of its libraries, which may change its answers."

_BY_CLASS_NAME = {entry.path.rpartition(".")[2]: entry for entry in MODELS.values()}


@dataclass(frozen=True)
class Model:
    """An estimator, with all that is settled about it before any fit."""

    estimator: Any
    info: ModelInfo
    columns: list[str]
    abilities: set[str]
    # A fitted model's classes in the order of its `classes_`, or every class in the order in which to number them.
    classes: Codes
    style: Style | None = None  # of preprocessing
    candidates: list[dict[str, Any]] = field(default_factory=list)
    named_classes: dict[Any, int] = field(default_factory=dict)  # the labels in parameters such as class_weight

    @property
    def is_trained(self) -> bool:
        """Whether it is fitted here."""
        return self.info.kind == "trained"

    @property
    def entry(self) -> ModelEntry:
        """The catalogue's entry for its last step, or else a middling one."""
        return _BY_CLASS_NAME.get(type(estimators.last_step(self.estimator)).__name__, ModelEntry("", ""))


def prepare(name: str, config: Config, dataset: Dataset) -> Model:
    """The model of this name, or an error that points at it in the config."""
    settings = config.models[name]
    try:
        if settings.path is not None:
            with warnings.catch_warnings(record=True, action="always") as caught:
                estimator = load_model(config.resolve(settings.path), allow_code=config.source.allow_code)
            is_stale = any("version" in str(each.message) for each in caught if issubclass(each.category, UserWarning))
            return _fitted(estimator, settings, [OTHER_VERSION] * is_stale, config, dataset)
        if isinstance(settings.type, str | type) or not estimators.is_fitted(settings.type):
            return _to_train(settings, config, dataset)
        if settings.params or settings.search or settings.preprocess:
            raise ModelError("it is fitted already. To train it afresh, pass sklearn.base.clone(estimator).")
        return _fitted(settings.type, settings, [], config, dataset)
    except ModelError as error:
        raise ModelError(config.source.describe(config.model_location(name), str(error))) from error.__cause__


def _fitted(estimator: Any, settings: ModelConfig, notes: list[str], config: Config, dataset: Dataset) -> Model:
    if not (hasattr(estimator, "predict") and hasattr(estimator, "classes_")):
        raise ModelError(f"this {type(estimator).__name__} is not a fitted classifier: it lacks predict or classes_.")
    classes = fitted_classes(list(estimator.classes_), settings.classes, config, dataset)
    origin = f" from {settings.path.name}" if settings.path else ""
    info = ModelInfo(
        kind="fitted",
        description=f"{estimators.title(estimator)}, already fitted{origin}",
        fitted_on_as_many_rows=estimators.was_fitted_on(estimator, dataset.sample.size),
        warnings=notes,
    )
    abilities = estimators.abilities(estimator, len(classes))
    return Model(estimator, info, columns_of_fitted(estimator, dataset), abilities, classes)


def _to_train(settings: ModelConfig, config: Config, dataset: Dataset) -> Model:
    if settings.classes is not None:
        raise ModelError("classes is for a fitted model, and this one is trained here. Use dataset.classes.")
    kind, params, entry = settings.type, _parameters(settings), None
    if isinstance(kind, str):
        entry, kind = MODELS.get(kind), find_class(kind, allow_code=config.source.allow_code)
    estimator = build(kind, params, config.seed)
    candidates, notes = _candidates(settings.search, config.seed)
    variants = [configured(estimator, candidate) for candidate in candidates] or [estimator]
    style = _style(estimator, settings.preprocess)

    classes, positive = sorted_classes(config, dataset), dataset.sample.positive
    if positive is not None and estimators.values_of(variants[0], "scale_pos_weight"):
        classes = np.array([1 - positive, positive])  # the boosting libraries take class 1 to be the positive one
    settled = [item for variant in variants for item in estimators.parameters_of(variant).items()]
    info = ModelInfo(
        kind="trained",
        description=entry.description if entry else estimators.title(estimator),
        parameters=as_text(params if isinstance(kind, type) else estimators.changed_parameters(kind) | params),
        preprocessing=DESCRIPTIONS[style] if style else None,
        warnings=notes,
    )
    return Model(
        estimator,
        info,
        columns=dataset.features if style else columns_to_train_on(estimator, dataset),
        abilities=set.intersection(*(estimators.abilities(variant, len(classes)) for variant in variants)),
        classes=classes,
        style=style,
        candidates=candidates,
        named_classes={label: class_named(label, config, dataset) for item in settled for label in labels_in(*item)},
    )


def _parameters(settings: ModelConfig) -> dict[str, Any]:
    """The config's parameters, over those that come with a short name."""
    entry = MODELS.get(settings.type) if isinstance(settings.type, str) else None
    if entry is None:
        return settings.params
    is_guarded = settings.preprocess is not False and entry.safeguards.keys().isdisjoint(
        settings.params | settings.search
    )
    defaults = entry.defaults | (entry.safeguards if is_guarded else {})
    return {key: value for key, value in defaults.items() if key not in settings.search} | settings.params


def _candidates(search: dict[str, list[Any]], seed: int) -> tuple[list[dict[str, Any]], list[str]]:
    """The combinations to try, and a note if some were left out."""
    combinations = math.prod(len(values) for values in search.values())
    if combinations <= MOST_CANDIDATES:
        return list(ParameterGrid(search)) if search else [], []
    if combinations > MOST_COMBINATIONS:
        raise ModelError(f"search spans more than {MOST_COMBINATIONS:,} combinations. List fewer values.")
    note = f"The search tried {MOST_CANDIDATES} of its {combinations:,} combinations, drawn at random."
    return list(ParameterSampler(search, MOST_CANDIDATES, random_state=seed)), [note]


def _style(estimator: Any, preprocess: bool | None) -> Style | None:
    if preprocess is False or (preprocess is None and estimators.brings_its_preprocessing(estimator)):
        return None
    if library_of(type(estimator)) in BOOSTING_DEFAULTS:
        return "trees"
    accepts = estimators.input_tags(estimator)
    return "trees" if accepts.allow_nan else "positive" if accepts.positive_only else "scaled"
