"""One fit of one model, and its answers for other rows."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from evalreport.core.rows import Codes, Floats, MetricSpec, Output
from evalreport.protocols.estimator import Adapter, DecisionRule
from evalreport.protocols.task import Task
from evalreport.training.cores import spread_over
from evalreport.training.estimators.building import configured
from evalreport.training.estimators.inspection import reads_documents, values_of, weight_keyword
from evalreport.training.estimators.prepared import PreparedModel
from evalreport.training.fitted.columns import fitted_names
from evalreport.training.preprocessing import fit_preprocessing
from evalreport.training.splitting.folds import Subset

RESAMPLED = "It takes no weights, so its training rows were drawn in proportion to theirs."


@dataclass(frozen=True)
class Workload:
    """All that the fits of one report share. It travels to each worker once."""

    task: Task
    decisions: DecisionRule
    models: dict[str, PreparedModel]
    rows: Subset
    features: pd.DataFrame  # for the models that are preprocessed
    frame: pd.DataFrame  # the columns of the others
    metric: MetricSpec
    seed: int

    def inputs(self, model: PreparedModel, rows: Codes) -> pd.DataFrame:
        """A model's columns for some rows, before any preprocessing."""
        if model.own_frame is not None:
            return model.own_frame.take(rows).reset_index(drop=True)
        frame = self.features if model.style else self.frame
        if not (model.style or values_of(model.estimator, "steps")):  # the boosting models take text only as categories
            frame = as_categories(frame[model.columns])
        return frame.take(rows)[model.columns].reset_index(drop=True)

    def usable_metric(self, model: PreparedModel) -> MetricSpec:
        """The leading metric or, for a model that cannot give it, the nearest that it can."""
        if model.can_give(self.task.metric(self.metric).needs):
            return self.metric
        return self.task.first_usable(self.task.stand_ins, model.can_give).name


@dataclass(frozen=True)
class Fit:
    """A fitted estimator, with the way from a model's columns to its input and from its output to the task's."""

    model: PreparedModel
    estimator: Any
    adapter: Adapter
    preprocessing: Any = None
    notes: list[str] = field(default_factory=list)

    def answer(self, inputs: pd.DataFrame, need: str | None = None) -> Output:
        """The model's answers, before any decision: all that it has, or what one need takes."""
        return self.adapter.answer(self.estimator, transformed(self.model, self.preprocessing, inputs), need)


class TrainingSet:
    """Some rows, preprocessed for a model. The candidates of a search share one."""

    def __init__(self, work: Workload, model: PreparedModel, rows: Subset) -> None:
        self.model, self.sample, self.seed = model, rows.sample, work.seed
        self.strata, self.weight = work.task.sorted_strata(rows.sample), _relative(rows.sample.weight)
        inputs = work.inputs(model, rows.index)
        prepared: Any = (
            fit_preprocessing(inputs, model.style, self.strata, self.weight) if model.style else (None, inputs)
        )
        self.preprocessing, self.matrix = prepared

    def fit(self, candidate: dict[str, Any]) -> Fit:
        """Fit the estimator, with some of its parameters changed."""
        notes: list[str] = []
        estimator, options = configured(self.model.estimator, candidate), {}
        adapter, truth = self.model.adapter.for_fit(estimator, self.sample)
        matrix = self.matrix.copy() if self.model.candidates else self.matrix  # an estimator may write to it
        if not self.matrix.shape[1]:
            estimator, *notes = adapter.without_features()
        if self.weight is not None and (keyword := weight_keyword(estimator)):
            options[keyword] = self.weight
        elif self.weight is not None:
            drawn = _drawn_by_weight(self.strata, self.weight, self.seed)
            matrix, truth, notes = matrix.take(drawn, axis=0), truth[drawn], [RESAMPLED]
        with spread_over(estimator):
            estimator.fit(matrix if self.model.style else _as_it_is(self.model, matrix), truth, **options)
        return Fit(self.model, estimator, adapter, self.preprocessing, notes)


def transformed(model: PreparedModel, preprocessing: Any, inputs: pd.DataFrame) -> Any:
    """A model's columns as its estimator takes them."""
    return preprocessing.transform(inputs) if preprocessing else _as_it_is(model, inputs)


def as_categories(frame: pd.DataFrame) -> pd.DataFrame:
    """The frame with its text as categories, which are quicker to take rows from and to send."""
    texts = {name: "category" for name, dtype in frame.dtypes.items() if dtype.kind == "O"}
    return frame.astype(texts) if texts else frame


def _as_it_is(model: PreparedModel, inputs: pd.DataFrame) -> Any:
    """Without preprocessing: a frame for what may go by names or types, texts for a vectoriser, else plain numbers."""
    if reads_documents(model.estimator):
        return inputs.iloc[:, 0].astype("string").fillna("").tolist()
    names = None if model.is_trained else fitted_names(model.estimator)
    goes_by_name = bool(values_of(model.estimator, "steps")) if model.is_trained else names is not None
    if not goes_by_name and all(dtype.kind in "biuf" for dtype in inputs.dtypes):
        return inputs.to_numpy(dtype=float, na_value=np.nan)
    return inputs.set_axis(names or model.columns, axis="columns")


def _relative(weight: Floats | None) -> Floats | None:
    """Weights with a mean of 1, rounded so that their scale cannot reach a fit even through the last bit."""
    if weight is None or weight.min() == weight.max():
        return None
    return np.array(weight / weight.mean(), dtype=np.float32).astype(float)


def _drawn_by_weight(strata: Codes, weight: Floats, seed: int) -> Codes:
    """Each row repeated as often as its weight says, rounded at random. No stratum is lost."""
    rng = np.random.default_rng(seed)
    order = strata.argsort(kind="stable")
    copies = np.empty(len(strata), dtype=int)
    copies[order] = np.diff(np.floor(np.cumsum(weight[order]) + rng.random()), prepend=0)
    for lost in np.setdiff1d(strata, strata[copies > 0]):
        copies[np.where(strata == lost, weight, 0).argmax()] = 1
    return np.repeat(np.arange(len(strata)), copies)
