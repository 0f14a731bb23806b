"""Permutation importance on held-out rows, by original column.

The cost is bounded in rows predicted, never in seconds, so that the same config always measures the same thing.
"""

import math
from dataclasses import dataclass, replace

import numpy as np

from evalreport.metrics import find_metric, point_value
from evalreport.models.dealing import balanced_rows, proportional_rows
from evalreport.models.fitting import Fit, Matrix
from evalreport.models.preparation import Model
from evalreport.models.splits import Fold, Rows
from evalreport.models.tuning import decide, usable_metric
from evalreport.predictions import Codes, Floats, MetricSpec
from evalreport.results import ColumnImportance, Importance

MOST_PREDICTIONS = 60_000  # for one model, over all folds; a third of it where predicting is slow
MOST_CELLS = 100_000_000
MOST_COLUMNS = 100
MOST_FOLDS = 10
MOST_SHUFFLES = 5
MOST_RANKED_CLASSES = 50  # a ranking metric sorts once for each class, and again for each shuffle
FEWEST_ROWS = 300
FEWEST_MEASUREMENTS = 3
BATCH_CELLS = 4_000_000


@dataclass(frozen=True)
class Plan:
    """What to shuffle for one model."""

    metric: MetricSpec
    columns: list[int]  # places in the model's columns
    folds: int
    rows: int  # at most, in each fold
    shuffles: int


def plan_importance(model: Model, metric: MetricSpec, folds: list[Fold], strength: dict[str, float]) -> Plan:
    """Spend the budget. Of too many columns, those that say most about the target alone are measured."""
    width = len(model.columns) + 10 * len(model.classes)
    budget = min(MOST_PREDICTIONS // (3 if model.entry.slow_to_apply else 1), MOST_CELLS // width)
    strongest = sorted(range(len(model.columns)), key=lambda place: -strength.get(model.columns[place], 0))
    columns = sorted(strongest[: min(MOST_COLUMNS, max(budget // FEWEST_ROWS, 10))])
    folds = folds[:MOST_FOLDS]
    for_a_column = budget // max(len(columns), 1)
    affordable = min(for_a_column // sum(len(fold.test) for fold in folds), MOST_SHUFFLES)
    shuffles = max(affordable, math.ceil(FEWEST_MEASUREMENTS / len(folds)))
    rows = max(for_a_column // shuffles, FEWEST_ROWS) // len(folds)
    metric = usable_metric(metric, model)
    if len(model.classes) > MOST_RANKED_CLASSES and find_metric(metric).needs == "scores":
        metric = "accuracy"
    return Plan(metric, columns, len(folds), rows, shuffles)


def measure_drops(
    fit: Fit, test: Rows, threshold: float | None, plan: Plan, rng: np.random.Generator
) -> tuple[Floats, int]:
    """How much worse the metric gets, by column and shuffle, and on how many rows."""
    metric = find_metric(plan.metric)
    merit = metric.info(test.sample.n_classes).merit
    test = _subsample(test, plan, rng)
    matrix, origin, size = fit.matrix(test.index), fit.origin(), len(test.index)
    needs_labels = metric.needs == "labels"
    own_labels = needs_labels and fit.job.rule is None

    # The first trial shuffles nothing. Preprocessing works column by column, so its output can be shuffled instead.
    trials = [np.empty(0, dtype=int)]
    trials += [np.flatnonzero(origin == column) for column in plan.columns for _ in range(plan.shuffles)]
    merits = []
    at_once = max(BATCH_CELLS // (size * (len(origin) + test.sample.n_classes)), 1)
    for start in range(0, len(trials), at_once):
        batch = trials[start : start + at_once]
        answers = fit.answer(_shuffled_copies(matrix, batch, rng), labels=own_labels, scores=not own_labels)
        for block in np.arange(len(batch) * size).reshape(-1, size):
            answer = answers.take(block)
            answer = decide(fit.job, test.sample, answer, threshold) if needs_labels else answer
            merits.append(merit(point_value(metric, test.sample, answer)))
    return merits[0] - np.reshape(merits[1:], (len(plan.columns), plan.shuffles)), size


def _subsample(test: Rows, plan: Plan, rng: np.random.Generator) -> Rows:
    """Rare classes are kept whole and weighted back down, except for a custom metric, which may take no weights."""
    if len(test.index) <= plan.rows:
        return test
    if callable(plan.metric) or ":" in plan.metric:
        return test.take(proportional_rows(test.sample.truth, plan.rows, rng))
    some = test.take(balanced_rows(test.sample.truth, plan.rows, rng))
    truth = some.sample.truth
    weight = test.sample.class_weight()[truth] / some.sample.class_weight()[truth]
    weight = weight if some.sample.weight is None else weight * some.sample.weight
    return replace(some, sample=replace(some.sample, weight=weight))


def _shuffled_copies(matrix: Matrix, trials: list[Codes], rng: np.random.Generator) -> Matrix:
    """The rows once for each trial, with that trial's columns shuffled together."""
    size = len(matrix)
    rows = np.tile(np.arange(size), len(trials))
    if isinstance(matrix, np.ndarray):
        copies = matrix[rows]
        for at, columns in enumerate(trials):
            copies[at * size : (at + 1) * size, columns] = matrix[:, columns][rng.permutation(size)]
        return copies
    sources: dict[int, Codes] = {}
    for at, columns in enumerate(trials):
        for column in columns:
            sources.setdefault(column, rows.copy())[at * size : (at + 1) * size] = rng.permutation(size)
    frame = matrix.take(rows).reset_index(drop=True)
    for column, source in sources.items():
        frame[frame.columns[column]] = matrix.iloc[source, column].reset_index(drop=True)
    return frame


def summarise(model: Model, plan: Plan, measured: list[tuple[Floats, int]]) -> Importance | None:
    """Each column's mean drop and its range over folds and shuffles, or None if the metric was never defined."""
    columns = []
    for place, drops in zip(plan.columns, np.hstack([drops for drops, _ in measured]), strict=True):
        if len(defined := drops[np.isfinite(drops)]):
            mean, low, high = float(defined.mean()), float(defined.min()), float(defined.max())
            columns.append(ColumnImportance(column=model.columns[place], mean=mean, low=low, high=high))
    if not columns:
        return None
    note = None
    if len(plan.columns) < len(model.columns):
        note = f"Of {len(model.columns):,} columns, the {len(plan.columns)} that predict best alone were measured."
    return Importance(
        metric=find_metric(plan.metric).name,
        columns=sorted(columns, key=lambda column: -column.mean),
        rows=sum(rows for _, rows in measured),
        shuffles=plan.shuffles,
        note=note,
    )
