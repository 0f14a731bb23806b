"""Results of earlier formats, completed in memory from what they hold. Their files are never written again."""

import re

from evalreport.results.envelope import SCHEMA_VERSION, Results, Run
from evalreport.results.tracking import RowsDigest


def upgrade(run: Run) -> None:
    """Bring a run that has just been read up to the current format."""
    if run.schema_version < 2:
        _from_version_1(run)
    run.schema_version = SCHEMA_VERSION


def _from_version_1(run: Run) -> None:
    run.rows_digest = RowsDigest(RowsDigest.of_counts(run.support))
    run.split.group, run.split.time = run.data.group, run.data.time
    for gate in run.gates:
        gate.compared = not (gate.rule == "max_drop" and gate.passed and gate.reference is None)
    for slicing in run.slices:
        note = slicing.note or ""
        slicing.dated = note.startswith("Dates are grouped")
        for value in slicing.values:
            is_pooled = value.value == "other" and "counted under" in note
            value.kind = "pooled" if is_pooled else "missing" if value.value == "(missing)" else "value"
        if note.startswith("Numbers are binned"):  # the edges stand only in the names, as in "80 to under 110"
            edges = re.findall(r"-?\d[\d.]*(?:e[-+]\d+)?", " ".join(value.value for value in slicing.values))
            run.bins[slicing.column] = sorted(set(map(float, edges)))
    if isinstance(run, Results):
        for model, fit in getattr(run, "calibration", {}).items():
            rows = [row for row in run.metrics if (row.model, row.metric, row.slice) == (model, "roc_auc", None)]
            fit.discerning = any((row.low or 0) > 0.5 for row in rows)
        run.winner = run.ahead_of_all(run.listed[0])
