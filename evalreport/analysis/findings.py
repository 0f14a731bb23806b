"""What a reader should worry about. Each check is tuned to stay silent on sound work."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Literal

import numpy as np

from evalreport.analysis.study import Study
from evalreport.formats import listing, number, percent, plural, shorten, with_span
from evalreport.metrics import estimate
from evalreport.results import BASELINE, Finding, Results, Slice

Severity = Literal["critical", "warning", "note"]
Alarms = Iterator[tuple[Severity, str, str | None]]  # with the sentence, and the model that it is about


@dataclass(frozen=True)
class Check:
    """A kind of finding."""

    meaning: str
    advice: str
    run: Callable[[Study, Results], Alarms]


def findings(study: Study, results: Results) -> list[Finding]:
    """Worst first."""
    found = [
        Finding(code=code, severity=severity, message=message, advice=check.advice, model=model)
        for code, check in FINDINGS.items()
        for severity, message, model in check.run(study, results)
    ]
    return sorted(found, key=lambda finding: ["critical", "warning", "note"].index(finding.severity))


def _columns(names: list[str]) -> str:
    return f"The column{'s' * (len(names) > 1)} {listing([f'“{shorten(name)}”' for name in names])}"


def _matters(results: Results, model: str, severity: Severity = "warning") -> Severity:
    """A fault of the model that would be chosen counts for more than one of a runner-up."""
    return severity if model == results.leaderboard[0] else "warning" if severity == "critical" else "note"


def _beats_baseline(results: Results, model: str) -> list[str]:
    return [c.metric for c in results.comparisons if (c.a, c.b, c.ahead) == (model, BASELINE, model)]


def _leakage(study: Study, results: Results) -> Alarms:
    if leaks := study.predictions.leaks:
        verb = "each predict" if len(leaks) > 1 else "alone predicts"
        yield "critical", f"{_columns(leaks)} {verb} {results.data.target} almost perfectly.", None


def _reversed_score(study: Study, results: Results) -> Alarms:
    for model in results.leaderboard:
        if results.models[model].kind == "trained":
            continue  # it was given its scores' meaning by us, so below 0.5 is chance
        auc = study.estimate("roc_auc", model)
        if auc.high is not None and auc.high < 0.5:
            figures = f"its ROC AUC is {with_span(auc.value, auc)}, and chance gives 0.5"
            yield "critical", f"{shorten(model)} ranks the rows backwards: {figures}.", model


def _no_better_than_baseline(study: Study, results: Results) -> Alarms:
    metric, baseline = study.leading, estimate(study.leading, study.scored[BASELINE])
    for model in results.leaderboard:
        own, beats = estimate(metric, study.scored[model]), _beats_baseline(results, model)
        if metric.name in beats or own.value is None or baseline.value is None:
            continue
        message = (
            f"{shorten(model)} is not shown to beat the no-skill baseline: its "
            f"{results.metric_info[metric.name].title} is {with_span(own.value, own)} against {number(baseline.value)}."
        )
        if beats:
            message += f" It does beat it on {listing([results.metric_info[name].title for name in beats])}."
        yield _matters(results, model, "warning" if beats else "critical"), message, model


def _duplicate_rows(study: Study, results: Results) -> Alarms:
    count = study.predictions.duplicates
    if count >= max(2, 0.01 * results.rows):
        share = percent(count / results.rows)
        message = f"{count:,} of the test rows ({share}) also occur among the training rows, which flatters the scores."
        yield "critical" if count >= 0.2 * results.rows else "warning", message, None


def _identifier_feature(study: Study, results: Results) -> Alarms:
    names = [column.name for column in results.data.columns if column.identifier and not column.left_out]
    if names and any(model.kind == "trained" for model in results.models.values()):
        look = "look like identifiers, and were" if len(names) > 1 else "looks like an identifier, and was"
        yield "warning", f"{_columns(names)} {look} used for training.", None


def _overfitting(study: Study, results: Results) -> Alarms:
    metric, baseline = study.leading, estimate(study.leading, study.scored[BASELINE]).value
    for model, training in results.training_scores.items():
        test = estimate(metric, study.scored[model])
        if test.value is None or test.low is None or test.high is None or baseline is None:
            continue
        trained, held, none = (study.merit(metric, value) for value in (training, test.value, baseline))
        beyond_noise = trained > max(study.merit(metric, test.low), study.merit(metric, test.high))
        lost_much = trained - held > max(0.05, 0.25 * (trained - none))
        excused = study.predictions.models[model].memorises and _beats_baseline(results, model)
        if beyond_noise and lost_much and trained > none and not excused:
            message = (
                f"{shorten(model)} has learnt its training rows rather than the pattern: its "
                f"{results.metric_info[metric.name].title} is {number(training)} on them and "
                f"{number(test.value)} on new rows."
            )
            yield _matters(results, model), message, model


def _not_converged(study: Study, results: Results) -> Alarms:
    for model, run in study.predictions.models.items():
        if not run.converged:
            yield (
                "warning",
                f"{shorten(model)} stopped training before it converged, so it may score less than it could.",
                model,
            )


def _miscalibrated(study: Study, results: Results) -> Alarms:
    for model in results.leaderboard:
        if not study.scored[model].output.is_probability:
            continue
        ece, shift = study.estimate("ece", model), study.estimate("calibration_intercept", model)
        if (ece.low or 0) > 0.05:
            fault = f"off by {with_span(ece.value, ece)} on average"
        elif results.positive is not None and max(shift.low or 0, -(shift.high or 0)) > 0.5:  # rare events
            way = "low" if (shift.value or 0) > 0 else "high"
            fault = f"too {way}: the calibration intercept is {with_span(shift.value, shift)}"
        else:
            continue
        yield _matters(results, model), f"The probabilities of {shorten(model)} are {fault}.", model


def _weak_slice(study: Study, results: Results) -> Alarms:
    """One finding for a column, about the best model that has a weak value in it."""
    name = study.leading.name
    values = {(row.model, row.slice): row.value for row in results.metrics if row.metric == name and row.label is None}
    for slicing in results.slices:
        for model in results.leaderboard:
            weak = [Slice(slicing.column, value.value) for value in slicing.values if model in value.weak]
            if weak and (overall := values[model, None]) is not None:
                where = listing([f"“{shorten(part.value)}” ({number(values[model, part])})" for part in weak])
                message = (
                    f"The {results.metric_info[name].title} of {shorten(model)} is {number(overall)} overall, but "
                    f"worse where {shorten(slicing.column)} is {where}."
                )
                yield _matters(results, model), message, model
                break


def _few_rows(study: Study, results: Results) -> Alarms:
    support = sorted(zip(results.support, results.classes, strict=True))
    rare = [f"“{shorten(results.labels.get(label, label))}” ({rows})" for rows, label in support if rows < 10]
    groups = study.predictions.sample.group
    if results.rows < 50:
        yield "warning", f"The test set has only {plural(results.rows, 'row')}, so the intervals are wide.", None
    elif rare:
        yield "warning", f"There are fewer than 10 test rows of {listing(rare)}, too few to judge by.", None
    elif groups is not None and (count := np.count_nonzero(np.bincount(groups))) < 10:
        yield "warning", f"The test rows come from only {count} of the groups, so the intervals are wide.", None


def _rows_dropped(study: Study, results: Results) -> Alarms:
    if dropped := {reason: count for reason, count in results.data.dropped.items() if count}:
        count = sum(dropped.values())
        share = count / (count + results.data.rows)
        reasons = listing([f"{rows:,} with {reason}" for reason, rows in dropped.items()])
        message = f"{plural(count, 'row')} ({percent(share)}) {'was' if count == 1 else 'were'} left out: {reasons}."
        yield "warning" if share >= 0.05 else "note", message, None


FINDINGS = {
    "leakage": Check(
        "One feature alone predicts the target almost perfectly.",
        "If it is not known at the time of prediction, list it under dataset.exclude and run again.",
        _leakage,
    ),
    "reversed_score": Check(
        "The whole interval of a stored or fitted model's ROC AUC lies below 0.5.",
        "Check dataset.positive, and that a higher score means that class. Scores are never flipped for you.",
        _reversed_score,
    ),
    "no_better_than_baseline": Check(
        "The paired test does not put a model ahead of the no-skill baseline on the leading metric.",
        "Do not rely on it yet. Try more rows, better features or another threshold.",
        _no_better_than_baseline,
    ),
    "duplicate_rows": Check(
        "At least 1% of the test rows also occur among their training rows.",
        "Remove the copies, or name the column that ties them together as dataset.group.",
        _duplicate_rows,
    ),
    "identifier_feature": Check(
        "A column that looks like an identifier is among the features.",
        "Take it out of dataset.features: a model can memorise it, and it says nothing about new rows.",
        _identifier_feature,
    ),
    "overfitting": Check(
        "Over a quarter of a model's training lead on the baseline is gone on new rows. Tree ensembles and nearest "
        "neighbours, which fit their training rows by design, are named only if they do not beat the baseline.",
        "Make the model simpler, regularise it or give it more rows. The test scores shown are still honest.",
        _overfitting,
    ),
    "not_converged": Check(
        "An estimator warned that it had not converged.",
        "Raise max_iter in the model's params, or leave preprocessing on so that the features are scaled.",
        _not_converged,
    ),
    "weak_slice": Check(
        "The leading metric is clearly worse in a slice than elsewhere, after adjusting for the number of slices.",
        "Trust the model less there, or collect more rows of that kind.",
        _weak_slice,
    ),
    "miscalibrated": Check(
        "The calibration error is surely above 0.05 or, for two classes, the intercept surely beyond ±0.5.",
        "Use them to rank, not as chances, or recalibrate the model first.",
        _miscalibrated,
    ),
    "few_rows": Check(
        "There are fewer than 50 test rows, 10 of some class, or 10 groups.",
        "Decide from the intervals, not the estimates. Only more test rows will narrow them.",
        _few_rows,
    ),
    "rows_dropped": Check(
        "Rows of the data were left out. From 5% of the rows it is a warning.",
        "Check that these rows are like the others; if not, the scores do not speak for them.",
        _rows_dropped,
    ),
}
