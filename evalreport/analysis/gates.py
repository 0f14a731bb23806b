"""Hold a run's metrics to the limits in its config. Whatever cannot be measured or compared fails."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from msgspec.structs import replace

from evalreport.analysis.history import ROUNDING, Run, counterpart, rows_like, unlikeness
from evalreport.analysis.slice_values import FEWEST_ROWS
from evalreport.config import Config, GateConfig
from evalreport.errors import ConfigError, did_you_mean
from evalreport.formats import minute, number
from evalreport.metrics.names import find_metric, metric_name
from evalreport.results import GateResult, MetricInfo, MetricRow, Results

Rule = Literal["min", "max", "max_drop"]
RULES: tuple[Rule, ...] = ("min", "max", "max_drop")
_ACCEPT = "run once with --accept to make that run the reference"


@dataclass(frozen=True)
class LostReference:
    """The last run that passed may be in a history file that is unreadable or gone."""

    why: str  # a clause that names the file


Reference = Run | LostReference | None  # None when no run has passed yet


def check_gate_classes(config: Config, classes: Sequence[str]) -> None:
    """Refuse gates on a class that the data does not have, or on a class of a metric that has none."""
    problems = [
        config.source.describe(("gates", at, "class"), problem)
        for at, gate in enumerate(config.gates)
        if gate.label is not None and (problem := _class_problem(gate.metric, gate.label, config, classes))
    ]
    if problems:
        raise ConfigError("\n".join(problems))


def check_gates(config: Config, results: Results, reference: Reference = None) -> list[GateResult]:
    """A result for each limit, model and slice value. `reference` is the last run that passed."""
    check_gate_classes(config, results.classes)
    return [result for gate in config.gates for result in _check_gate(gate, results, reference)]


def _class_problem(name: str, label: str, config: Config, classes: Sequence[str]) -> str | None:
    metric = find_metric(next((spec for spec in config.metrics if metric_name(spec) == name), name))
    if not metric.definition.per_class:
        return f"{name} has no value for one class. Remove class, or gate a metric such as recall."
    if metric.suffix:
        return f"{name} is a mean over the classes. For one class, write {metric.bare().name}."
    if _class_named(label, classes) is None:
        return f'no class is named "{label}". {did_you_mean(label, classes)}'
    return None


def _class_named(written: str, classes: Sequence[str]) -> str | None:
    alike = [label for label in classes if label.casefold() == written.casefold()]
    return written if written in classes else alike[0] if len(alike) == 1 else None


def _check_gate(gate: GateConfig, results: Results, reference: Reference) -> Iterator[GateResult]:
    info = results.metric_info[gate.metric]
    drop = _Drop(results, reference, gate.metric)
    for row in _gated_rows(gate, results):
        for rule in RULES:
            if (limit := getattr(gate, rule)) is None:
                continue
            value = _held_value(row, rule, info) if gate.bound else row.value
            result = GateResult(
                metric=gate.metric,
                model=row.model,
                passed=False,
                label=row.label,
                slice=row.slice,
                rule=rule,
                limit=limit,
                on_bound=gate.bound,
                value=value,
                message="",
            )
            if value is None:
                why = "has no interval to hold to the limit" if row.value is not None else f"is undefined: {row.reason}"
                result.message = f"{why.rstrip('.')}."
            else:
                result = drop.judge(result, value) if rule == "max_drop" else _judge_level(result, value)
            yield replace(result, message=f"{_subject(result, results)} {result.message}")


def _gated_rows(gate: GateConfig, results: Results) -> Iterator[MetricRow]:
    label = None if gate.label is None else _class_named(gate.label, results.classes)
    rows = rows_like(results, results, gate.metric).values()
    wanted = [row for row in rows if row.label == label and (row.slice.column if row.slice else None) == gate.slice]
    if gate.slice is not None:  # a few stray rows under "other" are no value of the column, unless they are all
        wanted = [row for row in wanted if row.n >= FEWEST_ROWS] or wanted
    for model in results.leaderboard if gate.model is None else [gate.model]:
        absent = MetricRow(model=model, metric=gate.metric, label=label, reason="it was not measured")
        yield from [row for row in wanted if row.model == model] or [absent]


def _held_value(row: MetricRow, rule: Rule, info: MetricInfo) -> float | None:
    """The end of the interval that is likelier to break the rule."""
    if row.value is None or row.low is None or row.high is None:
        return None
    return row.low if rule == "min" else row.high if rule == "max" else min(row.low, row.high, key=info.merit)


def _subject(gate: GateResult, results: Results) -> str:
    title = results.metric_info[gate.metric].title
    if gate.label is not None:
        title = f"{title.removeprefix('macro ')} for class {results.labels.get(gate.label, gate.label)}"
    subject = f"{gate.model}: {title}"
    if gate.slice is not None:
        subject += f" where {gate.slice.column} is {gate.slice.value}"
    return subject + (", at the worse end of its interval," if gate.on_bound and gate.value is not None else "")


def _judge_level(gate: GateResult, value: float) -> GateResult:
    if gate.rule == "min":
        passed = bool(value >= gate.limit - ROUNDING)
        verdict = f"{'which meets' if passed else 'below'} the minimum"
    else:
        passed = bool(value <= gate.limit + ROUNDING)
        verdict = f"{'within' if passed else 'above'} the maximum"
    message = f"is {value:.{_decimals(value, gate.limit)}f}, {verdict} of {gate.limit:.12g}."
    return replace(gate, passed=passed, message=message)


def _decimals(value: float, limit: float) -> int:
    """Enough of them that rounding never carries a value onto its limit, or onto 0 or 1."""
    marks = [mark for mark in (limit, 0, 1) if abs(value - mark) > ROUNDING]
    fitting = (n for n in range(3, 12) if all((round(value, n) - mark) * (value - mark) > 0 for mark in marks))
    return next(fitting, 12)


class _Drop:
    """Judges `max_drop` for one metric."""

    def __init__(self, results: Results, reference: Reference, metric: str) -> None:
        self.results, self.reference = results, reference
        self.info = results.metric_info[metric]
        self.rows = rows_like(results, reference, metric) if isinstance(reference, Run) else {}

    def judge(self, gate: GateResult, value: float) -> GateResult:
        reference, now = self.reference, f"is {number(value)}"
        if self.results.accepted:
            return replace(gate, passed=True, message=f"{now}, and was accepted as the new reference.")
        if reference is None:
            return replace(gate, passed=True, message=f"{now}. No run has passed before, so it cannot have dropped.")
        if isinstance(reference, LostReference):
            lost = f"{reference.why}, and may have been the last run that passed"
            return replace(gate, message=f"{now}, but {lost}. Restore it, or {_ACCEPT}.")
        if unlike := unlikeness(self.results, reference):
            last = f"the last run that passed ({minute(reference.created)})"
            return replace(gate, message=f"{now}, but {last} had {unlike}. If that is meant, {_ACCEPT}.")
        model = counterpart(gate.model, reference)
        row = self.rows.get((model, gate.label, gate.slice))
        if row is None or row.value is None:
            return replace(
                gate, passed=True, message=f"{now}. The last run that passed had no such value to drop from."
            )
        drop = self.info.merit(row.value) - self.info.merit(value)
        passed = bool(drop <= gate.limit + ROUNDING)
        whose = "" if model == gate.model else f" for {model}"
        then = f"{number(row.value)}{whose} in the last run that passed ({minute(reference.created)})"
        moved = f"{drop:.{_decimals(drop, gate.limit)}f} worse" if drop > ROUNDING else "no worse"
        allowed = f"{'within' if passed else 'more than'} the allowed drop of {gate.limit:.12g}"
        message = f"{now}, {moved} than {then}{f': {allowed}' if drop > ROUNDING else ''}."
        return replace(gate, passed=passed, reference=row.value, message=message)
