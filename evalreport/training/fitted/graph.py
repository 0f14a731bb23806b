"""Every object within a fitted estimator."""

from collections.abc import Iterator
from functools import partial
from types import FunctionType, ModuleType
from typing import Any

import numpy as np

_LEAVES = (str, bytes, bytearray, int, float, type(None), np.generic, type, FunctionType, ModuleType)


def objects_in(root: Any) -> Iterator[tuple[Any, str, Any]]:
    """Each object after those within it, with the object and the attribute that hold it, through any containers.

    An object that several hold comes once for each of them.
    """
    seen: dict[int, Any] = {}  # it keeps them alive, so that no id is used twice

    def visit(holder: Any, attribute: str, value: Any, path: frozenset[int]) -> Iterator[tuple[Any, str, Any]]:
        if isinstance(value, _LEAVES) or id(value) in path:
            return
        if (items := _items(value)) is not None:
            within = path | {id(value)}
            for item in (item for item in items if not isinstance(item, _LEAVES)):
                yield from visit(holder, attribute, item, within)
            return
        if id(value) not in seen:
            seen[id(value)] = value
            for name, part in list(getattr(value, "__dict__", {}).items()):
                yield from visit(value, name, part, frozenset())
        yield holder, attribute, value

    return visit(None, "", root, frozenset())


def _items(value: Any) -> Any:
    if isinstance(value, dict):
        return [*value, *value.values()]
    if isinstance(value, np.ndarray):
        return value.ravel() if value.dtype == object else ()
    if isinstance(value, partial):
        return [value.func, value.args, value.keywords, vars(value)]
    return value if isinstance(value, list | tuple | set | frozenset) else None
