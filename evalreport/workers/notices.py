"""What the user should hear before some work starts. The command prints it, and Python gives it as a warning."""

import sys
import traceback
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from evalreport.core.errors import CostWarning
from evalreport.workers.upstream import in_first_process

_listeners: list[Callable[[CostWarning], None]] = []


def announce(notice: CostWarning) -> None:
    """Tell the user at once, from any local process."""
    in_first_process(_tell, notice)


@contextmanager
def listening(listener: Callable[[CostWarning], None]) -> Iterator[None]:
    """Within the block, notices go to the listener, which any thread may call."""
    _listeners.append(listener)
    try:
        yield
    finally:
        _listeners.remove(listener)


def _tell(notice: CostWarning) -> None:
    if _listeners:
        _listeners[-1](notice)
        return
    modules = [frame.f_globals.get("__name__", "") for frame, _ in traceback.walk_stack(sys._getframe())]
    theirs = (at for at, module in enumerate(modules) if module.partition(".")[0] not in ("evalreport", "contextlib"))
    warnings.warn(notice, stacklevel=1 + next(theirs, 0))  # at the user's own call
