"""From a fitted model's config to an estimator that is ready to apply."""

import warnings
from contextlib import suppress
from dataclasses import replace
from typing import Any

import pandas as pd
from msgspec.structs import replace as revise

from evalreport.config import Config, ModelConfig
from evalreport.core.errors import DataError, EvalReportError, ModelError
from evalreport.dataset.dataset import Dataset
from evalreport.results.inputs import ModelInfo
from evalreport.training.estimators.inspection import title
from evalreport.training.estimators.messages import Censor
from evalreport.training.estimators.outline import outline
from evalreport.training.estimators.prepared import PreparedModel, entry_of
from evalreport.training.fitted.columns import columns_of_fitted, namings
from evalreport.training.fitted.inspection import was_fitted_on
from evalreport.training.fitted.loading import load_model
from evalreport.training.fitted.own_frame import own_frame
from evalreport.training.fitted.trial import TrialError, TrialRun
from evalreport.training.fitted.versions import other_versions
from evalreport.training.fitting import Fit


def prepare_fitted(settings: ModelConfig, config: Config, dataset: Dataset) -> PreparedModel:
    """The model in a file, or one that Python gave. It has answered for some rows."""
    path = None if settings.path is None else config.resolve(settings.path)
    versions = other_versions(path) if path else None
    notes = [f"{versions} That may change its answers."] * bool(versions)
    cause = f" {versions} If that is the cause, install what saved it, or fit it again." * bool(versions)
    with warnings.catch_warnings(action="ignore"):  # those on versions name only one library, or neither version
        try:
            estimator = load_model(path, allow_code=config.origin.allow_code) if path else settings.type
        except ModelError as error:
            raise ModelError(f"{error}{cause}") from error.__cause__
        try:
            return _prepared(estimator, settings, dataset, notes)
        except DataError as error:
            raise ModelError(str(error)) from None
        except ModelError as error:
            raise ModelError(" ".join(filter(None, [str(error), versions]))) from None
        except (EvalReportError, MemoryError):
            raise
        except Exception as error:  # an estimator of another version may lack even the attributes that describe it
            raise ModelError(f"the model failed. {_censored(error).rstrip('.')}.{cause}") from None


def _prepared(estimator: Any, settings: ModelConfig, dataset: Dataset, notes: list[str]) -> PreparedModel:
    adapter = dataset.task.adapt_fitted(estimator, settings)
    origin = f" from {settings.path.name}" if settings.path else ""
    info = ModelInfo(
        kind="fitted",
        description=f"{title(estimator)}, already fitted{origin}",
        steps=outline(estimator, with_parameters=False),
        fitted_on_as_many_rows=was_fitted_on(estimator, dataset.sample.size),
        warnings=notes,
    )
    model = PreparedModel(estimator, info, columns_of_fitted(estimator, dataset), adapter, entry_of(estimator, dataset))
    *others, last = namings(estimator, model.columns)
    for each in others:
        with suppress(TrialError):
            return _with_frame(replace(model, estimator=each), dataset)
    return _with_frame(replace(model, estimator=last), dataset)


def _with_frame(model: PreparedModel, dataset: Dataset) -> PreparedModel:
    trial = TrialRun(Fit(model, model.estimator, model.adapter), dataset.is_test)
    frame, notes = own_frame(model.estimator, model.columns, dataset, trial)
    trial.scores(frame.take(trial.rows([frame[name] for name in frame])))
    return replace(model, info=revise(model.info, warnings=model.info.warnings + notes), own_frame=frame)


def _censored(error: Exception) -> str:
    """What an estimator raised, without the cells that it was given."""
    if not isinstance(error, TrialError):
        return Censor().error(f"{type(error).__name__}: {error}")
    texts = {name: cells.astype(str).astype(object) for name, cells in error.inputs.items() if cells.dtype.kind == "O"}
    return Censor(pd.DataFrame(texts)).error(str(error))
