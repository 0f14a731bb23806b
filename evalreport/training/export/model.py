"""A trained model, refitted on every row, as one scikit-learn pipeline that needs nothing of evalreport."""

import pickle
from dataclasses import dataclass, replace
from operator import methodcaller
from typing import Any

import cloudpickle
import numpy as np
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import FunctionTransformer

from evalreport.core.errors import ConfigError, EvalReportError, ModelError, did_you_mean
from evalreport.training.estimators.inspection import reads_documents, values_of
from evalreport.training.estimators.messages import parameter_texts
from evalreport.training.estimators.prepared import PreparedModel
from evalreport.training.export.cells import READ, cell_reader, column_picker
from evalreport.training.fitting import Fit, TrainingSet
from evalreport.training.jobs import Job, isolated
from evalreport.training.predictions import Predictions
from evalreport.training.splitting.folds import Fold
from evalreport.training.text import AS_TEXTS
from evalreport.training.trainer import Trainer
from evalreport.training.tuning import tune

ROWS_CHECKED = 200


@dataclass(frozen=True)
class Exported:
    """A refitted model."""

    name: str
    pipeline: Pipeline
    rows: int
    threshold: float | None  # where the config's rule decides


def refit_for_export(predictions: Predictions, name: str) -> Exported:
    """The model of this name, with its search run again on all the rows."""
    trainer, runs = predictions.trainer, predictions.models
    trained = [other for other, run in runs.items() if run.info.kind == "trained"]
    if trainer is None or name not in trained:
        raise ConfigError(f'no trained model is named "{name}". {did_you_mean(name, trained)}')
    work, model = trainer.work, trainer.models[name]
    if not model.columns:
        raise ModelError(f'"{name}" has no column to learn from, so there is no model to export.')
    threshold = runs[name].threshold if trainer.config.threshold else None
    try:
        with isolated(work.seed, trainer.dispatcher.cores_alone(Job(name, Fold(work.rows.index, work.rows.index[:0])))):
            chosen, tuned, _ = tune(work, model, work.rows) if model.candidates else ({}, None, [])
            if tuned is not None and any(each != parameter_texts(chosen) for each in runs[name].info.chosen):
                threshold = tuned  # the report's is for scores of other parameters
            model = replace(model, adapter=model.adapter.for_export(model.variant(chosen)))
            fit = TrainingSet(work, model, work.rows).fit(chosen)
            steps = [*_input_steps(trainer, fit), ("model", fit.adapter.exported(fit.estimator, threshold))]
            pipeline = pickle.loads(cloudpickle.dumps(Pipeline(steps)))  # which sheds the splitters that know the rows
            _verify(trainer, name, fit, threshold, pipeline)
    except (EvalReportError, MemoryError):
        raise
    except Exception as error:
        message = f"it could not be exported. {trainer.censor.error(f'{type(error).__name__}: {error}')}"
        raise ModelError(trainer.config.origin.describe(trainer.config.model_location(name), message)) from error
    return Exported(name, pipeline, len(work.rows.index), threshold)


def _input_steps(trainer: Trainer, fit: Fit) -> list[tuple[str, Any]]:
    """From a table to what the estimator was fitted on."""
    model, dataset = fit.model, trainer.dataset
    frame = _table(trainer, model)
    if dataset.frame_as_given is not None and not model.style:
        reader = column_picker(frame)
    else:
        text = model.style.text if model.style else model.columns * reads_documents(model.estimator)
        reader = cell_reader(frame, text, trainer.config.dataset.missing, dataset.spelled_dates)
    if model.style:
        return [(READ, reader), ("preprocess", fit.preprocessing)]
    functions: list[Any] = []
    if reads_documents(model.estimator):
        functions = [*AS_TEXTS, np.ravel]
    elif not values_of(model.estimator, "steps"):
        texts = {name: "category" for name, dtype in frame.dtypes.items() if dtype.kind == "O"}
        is_numeric = all(dtype.kind in "biuf" for dtype in frame.dtypes)
        functions = [methodcaller("astype", "float64"), np.asarray] if is_numeric else [methodcaller("astype", texts)]
    return [(READ, reader), *((f"convert {at + 1}", FunctionTransformer(it)) for at, it in enumerate(functions))]


def _table(trainer: Trainer, model: PreparedModel) -> Any:
    frame = trainer.dataset.frame if model.style else trainer.work.frame
    assert frame is not None
    return frame[model.columns]


def _verify(trainer: Trainer, name: str, fit: Fit, threshold: float | None, pipeline: Pipeline) -> None:
    """Read as any fitted model is, the pipeline must answer as the fit does, whichever other rows come with a row."""
    work, frame = trainer.work, _table(trainer, fit.model)
    reader = work.task.adapt_fitted(pipeline, trainer.config.models[name])
    some = np.unique(np.linspace(0, len(frame) - 1, ROWS_CHECKED).astype(int))
    for rows in (some, some[-2:]):
        expected, found = fit.answer(work.inputs(fit.model, rows)), reader.answer(pipeline, frame.take(rows))
        if threshold is not None:
            expected = work.decisions.apply(work.rows.sample.take(rows), expected, threshold)
        if not all(np.allclose(values, expected.arrays[key], atol=1e-6) for key, values in found.arrays.items()):
            raise ValueError("outside evalreport it would not give the same answers.")
