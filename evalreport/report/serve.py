"""The drawing process that `Renderer` starts. It reads requests from its input and writes pages to its output."""

import gc
import os
import pickle
import signal
import sys
import threading
from collections.abc import Iterator
from importlib import import_module
from pathlib import Path
from queue import SimpleQueue

import msgspec

from evalreport.errors import EvalReportError
from evalreport.results import Results
from evalreport.sections import DEFAULT_SECTIONS

Requests = SimpleQueue[tuple[bytes, Path | None]]


def serve(static: bool) -> None:
    """Warm up until the first request comes, then answer each with a page or one of our errors."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to handle
    requests: Requests = SimpleQueue()
    threading.Thread(target=_listen, args=(requests,), daemon=True).start()
    gc.disable()  # imports make many objects and no garbage
    from evalreport.report.page import draw_page

    for _ in _warm_up(static):
        if not requests.empty():
            break
    gc.freeze()
    gc.enable()
    while True:
        results, template = requests.get()
        answer: str | EvalReportError
        try:
            answer = draw_page(msgspec.json.decode(results, type=Results), static, template)
        except EvalReportError as error:
            answer = error
        pickle.dump(answer, sys.stdout.buffer)
        sys.stdout.buffer.flush()


def _listen(requests: Requests) -> None:
    """Queue the requests. The input ends when the parent does, however it dies, and this process ends with it."""
    try:
        with open(sys.stdin.fileno(), "rb", closefd=False) as stream:  # its own, or Python could not exit on an error
            while True:
                requests.put(pickle.load(stream))
    finally:
        os._exit(0)


def _warm_up(static: bool) -> Iterator[None]:
    """Do ahead, in small steps, whatever does not depend on the results."""
    from evalreport.report.charts import costs, intervals, lines, matrix
    from evalreport.report.charts.chart import Axis
    from evalreport.report.scripts import page_scripts
    from evalreport.report.templating import builtin_environment

    diagonal = lines.line_chart("", [lines.reference("", [0, 1], [0, 1])], Axis("x"), Axis("y"))
    diagonal.svg()
    yield
    if not static:
        page_scripts()
    for name in DEFAULT_SECTIONS:
        import_module(f"evalreport.report.sections.{name}")
    for name in builtin_environment().list_templates(["j2"]):
        if not name.startswith("evalreport/"):
            builtin_environment().get_template(name)
    for kind in (intervals, matrix, costs):
        yield
        kind.layers()
    yield
    intervals.interval_chart("", [intervals.Row("a", [intervals.Point(1, 0, 2, "black")])], "x", reference=0).svg()
    yield
    matrix.matrix_chart("", ["a"], [[matrix.Entry(1, 1, 1)]]).svg()


if __name__ == "__main__":
    serve(static=sys.argv[1] == "static")
