"""Checks of what each model did."""

from evalreport.analysis.findings.alarms import Alarms, Severity
from evalreport.analysis.study import Study
from evalreport.formats import listing, number, percent, shorten, with_span
from evalreport.metrics import estimate
from evalreport.metrics.calibration import expected_positives
from evalreport.results import BASELINE, Results, Slice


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


def seen_in_training(study: Study, results: Results) -> Alarms:
    for model, info in results.models.items():
        if info.fitted_on_as_many_rows:
            message = f"{shorten(model)} was fitted on exactly as many rows as this data has: {results.data.rows:,}."
            yield _matters(results, model, "critical"), message, model


def reversed_score(study: Study, results: Results) -> Alarms:
    for model in results.leaderboard:
        if results.models[model].kind == "trained":
            continue  # its scores cannot have been mixed up, so below 0.5 is chance
        auc = study.estimate("roc_auc", model)
        if auc.high is not None and auc.high < 0.5:
            figures = f"its ROC AUC is {with_span(auc.value, auc)}, and chance gives 0.5"
            yield "critical", f"{shorten(model)} ranks the rows backwards: {figures}.", model


def no_better_than_baseline(study: Study, results: Results) -> Alarms:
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


def undefined_metric(study: Study, results: Results) -> Alarms:
    if (own := estimate(study.leading, study.scored[results.leaderboard[0]])).value is None:
        yield "warning", f"No model has a {results.metric_info[study.leading.name].title}. {own.reason}", None


def threshold_missed(study: Study, results: Results) -> Alarms:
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


def overfitting(study: Study, results: Results) -> Alarms:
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


def not_converged(study: Study, results: Results) -> Alarms:
    for model, run in study.predictions.models.items():
        if not run.converged:
            yield (
                "warning",
                f"{shorten(model)} stopped training before it converged, so it may score less than it could.",
                model,
            )


def miscalibrated(study: Study, results: Results) -> Alarms:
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


def weak_slice(study: Study, results: Results) -> Alarms:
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
