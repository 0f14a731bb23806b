"""Calls from a worker, in mid-work, to the process that the user started."""

from collections.abc import Callable
from typing import Any

to_parent: list[Callable[..., Any]] = []  # in a worker, the way to call the process that started it


def in_first_process(function: Callable[..., Any], *arguments: Any) -> Any:
    """What the function returns there. It runs on the thread that waits for this worker."""
    return to_parent[0](function, *arguments) if to_parent else function(*arguments)
