"""Each gate, and whether it passed."""

from typing import Any

from evalreport.formats import capital, number, shorten
from evalreport.report.tables import Cell, Table, undefined_cell
from evalreport.report.view import Report
from evalreport.results import Estimate, GateResult

MOST_ROWS = 200
MOST_UNFOLDED = 10


def build(report: Report) -> dict[str, Any] | None:
    gates = sorted(report.results.gates, key=lambda gate: gate.passed)
    if not gates:
        return None
    failed = sum(not gate.passed for gate in gates)
    unfolded = len(gates) if len(gates) <= MOST_UNFOLDED else failed
    return {
        "failed": failed,
        "table": _table(report, "Gates", gates[:unfolded]),
        "folded": _table(report, "Passed checks", gates[unfolded:]),
    }


def _table(report: Report, caption: str, gates: list[GateResult]) -> Table | None:
    rows: list[list[Cell | str]] = [
        [
            _subject(report, gate),
            report.model_cell(gate.model),
            _limit(gate),
            _value(gate),
            Cell("Passed", tone="good") if gate.passed else Cell("Failed", tone="bad"),
        ]
        for gate in gates[:MOST_ROWS]
    ]
    note = f"The first {MOST_ROWS} of {len(gates):,}. The results file has all." if len(gates) > MOST_ROWS else None
    return Table(caption, ["Metric", "Model", "Limit", "Value", "Result"], rows, (1, 2), note) if rows else None


def _subject(report: Report, gate: GateResult) -> str:
    subject = report.heading(gate.metric)
    if gate.label is not None:
        subject = f"{capital(report.title(gate.metric).removeprefix('macro '))} of “{report.label(gate.label)}”"
    if gate.slice is not None:
        subject += f" where {shorten(gate.slice.column)} is “{shorten(gate.slice.value)}”"
    return f"{subject}, at the worse end of its interval" if gate.on_bound else subject


def _limit(gate: GateResult) -> str:
    if gate.rule != "max_drop":
        return f"{'at least' if gate.rule == 'min' else 'at most'} {gate.limit:g}"
    reference = "the last run that passed" if gate.reference is None else number(gate.reference)
    return f"at most {gate.limit:g} worse than {reference}"


def _value(gate: GateResult) -> Cell:
    """With decimals enough to tell it from the limit. The gate's message says why a value is undefined."""
    if gate.value is None:
        return undefined_cell(gate.message)
    low, high = sorted((gate.value, gate.limit))
    return Cell(number(gate.value, Estimate(low=low, high=high)))
