"""From a model's config to an estimator that is ready to fit or to apply."""

import math
from typing import Any

from sklearn.model_selection import ParameterGrid, ParameterSampler

from evalreport.config import Config, ModelConfig
from evalreport.core.errors import ModelError
from evalreport.dataset.dataset import Dataset
from evalreport.protocols.estimator import ModelEntry
from evalreport.results.inputs import ModelInfo
from evalreport.training.estimators.building import BOOSTING_DEFAULTS, build, configured
from evalreport.training.estimators.columns import columns_to_train_on
from evalreport.training.estimators.inspection import (
    brings_its_preprocessing,
    changed_parameters,
    input_tags,
    is_fitted,
    title,
)
from evalreport.training.estimators.messages import parameter_texts
from evalreport.training.estimators.prepared import PreparedModel, entry_of
from evalreport.training.estimators.problems import find_class
from evalreport.training.estimators.trust import library_of, parameter_names
from evalreport.training.fitted.preparation import prepare_fitted
from evalreport.training.preprocessing import DESCRIPTIONS, Style

MOST_CANDIDATES = 60
MOST_COMBINATIONS = 10**9


def prepare(name: str, config: Config, dataset: Dataset) -> PreparedModel:
    """The model of this name, or an error that points at it in the config."""
    settings = config.models[name]
    try:
        if settings.path is None and (isinstance(settings.type, str | type) or not is_fitted(settings.type)):
            return _to_train(settings, config, dataset)
        if settings.params or settings.search or settings.preprocess:
            raise ModelError("it is fitted already. To train it afresh, pass sklearn.base.clone(estimator).")
        return prepare_fitted(settings, config, dataset)
    except ModelError as error:
        raise ModelError(config.origin.describe(config.model_location(name), str(error))) from error.__cause__


def _to_train(settings: ModelConfig, config: Config, dataset: Dataset) -> PreparedModel:
    if settings.classes is not None:
        raise ModelError("classes is for a fitted model, and this one is trained here. Use dataset.classes.")
    task, kind, params, entry = dataset.task, settings.type, settings.params, None
    if isinstance(kind, str):
        entry, kind = task.models.get(kind), find_class(kind, type(task), allow_code=config.origin.allow_code)
        params = _with_defaults(entry, kind, settings) if entry else params
    estimator = build(kind, params, config.seed, task.estimator_type)
    candidates, notes = _candidates(settings.search, config.seed)
    variants = [configured(estimator, candidate) for candidate in candidates] or [estimator]
    style = _style(estimator, settings.preprocess)

    info = ModelInfo(
        kind="trained",
        description=entry.description if entry else title(estimator),
        parameters=parameter_texts(params if isinstance(kind, type) else changed_parameters(kind) | params),
        preprocessing=DESCRIPTIONS[style] if style else None,
        warnings=notes,
    )
    columns = dataset.features if style else columns_to_train_on(estimator, dataset)
    return PreparedModel(
        estimator, info, columns, task.adapt(variants), entry_of(estimator, dataset), style, candidates
    )


def _with_defaults(entry: ModelEntry, kind: type, settings: ModelConfig) -> dict[str, Any]:
    """The config's parameters, over those that come with a short name."""
    defaults, given = entry.defaults, settings.params | settings.search
    if settings.preprocess is not False and all(each.keys().isdisjoint(given) for each in entry.safeguards):
        defaults = defaults | next(
            (each for each in entry.safeguards if each.keys() <= {*parameter_names(kind)[0]}), {}
        )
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
    if preprocess is False or (preprocess is None and brings_its_preprocessing(estimator)):
        return None
    if library_of(type(estimator)) in BOOSTING_DEFAULTS:
        return "trees"
    accepts = input_tags(estimator)
    return "trees" if accepts.allow_nan else "positive" if accepts.positive_only else "scaled"
