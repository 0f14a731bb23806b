"""What every chart shares: its axes, its frame, and its two forms, a Vega-Lite spec and SVG."""

import json
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, Self

import altair as alt
import vl_convert

from evalreport.core.display import BRIEF_LABELS
from evalreport.report.charts.labels import FONT_SIZE, fit
from evalreport.report.palette import colour
from evalreport.results.estimates import MetricInfo

Spec = dict[str, Any]
Records = list[dict[str, Any]]

WIDTH = 400  # two fit side by side, and one fits a phone at nearly its full size
HOVER = "hover"  # the layer that only answers the pointer, which the pre-drawn SVG does without
VEGA_LITE = "_".join(alt.SCHEMA_VERSION.split(".")[:2])

# The page's script sets `focus` to the series that the reader picks in the legend.
OWN_COLOUR = alt.Color("colour:N", scale=None)
FADED_UNLESS_IN_FOCUS = alt.ExprRef("focus < 0 || datum.series < 0 || datum.series == focus ? 1 : 0.15")

_THEME = {
    "aria": False,  # the figure has one text alternative
    "font": "Arial, sans-serif",
    "view": {"stroke": None},
    "text": {"fontSize": FONT_SIZE, "color": colour("ink")},
    "axis": {
        "domain": False,
        "ticks": False,
        "gridColor": colour("rule"),
        "labelColor": colour("muted"),
        "labelFontSize": FONT_SIZE - 1,
        "labelFlush": False,
        "labelLimit": 0,
        "labelSeparation": 10,
        "labelPadding": 7,
        "titleColor": colour("muted"),
        "titleFontSize": FONT_SIZE,
        "titleFontWeight": "normal",
    },
    "axisX": {"titleY": 27},
    "axisY": {"titleX": -43},
}
_TICKS = {"x": {"expr": "round(width / 60)"}, "y": 5}
_UNSEEN = re.compile(r'<path class="(?:back|fore)ground"[^>]*/>| (?:role|aria-\w+|pointer-events)="[\w -]*"(?=[^<]*>)')


@dataclass(frozen=True)
class Axis:
    """A linear axis."""

    title: str
    low: float = 0.0
    high: float = 1.0
    percent: bool = False
    ticks: Mapping[int, str] | None = None  # labels of ours, such as dates, in place of numbers

    @classmethod
    def around(cls, title: str, values: Iterable[float | None], info: MetricInfo | None = None) -> Self:
        """An axis with a margin around `values`, but within the range of a metric."""
        known = [value for value in values if value is not None] or [0.0]
        least, most = min(known), max(known)
        margin = (most - least) * 0.08 or 0.05
        low, high = least - margin, most + margin
        if info and info.minimum is not None:
            low = max(low, min(least, info.minimum))
        if info and info.maximum is not None:
            high = min(high, max(most, info.maximum))
        return cls(title, low, high)

    def encoding(self, channel: Literal["x", "y"]) -> Spec:
        """The axis as the encoding of a field named as the channel."""
        axis: Spec = {"title": fit(self.title, 330), "tickCount": _TICKS[channel]}
        if self.percent:
            axis["format"] = "%"
        elif channel == "y":
            axis["labelExpr"] = BRIEF_LABELS
        if self.ticks:
            axis |= {"values": list(self.ticks), "labelExpr": f"{json.dumps(self.ticks)}[datum.value]"}
        scale = {"domain": [self.low, self.high], "nice": False, "zero": False, "clamp": True}
        return {"field": channel, "type": "quantitative", "axis": axis, "scale": scale}


@dataclass(frozen=True)
class Key:
    """An entry of a legend. Legends are HTML: they wrap, take the keyboard and cost nothing to draw."""

    text: str
    colour: str
    mark: str = "solid"  # or "dashed", "dotted", "tick", "dot", "ring" or "cross"
    series: int = -1  # the series that it highlights
    detail: str = ""


@dataclass(frozen=True)
class Frame:
    """The height of a plot, and the room around it. Fixed sizes spare the renderer a second layout."""

    height: float
    left: float = 58
    right: float = 18
    top: float = 8
    bottom: float = 44


@dataclass
class Chart:
    """A figure on the page."""

    title: str
    alternative: str  # what it shows, for those who cannot see it
    spec: Spec
    legend: list[Key] = field(default_factory=list)
    note: str | None = None

    def svg(self) -> str:
        """The chart drawn ahead, for wherever scripts do not run."""
        still = self.spec | {"layer": [layer for layer in self.spec["layer"] if layer["name"] != HOVER]}
        return _UNSEEN.sub(
            "", vl_convert.vegalite_to_svg(json.dumps(still), vl_version=VEGA_LITE, allowed_base_urls=[])
        )


def source(name: str) -> alt.Chart:
    """The start of a layer that draws the dataset `name`."""
    return alt.Chart(alt.NamedData(name))


def with_hover(points: alt.Chart, tooltip: str) -> alt.Chart:
    """A layer that marks the point nearest the pointer. `tooltip` is a Vega expression."""
    nearest = alt.selection_point(
        "nearest", fields=["series", "x", "y"], nearest=True, on="pointerover", clear="pointerout", empty=False
    )
    opacity = alt.when(nearest).then(alt.value(1)).otherwise(alt.value(0))
    marks = points.transform_calculate(tip=tooltip).mark_circle(size=60)
    tip = alt.value(alt.ExprRef("(datum.datum || datum).tip"))  # the cell around a point wraps its datum
    layer: alt.Chart = marks.encode(color=OWN_COLOUR, opacity=opacity, tooltip=tip).add_params(nearest)
    return layer


def compile_layers(**layers: alt.Chart) -> list[Spec]:
    """Altair layers as specs, bottom first. The tests validate them, so a run need not."""
    specs = {name: layer.to_dict(validate=False) for name, layer in layers.items()}
    return [
        {key: value for key, value in spec.items() if key not in ("$schema", "config")} | {"name": name}
        for name, spec in specs.items()
    ]


def assemble(layers: list[Spec], data: Mapping[str, Records], frame: Frame, x: Spec, y: Spec, **params: Any) -> Spec:
    """A whole spec, of those layers that have data."""
    datasets = {name: rows for name, rows in data.items() if rows}
    return {
        "$schema": alt.SCHEMA_URL,
        "config": _THEME,
        "background": "transparent",
        "autosize": "none",
        "width": round(WIDTH - frame.left - frame.right),
        "height": round(frame.height),
        "padding": {side: round(getattr(frame, side)) for side in ("left", "right", "top", "bottom")},
        "params": [{"name": name, "value": value} for name, value in ({"focus": -1} | params).items()],
        "encoding": {"x": x, "y": y},
        "layer": [layer for layer in layers if layer["data"]["name"] in datasets],
        "datasets": datasets,
    }


def in_pixels(channel: Literal["x", "y"]) -> Spec:
    """The encoding of a field that is already a position."""
    return {"field": channel, "type": "quantitative", "scale": None, "axis": None}
