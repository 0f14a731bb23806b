"""The other side of a `Process`. Each message is a function with its arguments."""

import gc
import os
import pickle
import queue
import signal
import sys
import threading
import traceback
from collections.abc import Callable
from pkgutil import resolve_name
from typing import Any, BinaryIO

import cloudpickle

from evalreport.workers import COLLECT_AFTER
from evalreport.workers.upstream import to_parent


def _listen(pipe: BinaryIO, messages: queue.SimpleQueue[bytes]) -> None:
    """Pass on the parent's messages. However the parent ends, the pipe closes, and this process ends mid-call."""
    try:
        while True:
            messages.put(pickle.load(pipe))
    finally:
        os._exit(0)


def _failure(error: Exception) -> bytes:
    """An exception in a form that the parent can load, with the traceback that pickling would drop."""
    trace = "".join(traceback.format_exception(error))
    try:
        error = pickle.loads(cloudpickle.dumps(error))
    except Exception:
        error = RuntimeError(f"{type(error).__name__}: {error}")
    error.add_note(f"In a worker process:\n{trace}")
    return bytes(cloudpickle.dumps((None, error)))


def serve() -> None:
    """Answer each message with a result or an exception."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Windows sends Ctrl-C to the whole console
    gc.set_threshold(COLLECT_AFTER)
    requests, answers = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)  # what an estimator prints must not land among the answers
    messages: queue.SimpleQueue[bytes] = queue.SimpleQueue()
    threading.Thread(target=_listen, args=(requests, messages), daemon=True).start()

    def call_parent(function: Callable[..., Any], *arguments: Any) -> Any:
        pickle.dump((cloudpickle.dumps((function, arguments)),), answers)
        answers.flush()
        return pickle.loads(messages.get())

    to_parent.append(call_parent)
    if sys.argv[1:]:
        for _ in resolve_name(sys.argv[1])(*sys.argv[2:]):
            if not messages.empty():
                break
    while True:
        try:
            function, arguments = pickle.loads(messages.get())
            answer = cloudpickle.dumps((function(*arguments), None))
        except Exception as error:
            answer = _failure(error)
        sys.stdout.flush()
        pickle.dump(answer, answers)
        answers.flush()


if __name__ == "__main__":
    serve()
