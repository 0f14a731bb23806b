"""The one way in which other processes run: a Python of our own, called through a pipe.

The usual pools fail every job when one process dies, and their processes outlive a parent that is killed. This one's
death costs one call, and it ends when its pipe closes. `serve.py` is its other side.
"""

import os
import pickle
import subprocess
import sys
from collections.abc import Callable
from contextlib import suppress
from typing import IO, Any

import cloudpickle

from evalreport.core.errors import WorkerError
from evalreport.workers import BLAS_VARIABLES
from evalreport.workers.upstream import in_first_process


class Died(WorkerError):
    """A process ended without an answer. The message says how."""


class Process:
    """Started at once, and good for many calls, one at a time.

    `warm_up` is `module:function` and its arguments. That generator runs, step by step, until the first call comes.
    """

    def __init__(self, *warm_up: str, log: IO[bytes] | None = None) -> None:
        one_thread = dict.fromkeys((*BLAS_VARIABLES, "OMP_NUM_THREADS"), "1")
        self._child = subprocess.Popen(
            # It imports from where this process does, and with -P from nowhere else.
            [sys.executable, "-P", "-m", "evalreport.workers.serve", *warm_up],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=log,
            env=os.environ | one_thread | {"PYTHONPATH": os.pathsep.join(map(str, sys.path))},
            start_new_session=True,  # Ctrl-C is for the parent alone
        )

    @property
    def is_alive(self) -> bool:
        """Whether it can take a call."""
        return self._child.poll() is None

    def call(self, function: Callable[..., Any], *arguments: Any) -> Any:
        """What the function returns there, or raises."""
        message = cloudpickle.dumps((function, arguments))
        try:
            answer = self._exchange(message)
            while isinstance(answer, tuple):  # not yet the answer, but a call of its own
                asked, given = pickle.loads(answer[0])
                answer = self._exchange(cloudpickle.dumps(in_first_process(asked, *given)))
        except (OSError, ValueError, EOFError, pickle.UnpicklingError):
            status = self.kill()
            raise Died(f"signal {-status}" if status < 0 else f"exit status {status}") from None
        except BaseException:  # after an interrupt, the answer on its way would be taken for the next call's
            self.kill()
            raise
        result, error = pickle.loads(answer)
        if error is not None:
            raise error
        return result

    def _exchange(self, message: bytes) -> Any:
        assert self._child.stdin and self._child.stdout
        pickle.dump(message, self._child.stdin)
        self._child.stdin.flush()
        return pickle.load(self._child.stdout)

    def kill(self) -> int:
        """End it, and give its exit status."""
        self._child.kill()
        status = self._child.wait()
        for pipe in filter(None, (self._child.stdin, self._child.stdout)):
            with suppress(OSError):
                pipe.close()
        return status
