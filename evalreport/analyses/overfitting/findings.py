"""Checks of training."""

from evalreport.analyses.checks import Alarm, Alarms, Check, against_chance, if_trained, lacks_training, of_model
from evalreport.analyses.context import Context
from evalreport.analyses.overfitting import TrainingScores
from evalreport.core.display import number, shorten
from evalreport.results.envelope import Results
from evalreport.results.estimates import BASELINE
from evalreport.stats.measure import estimate


def overfitting(context: Context, results: Results) -> Alarms:
    metric, baseline = context.leading, estimate(context.leading, context.scored[BASELINE]).value
    for model, training in results.of(TrainingScores).training_scores.items():
        test = estimate(metric, context.scored[model])
        if test.value is None or test.low is None or test.high is None or baseline is None:
            continue
        trained, held, none = (metric.merit(value) for value in (training, test.value, baseline))
        beyond_noise = trained > max(metric.merit(test.low), metric.merit(test.high))
        lost_much = trained - held > max(2.5 * metric.definition.smallest_gap(baseline), 0.25 * (trained - none))
        excused = _memorises(context, model) and against_chance(context, model)[0] == 1
        if beyond_noise and lost_much and trained > none and not excused:
            message = (
                f"{shorten(model)} does much better on its training rows than on new ones: its "
                f"{results.metric_info[metric.name].title} is {number(training)} against {number(test.value)}."
            )
            yield of_model(results, model, message)


def _memorises(context: Context, model: str) -> bool:
    from evalreport.training.estimators.inspection import memorises

    assert context.predictions.trainer is not None
    return memorises(context.predictions.trainer.models[model].estimator)


def not_converged(context: Context, results: Results) -> Alarms:
    for model, run in context.predictions.models.items():
        if not run.converged:
            message = f"{shorten(model)} stopped training before it converged, so it may score less than it could."
            yield Alarm("warning", message, model)


def _lacks_training_scores(context: Context) -> str | None:
    has_scores = bool(context.measured("overfitting"))
    return lacks_training(context) or (None if has_scores else "the leading metric is undefined on the training rows")


CHECKS = {
    "overfitting": Check(
        100,
        "overfitting",
        "Over a quarter of a model's training lead on the baseline is gone on new rows. Tree ensembles and nearest "
        "neighbours, which fit their training rows by design, are named only if they do no better than chance.",
        "Make the model simpler, regularise it or give it more rows. The test scores shown are still honest.",
        overfitting,
        _lacks_training_scores,
    ),
    "not_converged": Check(
        110,
        "unfinished training",
        "An estimator warned that it had not converged.",
        "Raise max_iter in the model's params, or leave preprocessing on so that the features are scaled.",
        not_converged,
        if_trained,
    ),
}
