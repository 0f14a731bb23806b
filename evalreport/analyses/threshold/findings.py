"""Checks of the threshold in use."""

from evalreport.analyses.checks import IRRELEVANT, Alarms, Check, of_model
from evalreport.analyses.context import Context
from evalreport.core.display import percent, shorten
from evalreport.results.envelope import Results


def threshold_missed(context: Context, results: Results) -> Alarms:
    if (rule := context.config.threshold) is None:
        return
    for model in results.thresholds:
        flagged, fault = context.estimate("selection_rate", model).value or 0.0, None
        for name in rule.given("recall", "precision"):
            if (reached := context.estimate(name, model)).high is not None and reached.high < getattr(rule, name):
                fault = (
                    f"gives a {name} of {percent(reached.value)}, short of the {percent(getattr(rule, name))} asked for"
                )
        if rule.top is not None and abs(flagged - rule.top) > 0.25 * rule.top + 2 * (rule.top / results.rows) ** 0.5:
            fault = f"flags {percent(flagged)} of the {results.data.unit}s, not {percent(rule.top)}, because scores tie"
        elif flagged in (0, 1) and rule.top is None:
            fault = f"flags {'every' if flagged else 'no'} row"
        if fault:
            yield of_model(results, model, f"The threshold of {shorten(model)} {fault}.")


def _lacks_threshold(context: Context) -> str | None:
    return IRRELEVANT if context.config.threshold is None else None


CHECKS = {
    "threshold_missed": Check(
        90,
        "a threshold that misses its aim",
        "The threshold flags every row or none, or falls clearly short of its aim.",
        "Check it against the scale of the scores. The aim may be out of this model's reach.",
        threshold_missed,
        _lacks_threshold,
    ),
}
