"""The piece of work that a worker does: one model on one fold. It reads no file, and its result is all it leaves."""

import threading
import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

import joblib
import numpy as np
import sklearn
from sklearn.exceptions import ConvergenceWarning

from evalreport.core.errors import EvalReportError, ModelError
from evalreport.core.rows import Output
from evalreport.training.cores import JOB_CORES, exact_loops_on
from evalreport.training.fitting import Fit, TrainingSet, Workload
from evalreport.training.probes import Probe, Trial
from evalreport.training.splitting.folds import Fold
from evalreport.training.tuning import tune

_ONE_AT_A_TIME = threading.Lock()


@dataclass(frozen=True)
class Job:
    """A model to fit to a fold's training rows, unless it came fitted, and to apply to its test rows."""

    model: str
    fold: Fold
    number: int = 0  # of the fold; it seeds what is drawn at random
    probes: Mapping[str, Probe] = field(default_factory=dict)
    cores: int = 1


@dataclass
class JobResult:
    """What came of a job. Estimators' own words, in `warnings` and `failure`, may still quote cells."""

    output: Output = field(default_factory=Output)
    threshold: float | None = None
    chosen: dict[str, Any] = field(default_factory=dict)
    measured: dict[str, Any] = field(default_factory=dict)  # by probe
    notes: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    converged: bool = True
    refusal: str | None = None  # why evalreport could not go on
    failure: str | None = None  # what the estimator raised

    @property
    def succeeded(self) -> bool:
        """Whether it has an output."""
        return self.refusal is None and self.failure is None


def perform(work: Workload, job: Job) -> JobResult:
    """Do one job."""
    result = JobResult()
    with isolated(work.seed, job.cores) as caught:
        try:
            _fill(result, work, job)
        except ModelError as error:
            result.refusal = str(error)
        except (EvalReportError, MemoryError):
            raise
        except Exception as error:
            result.failure = f"{type(error).__name__}: {error}"
    for warning in caught:
        if issubclass(warning.category, ConvergenceWarning):
            result.converged = False
        elif not issubclass(warning.category, DeprecationWarning | ResourceWarning):
            result.warnings.append(f"{warning.category.__name__}: {warning.message}")
    result.warnings = list(dict.fromkeys(result.warnings))
    return result


def _fill(result: JobResult, work: Workload, job: Job) -> None:
    model = work.models[job.model]
    train, test = work.rows.take(job.fold.train), work.rows.take(job.fold.test)
    if model.is_trained:
        result.chosen, result.threshold, notes = tune(work, model, train)
        fit = TrainingSet(work, model, train).fit(result.chosen)
        result.notes = notes + fit.notes
    else:
        fit = Fit(model, model.estimator, model.adapter)
    with exact_loops_on(job.cores):
        result.output = fit.answer(work.inputs(model, test.index))
    if model.is_trained:
        result.output = work.decisions.apply(test.sample, result.output, result.threshold)
    trial = Trial(work, fit, train, test, result.output, result.threshold, job.number)
    result.measured = {name: probe.measure(trial) for name, probe in job.probes.items()}


@contextmanager
def isolated(seed: int, cores: int = 1) -> Iterator[list[warnings.WarningMessage]]:
    """Record warnings, and seed what draws from NumPy's global generator. Fits within may spread over `cores`.

    The warnings and the generator belong to the whole process, so the threads of one Dask worker take turns.
    """
    with _ONE_AT_A_TIME, warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        state, token = np.random.get_state(), JOB_CORES.set(cores)
        np.random.seed(seed)
        try:
            # An estimator's own n_jobs would oversubscribe the cores, and sum its trees in a changing order.
            with sklearn.config_context(enable_metadata_routing=False), joblib.parallel_config("sequential"):
                yield caught
        finally:
            np.random.set_state(state)
            JOB_CORES.reset(token)
