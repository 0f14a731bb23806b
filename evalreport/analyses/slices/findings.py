"""Checks of how a model does from slice to slice."""

from collections.abc import Container

from evalreport.analyses.checks import IRRELEVANT, Alarms, Check, of_model
from evalreport.analyses.context import Context
from evalreport.analyses.slices.gaps import CALIBRATION
from evalreport.core.display import listing, number, percent, shorten, with_span
from evalreport.results.envelope import Results
from evalreport.results.estimates import Slice
from evalreport.results.slices import SliceGap


def _worth_naming(context: Context, code: str, having: Container[str]) -> list[str]:
    """The best model that has a fault, and any other that a gate on the finding names."""
    models = [model for model in context.leaderboard if model in having]
    gated = {gate.model for gate in context.config.gates if gate.finding == code}
    return models[:1] + [model for model in models[1:] if model in gated]


def weak_slice(context: Context, results: Results) -> Alarms:
    name = context.leading.name
    rows = [row for row in results.metrics if row.metric == name and row.label is None]
    values = {(row.model, row.slice): number(row.value, row) for row in rows}
    for slicing in results.slices:
        column, columns = shorten(slicing.column), context.config.slicings[slicing.column]
        for model in _worth_naming(context, "weak_slice", slicing.no_skill):
            found = slicing.no_skill[model]
            message = (
                f"{shorten(model)} shows no skill within the values of {column}: its "
                f"{results.metric_info[found.metric].title.removeprefix('macro ')} is {number(found.overall)} over all "
                f"rows, but {with_span(found.within.value, found.within)} within a value, as by chance."
            )
            advice = "It adds nothing to knowing that column. Do not use it to choose among the rows of one value."
            yield of_model(results, model, message, columns=columns)._replace(advice=advice)
        for model in _worth_naming(context, "weak_slice", {model for value in slicing.values for model in value.weak}):
            weak = [value.value for value in slicing.values if model in value.weak]
            where = listing(f"“{shorten(part)}” ({values[model, Slice(slicing.column, part)]})" for part in weak)
            message = (
                f"The {results.metric_info[name].title} of {shorten(model)} is {values[model, None]} overall, "
                f"but worse where {column} is {where}."
            )
            yield of_model(results, model, message, columns=columns)


def subgroup_gap(context: Context, results: Results) -> Alarms:
    for slicing in results.slices:
        for model in _worth_naming(context, "subgroup_gap", {gap.model for gap in slicing.large_gaps}):
            clauses = [_describe(gap, slicing.column, results) for gap in slicing.large_gaps if gap.model == model]
            message = f"{shorten(model)} {'. It '.join(clauses)}."
            yield of_model(results, model, message, columns=context.config.slicings[slicing.column])


def _describe(gap: SliceGap, column: str, results: Results) -> str:
    rows = f"{results.data.unit}s"
    ends = [gap.lowest, gap.highest] if gap.metric == "accuracy" else [gap.highest, gap.lowest]
    one, other = (percent(gap.rates[end].value) for end in ends)
    first, second = f"where {shorten(column)} is “{shorten(ends[0])}”", f"where it is “{shorten(ends[1])}”"
    if gap.metric == CALIBRATION:
        promised = [percent(gap.promised[end]) for end in ends]
        return f"promises {promised[0]} {first}, and {one} comes true; but {promised[1]} {second}, and {other} does"
    if gap.metric == "accuracy":
        return f"is right on {one} of the {rows} {first}, against {other} {second}"
    is_miss = gap.metric == "false_negative_rate"
    (label,) = (label for label in results.classes if (label == results.positive) == is_miss)
    of_class = f"of the “{shorten(results.labels.get(label, label))}” {rows}"
    return f"{'misses' if is_miss else 'wrongly flags'} {one} {of_class} {first}, against {other} {second}"


def _lacks_slices(context: Context) -> str | None:
    if not context.config.slices:
        return "the config lists no slices"
    is_divided = any(sum(kind != "pooled" for kind in cut.kinds) > 1 for cut in context.partitions.values())
    return None if is_divided else "no slice column has two values with enough rows"


def _lacks_decisions_in_slices(context: Context) -> str | None:
    if "confusion" not in context.task.provides:
        return IRRELEVANT
    has_labels = any(scored.output.meets("labels") for scored in context.contestants.values())
    return _lacks_slices(context) or (None if has_labels else "no model gives labels")


CHECKS = {
    "subgroup_gap": Check(
        130,
        "gaps in errors between slices",
        "An error rate or the calibration differs between two slices, surely and by much: by ten points, or twofold.",
        "Decide whether that is acceptable. Different base rates alone can cause such a gap in error rates.",
        subgroup_gap,
        _lacks_decisions_in_slices,
    ),
    "weak_slice": Check(
        140,
        "weak slices",
        "The leading metric is clearly worse in a slice than elsewhere, and not for its class shares alone; or the "
        "model has no skill within any value of a column.",
        "Trust the model less there, or collect more rows of that kind.",
        weak_slice,
        _lacks_slices,
    ),
}
