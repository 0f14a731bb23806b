"""What analyses measure inside the fold loop, while an estimator is at hand."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any

import numpy as np

from evalreport.core.rows import Output
from evalreport.stats.sampling import proportional_rows
from evalreport.training.fitting import Fit, Workload
from evalreport.training.splitting.folds import Subset

MOST_TRAINING_ROWS_SCORED = 3000


@dataclass(frozen=True)
class Trial:
    """One model on one fold."""

    work: Workload
    fit: Fit
    train: Subset
    test: Subset
    output: Output  # its decisions on the test rows
    threshold: float | None
    number: int  # of the fold

    def random(self) -> np.random.Generator:
        """A fresh generator of this fold's own, so that no probe moves the draws of another."""
        return np.random.default_rng([self.work.seed, self.number])

    def training_score(self) -> float:
        """The leading metric on a sample of the training rows, or NaN."""
        work, metric = self.work, self.work.task.metric(self.work.metric)
        some = self.train.take(proportional_rows(self.train.sample.strata, MOST_TRAINING_ROWS_SCORED, self.random()))
        answers = self.fit.answer(work.inputs(self.fit.model, some.index), work.decisions.source_of(metric.needs))
        return work.task.value(metric, some.sample, work.decisions.apply(some.sample, answers, self.threshold))


@dataclass(frozen=True)
class Probe(ABC):
    """A measurement of one model. An analysis's `probe.plan(trainer, model, folds)` gives one, or None."""

    folds: range  # the numbers of those to measure

    @abstractmethod
    def measure(self, trial: Trial) -> Any:
        """It runs on a worker, so it reads no file and returns little."""

    def summarise(self, measured: list[Any]) -> Any:
        """What the model's run keeps, under the analysis's name."""
        return measured
