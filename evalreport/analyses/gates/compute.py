"""The `against` gate: a paired test of non-inferiority."""

from functools import partial
from typing import cast

import numpy as np

from evalreport.analyses.context import Context
from evalreport.analyses.pairs import Selection
from evalreport.analyses.slices.compute import within
from evalreport.config import GateConfig
from evalreport.core.display import exact, number
from evalreport.core.rows import Codes, Mask
from evalreport.results.estimates import MetricRow
from evalreport.results.tracking import GateResult
from evalreport.stats.influence import Undefined
from evalreport.stats.metric import Metric
from evalreport.stats.paired import Difference, PairedSide
from evalreport.stats.scored import Scored
from evalreport.tracking.gates.limits import beside
from evalreport.tracking.gates.targets import blank_result, gated_rows, with_subject
from evalreport.tracking.history.changes import rounding

FEWEST_FOR_A_COPY = 100  # rows


def compute(context: Context) -> None:
    """Each passes if the worse end of the 95% interval of the difference is within the margin."""
    results = context.results
    results.gates = [
        with_subject(_judge(context, gate, row), results)
        for gate in context.config.gates
        for row in (gated_rows(gate, results) if gate.against else ())
        if row.model != gate.against
    ]


def _judge(context: Context, gate: GateConfig, row: MetricRow) -> GateResult:
    margin, champion = gate.margin or 0.0, gate.against or ""
    metric = next(metric for metric in context.metrics if metric.name == gate.metric)
    result = blank_result(gate, row, "against", margin)
    result.against, result.value = champion, row.value
    try:
        if row.value is None:
            raise Undefined(row.reason or "")
        if _is_copy(context, metric, row, champion):
            result.reference, result.passed = row.value, True
            result.message = f"is {number(row.value, row)}, as for {champion}: by this metric they agree on every row."
            return result
        found = _difference(context, metric, row, champion)
    except Undefined as why:
        result.message = f"cannot be compared with that of {champion}: {str(why).rstrip('.')}."
        return result
    result.reference = row.value - found.value
    best, worst = sorted(-metric.merit(end) for end in found.bounds())  # as how much worse it is
    result.passed = bool(worst <= margin + rounding(row.value))
    allowed = f"the margin of {exact(margin)}"
    if worst <= 0:
        verdict = "It is surely no worse"
    elif best > margin:
        verdict = f"It is surely worse by more than {allowed}"
    else:
        verdict = f"It is at most {beside(worst, margin)} worse, within {allowed}"
        if not result.passed:
            verdict = (
                f"It may be as much as {beside(worst, margin)} worse, so these rows do not show it within {allowed}"
            )
    result.message = f"is {number(row.value, row)}, against {number(result.reference, row)} for {champion}. {verdict}."
    return result


def _is_copy(context: Context, metric: Metric, row: MetricRow, champion: str) -> bool:
    """Whether two models give the same answers or, for a ranking metric, the same order, on enough rows to mean it."""
    ours, theirs = (context.scored[name] for name in (row.model, champion))
    if ours.size < FEWEST_FOR_A_COPY or not theirs.output.meets(metric.needs):
        return False
    if metric.definition.needs_costs and theirs.output.flagged_at_random is not None:  # not priced by its answers
        return False
    a, b = (each.arguments(metric.needs, ())[0][1] for each in (ours, theirs))
    if metric.definition.by_fold and a.ndim == 1:
        a, b = (np.unique(scores, return_inverse=True)[1] for scores in (a, b))
    return np.array_equal(a, b)


def _difference(context: Context, metric: Metric, row: MetricRow, champion: str) -> Difference:
    tests, pair = context.pairs, (row.model, champion)
    select: Selection | None = None
    if row.label is not None:
        select = partial(_of_part, context.task.classes.index(row.label))
    elif row.slice is not None:
        cut = context.partitions[row.slice.column]
        select = partial(_in_slice, cut.codes == cut.names.index(row.slice.value or ""))
    every_row = np.arange(len(context.predictions.sample.strata) if select else 0)
    scored = {name: select(context.scored[name], every_row) if select else context.scored[name] for name in pair}
    found = tests.test(*pair, {name: PairedSide(metric, scored[name]) for name in pair})
    if not tests.needs_refits(metric, *pair):
        return found
    tests.refit(pair)
    return tests.confirmed(found, metric, *pair, select)


def _of_part(label: int, scored: Scored, places: Codes) -> Scored:
    return scored.parts[label]


def _in_slice(is_within: Mask, scored: Scored, places: Codes) -> Scored:
    if not len(rows := np.flatnonzero(is_within[places])):
        raise Undefined("Its rows are too few to refit the models without some.")
    return cast(Scored, scored.of(within(scored.sample.take(rows)), scored.output.take(rows)))
