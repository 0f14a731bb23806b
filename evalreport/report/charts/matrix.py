"""The confusion matrix, in one hue, shaded by the share of each actual class."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import altair as alt

from evalreport.core.display import count, percent
from evalreport.report.charts.chart import (
    OWN_COLOUR,
    WIDTH,
    Chart,
    Frame,
    Records,
    Spec,
    assemble,
    compile_layers,
    in_pixels,
    source,
)
from evalreport.report.charts.labels import FONT_SIZE, fit, text_width
from evalreport.report.palette import colour

_WIDEST_NAME = 100
_TALLEST_CELL = 92
_DARK = 0.6  # from this share on, a cell takes light text. The shade jumps there, past the tones that suit neither


@dataclass(frozen=True)
class Entry:
    """A cell of the matrix."""

    count: float
    of_row: float | None
    of_column: float | None


@cache
def layers() -> list[Spec]:
    """The page's script sets `shown` to "count", "row" or "column"."""
    share = "(shown == 'column' ? datum.ofColumn : datum.ofRow)"
    cells = source("cells").transform_calculate(
        shade=f"{share} ? 0.1 + 0.72 * {share} + 0.18 * ({share} >= {_DARK}) : 0.03",
        colour=f"{share} >= {_DARK} ? '{colour('paper')}' : '{colour('ink')}'",
        text="datum[shown]",
        x2="datum.x + across - 2",
        y2="datum.y + down - 2",
    )
    size = f"min(roomy ? 19 : {FONT_SIZE}, (across - 3) / length(datum.text) / 0.62)"
    middle: Spec = {"dx": alt.ExprRef("across / 2 - 1"), "baseline": "middle"}
    return compile_layers(
        cells=cells.mark_rect(color=colour("accent"), cornerRadius=2).encode(
            x2="x2:Q", y2="y2:Q", opacity=alt.Opacity("shade:Q", scale=None), tooltip="tip:N"
        ),
        figures=cells.transform_filter("datum.text")
        .mark_text(dy=alt.ExprRef("down / 2 - (roomy ? 8 : 0)"), fontSize=alt.ExprRef(size), **middle)
        .encode(text="text:N", color=OWN_COLOUR, tooltip="tip:N"),
        shares=cells.transform_filter("roomy")
        .transform_calculate(text="shown == 'count' ? datum.row : datum.count")
        .mark_text(dy=alt.ExprRef("down / 2 + 12"), fontSize=FONT_SIZE - 1, **middle)
        .encode(text="text:N", color=OWN_COLOUR, tooltip="tip:N"),
        names=source("names")
        .mark_text(align=alt.ExprRef("datum.align"), angle=alt.ExprRef("datum.angle"), baseline="middle")
        .encode(text="text:N", color=OWN_COLOUR),
    )


def matrix_chart(title: str, labels: Sequence[str], entries: Sequence[Sequence[Entry]]) -> Chart:
    """Actual classes down the side, and predicted ones along the top."""
    names = [fit(label, _WIDEST_NAME) for label in labels]
    widest = max(map(text_width, names))
    left = widest + 34
    across = (WIDTH - left - 4) / len(labels)
    down = min(across, _TALLEST_CELL)
    upright = widest > across - 4
    frame = Frame(down * len(labels), left=left, right=4, top=34 + (widest if upright else 14), bottom=2)
    roomy = down >= 50
    letters = max(3, int(across / 6.6))
    cells = [
        {"x": round(across * column, 1), "y": round(down * row, 1)}
        | _cell(entry, labels[row], labels[column], letters, roomy)
        for row, line in enumerate(entries)
        for column, entry in enumerate(line)
    ]
    data = {"cells": cells, "names": _names(names, frame, across, down, upright)}
    params = {"shown": "count", "across": across, "down": down, "roomy": roomy}
    spec = assemble(layers(), data, frame, in_pixels("x"), in_pixels("y"), **params)
    right = "; ".join(f"{label} {percent(entries[place][place].of_row)}" for place, label in enumerate(labels))
    return Chart(title, f"Confusion matrix. Share of each actual class that was predicted rightly: {right}.", spec)


def _cell(entry: Entry, actual: str, predicted: str, letters: int, roomy: bool) -> Spec:
    figures = {
        "count": _brief(entry.count, letters),
        "row": percent(entry.of_row) if entry.of_row is not None else "",
        "column": percent(entry.of_column) if entry.of_column is not None else "",
    }
    tip = f"Actual {actual}, predicted {predicted}: {count(entry.count)}"
    if entry.count:
        tip += f"\n{figures['row']} of the actual class\n{figures['column']} of the predicted class"
    elif not roomy:
        figures = dict.fromkeys(figures, "")
    return figures | {"ofRow": round(entry.of_row or 0, 4), "ofColumn": round(entry.of_column or 0, 4), "tip": tip}


def _brief(value: float, letters: int) -> str:
    """A count, in thousands or millions if it would not fit its cell."""
    for unit, size in (("bn", 1e9), ("M", 1e6), ("k", 1e3)):
        if value >= size and len(count(value)) > letters:
            return f"{value / size:.{int(value < 10 * size)}f}{unit}"
    return count(value)


def _names(names: Sequence[str], frame: Frame, across: float, down: float, upright: bool) -> Records:
    """The classes along both sides, and the title of each side."""
    column = {"y": -8, "align": "left", "angle": 270} if upright else {"y": -13}
    texts: Records = [
        {"text": "Actual", "x": 9 - frame.left, "y": frame.height / 2, "angle": 270, "colour": colour("muted")},
        {"text": "Predicted", "x": across * len(names) / 2, "y": 12 - frame.top, "colour": colour("muted")},
    ]
    for place, name in enumerate(names):
        texts.append({"text": name, "x": -8, "y": down * (place + 0.5) - 1, "align": "right"})
        texts.append({"text": name, "x": across * (place + 0.5) - 1} | column)
    return [{"align": "center", "angle": 0, "colour": colour("ink")} | text for text in texts]
