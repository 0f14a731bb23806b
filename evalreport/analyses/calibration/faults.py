"""When probabilities count as miscalibrated."""

from evalreport.analyses.context import Context
from evalreport.core.display import percent, with_span
from evalreport.tallies.probability.ratio import promised_positives

FAIR_SLOPES = 0.8, 1.25


def calibration_fault(context: Context, model: str) -> str | None:
    """What is surely wrong with a model's probabilities, in words that follow "they are"."""
    ece, scored = context.estimate("ece", model), context.scored[model]
    if (ece.low or 0) > 0.05:
        return f"off by {with_span(ece.value, ece)} on average"
    if not scored.is_binary:
        return None
    # Probabilities of a rare event can be several times too large or too small, and yet off by little.
    shift, r = context.estimate("calibration_intercept", model), scored.ranking
    promised, observed = promised_positives(scored) / r.weight, r.positives / r.weight
    is_shifted = max(shift.low or 0, -(shift.high or 0)) >= 0.5
    if is_shifted and abs(promised - observed) >= 0.25 * min(observed, 1 - observed):
        way = "low" if promised < observed else "high"
        found = f"{percent(observed)} of the {context.dataset.info.unit}s are"
        return f"too {way}: they promise {percent(promised)} positives, and {found}"
    slope = context.estimate("calibration_slope", model)
    if slope.low is None or slope.high is None or not (slope.high < FAIR_SLOPES[0] or slope.low > FAIR_SLOPES[1]):
        return None
    way = "extreme" if slope.high < 1 else "timid"
    return f"too {way}: their calibration slope, ideally 1, is {with_span(slope.value, slope)}"
