"""Checks against the baseline."""

import numpy as np

from evalreport.analyses.checks import Alarms, Check, against_chance, of_model
from evalreport.analyses.context import Context
from evalreport.core.display import number, shorten, with_span
from evalreport.results.envelope import Results
from evalreport.results.estimates import BASELINE
from evalreport.stats.measure import estimate


def no_better_than_baseline(context: Context, results: Results) -> Alarms:
    metric, blind = context.leading, estimate(context.leading, context.scored[BASELINE])
    of_decisions = context.task.metric(list(context.task.chance)[-1])
    pairs = [pair for pair in results.comparisons if (pair.b, pair.metric) == (BASELINE, metric.name)]
    ahead, behind = {pair.ahead for pair in pairs}, {pair.a for pair in pairs if pair.ahead == BASELINE}
    for model in results.leaderboard:
        own, (skill, figures), name = (
            estimate(metric, context.scored[model]),
            against_chance(context, model),
            shorten(model),
        )
        labels, of_labels = against_chance(context, model, of_decisions.name)
        if skill in (0, -1):
            does = "does worse than chance" if skill else "is not shown to do better than chance"
            yield of_model(results, model, f"{name} {does}: {figures}.", "critical")
        elif labels == -1:
            yield of_model(results, model, f"The labels of {name} are worse than chance: {of_labels}.", "critical")
        elif labels == 0 and metric.needs == of_decisions.needs and model in ahead:  # a coin beats the baseline on F1
            yield of_model(results, model, f"The labels of {name} are not shown to be better than chance: {of_labels}.")
        elif (baseline := blind.value) is not None and own.value is not None and model not in ahead:
            worst = min(metric.merit(end) for end in (own.low, own.value, own.high) if end is not None)
            if metric.definition.needs_costs and model in behind:
                figures = f"{with_span(own.value, own)} per row, against {number(baseline, blind)} without a model"
                alarm = of_model(results, model, f"The decisions of {name} cost more than they save: {figures}.")
                yield alarm._replace(advice="Let the costs choose the threshold, or check that they are right.")
            elif worst <= metric.merit(baseline):
                message = (
                    f"{name} {'has some skill, but ' if skill else ''}is not shown to beat the no-skill baseline on "
                    f"{results.metric_info[metric.name].title}: {with_span(own.value, own)} against "
                    f"{number(baseline, blind)}."
                )
                yield of_model(results, model, message)


def _lacks_variation(context: Context) -> str | None:
    varies = np.count_nonzero(context.scored[BASELINE].stratum_rows) > 1
    return None if varies else f"all rows are of one {context.task.stratum_noun}"


CHECKS = {
    "no_better_than_baseline": Check(
        40,
        "lack of skill",
        "The interval of a model's ROC AUC (without scores, of its MCC) is not above chance, or its labels are surely "
        "below it. It is a warning if it has skill, but is not shown ahead of the baseline on the leading metric, "
        "or a metric of labels leads and its MCC is not above 0.",
        "Do not rely on it yet. Try more rows, better features or another threshold.",
        no_better_than_baseline,
        _lacks_variation,
    ),
}
