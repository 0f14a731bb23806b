"""What a reader should worry about. Each analysis lists its checks, which are tuned to stay silent on sound work."""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from evalreport.analyses.context import Context
from evalreport.core.display import with_span
from evalreport.protocols.analysis import analyses
from evalreport.results.envelope import Results
from evalreport.results.estimates import CheckResult, Finding, Severity


class Alarm(NamedTuple):
    """A finding, before its code and advice are added."""

    severity: Severity
    message: str
    model: str | None = None
    columns: Sequence[str] = ()
    advice: str | None = None  # in place of the check's own


Alarms = Iterator[Alarm]


def of_model(
    results: Results, model: str, message: str, severity: Severity = "warning", columns: Sequence[str] = ()
) -> Alarm:
    """A fault of the model that would be chosen counts for more than one of a runner-up."""
    if model != results.leaderboard[0]:
        severity = "warning" if severity == "critical" else "note"
    return Alarm(severity, message, model, columns)


@dataclass(frozen=True)
class Check:
    """A kind of finding."""

    place: int  # among findings of one severity
    subject: str  # in the list of what was looked for
    meaning: str
    advice: str
    run: Callable[[Context, Results], Alarms]
    obstacle: Callable[[Context], str | None] = lambda _: None  # a clause on why it cannot be made, or `IRRELEVANT`


def all_checks(provided: Collection[str] | None = None) -> dict[str, Check]:
    """By code: every check, or those that suit a task."""
    modules = [it.module("findings") for it in analyses().values() if provided is None or it.suits(provided)]
    found = [item for module in modules if module for item in module.CHECKS.items()]
    return dict(sorted(found, key=lambda item: item[1].place))


def run_checks(context: Context) -> tuple[list[Finding], list[CheckResult]]:
    """The findings, worst first and ignored ones last; and what was looked for, or could not be."""
    checks = all_checks(context.task.provides)
    found = [
        Finding(
            code=code,
            severity=alarm.severity,
            message=alarm.message,
            advice=alarm.advice or check.advice,
            model=alarm.model,
            columns=list(alarm.columns),
            ignored=context.config.ignores(code, alarm.columns),
        )
        for code, check in checks.items()
        for alarm in check.run(context, context.results)
    ]
    found.sort(key=lambda finding: (finding.ignored, ["critical", "warning", "note"].index(finding.severity)))
    return found, [
        CheckResult(code=code, subject=check.subject, skipped=why)
        for code, check in checks.items()
        if (why := check.obstacle(context)) != IRRELEVANT
    ]


IRRELEVANT = ""  # nobody would wonder about it, so it is not listed
UNTRAINED = "no model was trained here"


def lacks_training(context: Context) -> str | None:
    return None if "trained" in context.kinds else UNTRAINED


def if_trained(context: Context) -> str | None:
    return None if "trained" in context.kinds else IRRELEVANT


def against_chance(context: Context, model: str, metric: str | None = None) -> tuple[int | None, str]:
    """Whether a model is surely above chance (1), surely below it (-1) or neither, and the figures. None if undefined.

    By default it goes by the first of the task's metrics of skill that the model can give. Beating the baseline on
    the leading metric need not show skill.
    """
    task = context.task
    used = task.first_usable([metric] if metric else task.chance, context.scored[model].output.meets)
    found, chance = context.estimate(used.name, model), task.chance[used.name]
    if found.value is None:
        return None, ""
    side = 0 if found.low is None or found.high is None else int(found.low > chance) - int(found.high < chance)
    return side, f"its {used.definition.title} is {with_span(found.value, found)}, and chance gives {chance:g}"
