"""The `max_drop` gate."""

from evalreport.core.display import exact, minute, number, shorten
from evalreport.results.envelope import Results
from evalreport.results.estimates import MetricRow
from evalreport.results.tracking import GateResult, ReferenceValues
from evalreport.tracking.gates.limits import beside
from evalreport.tracking.history.changes import rounding, unlikeness
from evalreport.tracking.history.reference import Earlier, Past, is_beyond_noise

ACCEPT = "run once with --accept to make that run the reference"


class Drop:
    """Holds a run's values to the reference."""

    def __init__(self, results: Results, past: Past) -> None:
        self.results, self.past = results, past
        self.unlike = past.reference and unlikeness(results, past.reference)
        self.earlier = Earlier(results, past.reference, carried=True) if past.reference and not self.unlike else None

    def judge(self, gate: GateResult, row: MetricRow, sure: bool) -> None:
        """Give the verdict on one value, and the rest of its sentence."""
        past, now = self.past, f"is {number(gate.value, row)}"
        found = self.earlier.find(row) if self.earlier else None
        if gate.value is None:
            if found and found[0].value == row.value and not self.results.accepted:
                _skip(gate, f"{gate.message} So it was in the reference, and nothing was compared.")
        elif self.results.accepted:
            _skip(gate, f"{now}. It was accepted as the new reference, so nothing was compared.")
        elif past.lost:
            gate.message = f"{now}, but {past.lost}, and may have held the reference. Restore it, or {ACCEPT}."
        elif past.reference is None:
            _skip(gate, f"{now}. No run has passed before, so nothing was compared. {past.hint}".rstrip())
        elif self.unlike:
            last = f"the last run that passed ({minute(past.reference.created)})"
            gate.message = f"{now}, but {last} had {self.unlike}. If that is meant, {ACCEPT}."
        elif found is None or found[0].value is None:
            _skip(gate, f"{now}. The reference has no such value, so nothing was compared.")
        else:
            self._compare(gate, row, *found, sure)

    def _compare(self, gate: GateResult, row: MetricRow, old: MetricRow, run: ReferenceValues, sure: bool) -> None:
        assert gate.value is not None and gate.limit is not None and row.value is not None and old.value is not None
        info = self.results.metric_info[row.metric]
        gate.reference, gate.passed = old.value, True
        whose = "" if old.model == row.model else f" for {old.model}"
        then = f"{number(old.value, old)}{whose} in the reference ({minute(run.created)})"
        if info.merit(old.value) - info.merit(row.value) <= rounding(old.value):  # however wide its interval is
            itself = f"and the estimate of {number(row.value, row)} is " if gate.on_bound else ""
            gate.message = f"is {number(gate.value, row)}, {itself}no worse than {then}."
            return
        drop = info.merit(old.value) - info.merit(gate.value)
        gate.passed = bool(drop <= gate.limit + rounding(old.value))
        allowed = f"{'within' if gate.passed else 'more than'} the allowed drop of {exact(gate.limit)}"
        gate.message = f"is {number(gate.value, row)}, {beside(drop, gate.limit, row)} worse than {then}: {allowed}."
        if gate.passed:
            return
        assert self.earlier is not None
        for role in ("group", "time"):
            if (column := getattr(self.results.split, role)) and not getattr(self.earlier.run.split, role):
                gate.message += f" The reference was scored without “{shorten(column)}” as the {role}."
        if run.rows.matches(self.results.rows_digest):
            gate.within_noise, remark = False, "The rows are the same, so the drop is real."
        elif (is_sure := is_beyond_noise(info, old, row)) is None:
            remark = "Without intervals, there is no telling it from chance."
        elif is_sure:
            gate.within_noise, remark = False, "The drop is more than noise."
        else:
            gate.within_noise, gate.passed = True, sure
            remark = (
                "But it is within noise, so it passes."
                if sure
                else "The drop is within noise: sure: true would let it pass."
            )
        gate.message += f" {remark}"


def _skip(gate: GateResult, message: str) -> None:
    gate.passed, gate.compared, gate.message = True, False, message
