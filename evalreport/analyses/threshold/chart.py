"""The cost of each threshold. Vega works it out from sums, so that it follows the reader's slider and costs."""

from collections.abc import Sequence
from functools import cache

from evalreport.analyses.threshold import OperatingPoints, ThresholdStudy
from evalreport.core.display import legible
from evalreport.report.charts.chart import (
    FADED_UNLESS_IN_FOCUS,
    OWN_COLOUR,
    Axis,
    Chart,
    Frame,
    Key,
    Spec,
    assemble,
    compile_layers,
    source,
    with_hover,
)
from evalreport.report.palette import colour


@cache
def layers() -> list[Spec]:
    """The page's script sets `model`, `cutoff`, `alarmCost` and `missCost`."""
    models = source("counts").transform_filter("overlaid || datum.series == model")
    rows = "(datum.positives + datum.negatives)"
    points = models.transform_flatten(["cutoffs", "alarmUnits", "missUnits"]).transform_calculate(
        x="datum.cutoffs", y=f"(alarmCost * datum.alarmUnits + missCost * datum.missUnits) / {rows}"
    )
    every, none = "alarmCost * datum.alarmUnits[0]", "missCost * peek(datum.missUnits)"
    tooltip = r"datum.name + '\nThreshold: ' + format(datum.x, '.4~r') + '\nCost: ' + format(datum.y, ',.3~r')"
    return compile_layers(
        blind=models.transform_filter("datum.series == model")
        .transform_calculate(y=f"min({none}, datum.budget * {every} + (1 - datum.budget) * {none}) / {rows}")
        .mark_rule(color=colour("faint"), strokeDash=[6, 4], strokeWidth=1.25)
        .encode(x={"value": 0}, x2={"value": "width"}),
        curves=points.mark_line(strokeWidth=2, strokeJoin="round", opacity=FADED_UNLESS_IN_FOCUS).encode(
            color=OWN_COLOUR, detail="series:N"
        ),
        chosen=points.transform_filter("datum.series == model && datum.x == cutoff")
        .mark_circle(size=150, opacity=1, stroke=colour("paper"), strokeWidth=2)
        .encode(color=OWN_COLOUR),
        hover=with_hover(points, tooltip),
    )


def cost_chart(study: ThresholdStudy, models: Sequence[tuple[Key, OperatingPoints]]) -> Chart:
    """Every model's curve if all their scores lie from 0 to 1; else that of the model which the reader picks."""
    counts = [
        {
            "series": key.series,
            "name": legible(key.text),
            "colour": key.colour,
            "cutoffs": points.cutoffs,
            "hits": points.true_positives,
            "alarms": points.false_positives,
            "alarmUnits": points.priced[0],
            "missUnits": points.priced[1],
            "positives": points.positives,
            "negatives": points.negatives,
            "current": points.current,
            "budget": study.budget or 1,
        }
        for key, points in reversed(models)
    ]
    overlaid = all(0 <= cutoff <= 1 for _, points in models for cutoff in points.cutoffs[:-1])
    x, y = Axis("Threshold").encoding("x"), Axis("Cost per row").encoding("y")
    y["scale"] = {"zero": True}
    if not overlaid:
        x["scale"] = {"zero": False, "nice": False}
    first = models[0][1]
    spec = assemble(
        layers(),
        {"counts": counts},
        Frame(270),
        x,
        y,
        overlaid=overlaid,
        model=0,
        cutoff=first.cutoffs[first.current],
        alarmCost=study.false_positive_cost,
        missCost=study.false_negative_cost,
    )
    legend = [key for key, _ in models if overlaid]
    blind = "spending the budget at random and flagging none" if (study.budget or 1) < 1 else "flagging all and none"
    legend.append(Key(f"the cheaper of {blind}", colour("faint"), "dashed"))
    alternative = "Line chart. Cost per row against the threshold. The table of operating points holds its figures."
    return Chart("What each threshold costs", alternative, spec, legend)
