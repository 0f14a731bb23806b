"""What a gate applies to, and how its message names that."""

from collections.abc import Iterator
from typing import Any

from evalreport.config import GateConfig
from evalreport.config.schema import slicing_name
from evalreport.core.labels import Labels
from evalreport.dataset.partitions import FEWEST_ROWS
from evalreport.results.envelope import Results
from evalreport.results.estimates import MetricRow
from evalreport.results.tracking import GateResult


def gated_rows(gate: GateConfig, results: Results) -> Iterator[MetricRow]:
    """A row for each model and slice value. A measure of disparity with no `slice` applies to every slicing."""
    label, slicing = Labels(results.classes).name_of(gate.label), gate.slice and slicing_name(gate.slice)
    wanted = [row for row in results.metrics if row.metric == gate.metric and row.label == label]
    if slicing or gate.metric not in results.disparities:
        wanted = [row for row in wanted if (row.slice.column if row.slice else None) == slicing]
    if slicing:  # a few stray rows under "other" are no value of the column, unless they are all
        wanted = [row for row in wanted if row.n >= FEWEST_ROWS] or wanted
    for model in results.leaderboard if gate.model is None else [gate.model]:
        absent = MetricRow(model=model, metric=gate.metric, label=label, reason="it was not measured")
        yield from [row for row in wanted if row.model == model] or [absent]


def blank_result(gate: GateConfig, row: MetricRow, rule: Any, limit: float) -> GateResult:
    """A result that has failed until it is judged."""
    return GateResult(
        metric=gate.metric,
        model=row.model,
        passed=False,
        label=row.label,
        slice=row.slice,
        rule=rule,
        limit=limit,
        message="",
    )


def with_subject(gate: GateResult, results: Results) -> GateResult:
    """The result, with its message opened by what was gated."""
    subject = f"{gate.model}: {results.metric_info[gate.metric].title}" if gate.model else "The number of rows"
    if gate.label is not None:
        subject = f"{subject.replace(': macro ', ': ')} for class {results.labels.get(gate.label, gate.label)}"
    if (part := gate.slice) is not None:
        subject += f" across {part.column}" if part.value is None else f" where {part.column} is {part.value}"
    if gate.on_bound and gate.value is not None:
        subject += ", at the worse end of its interval,"
    gate.message = f"{subject} {gate.message}"
    return gate
