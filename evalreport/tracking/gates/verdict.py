"""Every gate of a run, and the reference that it leaves."""

from evalreport.config import Config, GateConfig
from evalreport.results.envelope import Results
from evalreport.results.tracking import GateResult
from evalreport.tracking.gates.drop import Drop
from evalreport.tracking.gates.guards import failed_guards
from evalreport.tracking.gates.limits import finding_gate, held_value, judge_level, row_gates
from evalreport.tracking.gates.targets import blank_result, gated_rows, with_subject
from evalreport.tracking.history.changes import has_max_drop, may_be_reference
from evalreport.tracking.history.reference import Past, advanced


def apply_gates(config: Config, results: Results, past: Past | None = None) -> None:
    """Complete `results.gates`, which holds the paired gates already: they need the rows."""
    past = past or Past()
    drop, found = Drop(results, past), []
    for gate in config.gates:
        if gate.finding is not None:
            found.append(finding_gate(gate, results))
        else:
            found += row_gates(gate, results) if gate.counts_rows else _metric_gates(gate, results, drop)
    results.gates = [*(failed_guards(config, results, past) if config.gates else []), *found, *results.gates]
    if has_max_drop(results) and may_be_reference(results):
        results.reference = advanced(results, None if results.accepted else drop.earlier)


def _metric_gates(gate: GateConfig, results: Results, drop: Drop) -> list[GateResult]:
    info, found = results.metric_info[gate.metric], []
    for row in gated_rows(gate, results):
        for rule in ("min", "max", "max_drop"):
            if (limit := getattr(gate, rule)) is None:
                continue
            result = blank_result(gate, row, rule, limit)
            result.value, result.on_bound = held_value(row, rule, info) if gate.bound else row.value, gate.bound
            why = "has no interval to hold to the limit" if row.value is not None else f"is undefined: {row.reason}"
            result.message = f"{why.rstrip('.')}."
            if rule == "max_drop":
                drop.judge(result, row, gate.sure)
            elif result.value is not None:
                judge_level(result, row)
            found.append(with_subject(result, results))
    return found
