"""Curves with bands, reference lines and marked points."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import altair as alt

from evalreport.core.display import legible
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
    source,
    with_hover,
)
from evalreport.report.palette import colour
from evalreport.results.estimates import Line

SQUARE = WIDTH - Frame.left - Frame.right
OBLONG = 230
_DASHES = {"dashed": [6, 4], "dotted": [1.5, 3.5]}


@dataclass(frozen=True)
class Dot:
    """A marked point."""

    x: float
    y: float
    tip: str
    size: float = 45


@dataclass(frozen=True)
class Series:
    """A curve. Those that share an entry in the legend are highlighted together."""

    name: str
    colour: str
    line: Line
    detail: str = ""
    mark: str = "solid"  # as in the legend. With "cross", the dots are crosses
    banded: bool = False  # show its band even when it is not highlighted
    dots: Sequence[Dot] = ()
    reference: bool = False  # something to compare with: thin, and silent under the pointer
    group: str = ""  # an entry of the legend that it shares with others, in place of its own

    @property
    def entry(self) -> str:
        """Its text in the legend."""
        return self.group or self.name


def reference(name: str, x: Sequence[float], y: Sequence[float], mark: str = "dashed") -> Series:
    """A grey line to compare with."""
    return Series(name, colour("faint"), Line(x=list(x), y=list(y)), mark=mark, reference=True)


@cache
def layers() -> list[Spec]:
    """A row of data is a whole curve, which keeps the page small."""
    points = source("curves").transform_flatten(["x", "y"]).transform_window(step="row_number()")
    shown = "focus < 0 ? datum.banded : datum.series == focus"
    bands = source("bands").transform_filter(shown).transform_flatten(["x", "y", "y2"])
    tooltip = (
        r"datum.name + '\n' + xTitle + ': ' + format(datum.x, xFormat)"
        r" + '\n' + yTitle + ': ' + format(datum.y, yFormat)"
    )
    return compile_layers(
        bands=bands.mark_area(opacity=0.15).encode(y2="y2:Q", color=OWN_COLOUR, detail="curve:N"),
        curves=points.mark_line(
            strokeJoin="round",
            opacity=FADED_UNLESS_IN_FOCUS,
            strokeDash=alt.ExprRef("datum.dash"),
            strokeWidth=alt.ExprRef("datum.width"),
        ).encode(color=OWN_COLOUR, detail="curve:N", order="step:Q"),
        hover=with_hover(points.transform_filter("datum.hover && (focus < 0 || datum.series == focus)"), tooltip),
        dots=source("dots")
        .mark_point(filled=True, opacity=FADED_UNLESS_IN_FOCUS, angle=45, stroke=colour("paper"), strokeWidth=1)
        .encode(
            color=OWN_COLOUR,
            size=alt.Size("size:Q", scale=None),
            shape=alt.Shape("shape:N", scale=None),
            tooltip="tip:N",
        ),
    )


def line_chart(title: str, series: Sequence[Series], x: Axis, y: Axis, height: float = OBLONG) -> Chart:
    """Curves on shared axes, the first on top."""
    legend: dict[str, Key] = {}
    for one in series:
        place = -1 if one.reference else len(legend)
        legend.setdefault(one.entry, Key(one.entry, one.colour, one.mark, place, one.detail))
    data: dict[str, Records] = {"bands": [], "curves": [], "dots": []}
    for curve, one in enumerate(reversed(series)):
        _add(data, one, {"curve": curve, "series": legend[one.entry].series, "colour": one.colour})
    spec = assemble(
        layers(),
        data,
        Frame(height),
        x.encoding("x"),
        y.encoding("y"),
        xTitle=legible(x.title),
        yTitle=legible(y.title),
        xFormat=".4~p" if x.percent else ",.4~r",
        yFormat=".4~p" if y.percent else ",.4~r",
    )
    if not any(row["hover"] for row in data["curves"]):
        spec["layer"] = [layer for layer in spec["layer"] if layer["name"] != "hover"]
    names = "; ".join(f"{key.text} {key.detail}".strip() for key in legend.values())
    return Chart(title, f"Line chart. {y.title} against {x.title}. Lines: {names}.", spec, list(legend.values()))


def _add(data: dict[str, Records], one: Series, identity: Spec) -> None:
    """Add the rows that draw a series."""
    line, x = one.line, _rounded(one.line.x)
    if line.low:
        data["bands"].append(
            identity | {"x": x, "y": _rounded(line.low), "y2": _rounded(line.high), "banded": one.banded}
        )
    thin = one.reference or one.colour == colour("faint")
    style = {
        "dash": _DASHES.get(one.mark, [1, 0]),
        "width": 1.25 if thin else 2.25,
        "hover": not (one.reference or one.dots),
    }
    data["curves"].append(identity | style | {"name": legible(one.name), "x": x, "y": _rounded(line.y)})
    dots = identity | {"shape": "cross" if one.mark == "cross" else "circle"}
    data["dots"] += [dots | {"x": dot.x, "y": dot.y, "size": dot.size, "tip": legible(dot.tip)} for dot in one.dots]


def _rounded(values: Sequence[float]) -> list[float]:
    """To five decimals, and further if the values lie very close together."""
    extent = max(values, default=0) - min(values, default=0)
    decimals = max(5, 3 - math.floor(math.log10(extent))) if extent > 1e-15 else 5
    return [round(value, decimals) for value in values]
