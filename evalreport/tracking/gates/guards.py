"""What fails any gated run, although no gate names it. A guard shows among the gates only when it fails."""

from collections.abc import Iterator
from statistics import median

from evalreport.config import Config
from evalreport.config.schema import slicing_name
from evalreport.core.display import listing, percent, plural, shorten
from evalreport.core.labels import Labels
from evalreport.dataset.partitions import FEWEST_ROWS, MOST_VALUES
from evalreport.results.envelope import Results, Run
from evalreport.results.slices import Slicing
from evalreport.results.tracking import GateResult
from evalreport.tracking.gates.drop import ACCEPT
from evalreport.tracking.history.changes import unlikeness
from evalreport.tracking.history.reference import Past

LEAST_OF_USUAL = 0.5
NEARLY_EMPTY = 0.1  # of the share of rows that had a value
SURELY_PRESENT = 4 * FEWEST_ROWS  # a value with this many rows expected is under ten by chance once in 100 million runs
_IF_MEANT = f"If that is meant, {ACCEPT}."


def failed_guards(config: Config, results: Results, past: Past) -> Iterator[GateResult]:
    """`--accept` clears those that compare with earlier runs. Only `ignore` clears a critical finding."""
    gated_findings = {gate.finding for gate in config.gates if gate.model is None}
    for finding in results.findings:
        if finding.severity == "critical" and not finding.ignored and finding.code not in gated_findings:
            message = (
                f"{finding.message} That is a critical finding. If it is understood, list {finding.code} under ignore."
            )
            yield GateResult(metric=finding.code, model=finding.model, passed=False, rule="finding", message=message)
    alike = [] if results.accepted else [run for run in past.passed if not unlikeness(results, run)]
    passed = [run for run in alike if run.gates or run.accepted] or alike
    if past.lost and not (results.accepted or past.passed or any(gate.max_drop is not None for gate in config.gates)):
        yield _gone("history", f"Earlier runs cannot be compared with: {past.lost}. Restore it, or {ACCEPT}.")
    if passed:
        yield from _few_rows(config, results, passed)
        yield from _lost_classes(config, results, passed)
        yield from _lost_roles(config, results, passed[-1])
    gated = {slicing_name(gate.slice) for gate in config.gates if gate.slice}
    before = {slicing.column: slicing for slicing in passed[-1].slices} if passed else {}
    for slicing in results.slices:
        if loss := _lost_values(slicing, before.get(slicing.column), slicing.column in gated):
            yield _gone(slicing.column, loss)


def _gone(what: str, message: str) -> GateResult:
    return GateResult(metric=what, passed=False, rule="gone", message=message)


def _few_rows(config: Config, results: Results, passed: list[Run]) -> Iterator[GateResult]:
    """A gate's own minimum of rows takes the place of this one."""
    if any(gate.counts_rows and gate.min is not None and not gate.given("label", "slice") for gate in config.gates):
        return
    usual = median(run.rows for run in passed)
    if results.rows < LEAST_OF_USUAL * usual:
        message = (
            f"The run evaluated {plural(results.rows, 'row')}, under half of the usual {usual:,.0f}. "
            f"{_IF_MEANT} If the number varies this much, set a minimum with a gate on rows."
        )
        yield GateResult(
            metric="rows",
            passed=False,
            rule="usual_rows",
            limit=LEAST_OF_USUAL * usual,
            value=results.rows,
            reference=usual,
            message=message,
        )


def _lost_classes(config: Config, results: Results, passed: list[Run]) -> Iterator[GateResult]:
    """A gate's own minimum of a class's rows takes the place of this one."""
    limited = {
        Labels(results.classes).name_of(it.label) for it in config.gates if it.counts_rows and it.min is not None
    }
    shares = [{label: rows / run.rows for label, rows in zip(run.classes, run.support, strict=True)} for run in passed]
    for label, rows in zip(results.classes, results.support, strict=True):
        expected = results.rows * median(share.get(label, 0.0) for share in shares)
        if expected >= SURELY_PRESENT and rows < NEARLY_EMPTY * expected and label not in limited:
            message = f"The class “{shorten(label)}” has {plural(rows, 'row')}, where about {expected:,.0f} are usual."
            yield _gone(label, f"{message} {_IF_MEANT}")


def _lost_roles(config: Config, results: Results, last: Run) -> Iterator[GateResult]:
    trains = any(model.kind == "trained" for model in results.models.values())
    for role in last.data.found:
        is_wanted = getattr(config.dataset, role) is None and (trains or role == "group")
        if is_wanted and (column := getattr(last.split, role)) != getattr(results.split, role):
            yield _gone(column, f"The column {shorten(column)} was the {role} before, and is not now. {_IF_MEANT}")
        elif is_wanted and role == "group" and (now := results.data.grouped_share) < last.data.grouped_share / 2:
            filled = f"{percent(now)} of the rows, against {percent(last.data.grouped_share)} before"
            yield _gone(column, f"The group {shorten(column)} has a value in {filled}. {_IF_MEANT}")


def _lost_values(now: Slicing, before: Slicing | None, is_gated: bool) -> str | None:
    name, filled = shorten(now.column), _filled(now)
    if before and filled < NEARLY_EMPTY * _filled(before):
        return f"The slice column {name} had values before, and is {'all but ' * bool(filled)}empty now. {_IF_MEANT}"
    if is_gated and not filled:
        return f"The slice column {name} is empty, so its gate has no value to hold to the limit."
    if not (before and is_gated) or now.dated or len(now.values) >= MOST_VALUES:
        return None
    growth = sum(value.rows for value in now.values) / sum(value.rows for value in before.values)
    present = {value.value for value in now.values}
    absent = [
        f"“{shorten(value.value)}” ({value.rows:,})"
        for value in before.values
        if value.kind == "value" and value.value not in present and value.rows * growth >= SURELY_PRESENT
    ]
    return (
        f"Too few rows are left to gate where {name} is {listing(absent)}; in brackets, the rows before. {_IF_MEANT}"
        if absent
        else None
    )


def _filled(slicing: Slicing) -> float:
    """The share of rows that have a value."""
    return sum(value.rows for value in slicing.values if value.kind != "missing") / sum(v.rows for v in slicing.values)
