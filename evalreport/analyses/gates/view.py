"""Each gate, and whether it passed."""

from dataclasses import replace
from typing import Any

from evalreport.core.display import capital, count, exact, number, shorten
from evalreport.report.tables import Cell, HtmlTable, undefined_cell
from evalreport.report.view import ReportView
from evalreport.results.estimates import Estimate
from evalreport.results.tracking import GateResult

MOST_ROWS = 200
MOST_UNFOLDED = 10
_RESULTS = {"passed": Cell("Passed", tone="good"), "failed": Cell("Failed", tone="bad")}
_NOTHING = Cell("–", tone="quiet")


def build(report: ReportView) -> dict[str, Any] | None:
    gates = sorted(report.results.gates, key=lambda gate: (gate.passed, gate.compared))
    if not gates:
        return None
    failed, idle = sum(not gate.passed for gate in gates), sum(not gate.compared for gate in gates)
    unfolded = len(gates) if len(gates) <= MOST_UNFOLDED else failed + min(idle, MOST_UNFOLDED)
    return {
        "failed": failed,
        "idle": idle,
        "table": _table(report, "Gates", gates[:unfolded]),
        "folded": _table(report, "The other checks", gates[unfolded:]),
    }


def _table(report: ReportView, caption: str, gates: list[GateResult]) -> HtmlTable | None:
    rows: list[list[Cell | str]] = [
        [
            _subject(report, gate),
            report.model_cell(gate.model) if gate.model else _NOTHING,
            _limit(report, gate),
            _value(gate),
            _result(gate),
        ]
        for gate in gates[:MOST_ROWS]
    ]
    note = f"The first {MOST_ROWS} of {len(gates):,}. The results file has all." if len(gates) > MOST_ROWS else None
    return HtmlTable(caption, ["Check", "Model", "Limit", "Value", "Result"], rows, (1, 2), note) if rows else None


def _subject(report: ReportView, gate: GateResult) -> str:
    if gate.rule in ("finding", "gone"):
        return f"Finding: {gate.metric}" if gate.rule == "finding" else shorten(gate.metric)
    subject = report.heading(gate.metric)
    if gate.label is not None:
        subject = f"{capital(report.title(gate.metric).removeprefix('macro '))} of “{report.label(gate.label)}”"
    if (part := gate.slice) is not None:
        column = shorten(part.column)
        subject += f" across {column}" if part.value is None else f" where {column} is “{shorten(part.value)}”"
    return f"{subject}, at the worse end of its interval" if gate.on_bound else subject


def _limit(report: ReportView, gate: GateResult) -> str:
    limit = exact(gate.limit or 0)
    reference = "the reference" if gate.reference is None else number(gate.reference)
    return {
        "min": f"at least {limit}",
        "max": f"at most {limit}",
        "max_drop": f"at most {limit} worse than {reference}",
        "against": f"surely at most {limit} worse than {report.name(gate.against or '')}",
        "finding": "not raised",
        "usual_rows": f"at least half of the usual {count(gate.reference or 0)}",
        "gone": "still there",
    }[gate.rule]


def _value(gate: GateResult) -> Cell:
    """With decimals enough to tell it from the limit. The gate's message says why a value is undefined."""
    if gate.limit is None:
        return _NOTHING
    if gate.value is None:
        return undefined_cell(gate.message)
    low, high = sorted((gate.value, gate.limit))
    return Cell(number(gate.value, Estimate(low=low, high=high)) if gate.model else count(gate.value))


def _result(gate: GateResult) -> Cell:
    """With the gate's message as a note, where the row alone does not explain the verdict."""
    if not gate.compared:
        return Cell("Not compared", tone="quiet", reason=gate.message.partition(". ")[2] or gate.message)
    is_plain = gate.rule in ("min", "max") or (gate.passed and gate.rule != "against" and not gate.within_noise)
    return replace(_RESULTS[gate.status], reason=None if is_plain else gate.message)
