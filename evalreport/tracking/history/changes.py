"""A run among the runs before it: which of them are comparable, what changed, and the trend."""

from collections.abc import Iterator, Sequence

from evalreport.core.display import COST_TITLE, minute, plural
from evalreport.results.envelope import Results, Run
from evalreport.results.estimates import MetricInfo, MetricRow
from evalreport.results.tracking import Change, History, TrendPoint
from evalreport.stats.newcombe import difference_bounds
from evalreport.tracking.history.reference import Earlier, overall_rows


def rounding(level: float) -> float:
    """How far two sums near `level` can differ by the order of their terms alone."""
    return 1e-12 * max(abs(level), 1)


def gates_passed(run: Run) -> bool | None:
    """Whether no gate failed; None without gates."""
    return run.passed if run.gates else None


def may_be_reference(run: Run) -> bool:
    """Whether a run failed no gate, or was accepted."""
    return run.accepted or gates_passed(run) is not False


def has_max_drop(run: Run) -> bool:
    """Whether a run was itself held to those before it."""
    return any(gate.rule == "max_drop" for gate in run.gates)


def unlikeness(run: Run, other: Run) -> str | None:
    """What makes the same metric mean another thing in the two runs, if anything does."""
    ours, theirs = run.data, other.data
    with_rows = [{label for label, rows in zip(it.classes, it.support, strict=False) if rows} for it in (run, other)]
    prices = [{info.formula for info in it.metric_info.values() if info.title == COST_TITLE} for it in (run, other)]
    differences = {
        "another dataset": (ours.builtin or theirs.builtin) and ours.source != theirs.source,
        "another task": run.task != other.task,
        "another target": ours.target.casefold() != theirs.target.casefold(),
        "other classes": set(run.classes) != set(other.classes) and with_rows[0] != with_rows[1],
        "another positive class": None not in (run.positive, other.positive) and run.positive != other.positive,
        "other classes beside the two": (run.positive is None) != (other.positive is None),
        "other weights": ours.weight != theirs.weight,
        "other costs": all(prices) and prices[0] != prices[1],
    }
    return next((name for name, differs in differences.items() if differs), None)


def describe_history(
    results: Results, past: Sequence[Run], runs: int, notes: Sequence[str] = (), reference: Run | None = None
) -> History:
    """`past` holds the latest of the `runs` earlier runs, oldest first. `notes` name the files that were unreadable."""
    alike = [run for run in past if not unlikeness(results, run)]
    history = History(runs=runs, trend=trend(results, past), notes=[*notes, *_unlike_notes(results, past)])
    if reference is not None and not unlikeness(results, reference):
        history.since_reference = _changes(Earlier(results, reference, carried=True))
    if not alike:
        return history
    last = Earlier(results, alike[-1])
    history.changes = _changes(last)
    history.over_trend = _changes(Earlier(results, alike[0])) if alike[1:] else []
    if last.run is not past[-1]:
        history.notes.append(f"Changes are measured from the last comparable run, of {minute(last.run.created)}.")
    history.notes += [
        f"{model} was not in the last run, so it is compared with {other}."
        for model, other in last.counterparts.items()
        if model != other
    ]
    for role in ("group", "time"):
        then, now = (f"“{it}”" if it else "not set" for it in (getattr(run.split, role) for run in (last.run, results)))
        if then != now:
            history.notes.append(f"The {role} was {then} in the last run and is {now} now, which can move the scores.")
    return history


def trend(results: Results, past: Sequence[Run]) -> list[TrendPoint]:
    """The leading metric in each comparable run, ending with this one."""
    runs: list[Run] = [*(run for run in past if not unlikeness(results, run)), results]
    title, points = results.metric_info[results.listed[0]].title, []
    for before, run in zip([runs[0], *runs], runs, strict=False):
        spellings = {name for name in run.listed if run.metric_info[name].title == title}
        overall = {row.model: row for row in overall_rows(run) if row.metric in spellings}
        rows = [overall[model] for model in run.leaderboard if model in overall]
        points.append(
            TrendPoint(
                created=run.created,
                values={row.model: (row.value, row.low, row.high) for row in rows},
                passed=gates_passed(run),
                data_changed=run.data.fingerprint != before.data.fingerprint,
                config_changed=run.provenance.config_fingerprint != before.provenance.config_fingerprint,
            )
        )
    return points


def _unlike_notes(results: Results, past: Sequence[Run]) -> Iterator[str]:
    reasons = [reason for run in past if (reason := unlikeness(results, run))]
    for reason in dict.fromkeys(reasons):
        yield f"{plural(reasons.count(reason), 'earlier run')} had {reason}, and cannot be compared with this one."


def _changes(earlier: Earlier) -> list[Change]:
    results, changes = earlier.results, []
    rows = {(row.metric, row.model): row for row in overall_rows(results)}
    for now in (rows[metric, model] for metric in results.listed for model in results.leaderboard):
        if (found := earlier.find(now)) and now.value is not None and (previous := found[0].value) is not None:
            change = Change(
                model=now.model,
                metric=now.metric,
                previous=previous,
                difference=now.value - previous,
                low=None,
                high=None,
                verdict="changed",
                same_rows=found[1].rows.matches(results.rows_digest),
                since=found[1].created,
            )
            _judge(change, results.metric_info[now.metric], now, found[0])
            changes.append(change)
    return changes


def _judge(change: Change, info: MetricInfo, now: MetricRow, before: MetricRow) -> None:
    """On the same rows a change is exact. On others, its interval comes from those of its two sides."""
    if not change.same_rows and (bounds := difference_bounds(now, before)):
        change.low, change.high = bounds
    if abs(change.difference) <= rounding(change.previous):
        change.verdict = "same"
    elif change.low is not None and change.high is not None and change.low <= 0 <= change.high:
        change.verdict = "noise"
    elif info.better != "unknown" and (change.same_rows or change.low is not None):
        is_better = info.merit(change.previous + change.difference) > info.merit(change.previous)
        change.verdict = "better" if is_better else "worse"
