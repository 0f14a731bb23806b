"""What the drawing process can do before it has any results."""

from collections.abc import Iterator
from importlib import import_module

from evalreport.protocols.analysis import analyses
from evalreport.report.charts import intervals, lines, matrix
from evalreport.report.charts.chart import Axis, Chart
from evalreport.report.scripts import page_scripts
from evalreport.report.templating import builtin_environment
from evalreport.results.envelope import whole_results
from evalreport.results.estimates import Line


def warm_up(static: str) -> Iterator[None]:
    """Work in small steps, the most needed first, so that the caller can stop after any of them."""
    import_module("evalreport.report.page")
    _curves().svg()
    yield
    if not static:
        page_scripts()
    for analysis in analyses().values():
        analysis.module("view")
    whole_results()
    environment = builtin_environment()
    for name in environment.list_templates(filter_func=_is_own_template):
        environment.get_template(name)
    for kind in (intervals, matrix, *filter(None, (analysis.module("chart") for analysis in analyses().values()))):
        yield
        kind.layers()
    for chart in (_intervals, _matrix, _curves):  # Vega is slow the first time that it draws each kind
        yield
        chart().svg()


def _is_own_template(name: str) -> bool:
    return name.endswith((".j2", ".css")) and not name.startswith("evalreport/")


def _curves() -> Chart:
    x = [step / 30 for step in range(31)]
    line = Line(x=x, y=x, low=x, high=x)
    series = [lines.Series(name, "black", line, banded=True, dots=[lines.Dot(0, 0, name)]) for name in "abc"]
    return lines.line_chart("", series, Axis("x", percent=True), Axis("y"))


def _intervals() -> Chart:
    rows = [intervals.IntervalRow(name, [intervals.Point(1, 0, 2, "black")]) for name in "abc"]
    return intervals.interval_chart("", rows, "x", reference=0)


def _matrix() -> Chart:
    return matrix.matrix_chart("", ["a", "b"], [[matrix.Entry(1, 0.5, 0.5)] * 2] * 2)
