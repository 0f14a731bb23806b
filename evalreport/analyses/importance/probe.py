"""Permutation importance on held-out rows, by original column.

The cost is bounded in rows predicted, never in seconds, so that the same config always measures the same thing.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from evalreport.analyses.importance import ColumnImportance, Importance
from evalreport.analyses.interventions import BATCH_CELLS, strongest_columns
from evalreport.core.rows import Floats, MetricSpec
from evalreport.stats.metric import Metric, metric_name
from evalreport.stats.sampling import balanced_rows, proportional_rows
from evalreport.training.estimators.prepared import PreparedModel
from evalreport.training.probes import Probe, Trial
from evalreport.training.splitting.folds import Fold, Subset
from evalreport.training.trainer import Trainer

MOST_PREDICTIONS = 60_000  # for one model, over all folds; a third of it where predicting is slow
MOST_CELLS = 100_000_000
MOST_COLUMNS = 100
MOST_FOLDS = 10
MOST_SHUFFLES = 5
MOST_RANKED_PARTS = 50  # a ranking metric sorts once for each part, and again for each shuffle
FEWEST_ROWS = 300
FEWEST_MEASUREMENTS = 3


def plan(trainer: Trainer, model: PreparedModel, folds: list[Fold]) -> Probe | None:
    """Spend the budget."""
    if not model.columns:
        return None
    task, columns = trainer.dataset.task, measured_columns(trainer, model)
    folds, for_a_column = folds[:MOST_FOLDS], affordable_rows(trainer, model) // len(columns)
    affordable = min(for_a_column // sum(len(fold.test) for fold in folds), MOST_SHUFFLES)
    shuffles = max(affordable, math.ceil(FEWEST_MEASUREMENTS / len(folds)))
    rows = max(for_a_column // shuffles, FEWEST_ROWS) // len(folds)
    metric = trainer.work.usable_metric(model)
    if len(task.classes) > MOST_RANKED_PARTS and task.metric(metric).needs == "scores":
        metric = task.stand_ins[-1]
    return Shuffling(range(len(folds)), metric, columns, len(model.columns), rows, shuffles)


def affordable_rows(trainer: Trainer, model: PreparedModel) -> int:
    """How many rows a model may be asked to predict, over all folds."""
    width = len(model.columns) + 10 * trainer.dataset.sample.n_strata
    return min(MOST_PREDICTIONS // (3 if model.entry.slow_to_apply else 1), MOST_CELLS // width)


def measured_columns(trainer: Trainer, model: PreparedModel) -> list[str]:
    """Of too many columns, those that say most about the target alone."""
    most = min(MOST_COLUMNS, max(affordable_rows(trainer, model) // FEWEST_ROWS, 10))
    return strongest_columns(trainer, model, most)


@dataclass(frozen=True)
class Shuffling(Probe):
    """What to shuffle for one model."""

    metric: MetricSpec
    columns: list[str]
    all_columns: int
    rows: int  # at most, in each fold
    shuffles: int

    def measure(self, trial: Trial) -> tuple[Floats, int]:
        """How much worse the metric gets, by column and shuffle, and on how many rows."""
        work, rng = trial.work, trial.random()
        metric = work.task.metric(self.metric)
        test = self._subsample(trial.test, metric, rng)
        inputs, size, need = work.inputs(trial.fit.model, test.index), len(test.index), metric.needs
        shuffled = [None, *(column for column in self.columns for _ in range(self.shuffles))]
        merits, at_once = [], max(BATCH_CELLS // (size * (self.all_columns + test.sample.n_strata)), 1)
        for start in range(0, len(shuffled), at_once):
            batch = shuffled[start : start + at_once]
            answers = trial.fit.answer(_shuffled_copies(inputs, batch, rng), work.decisions.source_of(need))
            for answer in map(answers.take, np.arange(len(batch) * size).reshape(-1, size)):
                decided = answer if answer.meets(need) else work.decisions.apply(test.sample, answer, trial.threshold)
                merits.append(metric.merit(work.task.value(metric, test.sample, decided)))
        return merits[0] - np.reshape(merits[1:], (len(self.columns), self.shuffles)), size

    def summarise(self, measured: list[tuple[Floats, int]]) -> Importance | None:
        """Each column's mean drop and its range over folds and shuffles, or None if the metric was never defined."""
        columns = [
            ColumnImportance(
                column=name, mean=float(defined.mean()), low=float(defined.min()), high=float(defined.max())
            )
            for name, drops in zip(self.columns, np.hstack([drops for drops, _ in measured]), strict=True)
            if len(defined := drops[np.isfinite(drops)])
        ]
        if not columns:
            return None
        note = f"Of {self.all_columns:,} columns, the {len(self.columns)} that predict best alone were measured."
        return Importance(
            metric=metric_name(self.metric),
            columns=sorted(columns, key=lambda column: -column.mean),
            rows=sum(rows for _, rows in measured),
            shuffles=self.shuffles,
            note=note if len(self.columns) < self.all_columns else None,
        )

    def _subsample(self, test: Subset, metric: Metric, rng: np.random.Generator) -> Subset:
        """Small strata are kept whole and weighted back down, if the metric takes weights."""
        if len(test.index) <= self.rows:
            return test
        if not metric.definition.takes_weights:
            return test.take(proportional_rows(test.sample.strata, self.rows, rng))
        some = test.take(balanced_rows(test.sample.strata, self.rows, rng))
        return replace(some, sample=some.sample.reweighted(test.sample.stratum_weight()))


def _shuffled_copies(inputs: pd.DataFrame, columns: Sequence[str | None], rng: np.random.Generator) -> pd.DataFrame:
    """The rows once for each of `columns`, with that column shuffled."""
    size = len(inputs)
    rows = np.tile(np.arange(size), len(columns))
    sources = {column: rows.copy() for column in dict.fromkeys(columns)}
    for at, column in enumerate(columns):
        sources[column][at * size : (at + 1) * size] = rng.permutation(size)
    copies = inputs.take(rows).reset_index(drop=True)
    for column in filter(None, sources):
        copies[column] = inputs[column].take(sources[column]).set_axis(copies.index)  # None stays None
    return copies
