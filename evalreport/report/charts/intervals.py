"""Named rows of points with whiskers, on one axis."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import altair as alt

from evalreport.core.display import legible, with_span
from evalreport.report.charts.chart import (
    FADED_UNLESS_IN_FOCUS,
    OWN_COLOUR,
    WIDTH,
    Axis,
    Chart,
    Frame,
    Key,
    Records,
    Spec,
    assemble,
    compile_layers,
    in_pixels,
    source,
)
from evalreport.report.charts.labels import fit, text_width
from evalreport.report.palette import colour
from evalreport.results.estimates import MetricInfo

_WIDEST_BESIDE = 135  # longer names go above their rows
_LANE = 7
_DESCRIBED = 12


@dataclass(frozen=True)
class Point:
    """A value and its interval."""

    value: float
    low: float | None
    high: float | None
    colour: str
    name: str = ""
    series: int = -1
    lane: int = 0  # points in different lanes of a row do not overlap
    hollow: bool = False


@dataclass(frozen=True)
class IntervalRow:
    """A name, its points, and a figure to print after them."""

    name: str
    points: Sequence[Point]
    figure: str = ""
    alarming: bool = False


@cache
def layers() -> list[Spec]:
    """Rows are placed in pixels."""
    return compile_layers(
        reference=source("reference")
        .mark_rule(color=colour("muted"), strokeDash=[4, 3])
        .encode(y=alt.value(0), y2=alt.value("height")),
        whiskers=source("points")
        .transform_filter("isValid(datum.low)")
        .mark_rule(strokeWidth=2, strokeCap="round", opacity=FADED_UNLESS_IN_FOCUS)
        .encode(x="low:Q", x2="high:Q", color=OWN_COLOUR, tooltip="tip:N"),
        points=source("points")
        .mark_point(size=alt.ExprRef("dotSize"), strokeWidth=1.5, opacity=FADED_UNLESS_IN_FOCUS)
        .encode(stroke=alt.Stroke("colour:N", scale=None), fill=alt.Fill("fill:N", scale=None), tooltip="tip:N"),
        texts=source("texts")
        .mark_text(align=alt.ExprRef("datum.align"), baseline="middle")
        .encode(x=alt.value(alt.ExprRef("datum.left")), text="text:N", color=OWN_COLOUR),
    )


def interval_chart(
    title: str,
    rows: Sequence[IntervalRow],
    axis_title: str,
    *,
    info: MetricInfo | None = None,
    reference: float | None = None,
    legend: Sequence[Key] = (),
    beside: Sequence[IntervalRow] = (),
    axis: Axis | None = None,
) -> Chart:
    """Rows from top to bottom, with a dashed line at `reference`. Unless it is given, the axis covers `beside` too."""
    points = [point for row in (*rows, *beside) for point in row.points]
    ends = [end for point in points for end in (point.value, point.low, point.high)]
    axis = axis or Axis.around(axis_title, [*ends, reference], info)
    lanes = max((point.lane for point in points), default=0)
    widest = max(text_width(legible(row.name)) for row in rows)
    above = widest > _WIDEST_BESIDE
    step = max(21, min(38, 260 // len(rows)), _LANE * lanes + 24 * bool(lanes)) + 14 * above
    figures = max(text_width(row.figure) for row in rows)
    frame = Frame(step * len(rows), left=16 if above else widest + 16, right=max(18, figures + 16), top=2)

    data: dict[str, Records] = {"reference": [], "points": [], "texts": []}
    if reference is not None:
        data["reference"].append({"x": reference})
    for place, row in enumerate(rows):
        middle = step * (place + 0.5) + 8 * above
        beneath_first = sorted(row.points, key=lambda point: not point.hollow)
        data["points"] += [_point(row, point, middle + _LANE * (point.lane - lanes / 2)) for point in beneath_first]
        ink = {"colour": colour("bad" if row.alarming else "ink")}
        name = {"left": -12, "align": "left", "y": middle - _LANE * lanes / 2 - 15} if above else {}
        data["texts"].append(
            ink | {"text": fit(row.name, WIDTH - 10), "left": -12, "align": "right", "y": middle} | name
        )
        if row.figure:
            data["texts"].append(
                ink | {"text": row.figure, "left": WIDTH - frame.left - 2, "align": "right", "y": middle}
            )
    spec = assemble(layers(), data, frame, axis.encoding("x"), in_pixels("y"), dotSize=36 if lanes else 64)
    described = "; ".join(f"{row.name}: {_said(row.points[0])}" for row in rows[:_DESCRIBED] if row.points)
    return Chart(title, f"Dot plot. {axis_title}. {described}.", spec, list(legend))


def _said(point: Point) -> str:
    return f"{point.name} {with_span(point.value, point)}".strip()


def _point(row: IntervalRow, point: Point, y: float) -> Spec:
    return {
        "x": point.value,
        "low": point.low,
        "high": point.high,
        "y": y,
        "series": point.series,
        "colour": point.colour,
        "fill": colour("paper") if point.hollow else point.colour,
        "tip": legible(f"{row.name}\n{_said(point)}"),
    }
