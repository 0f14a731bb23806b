"""What a reader should worry about. Each check is tuned to stay silent on sound work."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Literal

import numpy as np

from evalreport.analysis.study import Study
from evalreport.formats import listing, number, percent, plural, shorten, with_span
from evalreport.metrics import estimate
from evalreport.metrics.calibration import expected_positives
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


def _skill(study: Study, model: str) -> tuple[bool, str]:
    """Whether a model surely does better than chance, and the figures. Beating the baseline on F1 would not show it."""
    chances = [("roc_auc", "ROC AUC", 0.5), ("mcc", "MCC", 0.0)]
    found = [(study.estimate(name, model), title, chance) for name, title, chance in chances]
    figures = [
        f"its {title} is {with_span(e.value, e)}, and chance gives {chance:g}"
        for e, title, chance in found
        if e.low is not None
    ]
    return any(e.low is not None and e.low > chance for e, _, chance in found), "".join(figures[:1])


def _leakage(study: Study, results: Results) -> Alarms:
    if leaks := study.predictions.leaks:
        verb = "each predict" if len(leaks) > 1 else "alone predicts"
        yield "critical", f"{_columns(leaks)} {verb} {results.data.target} almost perfectly.", None


def _seen_in_training(study: Study, results: Results) -> Alarms:
    for model, info in results.models.items():
        if info.fitted_on_as_many_rows:
            message = f"{shorten(model)} was fitted on exactly as many rows as this data has: {results.data.rows:,}."
            yield _matters(results, model, "critical"), message, model


def _reversed_score(study: Study, results: Results) -> Alarms:
    for model in results.leaderboard:
        if results.models[model].kind == "trained":
            continue  # its scores cannot have been mixed up, so below 0.5 is chance
        auc = study.estimate("roc_auc", model)
        if auc.high is not None and auc.high < 0.5:
            figures = f"its ROC AUC is {with_span(auc.value, auc)}, and chance gives 0.5"
            yield "critical", f"{shorten(model)} ranks the rows backwards: {figures}.", model


def _no_better_than_baseline(study: Study, results: Results) -> Alarms:
    metric, baseline = study.leading, estimate(study.leading, study.scored[BASELINE]).value
    ahead = {pair.ahead for pair in results.comparisons if (pair.b, pair.metric) == (BASELINE, metric.name)}
    for model in results.leaderboard:
        own, (has_skill, figures) = estimate(metric, study.scored[model]), _skill(study, model)
        if figures and not has_skill:
            message = f"{shorten(model)} is not shown to do better than chance: {figures}."
            yield _matters(results, model, "critical"), message, model
        elif baseline is not None and own.value is not None and model not in ahead:
            worst = min(study.merit(metric, end) for end in (own.low, own.value, own.high) if end is not None)
            if worst <= study.merit(metric, baseline):
                message = (
                    f"{shorten(model)} has some skill, but is not shown to beat the no-skill baseline on "
                    f"{results.metric_info[metric.name].title}: {with_span(own.value, own)} against {number(baseline)}."
                )
                yield _matters(results, model), message, model


def _undefined_metric(study: Study, results: Results) -> Alarms:
    if (own := estimate(study.leading, study.scored[results.leaderboard[0]])).value is None:
        yield "warning", f"No model has a {results.metric_info[study.leading.name].title}. {own.reason}", None


def _threshold_missed(study: Study, results: Results) -> Alarms:
    if (rule := study.config.threshold) is None:
        return
    for model in results.thresholds:
        flagged, fault = study.estimate("selection_rate", model).value or 0.0, None
        for name in rule.given("recall", "precision"):
            if (reached := study.estimate(name, model)).high is not None and reached.high < getattr(rule, name):
                fault = (
                    f"gives a {name} of {percent(reached.value)}, short of the {percent(getattr(rule, name))} asked for"
                )
        if rule.top is not None and abs(flagged - rule.top) > 0.25 * rule.top + 2 * (rule.top / results.rows) ** 0.5:
            fault = f"flags {percent(flagged)} of the rows, not {percent(rule.top)}, because scores tie"
        elif flagged in (0, 1) and rule.top is None:
            fault = f"flags {'every' if flagged else 'no'} row"
        if fault:
            yield _matters(results, model), f"The threshold of {shorten(model)} {fault}.", model


def _duplicate_rows(study: Study, results: Results) -> Alarms:
    count = study.predictions.duplicates
    if count >= max(5, 0.01 * results.rows):
        share = percent(count / results.rows)
        message = f"{count:,} of the test rows ({share}) also occur among the training rows, which flatters the scores."
        yield "critical" if count >= 0.2 * results.rows else "warning", message, None


def _identifier_feature(study: Study, results: Results) -> Alarms:
    names = [column.name for column in results.data.columns if column.identifier and not column.left_out]
    if names and _has_trained(results):
        look = "look like identifiers, and were" if len(names) > 1 else "looks like an identifier, and was"
        yield "warning", f"{_columns(names)} {look} used for training.", None


def _ungrouped_rows(study: Study, results: Results) -> Alarms:
    names = [column.name for column in results.data.columns if column.repeats]
    if names and results.data.group is None and results.data.time is None and _has_trained(results):
        message = f"Rows that share a value of “{shorten(names[0])}” can fall on both sides of the split."
        yield "warning", f"{message} That flatters a model that is meant for new ones.", None


def _has_trained(results: Results) -> bool:
    return any(model.kind == "trained" for model in results.models.values())


def _overfitting(study: Study, results: Results) -> Alarms:
    metric, baseline = study.leading, estimate(study.leading, study.scored[BASELINE]).value
    for model, training in results.training_scores.items():
        test = estimate(metric, study.scored[model])
        if test.value is None or test.low is None or test.high is None or baseline is None:
            continue
        trained, held, none = (study.merit(metric, value) for value in (training, test.value, baseline))
        beyond_noise = trained > max(study.merit(metric, test.low), study.merit(metric, test.high))
        lost_much = trained - held > max(0.05, 0.25 * (trained - none))
        excused = study.predictions.models[model].memorises and _skill(study, model)[0]
        if beyond_noise and lost_much and trained > none and not excused:
            message = (
                f"{shorten(model)} does much better on its training rows than on new ones: its "
                f"{results.metric_info[metric.name].title} is {number(training)} against {number(test.value)}."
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
        if fault := _calibration_fault(study, model):
            yield _matters(results, model), f"The probabilities of {shorten(model)} are {fault}.", model


def _calibration_fault(study: Study, model: str) -> str | None:
    ece, scored = study.estimate("ece", model), study.scored[model]
    if (ece.low or 0) > 0.05:
        return f"off by {with_span(ece.value, ece)} on average"
    if not scored.is_binary:
        return None
    # Probabilities of a rare event can be several times too large, and yet off by little.
    shift, r = study.estimate("calibration_intercept", model), scored.ranking
    if max(shift.low or 0, -(shift.high or 0)) < 0.5:
        return None
    promised, observed = expected_positives(r) / r.weight, r.positives / r.weight
    if abs(promised - observed) < 0.25 * min(observed, 1 - observed):
        return None
    way = "low" if promised < observed else "high"
    return f"too {way}: they promise {percent(promised)} positives, and {percent(observed)} of the rows are"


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
    "seen_in_training": Check(
        "A fitted model records that it was fitted on exactly as many rows as it is scored on.",
        "If they are the same rows, its scores mean nothing. Score it on rows that it has not seen.",
        _seen_in_training,
    ),
    "reversed_score": Check(
        "The whole interval of a stored or fitted model's ROC AUC lies below 0.5.",
        "Check dataset.positive, and that a higher score means that class. Scores are never flipped for you.",
        _reversed_score,
    ),
    "no_better_than_baseline": Check(
        "The intervals of a model's ROC AUC and MCC both reach chance; or it has skill, but neither the paired test "
        "nor its interval puts it ahead of the baseline on the leading metric.",
        "Do not rely on it yet. Try more rows, better features or another threshold.",
        _no_better_than_baseline,
    ),
    "duplicate_rows": Check(
        "At least five, and 1%, of the test rows also occur among their training rows.",
        "Remove the copies, or name the column that ties them together as dataset.group.",
        _duplicate_rows,
    ),
    "ungrouped_rows": Check(
        "An identifier, such as a customer's, is shared by several rows, and the split does not keep them together.",
        "Name that column as dataset.group, and run again.",
        _ungrouped_rows,
    ),
    "identifier_feature": Check(
        "A column that looks like an identifier is among the features.",
        "Take it out of dataset.features: a model can memorise it, and it says nothing about new rows.",
        _identifier_feature,
    ),
    "undefined_metric": Check(
        "The leading metric is undefined for every model.",
        "List first a metric that the models can give.",
        _undefined_metric,
    ),
    "threshold_missed": Check(
        "The threshold flags every row or none, or falls clearly short of its aim.",
        "Check it against the scale of the scores. The aim may be out of this model's reach.",
        _threshold_missed,
    ),
    "overfitting": Check(
        "Over a quarter of a model's training lead on the baseline is gone on new rows. Tree ensembles and nearest "
        "neighbours, which fit their training rows by design, are named only if they do no better than chance.",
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
