"""Work spread over local processes. Each has a thread that feeds it, and replaces it if it dies."""

import pickle
import threading
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future
from contextlib import suppress
from typing import Any, Generic, Self

import cloudpickle

from evalreport.core.errors import WorkerError
from evalreport.workers import Item, Result, Shared
from evalreport.workers.memory import release_claim
from evalreport.workers.process import Died, Process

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
        self._work: tuple[Callable[..., Result], Any] = function, shared
        self._waiting = deque(zip(items, self.futures, strict=True))
        self._size = processes
        self._processes: list[Process] = []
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
        function, shared = self._work
        for wanted in self.futures:
            while not wanted.done() and (taken := self._take()):
                item, future = taken
                _settle(future, function, shared, item)
            yield wanted.result()

    def _start_feeders(self, helped: bool) -> None:
        work = cloudpickle.dumps(self._work) if self._size > 0 else b""
        for _ in range(self._size):
            threading.Thread(target=self._feed, args=(work, helped), daemon=True).start()

    def _take(self) -> tuple[Any, Future[Result]] | None:
        try:
            return self._waiting.popleft()
        except IndexError:
            return None

    def _feed(self, work: bytes, helped: bool) -> None:
        """Keep one process busy, and replace it if it dies."""
        process: Process | None = None

        def run(item: Any) -> Any:
            nonlocal process
            for _ in range(ATTEMPTS):
                try:
                    process = process or self._start(work)
                    return process.call(_apply, item)
                except Died as death:
                    ending, process = str(death), None
                    release_claim()  # which it could not do itself
            raise WorkerError(f"a worker process died twice ({ending}). If memory ran out, try fewer --jobs.")

        if helped:  # hold no item back from the helper while the process is still loading its libraries
            try:
                process = self._start(work)
            except Exception:
                return
        while taken := self._take():
            item, future = taken
            _settle(future, run, item)
        if process:
            process.kill()

    def _start(self, work: bytes) -> Process:
        with self._starting:
            if not self._size:
                raise WorkerError("the work was stopped.")
            self._processes.append(process := Process())
        process.call(_receive, work)
        return process


_received: list[Any] = []  # in a worker: the function, and what its items share


def _receive(work: bytes) -> None:
    _received[:] = pickle.loads(work)


def _apply(item: Any) -> Any:
    function, shared = _received
    return function(shared, item)


def _settle(future: Future[Any], function: Callable[..., Any], *arguments: Any) -> None:
    try:
        future.set_result(function(*arguments))
    except Exception as error:
        future.set_exception(error)
