"""Checks of the order of scores."""

from evalreport.analyses.checks import IRRELEVANT, Alarm, Alarms, Check, against_chance
from evalreport.analyses.context import Context
from evalreport.core.display import shorten
from evalreport.results.envelope import Results


def reversed_score(context: Context, results: Results) -> Alarms:
    for model in results.leaderboard:
        if results.models[model].kind == "trained":
            continue  # its scores cannot have been mixed up, so below 0.5 is chance
        side, figures = against_chance(context, model, "roc_auc")
        if side == -1:
            yield Alarm("critical", f"{shorten(model)} ranks the rows backwards: {figures}.", model)


def _lacks_given_scores(context: Context) -> str | None:
    runs = context.predictions.models.values()
    return (
        None
        if any(run.info.kind in ("stored", "fitted") and run.output.meets("scores") for run in runs)
        else IRRELEVANT
    )


CHECKS = {
    "reversed_score": Check(
        30,
        "reversed scores",
        "The whole interval of a stored or fitted model's ROC AUC lies below 0.5.",
        "Check dataset.positive, and that a higher score means that class. Scores are never flipped for you.",
        reversed_score,
        _lacks_given_scores,
    ),
}
