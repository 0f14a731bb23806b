"""The mean answer for held-out rows, with one column at a time set to each value of its grid.

Which columns matter most is known only after the last fold, so all that importance measures are tried.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from evalreport.analyses.dependence import AnswerScale, ColumnDependence, Dependence, MeanAnswer
from evalreport.analyses.dependence.grids import ValueGrid, grid_of
from evalreport.analyses.importance.probe import MOST_FOLDS, affordable_rows, measured_columns
from evalreport.analyses.interventions import REFUSED, TEXT, UNUSED, batches, survey, with_values
from evalreport.core.round_numbers import rounded
from evalreport.core.rows import Codes, Floats, Output
from evalreport.training.estimators.prepared import PreparedModel
from evalreport.training.probes import Probe, Trial
from evalreport.training.splitting.folds import Fold
from evalreport.training.trainer import Trainer

TIMES_IMPORTANCE = 5  # its budget of rows predicted; a model that reads text gets only what importance does
FEWEST_AVERAGED = 200  # rows, over all folds
MOST_AVERAGED = 5000
MOST_PARTS = 6
LABELS_ONLY = "labels only, and no number to average"

# The mean answers by column, as (values, parts), or None where the model failed; the rows; the fold's weight.
FoldMeans = tuple[dict[str, Floats | None], int, float]


def plan(trainer: Trainer, model: PreparedModel, folds: list[Fold]) -> Probe | None:
    """Share the budget among the values of all columns."""
    if not model.columns:
        return None
    task, surveyed = trainer.dataset.task, survey(trainer, model, measured_columns(trainer, model))
    found = {name: it if isinstance(it, str) else grid_of(it) for name, it in surveyed.items()}
    grids = {name: it for name, it in found.items() if isinstance(it, ValueGrid)}
    omitted = {name: it for name, it in found.items() if isinstance(it, str)}
    budget = affordable_rows(trainer, model) * (1 if TEXT in omitted.values() else TIMES_IMPORTANCE)
    rows = budget // max(sum(len(grid.values) for grid in grids.values()), 1)
    folds, rows = folds[:MOST_FOLDS], min(max(rows, FEWEST_AVERAGED), MOST_AVERAGED)
    scale: AnswerScale = (
        "probability" if model.can_give("probabilities") else "score" if model.can_give("scores") else "prediction"
    )
    labels = list(task.classes if task.positive is None else [task.classes[task.positive]])
    return Sweeping(range(len(folds)), grids, omitted, rows // len(folds), scale, labels)


@dataclass(frozen=True)
class Sweeping(Probe):
    """What to try for one model."""

    grids: dict[str, ValueGrid]
    omitted: dict[str, str]
    rows: int  # at most, in each fold
    scale: AnswerScale
    labels: list[str]  # of the columns of its answers; none if the task has no parts

    def measure(self, trial: Trial) -> FoldMeans | None:
        """None for a model whose answers are not numbers."""
        if (answers := _numbers_in(trial.output)) is None:
            return None
        weight = np.ones(len(answers)) if trial.test.sample.weight is None else trial.test.sample.weight
        rows, total = trial.test.index, float(weight.sum())
        if len(rows) > self.rows:
            rows, weight = rows[_representative(answers, weight, self.rows, trial.random())], np.ones(self.rows)
        inputs, means = trial.work.inputs(trial.fit.model, rows), dict[str, Floats | None]()
        for name in self.grids:
            try:
                means[name] = self._sweep(trial, inputs, weight, name)
            except MemoryError:
                raise
            except Exception:  # as an encoder does for a value that it has not seen
                means[name] = None
        return means, len(rows), total

    def _sweep(self, trial: Trial, inputs: pd.DataFrame, weight: Floats, name: str) -> Floats:
        grid, means = self.grids[name], []
        for at in batches(inputs, [1] * len(grid.values)):
            copies = with_values(inputs, [(name, grid.cells_for(inputs[name], at))])
            answers = _numbers_in(trial.fit.answer(copies, None if self.scale == "prediction" else "scores"))
            assert answers is not None
            means.append(weight @ answers.reshape(at.stop - at.start, len(inputs), -1) / weight.sum())
        return np.concatenate(means)

    def summarise(self, measured: list[FoldMeans | None]) -> Dependence:
        """Every column that was tried, in the model's order."""
        if not (folds := [fold for fold in measured if fold]):
            return Dependence(reason=LABELS_ONLY)
        found = Dependence(
            scale=self.scale, omitted=dict(self.omitted), rows=sum(rows for _, rows, _ in folds), folds=len(folds)
        )
        for name, grid in self.grids.items():
            each = [mean for means, _, _ in folds if (mean := means[name]) is not None]
            if len(each) < len(folds) or all(np.allclose(it, it[0], rtol=1e-12, atol=0) for it in each):
                found.omitted[name] = REFUSED if len(each) < len(folds) else UNUSED
                continue
            answers = self._answers(np.array(each), [weight for *_, weight in folds])
            found.columns.append(
                ColumnDependence(
                    column=name, kind=grid.kind, values=grid.values, positions=grid.positions, answers=answers
                )
            )
        return found

    def _answers(self, by_fold: Floats, weights: list[float]) -> list[MeanAnswer]:
        mean = np.average(by_fold, axis=0, weights=weights)
        answers = []
        for part in np.sort(np.argsort(-np.ptp(mean, axis=0), kind="stable")[:MOST_PARTS]):
            one = MeanAnswer(label=self.labels[part] if self.labels else None, mean=rounded(mean[:, part], 6))
            if len(by_fold) > 1:
                one.low, one.high = (
                    rounded(by_fold[..., part].min(axis=0), 6),
                    rounded(by_fold[..., part].max(axis=0), 6),
                )
            answers.append(one)
        return answers


def _numbers_in(output: Output) -> Floats | None:
    """The answers that can be averaged, as (rows, parts)."""
    return next((part.reshape(len(part), -1) for part in output.arrays.values() if part.dtype.kind == "f"), None)


def _representative(answers: Floats, weight: Floats, count: int, rng: np.random.Generator) -> Codes:
    """A systematic sample in proportion to weight. Its frame is ordered by the answers, so it keeps their mean."""
    order = np.lexsort([rng.random(len(weight)), answers.max(axis=1), answers.argmax(axis=1)])
    return np.asarray(order[weight[order].cumsum().searchsorted((np.arange(count) + 0.5) * weight.sum() / count)])
