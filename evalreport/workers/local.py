"""Work spread over local processes.

The usual pools fail every task when one process dies, and their processes outlive a parent that is killed. Here each
process has a pipe and a thread of its own: its death costs one item, and it ends when the pipe closes.
"""

import os
import pickle
import subprocess
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future
from contextlib import suppress
from typing import Any, Generic, Self

import cloudpickle

from evalreport.errors import WorkerError
from evalreport.workers import BLAS_VARIABLES, Item, Result, Shared

ATTEMPTS = 2  # a process may be killed through no fault of its item


def usable_cores() -> int:
    """The cores that this process may use, allowing for affinity and a container's quota."""
    from joblib import cpu_count

    return int(cpu_count())


class Pool(Generic[Result]):
    """Runs `function(shared, item)` on each item. Leaving the `with` block kills the processes."""

    def __init__(
        self, function: Callable[[Shared, Item], Result], shared: Shared, items: Sequence[Item], processes: int
    ) -> None:
        self.futures: list[Future[Result]] = [Future() for _ in items]
        self._task: tuple[Callable[..., Result], Any] = function, shared
        self._waiting = deque(zip(items, self.futures, strict=True))
        self._size = processes
        self._processes: list[_Process] = []
        self._starting = threading.Lock()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        with self._starting:
            self._waiting.clear()
            self._size = 0
            for process in self._processes:
                process.kill()

    def delegate(self) -> list[Future[Result]]:
        """Leave every item to the processes. The futures are in the order of the items."""
        self._start_feeders(helped=False)
        return self.futures

    def help_out(self) -> Iterator[Result]:
        """The results in order. This process takes items too, and all of them if they cannot be sent elsewhere."""
        with suppress(pickle.PicklingError, TypeError):  # an estimator may hold a lock or a connection
            self._start_feeders(helped=True)
        function, shared = self._task
        for wanted in self.futures:
            while not wanted.done() and (taken := self._take()):
                item, future = taken
                _settle(future, function, shared, item)
            yield wanted.result()

    def _start_feeders(self, helped: bool) -> None:
        task = cloudpickle.dumps(self._task) if self._size > 0 else b""
        for _ in range(self._size):
            threading.Thread(target=self._feed, args=(task, helped), daemon=True).start()

    def _take(self) -> tuple[Any, Future[Result]] | None:
        try:
            return self._waiting.popleft()
        except IndexError:
            return None

    def _feed(self, task: bytes, helped: bool) -> None:
        """Keep one process busy, and replace it if it dies."""
        process: _Process | None = None

        def run(item: Any) -> Any:
            nonlocal process
            for _ in range(ATTEMPTS):
                process = process or self._start(task)
                with suppress(_Died):
                    return process.ask(cloudpickle.dumps(item))
                ending, process = process.ending(), None
            raise WorkerError(f"a worker process died twice ({ending}). If memory ran out, try fewer --jobs.")

        if helped:  # hold no item back from the helper while the process is still loading its libraries
            try:
                process = self._start(task)
            except Exception:
                return
        while taken := self._take():
            item, future = taken
            _settle(future, run, item)
        if process:
            process.kill()

    def _start(self, task: bytes) -> "_Process":
        with self._starting:
            if not self._size:
                raise WorkerError("the work was stopped.")
            self._processes.append(process := _Process())
        process.ask(task)
        return process


def _settle(future: Future[Any], function: Callable[..., Any], *arguments: Any) -> None:
    try:
        future.set_result(function(*arguments))
    except Exception as error:
        future.set_exception(error)


class _Died(WorkerError):
    """A process ended without an answer."""


class _Process:
    """A worker process. `serve.py` is its other side."""

    def __init__(self) -> None:
        one_thread = dict.fromkeys((*BLAS_VARIABLES, "OMP_NUM_THREADS"), "1")
        self._child = subprocess.Popen(
            [sys.executable, "-P", "-m", "evalreport.workers.serve"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | one_thread | {"PYTHONPATH": os.pathsep.join(map(str, sys.path))},
            start_new_session=True,  # Ctrl-C is for the parent alone
        )

    def ask(self, message: bytes) -> Any:
        assert self._child.stdin and self._child.stdout
        try:
            pickle.dump(message, self._child.stdin)
            self._child.stdin.flush()
            answer = pickle.load(self._child.stdout)
        except (OSError, ValueError, EOFError, pickle.UnpicklingError):
            self.kill()
            raise _Died(f"a worker process died ({self.ending()}).") from None
        result, error = pickle.loads(answer)
        if error is not None:
            raise error
        return result

    def ending(self) -> str:
        status = self._child.wait()
        return f"signal {-status}" if status < 0 else f"exit status {status}"

    def kill(self) -> None:
        self._child.kill()
        self._child.wait()
        for pipe in (self._child.stdin, self._child.stdout):
            with suppress(OSError):
                assert pipe
                pipe.close()
