"""One fit of one model, and its answers for other rows."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from evalreport.core.rows import Codes, MetricSpec, Output
from evalreport.protocols.estimator import Adapter, DecisionRule
from evalreport.protocols.task import Task
from evalreport.training.cores import spread_over
from evalreport.training.estimators.inspection import reads_documents, values_of
from evalreport.training.estimators.prepared import PreparedModel
from evalreport.training.fitted.columns import fitted_names
from evalreport.training.preprocessing import derivations, fit_preprocessing
from evalreport.training.splitting.folds import Subset
from evalreport.training.splitting.inner import inner_splits, with_copies_grouped
from evalreport.training.weighting import RESAMPLED, drawn_by_weight, relative, routed, weight_options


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
        self.model, self.rows, self.seed = model, rows, work.seed
        self.strata, self.weight = work.task.sorted_strata(rows.sample), relative(rows.sample.weight)
        inputs = work.inputs(model, rows.index)
        prepared: Any = (
            fit_preprocessing(inputs, model.style, self.strata, self.weight) if model.style else (None, inputs)
        )
        self.preprocessing, self.matrix = prepared

    def fit(self, candidate: dict[str, Any]) -> Fit:
        """Fit the estimator, with some of its parameters changed."""
        notes: list[str] = []
        model, rows, estimator = self.model, self.rows, self.model.variant(candidate)
        adapter, truth = model.adapter.for_fit(estimator, rows.sample)
        matrix = self.matrix.copy() if model.candidates else self.matrix  # an estimator may write to it
        if not matrix.shape[1]:
            estimator, *notes = adapter.without_features()
        elif model.by_column:
            derived = derivations(self.preprocessing) if self.preprocessing else None
            model.by_column.rewrite(estimator, derived, adapter.direction)
        options = {} if self.weight is None else weight_options(estimator, self.weight)
        if options is None:
            assert self.weight is not None
            drawn = drawn_by_weight(self.strata, self.weight, self.seed)
            matrix = matrix.iloc[drawn] if isinstance(matrix, pd.DataFrame) else matrix[drawn]
            truth, rows, notes = truth[drawn], with_copies_grouped(rows, drawn), [RESAMPLED]
        with (
            inner_splits(estimator, rows, truth, self.seed, notes),
            routed(estimator, options),
            _quiet_selectors(),
            spread_over(estimator),
        ):
            estimator.fit(matrix if model.style else _as_it_is(model, matrix), truth, **options or {})
        return Fit(model, estimator, adapter, self.preprocessing, notes)


@contextmanager
def _quiet_selectors() -> Iterator[None]:
    """A rare category is constant in some inner fold. The selectors rank it last, which needs no remark."""
    with warnings.catch_warnings():
        warnings.filterwarnings(
            "ignore", "Features .* are constant|invalid value", module=r"sklearn\.feature_selection"
        )
        yield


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
