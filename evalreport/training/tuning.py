"""Parameters and thresholds, chosen inside the training rows."""

from typing import Any

import numpy as np

from evalreport.core.errors import EvalReportError, ModelError
from evalreport.core.rows import Output
from evalreport.stats.measure import defined_mean
from evalreport.training.estimators.prepared import PreparedModel
from evalreport.training.fitting import TrainingSet, Workload, transformed
from evalreport.training.splitting.folds import Fold, Subset

ENOUGH_OF_EACH_STRATUM = 500  # once this many rows have been held out, further inner fits add little


def tune(work: Workload, model: PreparedModel, rows: Subset) -> tuple[dict[str, Any], float | None, list[str]]:
    """The best candidate of the model's search, the threshold if the truth decides it, and notes for the report."""
    task, decisions = work.task, work.decisions
    wants_threshold = decisions.learns(model.adapter.abilities)
    if len(model.candidates) < 2 and not wants_threshold:
        return next(iter(model.candidates), {}), None, []
    folds = _inner_folds(work, rows)
    metric, samples = task.metric(work.usable_metric(model)), [work.rows.sample.take(fold.test) for fold in folds]
    held_out = work.rows.sample.take(np.concatenate([fold.test for fold in folds]))
    candidates = model.candidates or [{}]
    answered, failures = _held_out_answers(work, model, folds, candidates)
    best: tuple[float, dict[str, Any], float | None] | None = None
    for at, answers in answered.items():
        threshold = decisions.learn(held_out, Output.join(answers)) if wants_threshold else None
        pairs = zip(samples, answers, strict=True)
        mean = defined_mean(
            [task.value(metric, sample, decisions.apply(sample, it, threshold)) for sample, it in pairs]
        )
        merit = -np.inf if mean is None else metric.merit(mean)
        if best is None or merit > best[0]:
            best = merit, candidates[at], threshold
    if best is None:
        raise failures[0]
    notes = ["Some combinations of the search could not be fitted, and were passed over."] if failures else []
    if best[0] == -np.inf and model.candidates:
        notes.append("The leading metric was undefined inside the training rows, so the search kept its first values.")
    return best[1], best[2], notes


def _held_out_answers(
    work: Workload, model: PreparedModel, folds: list[Fold], candidates: list[dict[str, Any]]
) -> tuple[dict[int, list[Output]], list[Exception]]:
    """Each fold's answers, by the place of each candidate that could be fitted, and why the others could not."""
    answered: dict[int, list[Output]] = {at: [] for at in range(len(candidates))}
    failures = []
    for fold in folds:
        training = TrainingSet(work, model, work.rows.take(fold.train))
        held_out = transformed(model, training.preprocessing, work.inputs(model, fold.test))
        for at in list(answered):
            try:
                fit = training.fit(candidates[at])
                answered[at].append(fit.adapter.answer(fit.estimator, held_out.copy()))
            except EvalReportError:
                raise
            except Exception as error:  # some combinations in a grid are commonly invalid
                failures.append(error)
                del answered[at]
    return answered, failures


def _inner_folds(work: Workload, rows: Subset) -> list[Fold]:
    strata, count, task = work.rows.sample.strata, rows.sample.n_strata, work.task
    totals = np.bincount(rows.sample.strata, minlength=count)
    folds, held_out = [], np.zeros(count, dtype=int)
    for fold in rows.inner_folds(work.seed):
        if np.ptp(strata[fold.train]) > 0 and held_out[totals > 0].min() < ENOUGH_OF_EACH_STRATUM:
            folds.append(fold)
            held_out += np.bincount(strata[fold.test], minlength=count)
    if np.count_nonzero(held_out) < 2:
        rarest = np.where(totals > 0, totals, np.inf).argmin()
        raise ModelError(
            f"the {totals[rarest]:,} training rows of {task.stratum(rarest)} cannot be split again to choose "
            "parameters or a threshold. Give fixed values, or more rows."
        )
    return folds
