"""From a model's config to an estimator that is ready to fit or to apply."""

import math
from typing import Any

from sklearn.model_selection import ParameterGrid, ParameterSampler

from evalreport.config import Config, ModelConfig
from evalreport.core.errors import ModelError
from evalreport.dataset.dataset import Dataset
from evalreport.results.inputs import ModelInfo
from evalreport.training.estimators.assembly import Assembler
from evalreport.training.estimators.building import configured
from evalreport.training.estimators.by_column import ColumnParameters
from evalreport.training.estimators.columns import columns_to_train_on
from evalreport.training.estimators.inspection import (
    brings_its_preprocessing,
    changed_parameters,
    estimators_in,
    has_type,
    is_a,
    is_fitted,
    last_step,
    reads_documents,
    title,
)
from evalreport.training.estimators.messages import parameter_texts
from evalreport.training.estimators.outline import outline
from evalreport.training.estimators.prepared import PreparedModel, entry_of
from evalreport.training.estimators.spec import KEYS, EstimatorSpec, read_spec, specs_in
from evalreport.training.estimators.styles import style_for
from evalreport.training.fitted.preparation import prepare_fitted

MOST_CANDIDATES = 60
MOST_COMBINATIONS = 10**9


def prepare(name: str, config: Config, dataset: Dataset) -> PreparedModel:
    """The model of this name, or an error that points at it in the config."""
    settings = config.models[name]
    try:
        if settings.path is None and (isinstance(settings.type, str | type) or not is_fitted(settings.type)):
            model = _to_train(settings, config, dataset)
        elif settings.params or settings.search or settings.steps or settings.preprocess:
            raise ModelError("it is fitted already. To train it afresh, pass sklearn.base.clone(estimator).")
        else:
            model = prepare_fitted(settings, config, dataset)
        if settings.calibrate and not model.can_give("scores"):
            raise ModelError("it gives labels only, so there is nothing to calibrate. Remove calibrate.")
    except ModelError as error:
        raise ModelError(config.origin.describe(config.model_location(name), str(error))) from error.__cause__
    return model


def _to_train(settings: ModelConfig, config: Config, dataset: Dataset) -> PreparedModel:
    if settings.classes is not None:
        raise ModelError("classes is for a fitted model, and this one is trained here. Use dataset.classes.")
    spec, _ = read_spec({key: getattr(settings, key) for key in KEYS})
    task, assembler = dataset.task, Assembler(config, dataset.task, settings.preprocess is not False)
    estimator = assembler.estimator(spec)
    if not has_type(estimator, task.estimator_type):
        raise ModelError(f"{title(estimator)} is not a {task.estimator_type}.")
    paths, grid = {}, {}
    for _, prefix, each in spec.walk():
        for name, searched in each.search.items():
            paths[searched.label] = prefix + name
            grid[searched.label] = [assembler.argument(each, name, value) for value in searched.values]
    candidates, notes = _candidates(grid, config.seed)
    variants = [configured(estimator, {paths[key]: value for key, value in it.items()}) for it in candidates or [{}]]

    reads_cells = _reads_cells(spec, estimator)
    is_preprocessed = not reads_cells if settings.preprocess is None else settings.preprocess
    style = style_for(variants, dataset) if is_preprocessed else None
    columns = dataset.features if style else columns_to_train_on(estimator, dataset)
    by_column = None
    if style or not reads_cells:
        is_from_config = all(isinstance(each.type, str) for _, _, each in spec.walk())
        by_column = ColumnParameters(columns, dataset.info.columns, is_preprocessed, is_from_config)
        for variant in variants:
            by_column.rewrite(configured(variant, {}))

    entry = task.models.get(spec.type) if isinstance(spec.type, str) else None
    is_object = not isinstance(spec.type, str | type)
    params = (changed_parameters(last_step(spec.type)) if is_object else {}) | assembler.params(spec)
    info = ModelInfo(
        kind="trained",
        description=entry.description if entry else title(spec.type) if is_object else spec.name,
        parameters=parameter_texts({key: value for key, value in params.items() if not any(specs_in(value))}),
        preprocessing=style.description if style else None,
        steps=outline(estimator),
        warnings=notes,
    )
    adapter, entry = task.adapt(variants), entry_of(estimator, dataset)
    return PreparedModel(estimator, info, columns, adapter, entry, style, candidates, paths=paths, by_column=by_column)


def _reads_cells(spec: EstimatorSpec, estimator: Any) -> bool:
    """Whether it does its own preprocessing: a pipeline from Python, or steps that take columns or texts."""
    objects = (each.type for _, _, each in spec.walk() if not isinstance(each.type, str | type))
    takes_columns = any(is_a(part, "ColumnTransformer") for part in estimators_in(estimator))
    return any(map(brings_its_preprocessing, objects)) or takes_columns or reads_documents(estimator)


def _candidates(search: dict[str, list[Any]], seed: int) -> tuple[list[dict[str, Any]], list[str]]:
    """The combinations to try, and a note if some were left out."""
    combinations = math.prod(len(values) for values in search.values())
    if combinations <= MOST_CANDIDATES:
        return list(ParameterGrid(search)) if search else [], []
    if combinations > MOST_COMBINATIONS:
        raise ModelError(f"search spans more than {MOST_COMBINATIONS:,} combinations. List fewer values.")
    note = f"The search tried {MOST_CANDIDATES} of its {combinations:,} combinations, drawn at random."
    return list(ParameterSampler(search, MOST_CANDIDATES, random_state=seed)), [note]
