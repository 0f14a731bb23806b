"""Checks of probabilities."""

from evalreport.analyses.checks import Alarms, Check, of_model
from evalreport.analyses.context import Context
from evalreport.core.display import percent, shorten, with_span
from evalreport.results.envelope import Results
from evalreport.tallies.probability.calibration import expected_positives

FAIR_SLOPES = 0.8, 1.25


def miscalibrated(context: Context, results: Results) -> Alarms:
    for model in results.leaderboard:
        if context.scored[model].output.is_probability and (fault := _calibration_fault(context, results, model)):
            yield of_model(results, model, f"The probabilities of {shorten(model)} are {fault}.")


def _calibration_fault(context: Context, results: Results, model: str) -> str | None:
    ece, scored = context.estimate("ece", model), context.scored[model]
    if (ece.low or 0) > 0.05:
        return f"off by {with_span(ece.value, ece)} on average"
    if not scored.is_binary:
        return None
    # Probabilities of a rare event can be several times too large or too small, and yet off by little.
    shift, r = context.estimate("calibration_intercept", model), scored.ranking
    promised, observed = expected_positives(r) / r.weight, r.positives / r.weight
    is_shifted = max(shift.low or 0, -(shift.high or 0)) >= 0.5
    if is_shifted and abs(promised - observed) >= 0.25 * min(observed, 1 - observed):
        way = "low" if promised < observed else "high"
        found = f"{percent(observed)} of the {results.data.unit}s are"
        return f"too {way}: they promise {percent(promised)} positives, and {found}"
    slope = context.estimate("calibration_slope", model)
    if slope.low is None or slope.high is None or not (slope.high < FAIR_SLOPES[0] or slope.low > FAIR_SLOPES[1]):
        return None
    way = "extreme" if slope.high < 1 else "timid"
    return f"too {way}: their calibration slope, ideally 1, is {with_span(slope.value, slope)}"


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
        "Use them to rank, not as chances, or recalibrate the model first.",
        miscalibrated,
        _lacks_probabilities,
    ),
}
