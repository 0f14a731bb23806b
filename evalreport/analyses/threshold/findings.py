"""Checks of the threshold in use."""

from evalreport.analyses.checks import IRRELEVANT, Alarms, Check, of_model
from evalreport.analyses.context import Context
from evalreport.config.threshold import RATES, ThresholdConfig
from evalreport.core.display import percent, shorten
from evalreport.results.envelope import Results


def threshold_missed(context: Context, results: Results) -> Alarms:
    if (rule := context.config.threshold) is None:
        return
    budget, rows = rule.share(results.rows), f"{results.data.unit}s"
    for model in context.contestants:
        flagged, name = context.estimate("selection_rate", model).value or 0.0, shorten(model)
        slack = 0.25 * budget + 2 * (budget / results.rows) ** 0.5 if budget else 0.0
        if model not in results.thresholds:
            if budget and flagged > budget + slack:
                over = f"{percent(flagged)} of the {rows}, past the budget of {percent(budget)}"
                alarm = of_model(results, model, f"{name} gives only labels, which flag {over}.")
                yield alarm._replace(advice="Give its scores too, so that every model keeps to the same budget.")
        elif rule.sure and (message := _unsure(context, results, model, rule)):
            yield of_model(results, model, message)._replace(advice="Aim lower, add rows, or remove sure.")
        elif budget and (abs(flagged - budget) > slack or (rule.count and not flagged)):
            fault = f"flags {percent(flagged)} of the {rows}, not {percent(budget)}, because scores tie"
            yield of_model(results, model, f"The threshold of {name} {fault}.")
        elif flagged in (0, 1) and not budget:
            yield of_model(results, model, f"The threshold of {name} flags {'every' if flagged else 'no'} row.")
        elif rule.aim in RATES:
            reached, aim = context.estimate(rule.aim, model), getattr(rule, rule.aim)
            if reached.high is not None and reached.high < aim:
                fault = f"gives a {rule.aim} of {percent(reached.value)}, short of the {percent(aim)} asked for"
                yield of_model(results, model, f"The threshold of {name} {fault}.")


def _unsure(context: Context, results: Results, model: str, rule: ThresholdConfig) -> str | None:
    """Where no cut-off was sure, the threshold lies beyond every score: the final one, or those of some parts."""
    scored, is_recall = context.scored[model], rule.aim == "recall"
    is_flagged, threshold = scored.predicted == scored.sample.positive, results.thresholds[model]
    opening = f"too few for {shorten(model)} to be sure of a {rule.aim} of {percent(getattr(rule, rule.aim))}"
    tied = ", or too many of them tie at its lowest score" if scored.ranking.positive[-1] else ""
    short = tied if is_recall else ", or its precision is too low"
    if threshold <= scored.ranking.score[-1] if is_recall else threshold > scored.ranking.score[0]:
        return f"The rows are {opening}{short}, so its threshold flags {'every' if is_recall else 'no'} row."
    # The part that chooses is smaller than the whole, so it can fail where the whole does not.
    if is_flagged.all() if is_recall else not is_flagged.any():
        return (
            f"The rows that choose a threshold for scoring are {opening}{short}, so its figures are those of flagging "
            f"{'every' if is_recall else 'no'} row. Its final threshold, from all the rows, is sure."
        )
    return None


def _lacks_threshold(context: Context) -> str | None:
    rule, runs = context.config.threshold, context.predictions.models.values()
    return None if rule and any(run.threshold is not None for run in runs) else IRRELEVANT


CHECKS = {
    "threshold_missed": Check(
        90,
        "a threshold that misses its aim",
        "The threshold flags every row or none, falls clearly short of its aim, or cannot be sure of it; or given "
        "labels are clearly past the budget.",
        "Check it against the scale of the scores. The aim may be out of this model's reach.",
        threshold_missed,
        _lacks_threshold,
    ),
}
