"""The drawing process that `Renderer` starts. It reads requests from its input and writes pages to its output."""

import gc
import os
import pickle
import signal
import sys
import threading
from pathlib import Path
from queue import SimpleQueue

import msgspec

from evalreport.errors import EvalReportError
from evalreport.results import Results

Requests = SimpleQueue[tuple[bytes, Path | None]]


def serve(static: bool) -> None:
    """Warm up until the first request comes, then answer each with a page or one of our errors."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to handle
    requests: Requests = SimpleQueue()
    threading.Thread(target=_listen, args=(requests,), daemon=True).start()
    gc.disable()  # imports make many objects and no garbage
    from evalreport.report.page import draw_page
    from evalreport.report.warm_up import warm_up

    for _ in warm_up(static):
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


if __name__ == "__main__":
    serve(static=sys.argv[1] == "static")
