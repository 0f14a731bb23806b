"""The piece of work that a worker does: one model on one fold. It reads no file, and its result is all it leaves."""

import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

import joblib
import numpy as np
import sklearn
from sklearn.exceptions import ConvergenceWarning

from evalreport.errors import EvalReportError, ModelError
from evalreport.models.dealing import proportional_rows
from evalreport.models.fitting import Fit, Job, fit_model
from evalreport.models.importance import Plan, measure_drops
from evalreport.models.splits import Fold
from evalreport.models.tuning import decide, score_on, tune
from evalreport.predictions import Floats, Output

MOST_TRAINING_ROWS_SCORED = 3000

_ONE_AT_A_TIME = threading.Lock()


@dataclass(frozen=True)
class Task:
    """A model to fit to a fold's training rows, unless it came fitted, and to apply to its test rows."""

    model: str
    fold: Fold
    number: int = 0  # of the fold; it seeds what is drawn at random
    score_training: bool = False
    importance: Plan | None = None


@dataclass
class Outcome:
    """What came of a task. Estimators' own words, in `warnings` and `failure`, may still quote cells."""

    output: Output = field(default_factory=Output)
    threshold: float | None = None
    chosen: dict[str, Any] = field(default_factory=dict)
    training_score: float = np.nan
    drops: tuple[Floats, int] | None = None
    notes: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    converged: bool = True
    refusal: str | None = None  # why evalreport could not go on
    failure: str | None = None  # what the estimator raised


def perform(job: Job, task: Task) -> Outcome:
    """Do one task."""
    outcome = Outcome()
    with _isolated(job.seed) as caught:
        try:
            _fill(outcome, job, task)
        except ModelError as error:
            outcome.refusal = str(error)
        except (EvalReportError, MemoryError):
            raise
        except Exception as error:
            outcome.failure = f"{type(error).__name__}: {error}"
    for warning in caught:
        if issubclass(warning.category, ConvergenceWarning):
            outcome.converged = False
        elif not issubclass(warning.category, DeprecationWarning | ResourceWarning):
            outcome.warnings.append(f"{warning.category.__name__}: {warning.message}")
    outcome.warnings = list(dict.fromkeys(outcome.warnings))
    return outcome


def _fill(outcome: Outcome, job: Job, task: Task) -> None:
    model, rng = job.models[task.model], np.random.default_rng([job.seed, task.number])
    train, test = job.rows.take(task.fold.train), job.rows.take(task.fold.test)
    if model.is_trained:
        outcome.chosen, outcome.threshold, notes = tune(job, model, train)
        fit = fit_model(job, model, train, outcome.chosen)
        outcome.notes = notes + fit.notes
    else:
        fit = Fit(job, model, model.estimator, model.classes)
    outcome.output = fit.answer(fit.matrix(test.index))
    if model.is_trained:
        outcome.output = decide(job, test.sample, outcome.output, outcome.threshold)
    if task.importance is not None:
        outcome.drops = measure_drops(fit, test, outcome.threshold, task.importance, rng)
    if task.score_training:
        rng = np.random.default_rng([job.seed, task.number])
        some = train.take(proportional_rows(train.sample.truth, MOST_TRAINING_ROWS_SCORED, rng))
        outcome.training_score = score_on(fit, some, outcome.threshold)


@contextmanager
def _isolated(seed: int) -> Iterator[list[warnings.WarningMessage]]:
    """Record warnings, and seed estimators that draw from NumPy's global generator.

    Both belong to the whole process, so the threads of one Dask worker take turns.
    """
    with _ONE_AT_A_TIME, warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        state = np.random.get_state()
        np.random.seed(seed)
        try:
            # An estimator's own n_jobs would oversubscribe the cores, and sum its trees in a changing order.
            with sklearn.config_context(enable_metadata_routing=False), joblib.parallel_config("sequential"):
                yield caught
        finally:
            np.random.set_state(state)
