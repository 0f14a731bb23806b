"""A skops file's `schema.json`, which describes every object before any is built."""

import io
import json
from collections.abc import Iterator
from typing import Any
from zipfile import ZipFile

SCHEMA = "schema.json"

SchemaNode = dict[str, Any]


class DamageError(Exception):
    """A file holds what no library would have written. The message is a clause on what that is."""


def require(condition: Any, problem: str) -> None:
    """Refuse a file unless a condition holds."""
    if not condition:
        raise DamageError(problem)


def nodes_in(schema: Any) -> Iterator[SchemaNode]:
    """Every object that a schema describes."""
    waiting = [schema]
    while waiting:
        value = waiting.pop()
        if isinstance(value, dict) and isinstance(value.get("__loader__"), str):
            yield value
        children = value.values() if isinstance(value, dict) else value
        waiting += [child for child in children if isinstance(child, dict | list)]


def path_of(node: SchemaNode) -> str:
    """The import path of a node's class or function."""
    return f"{node['__module__']}.{node['__class__']}"


def without_distributions(content: bytes) -> bytes:
    """A file with None for the SciPy distributions that a randomised search drew from.

    Predicting does not need them, and loading one runs source text that the file holds.
    """
    with ZipFile(io.BytesIO(content)) as archive:
        schema = json.loads(archive.read(SCHEMA))
        spaces = [
            node["content"].get("param_distributions") for node in nodes_in(schema) if node["__loader__"] == "DictNode"
        ]
        drawn = [node for node in nodes_in(spaces) if node["__module__"].startswith("scipy.stats.")]
        if not drawn:
            return content
        for node in drawn:
            node.clear()
            node |= {"__class__": "str", "__module__": "builtins", "__loader__": "JsonNode", "content": "null"}
        with ZipFile(copy := io.BytesIO(), "w") as target:
            for name in set(archive.namelist()):
                target.writestr(name, json.dumps(schema) if name == SCHEMA else archive.read(name))
    return copy.getvalue()


def check_aliases(nodes: list[SchemaNode]) -> None:
    """skops builds only the first node of each id, so what is checked of a later one must hold of that too."""
    first: dict[Any, SchemaNode] = {}
    for node in (node for node in nodes if node.get("__id__")):
        twin = first.setdefault(node["__id__"], node)
        require(twin is node or twin == node or _bare(twin) == _bare(node), "two different objects have one id")


def _bare(value: Any) -> Any:
    """Without the ids and file names, which differ each time that an object is written."""
    if isinstance(value, dict):
        skipped = ("__id__", "file") if isinstance(value.get("__loader__"), str) else ()
        return {key: _bare(each) for key, each in value.items() if key not in skipped}
    return list(map(_bare, value)) if isinstance(value, list) else value
