"""The gates that need nothing but this run: `min` and `max` on a metric or on rows, and a finding."""

from msgspec.structs import replace

from evalreport.config import GateConfig
from evalreport.config.schema import slicing_name
from evalreport.core.display import Interval, decimals_of, exact
from evalreport.core.labels import Labels
from evalreport.results.envelope import Results
from evalreport.results.estimates import MetricInfo, MetricRow, Slice
from evalreport.results.tracking import GateResult
from evalreport.tracking.gates.targets import with_subject
from evalreport.tracking.history.changes import rounding


def held_value(row: MetricRow, rule: str, info: MetricInfo) -> float | None:
    """The end of the interval that is likelier to break the rule."""
    if row.value is None or row.low is None or row.high is None:
        return None
    return row.low if rule == "min" else row.high if rule == "max" else min(row.low, row.high, key=info.merit)


def judge_level(gate: GateResult, bounds: Interval | None = None) -> None:
    """Hold a value to a minimum or a maximum."""
    assert gate.value is not None and gate.limit is not None
    if gate.rule == "min":
        gate.passed = bool(gate.value >= gate.limit - rounding(gate.limit))
        verdict = f"{'which meets' if gate.passed else 'below'} the minimum"
    else:
        gate.passed = bool(gate.value <= gate.limit + rounding(gate.limit))
        verdict = f"{'within' if gate.passed else 'above'} the maximum"
    shown = f"{gate.value:,.0f}" if gate.model is None else beside(gate.value, gate.limit, bounds)
    gate.message = f"is {shown}, {verdict} of {exact(gate.limit)}."


def beside(value: float, limit: float, bounds: Interval | None = None) -> str:
    """A value with decimals enough that rounding never carries it onto its limit, or onto 0 or 1."""
    marks = [mark for mark in (limit, 0, 1) if abs(value - mark) > rounding(mark)]
    fitting = (
        n
        for n in range(decimals_of(value, bounds), 12)
        if all((round(value, n) - mark) * (value - mark) > 0 for mark in marks)
    )
    return f"{value:,.{next(fitting, 12)}f}"


def row_gates(gate: GateConfig, results: Results) -> list[GateResult]:
    """On the evaluated rows: in all, of a class, or in each value of a slicing."""
    label = Labels(results.classes).name_of(gate.label)
    counts: dict[Slice | None, int] = {None: results.support[results.classes.index(label)] if label else results.rows}
    if gate.slice is not None:
        (slicing,) = (each for each in results.slices if each.column == slicing_name(gate.slice))
        named = [value for value in slicing.values if value.kind != "pooled"] or slicing.values
        counts = {Slice(slicing.column, value.value): value.rows for value in named}
    blank = GateResult(metric="rows", passed=False, label=label, rule="min", message="")
    found = [
        replace(blank, slice=part, rule=rule, limit=getattr(gate, rule), value=rows)
        for part, rows in counts.items()
        for rule in gate.given("min", "max")
    ]
    for result in found:
        judge_level(result)
    return [with_subject(result, results) for result in found]


def finding_gate(gate: GateConfig, results: Results) -> GateResult:
    """It fails if the finding is raised, about the gate's model if it names one, and is not listed under `ignore`."""
    code = gate.finding or ""
    result = GateResult(metric=code, model=gate.model, passed=True, rule="finding", message=f"No {code} was found.")
    raised = [
        each
        for each in results.findings
        if each.code == code and (gate.model is None or each.model in (None, gate.model))
    ]
    check = next((check for check in results.checks if check.code == code), None)
    if failing := [each.message for each in raised if not each.ignored]:
        return replace(result, passed=False, message=f"Found {code}. {' '.join(failing[:3])}")
    if raised:
        return replace(result, message=f"No {code} was found but what ignore lists.")
    if check is None or check.skipped:
        why = check.skipped if check else "it does not apply to this run"
        return replace(result, compared=False, message=f"The check for {code} could not be made: {why}.")
    return result
