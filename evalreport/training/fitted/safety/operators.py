"""The `operator` objects and the functions with which an exported model reads its columns."""

import json
from collections.abc import Callable
from typing import Any

from evalreport.training.fitted.safety.schema import SchemaNode, path_of

TO_DATETIME = ("pandas.to_datetime", "pandas.core.tools.datetimes.to_datetime")  # as pandas 3 and pandas 2 name it
FUNCTIONS = ("numpy.asarray", "numpy.ravel", *TO_DATETIME)
ATTRIBUTES = ("dt.month", "dt.day_of_week", "dt.hour")

_CONTAINERS = {"ListNode": "builtins.list", "TupleNode": "builtins.tuple", "DictNode": "builtins.dict"}
_PLAIN_TYPES = [f"builtins.{name}" for name in ("bool", "float", "int", "object", "str")]
_PLAIN_TYPES += [f"numpy.{name}" for name in ("float32", "float64", "int64")]


def _are_plain(nodes: list[SchemaNode]) -> bool:
    return all(map(_is_plain, nodes))


def _apply_a_reader(nodes: list[SchemaNode]) -> bool:
    """Never a text, which `apply` would take for the name of any method."""
    return len(nodes) == 1 and (_is_attribute(nodes[0]) or _is_converter(nodes[0]))


def _apply_an_operator(nodes: list[SchemaNode]) -> bool:
    return len(nodes) == 1 and is_trusted_operator(nodes[0])


# The methods that a methodcaller may call, with the test of its arguments.
METHODS: dict[str, Callable[[list[SchemaNode]], bool]] = {
    "apply": _apply_a_reader,
    "astype": _are_plain,
    "div": _are_plain,
    "fillna": _are_plain,
    "isin": _are_plain,
    "map": _apply_an_operator,
    "mask": _apply_an_operator,
    "removesuffix": _are_plain,
    "replace": _are_plain,
    "strip": _are_plain,
    "sub": _are_plain,
}


def is_trusted_operator(node: SchemaNode) -> bool:
    """Whether a node is one of the listed attrgetters or methodcallers."""
    if not (arguments := _arguments(node, "operator.methodcaller")):
        return _is_attribute(node)
    return (method := _text(arguments[0])) in METHODS and METHODS[method](arguments[1:])


def _arguments(node: SchemaNode, path: str) -> list[SchemaNode]:
    is_call = node["__loader__"] == "OperatorFuncNode" and path_of(node) == path
    return list(node["attrs"]["content"]) if is_call and node["attrs"]["__loader__"] == "TupleNode" else []


def _text(node: SchemaNode) -> str:
    value: Any = json.loads(node["content"]) if node["__loader__"] == "JsonNode" else None
    return value if isinstance(value, str) else ""


def _is_attribute(node: SchemaNode) -> bool:
    names = [_text(each) for each in _arguments(node, "operator.attrgetter")]
    return len(names) == 1 and names[0] in ATTRIBUTES


def _is_converter(node: SchemaNode) -> bool:
    """skops cannot save a methodcaller's keywords, so a partial carries them."""
    if node["__loader__"] != "PartialNode":
        return node["__loader__"] in ("FunctionNode", "TypeNode") and path_of(node) in (*TO_DATETIME, "numpy.asarray")
    parts = node["content"]
    return _is_converter(parts["func"]) and _are_plain([parts["args"], parts["kwds"], parts["namespace"]])


def _is_plain(node: SchemaNode) -> bool:
    """Numbers, texts, NumPy's values, the types of those, and containers of them."""
    match node["__loader__"]:
        case "JsonNode" | "DTypeNode":
            return True
        case "TypeNode":
            return path_of(node) in _PLAIN_TYPES
        case "NdArrayNode":
            return node["__module__"] == "numpy" and (node["type"] == "numpy" or _are_plain(node["content"]))
        case "DictNode" if path_of(node) == _CONTAINERS["DictNode"]:
            return _are_plain([node["key_types"], *node["content"].values()])
        case loader:
            return path_of(node) == _CONTAINERS.get(loader) and _are_plain(node["content"])
