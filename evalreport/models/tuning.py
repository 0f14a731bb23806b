"""Parameters and thresholds, chosen inside the training rows."""

from typing import Any

import numpy as np

from evalreport.errors import EvalReportError, ModelError
from evalreport.metrics import choose_threshold, find_metric, point_value
from evalreport.models.fitting import Fit, Job, fit_model
from evalreport.models.preparation import Model
from evalreport.models.splits import Fold, Rows
from evalreport.models.thresholds import cut, learns_from_truth
from evalreport.predictions import MetricSpec, Output, Sample

ENOUGH_OF_EACH_CLASS = 500  # once this many rows have been held out, further inner fits add little


def usable_metric(metric: MetricSpec, model: Model) -> MetricSpec:
    """The leading metric or, for a model that cannot give it, the nearest that it can."""
    if find_metric(metric).needs in model.abilities:
        return metric
    return "roc_auc" if "scores" in model.abilities else "accuracy"


def tune(job: Job, model: Model, rows: Rows) -> tuple[dict[str, Any], float | None, list[str]]:
    """The best candidate of the model's search, the threshold if the truth decides it, and notes for the report."""
    wants_threshold = job.rule is not None and learns_from_truth(job.rule) and "scores" in model.abilities
    if len(model.candidates) < 2 and not wants_threshold:
        return next(iter(model.candidates), {}), None, []
    folds = _inner_folds(job, rows)
    metric = find_metric(usable_metric(job.metric, model))
    best: tuple[float, dict[str, Any], float | None] | None = None
    failures = []
    for candidate in model.candidates or [{}]:
        try:
            answers = [_held_out(job, model, fold, candidate) for fold in folds]
        except EvalReportError:
            raise
        except Exception as error:  # some combinations in a grid are commonly invalid
            failures.append(error)
            continue
        threshold = _threshold(job, folds, answers) if wants_threshold else None
        samples = [job.rows.sample.take(fold.test) for fold in folds]
        values = [
            point_value(metric, sample, decide(job, sample, answer, threshold))
            for sample, answer in zip(samples, answers, strict=True)
        ]
        mean = defined_mean(values)
        merit = -np.inf if mean is None else metric.info(len(job.classes)).merit(mean)
        if best is None or merit > best[0]:
            best = merit, candidate, threshold
    if best is None:
        raise failures[0]
    notes = ["Some combinations of the search could not be fitted, and were passed over."] if failures else []
    if best[0] == -np.inf and model.candidates:
        notes.append("The leading metric was undefined inside the training rows, so the search kept its first values.")
    return best[1], best[2], notes


def decide(job: Job, sample: Sample, output: Output, threshold: float | None) -> Output:
    """The output under the config's threshold. A rule that needs no tuning is applied to the rows themselves."""
    if job.rule is None or output.score is None:
        return output
    return cut(output, choose_threshold(job.rule, sample, output.score) if threshold is None else threshold, sample)


def score_on(fit: Fit, rows: Rows, threshold: float | None) -> float:
    """The leading metric on some rows, or NaN."""
    answer = decide(fit.job, rows.sample, fit.answer(fit.matrix(rows.index)), threshold)
    return point_value(find_metric(fit.job.metric), rows.sample, answer)


def defined_mean(values: list[float]) -> float | None:
    """The mean of the values that are defined, if any are."""
    defined = [value for value in values if np.isfinite(value)]
    return float(np.mean(defined)) if defined else None


def _inner_folds(job: Job, rows: Rows) -> list[Fold]:
    truth, count = job.rows.sample.truth, len(job.classes)
    totals = np.bincount(rows.sample.truth, minlength=count)
    folds, held_out = [], np.zeros(count, dtype=int)
    for fold in rows.inner_folds(job.seed):
        if np.ptp(truth[fold.train]) > 0 and held_out[totals > 0].min() < ENOUGH_OF_EACH_CLASS:
            folds.append(fold)
            held_out += np.bincount(truth[fold.test], minlength=count)
    if np.count_nonzero(held_out) < 2:
        rarest = np.where(totals > 0, totals, np.inf).argmin()
        raise ModelError(
            f'the {totals[rarest]:,} training rows of class "{job.classes[rarest]}" cannot be split again to choose '
            "parameters or a threshold. Give fixed values, or more rows."
        )
    return folds


def _held_out(job: Job, model: Model, fold: Fold, candidate: dict[str, Any]) -> Output:
    fit = fit_model(job, model, job.rows.take(fold.train), candidate)
    return fit.answer(fit.matrix(fold.test))


def _threshold(job: Job, folds: list[Fold], answers: list[Output]) -> float:
    assert job.rule is not None
    sample = job.rows.sample.take(np.concatenate([fold.test for fold in folds]))
    scores = np.concatenate([answer.score for answer in answers if answer.score is not None])
    return choose_threshold(job.rule, sample, scores)
