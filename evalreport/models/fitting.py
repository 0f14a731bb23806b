"""One fit of one model, and its answers for other rows."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
from sklearn.dummy import DummyClassifier

from evalreport.config import ThresholdConfig
from evalreport.errors import ModelError
from evalreport.models.building import configured, number_labels
from evalreport.models.columns import fitted_names
from evalreport.models.encoding import Encoder, Table
from evalreport.models.estimators import reads_documents, values_of, weight_keyword
from evalreport.models.preparation import Model
from evalreport.models.splits import Rows
from evalreport.predictions import Codes, Floats, MetricSpec, Output

Matrix = Floats | pd.DataFrame

RESAMPLED = "It takes no weights, so its training rows were drawn in proportion to theirs."
NOTHING_VARIES = "No column varied in the training rows, so it predicts their class shares."


@dataclass(frozen=True)
class Job:
    """All that the fits of one report share. It travels to each worker once."""

    models: dict[str, Model]
    rows: Rows
    classes: list[str]
    table: Table  # the features, for the models that are preprocessed
    frame: pd.DataFrame  # the columns of the others
    metric: MetricSpec
    rule: ThresholdConfig | None
    seed: int


@dataclass(frozen=True)
class Fit:
    """A fitted estimator, with the way from the dataset's rows to its input and from its output to the classes."""

    job: Job
    model: Model
    estimator: Any
    classes: Codes  # the dataset's class for each of the estimator's
    encoder: Encoder | None = None
    notes: list[str] = field(default_factory=list)

    def matrix(self, rows: Codes) -> Matrix:
        """The estimator's input for some rows."""
        if self.encoder is not None:
            return self.encoder.transform(self.job.table.take(rows))
        return _unprocessed(self.job, self.model, rows)

    def origin(self) -> Codes:
        """For each column of the input, the place in `model.columns` of the column behind it."""
        return np.arange(len(self.model.columns)) if self.encoder is None else self.encoder.origin

    def answer(self, matrix: Matrix, *, labels: bool = True, scores: bool = True) -> Output:
        """The model's own predictions, and its scores if it has them."""
        is_probability = "probabilities" in self.model.abilities
        own = None
        if scores and "scores" in self.model.abilities:
            own = self._own_scores(matrix, is_probability)
        predicted = None
        if labels and own is not None and is_probability and self._predicts_the_likeliest():
            predicted = self.classes[own.argmax(axis=1)]
        elif labels or own is None:
            predicted = self._own_labels(matrix)
        return Output(predicted, None if own is None else self._by_class(own, is_probability), is_probability)

    def _predicts_the_likeliest(self) -> bool:
        """Whether calling `predict` too would only do the same work again. SVC's disagrees with its probabilities."""
        kind = type(self.estimator)
        return self.model.entry.path.endswith(f".{kind.__name__}") and kind.__name__ != "SVC"

    def _own_labels(self, matrix: Matrix) -> Codes:
        known = np.arange(len(self.classes)) if self.model.is_trained else self.estimator.classes_
        places = pd.Index(known).get_indexer(pd.Index(np.ravel(self.estimator.predict(_as_input(self.model, matrix)))))
        if len(places) != len(matrix) or (places < 0).any():
            raise ModelError("predict did not give one of the model's classes for each row.")
        return self.classes[places]

    def _own_scores(self, matrix: Matrix, is_probability: bool) -> Floats:
        uses_probability = is_probability or isinstance(self.estimator, DummyClassifier)
        method = "predict_proba" if uses_probability else "decision_function"
        scores = np.asarray(getattr(self.estimator, method)(_as_input(self.model, matrix)), dtype=float)
        if scores.ndim == 1:
            scores = np.column_stack([1 - scores if uses_probability else -scores, scores])
        if scores.shape != (len(matrix), len(self.classes)):
            raise ModelError(f"{method} gave an array of shape {scores.shape}, not a column for each class.")
        if not np.isfinite(scores).all() or (uses_probability and np.abs(scores - 0.5).max() > 0.5 + 1e-6):
            raise ModelError(f"{method} gave values that are missing or out of range. Check the model's params.")
        return scores.clip(0, 1) if uses_probability else scores

    def _by_class(self, own: Floats, is_probability: bool) -> Floats:
        """Scores in the dataset's order. A class that the model never saw gets the lowest."""
        sample = self.job.rows.sample
        unseen = np.zeros((len(own), 1)) if is_probability else own.min(axis=1, keepdims=True) - 1
        scores = np.repeat(unseen, sample.n_classes, axis=1)
        scores[:, self.classes] = own
        return scores if sample.positive is None else scores[:, sample.positive].copy()


