"""A run among the runs before it: which of them are comparable, what changed, and the trend."""

from collections.abc import Iterator, Sequence
from typing import Literal

from msgspec import Struct

from evalreport.analysis.differences import difference_bounds
from evalreport.formats import minute, plural
from evalreport.results import Change, GateResult, History, MetricInfo, MetricRow, Results, Slice, TrendPoint

ROUNDING = 1e-12


class _Data(Struct):
    source: str
    target: str
    fingerprint: str
    builtin: bool = False
    weight: str | None = None


class _Provenance(Struct):
    config_fingerprint: str


class PastRun(Struct, kw_only=True):
    """The fields of `Results` that later runs need. Decoding these alone is several times as fast."""

    schema_version: int
    name: str
    title: str
    created: str
    classes: list[str]
    positive: str | None
    data: _Data
    provenance: _Provenance
    leaderboard: list[str]
    listed: list[str]
    metric_info: dict[str, MetricInfo]
    metrics: list[MetricRow]
    gates: list[GateResult] = []
    accepted: bool = False
    history: History | None = None


Run = Results | PastRun


def gates_passed(run: Run) -> bool | None:
    """Whether every gate passed; None without gates."""
    return all(gate.passed for gate in run.gates) if run.gates else None


def may_be_reference(run: Run) -> bool:
    """Whether a run failed no gate, or was accepted."""
    return run.accepted or gates_passed(run) is not False


def has_max_drop(run: Run) -> bool:
    """Whether a run was itself held to those before it."""
    return any(gate.rule == "max_drop" for gate in run.gates)


def unlikeness(run: Run, other: Run) -> str | None:
    """What makes the same metric mean another thing in the two runs, if anything does."""
    ours, theirs = run.data, other.data
    differences = {
        "another dataset": (ours.builtin or theirs.builtin) and ours.source != theirs.source,
        "another target": ours.target.casefold() != theirs.target.casefold(),
        "other classes": set(run.classes) != set(other.classes),
        "another positive class": run.positive != other.positive,
        "other weights": ours.weight != theirs.weight,
    }
    return next((name for name, differs in differences.items() if differs), None)


def counterpart(model: str, past: Run) -> str:
    """The model of a past run that `model` is compared with: its namesake, or else that run's best."""
    return model if model in past.leaderboard else past.leaderboard[0]


def rows_like(run: Run, past: Run, metric: str) -> dict[tuple[str, str | None, Slice | None], MetricRow]:
    """A past run's rows for one of this run's metrics, however it was spelt then, by model, class and slice."""
    title = run.metric_info[metric].title
    synonyms = {name for name in past.listed if past.metric_info[name].title == title}
    spellings = {metric} if metric in past.listed else {metric} | synonyms
    return {(row.model, row.label, row.slice): row for row in past.metrics if row.metric in spellings}


def describe_history(results: Results, past: Sequence[Run], runs: int, notes: Sequence[str] = ()) -> History:
    """`past` holds the latest of the `runs` earlier runs, oldest first. `notes` name the files that were unreadable."""
    alike = [run for run in past if not unlikeness(results, run)]
    said = [*notes, *_unlike_notes(results, past)]
    if not alike:
        return History(runs=runs, trend=trend(results, past), notes=said)
    last = alike[-1]
    if last is not past[-1]:
        said.append(f"Changes are measured from the last comparable run, of {minute(last.created)}.")
    said += [
        f"{model} was not in the last run, so it is compared with {counterpart(model, last)}, the best model then."
        for model in results.leaderboard
        if model not in last.leaderboard
    ]
    return History(runs=runs, trend=trend(results, past), changes=list(_changes(results, last)), notes=said)


def trend(results: Results, past: Sequence[Run]) -> list[TrendPoint]:
    """The leading metric in each comparable run, ending with this one."""
    runs: list[Run] = [*(run for run in past if not unlikeness(results, run)), results]
    points = []
    for before, run in zip([runs[0], *runs], runs, strict=False):
        rows = rows_like(results, run, results.listed[0])
        overall = {model: rows[model, None, None] for model in run.leaderboard if (model, None, None) in rows}
        points.append(
            TrendPoint(
                created=run.created,
                values={model: (row.value, row.low, row.high) for model, row in overall.items()},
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


def _changes(results: Results, last: Run) -> Iterator[Change]:
    for metric in results.listed:
        now, before = rows_like(results, results, metric), rows_like(results, last, metric)
        for model in results.leaderboard:
            row, previous = now.get((model, None, None)), before.get((counterpart(model, last), None, None))
            if row and previous and (change := _change(metric, results.metric_info[metric], row, previous)):
                yield change


def _change(metric: str, info: MetricInfo, now: MetricRow, before: MetricRow) -> Change | None:
    """The difference, with an interval recovered from those of its two sides (Newcombe's square-and-add).

    That takes the runs to be independent samples. Where they share rows it is too wide, and errs towards noise.
    """
    if now.value is None or before.value is None:
        return None
    difference = now.value - before.value
    low = high = None
    if now.low is not None and now.high is not None and before.low is not None and before.high is not None:
        low, high = difference_bounds((now.value, now.low, now.high), (before.value, before.low, before.high))
    verdict: Literal["better", "worse", "noise", "same"]
    if abs(difference) <= ROUNDING:
        verdict = "same"
    elif low is None or high is None or low <= 0 <= high:
        verdict = "noise"
    else:
        verdict = "better" if info.merit(now.value) > info.merit(before.value) else "worse"
    return Change(
        model=now.model,
        metric=metric,
        previous=before.value,
        difference=difference,
        low=low,
        high=high,
        verdict=verdict,
    )
