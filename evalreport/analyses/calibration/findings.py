"""Checks of probabilities."""

from evalreport.analyses.calibration.faults import calibration_fault
from evalreport.analyses.calibration.remedy import is_recalibrated, remedy_for
from evalreport.analyses.checks import Alarms, Check, of_model
from evalreport.analyses.context import Context
from evalreport.core.display import number, shorten
from evalreport.results.envelope import Results


def miscalibrated(context: Context, results: Results) -> Alarms:
    for model in results.leaderboard:
        if context.scored[model].output.is_probability and (fault := calibration_fault(context, model)):
            alarm = of_model(results, model, f"The probabilities of {shorten(model)} are {fault}.")
            yield alarm._replace(advice=_advice(context, model))


def _advice(context: Context, model: str) -> str | None:
    if is_recalibrated(context, model):
        return "It is calibrated already, and that did not mend it. Use them to rank, not as chances."
    if (remedy := remedy_for(context, model)) is None:
        return None
    if not remedy.helps:
        return "Use them to rank, not as chances. These rows do not show that calibrate would help."
    before, after = (number(value, remedy.ends) for value in remedy.brier)
    return f"Give it calibrate: {remedy.method}, which would take its Brier score from {before} to about {after}."


def _lacks_probabilities(context: Context) -> str | None:
    return (
        None if any(s.output.is_probability for s in context.contestants.values()) else "no model gives probabilities"
    )


CHECKS = {
    "miscalibrated": Check(
        150,
        "miscalibration",
        "The calibration error is surely above 0.05 or, for two classes, the intercept is surely beyond ±0.5 or the "
        "slope surely outside 0.8 to 1.25.",
        "Use them to rank, not as chances, or give the model calibrate: sigmoid or isotonic.",
        miscalibrated,
        _lacks_probabilities,
    ),
}
