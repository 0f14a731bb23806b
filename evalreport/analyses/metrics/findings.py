"""Checks of the leading metric."""

from evalreport.analyses.checks import Alarm, Alarms, Check
from evalreport.analyses.context import Context
from evalreport.results.envelope import Results
from evalreport.stats.measure import estimate
from evalreport.stats.metric import metric_name


def undefined_metric(context: Context, results: Results) -> Alarms:
    title = results.metric_info[context.leading.name].title
    if (own := estimate(context.leading, context.scored[results.leaderboard[0]])).value is None:
        yield Alarm("warning", f"No model has a {title}. {own.reason}")
    first = results.metric_info.get(metric_name(context.config.metrics[0])) if context.config.metrics else None
    if first and first.better == "unknown":
        message = f"Nothing says whether a higher {first.title} is better, so {title} leads in its place."
        yield Alarm("warning", message, advice="Set greater_is_better on the function, to True or False.")


CHECKS = {
    "undefined_metric": Check(
        80,
        "a leading metric that cannot rank",
        "The leading metric is undefined for every model, or the first one listed does not say which way is better.",
        "List first a metric that the models can give.",
        undefined_metric,
    ),
}