def fit_model(job: Job, model: Model, rows: Rows, candidate: dict[str, Any]) -> Fit:
    """Fit the preprocessing and the estimator to some rows."""
    is_present = np.bincount(rows.sample.truth, minlength=len(job.classes)) > 0
    classes = model.classes[is_present[model.classes]]
    number = np.zeros(len(job.classes), dtype=int)
    number[classes] = np.arange(len(classes))
    truth, weight = number[rows.sample.truth], _relative(rows.sample.weight)

    encoder = Encoder(model.style, job.seed) if model.style else None
    if encoder:
        matrix: Matrix = encoder.fit_transform(job.table.take(rows.index), truth, weight)
    else:
        matrix = _unprocessed(job, model, rows.index)
    estimator, notes, options = configured(model.estimator, candidate), [], {}
    number_labels(
        estimator, {label: int(number[code]) for label, code in model.named_classes.items() if is_present[code]}
    )
    if not matrix.shape[1]:
        estimator, notes = DummyClassifier(), [NOTHING_VARIES]
    if weight is not None and (keyword := weight_keyword(estimator)):
        options[keyword] = weight
    elif weight is not None:
        drawn = _drawn_by_weight(truth, weight, job.seed)
        matrix, truth, notes = matrix.take(drawn, axis=0), truth[drawn], [RESAMPLED]
    estimator.fit(_as_input(model, matrix), truth, **options)
    return Fit(job, model, estimator, classes, encoder, notes)


def _unprocessed(job: Job, model: Model, rows: Codes) -> Matrix:
    """Columns as they are: a frame for what may go by their names or types, else plain numbers."""
    frame = job.frame[model.columns]
    is_pipeline = bool(values_of(model.estimator, "steps"))
    names = None if model.is_trained else fitted_names(model.estimator)
    goes_by_name = is_pipeline if model.is_trained else names is not None
    if not goes_by_name and all(dtype.kind in "biuf" for dtype in frame.dtypes):
        return frame.take(rows).to_numpy(dtype=float, na_value=np.nan)
    if not is_pipeline:  # the boosting models take text only as categories
        frame = frame.astype({name: "category" for name, dtype in frame.dtypes.items() if dtype.kind == "O"})
    return frame.take(rows).reset_index(drop=True).set_axis(names or model.columns, axis="columns")


def _as_input(model: Model, matrix: Matrix) -> Any:
    if isinstance(matrix, pd.DataFrame) and reads_documents(model.estimator):
        return matrix.iloc[:, 0].astype("str").fillna("").tolist()
    return matrix


def _relative(weight: Floats | None) -> Floats | None:
    """Weights with a mean of 1, rounded so that their scale cannot reach a fit even through the last bit."""
    if weight is None or weight.min() == weight.max():
        return None
    return np.array(weight / weight.mean(), dtype=np.float32).astype(float)


def _drawn_by_weight(truth: Codes, weight: Floats, seed: int) -> Codes:
    """Each row repeated as often as its weight says, rounded at random. No class is lost."""
    rng = np.random.default_rng(seed)
    order = truth.argsort(kind="stable")
    copies = np.empty(len(truth), dtype=int)
    copies[order] = np.diff(np.floor(np.cumsum(weight[order]) + rng.random()), prepend=0)
    for lost in np.flatnonzero(np.bincount(truth, copies) == 0):
        copies[np.where(truth == lost, weight, 0).argmax()] = 1
    return np.repeat(np.arange(len(truth)), copies)
