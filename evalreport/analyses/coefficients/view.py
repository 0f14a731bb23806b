"""A linear model's coefficients."""

import math
from decimal import Decimal
from typing import Any

from evalreport.analyses.coefficients import Coefficient, LinearModel, LinearModels, ModelTerm
from evalreport.analyses.omissions import columns_omitted, explained
from evalreport.core.display import shorten, signed
from evalreport.report.charts.chart import Chart, Key
from evalreport.report.charts.intervals import IntervalRow, Point, interval_chart
from evalreport.report.palette import MOST_SERIES, series_colour
from evalreport.report.tables import Cell, HtmlTable
from evalreport.report.view import ReportView

MOST_CHARTED = 12
MOST_LISTED = 50
_AXES = {"log_odds": "log-odds", "multinomial": "log relative probability"}


def build(report: ReportView) -> dict[str, Any] | None:
    found = report.of(LinearModels).coefficients
    models, lacking = explained(report, {model: None if one.terms else _reason(one) for model, one in found.items()})
    if not models:
        return {"model": None, "lacking": lacking}
    first = found[models[0]]
    largest = [(term, max(term.coefficients, key=lambda one: abs(one.mean))) for term in first.terms]
    term, top = next(((term, one) for term, one in largest if abs(one.mean) > (one.margin or 0)), largest[0])
    return {
        "model": models[0],
        "lacking": lacking,
        "linear": first,
        "term": term,  # the first whose sign is sure
        "top": top,
        "interval": "" if top.margin is None else _cell(first, top).interval,
        "effect": _effect(first, top.mean),
        "deviation": _amount(term.deviation or 0, term),
        "charts": [_chart(report, model) for model in models[:2]],
        "omitted": columns_omitted(first.omitted),
        "refitted": next((found[model].terms[0].coefficients[0] for model in models if found[model].folds > 1), None),
        "single": [model for model in models[:2] if found[model].folds == 1],
        "uncalibrated": [model for model in models if found[model].before_calibration],
        "tables": [table for model in models for table in _table(report, model).split(3)],
    }


def _reason(linear: LinearModel) -> str:
    return linear.reason or f"none can be given for {columns_omitted(linear.omitted)}"


def _effect(linear: LinearModel, value: float) -> str:
    """A ratio where the scale is a logarithm, else a difference."""
    if linear.scale not in _AXES:
        return signed(value)
    if abs(value) > math.log(1e6):
        return ">1,000,000" if value > 0 else "<0.000001"
    ratio = math.exp(value)
    return f"{ratio:,.0f}" if ratio >= 100 else f"{ratio:.{max(2, 1 - math.floor(math.log10(ratio)))}f}"


def _ends(one: Coefficient) -> tuple[float | None, float | None]:
    """The interval or, without one, the range over the folds."""
    return (one.low, one.high) if one.margin is None else (one.mean - one.margin, one.mean + one.margin)


def _amount(size: float, term: ModelTerm) -> str:
    text = f"{Decimal(f'{size:.3g}'):,f}" if 1e-9 < size < 1e15 else f"{size:.3g}"
    return f"{text} {term.unit}{'s' * (size != 1)}" if term.unit else text


def _change(term: ModelTerm, most: int) -> str:
    if term.deviation is not None:
        return f"up {_amount(term.deviation, term)}"
    return f"{shorten(term.value or '', most)} against {shorten(term.reference or '', most)}"


def _chart(report: ReportView, model: str) -> Chart:
    linear, classes = report.of(LinearModels).coefficients[model], report.results.classes
    labels = [one.label or "" for one in linear.terms[0].coefficients]
    inks, legend = [report.colour(model)], []
    if len(labels) > 1:
        places = map(classes.index, labels) if len(classes) <= MOST_SERIES else range(len(labels))
        inks = [series_colour("class", place) for place in places]
        legend = [Key(report.label(label), inks[lane], "dot", lane) for lane, label in enumerate(labels)]
    rows = [
        IntervalRow(
            f"{shorten(term.column, 24)}: {_change(term, 16)}",
            [
                Point(one.mean, *_ends(one), inks[lane], legend[lane].text if legend else "", lane, lane)
                for lane, one in enumerate(term.coefficients)
            ],
            "" if legend else "×" * (linear.scale in _AXES) + _effect(linear, term.coefficients[0].mean),
        )
        for term in linear.terms[: MOST_CHARTED // 2 if legend else MOST_CHARTED]
    ]
    title = "Each term" if len(rows) == len(linear.terms) else f"The top {len(rows)} terms"
    axis = f"Change in the {_AXES.get(linear.scale, linear.scale)}"
    axis += f" of “{report.label(labels[0])}”" if labels[0] and not legend else ""
    return interval_chart(report.captioned(title, model), rows, axis, reference=0, legend=legend)


def _table(report: ReportView, model: str) -> HtmlTable:
    linear = report.of(LinearModels).coefficients[model]
    labels = [report.label(one.label or "") for one in linear.terms[0].coefficients]
    rows: list[list[Cell | str]] = []
    for term in linear.terms[:MOST_LISTED]:
        gloss = _change(term, 40) + (", a standard deviation" if term.deviation is not None else "")
        if term.unused:
            gloss += "; unused" + (f" in {term.unused} of {linear.folds} folds" if term.unused < linear.folds else "")
        rows.append([Cell(shorten(term.column), gloss=gloss), *(_cell(linear, one) for one in term.coefficients)])
        if len(labels) == 1:
            rows[-1].append(_per_unit(linear, term))
    what = {"log_odds": "Odds ratio", "multinomial": "Relative probability ratio"}.get(linear.scale, "Coefficient")
    spread = "their range over the folds" if linear.terms[0].coefficients[0].margin is None else "95% intervals"
    caption = f"{what}s" + f", with {spread}" * (linear.folds > 1)
    columns = ["Column", *(labels if len(labels) > 1 else [what, "In round units"])]
    note = "The results file has the remaining terms." if len(rows) < len(linear.terms) else None
    return HtmlTable(report.captioned(caption, model), columns, rows, note=note)


def _cell(linear: LinearModel, one: Coefficient) -> Cell:
    ends = [_effect(linear, end) for end in _ends(one) if end is not None]
    return Cell(_effect(linear, one.mean), " to ".join(ends))


def _per_unit(linear: LinearModel, term: ModelTerm) -> Cell | str:
    """For the power of ten that is nearest to the standard deviation: one more unit of income shows nothing."""
    if not term.deviation:
        return "–"
    step = 10.0 ** round(math.log10(term.deviation))
    return f"{_effect(linear, term.coefficients[0].mean * step / term.deviation)} per {_amount(step, term)}"
