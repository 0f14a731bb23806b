"""One model's run, from the outcomes of its tasks."""

from dataclasses import replace

import numpy as np
from msgspec.structs import replace as revise

from evalreport.metrics import choose_threshold, find_metric, point_value
from evalreport.models.estimators import memorises
from evalreport.models.fitting import Job
from evalreport.models.importance import summarise
from evalreport.models.layout import Layout
from evalreport.models.messages import Censor, as_text
from evalreport.models.preparation import Model
from evalreport.models.tasks import Outcome, Task
from evalreport.models.thresholds import DEFAULT_CUT, cut, describe, learns_from_truth
from evalreport.models.tuning import defined_mean
from evalreport.predictions import ModelRun, Output
from evalreport.results import LearningPoint

Done = list[tuple[Task, Outcome]]  # one model's tasks, fold after fold

NOT_CONVERGED = "The optimiser stopped before it converged."
MOST_CLASSES_NAMED = 10


def model_run(job: Job, done: Done, layout: Layout, censor: Censor) -> ModelRun:
    """The folds' outputs as one, with what was measured and said along the way."""
    first, outcomes = done[0][0], [outcome for _, outcome in done]
    model = job.models[first.model]
    output = layout.join([outcome.output for outcome in outcomes])
    converged = all(outcome.converged for outcome in outcomes)
    warnings = [
        *model.info.warnings,
        *([] if converged else [NOT_CONVERGED]),
        *dict.fromkeys(note for outcome in outcomes for note in outcome.notes),
        *_unseen_classes(job, model, done),
        *censor.warnings(text for outcome in outcomes for text in outcome.warnings),
    ]
    chosen = [as_text(outcome.chosen) for outcome in outcomes if outcome.chosen]
    threshold, decision = _decision(job, model, output, outcomes, layout)
    drops = [outcome.drops for outcome in outcomes if outcome.drops]
    return ModelRun(
        revise(model.info, warnings=warnings, chosen=chosen, decision=decision),
        output,
        threshold,
        training_score=defined_mean([outcome.training_score for outcome in outcomes]),
        importance=summarise(model, first.importance, drops) if first.importance else None,
        converged=converged,
        memorises=memorises(model.estimator),
    )


def learning_curve(job: Job, sizes: list[Done]) -> list[LearningPoint]:
    """A point for each size of training set, averaged over its folds."""
    metric, points = find_metric(job.metric), {}
    for done in sizes:
        rows = round(float(np.mean([len(task.fold.train) for task, _ in done])))
        tests = [point_value(metric, job.rows.sample.take(task.fold.test), outcome.output) for task, outcome in done]
        training = defined_mean([outcome.training_score for _, outcome in done])
        points[rows] = LearningPoint(rows=rows, training=training, test=defined_mean(tests))
    return [points[rows] for rows in sorted(points)]


def _decision(
    job: Job, model: Model, output: Output, outcomes: list[Outcome], layout: Layout
) -> tuple[float | None, str]:
    """The threshold to use from now on, and a sentence on how the labels were decided."""
    rule, sample = job.rule, layout.sample
    if rule is None or output.score is None or not model.is_trained:
        can_be_cut = output.is_probability and sample.n_classes == 2
        is_default_cut = can_be_cut and np.all(cut(output, DEFAULT_CUT, sample).predicted == output.predicted)
        return DEFAULT_CUT if is_default_cut else None, "The model's own predict method decides."
    sentence = describe(rule, ", inside the training rows of each fit" if learns_from_truth(rule) else "")
    if len(outcomes) == 1 and outcomes[0].threshold is not None:
        return outcomes[0].threshold, sentence
    return choose_threshold(rule, replace(sample, fold=None, repeats=1), output.score), sentence


def _unseen_classes(job: Job, model: Model, done: Done) -> list[str]:
    truth, count = job.rows.sample.truth, len(job.classes)
    is_unseen = np.zeros(count, dtype=bool)
    for task, _ in done:
        seen = np.bincount(truth[task.fold.train] if model.is_trained else model.classes, minlength=count)
        is_unseen |= (seen == 0) & (np.bincount(truth[task.fold.test], minlength=count) > 0)
    if not (names := [f'"{job.classes[code]}"' for code in np.flatnonzero(is_unseen)]):
        return []
    more = f" and {len(names) - MOST_CLASSES_NAMED:,} more" if len(names) > MOST_CLASSES_NAMED else ""
    listed = ", ".join(names[:MOST_CLASSES_NAMED]) + more
    return [f"It was tested on classes that its training rows lacked, and could not predict them: {listed}."]
