"""YAML as plain values that keep their written text."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import yaml

from evalreport.config.origin import Location, Origin
from evalreport.core.display import capital
from evalreport.core.errors import ConfigError

MOST_BYTES = 1_000_000
MOST_VALUES = 50_000  # after anchors are expanded
MOST_DEPTH = 30
_WINDOWS_PATH = "Put a Windows path in single quotes, or use forward slashes."
_TOO_LARGE = f"the config expands past the limit of {MOST_VALUES:,} values or {MOST_DEPTH} levels."
_BARE = "unquoted"
_TAGS = {_BARE, *(f"tag:yaml.org,2002:{kind}" for kind in ("str", "seq", "map"))}
NULLS = ("", "~", "null", "Null", "NULL")
_WORDS = dict.fromkeys((*NULLS, "None")) | {
    spelling: value
    for word, value in [("true", True), ("false", False), ("yes", True), ("no", False)]
    for spelling in (word, word.title(), word.upper())
}


class Bare(str):
    """An unquoted scalar. The key that it is given to decides whether `010` is a label or a number."""


def typed(value: Any) -> Any:
    """A value with its unquoted scalars read as numbers, booleans and None, for keys that take any type."""
    if isinstance(value, dict):
        return {_key(key): typed(item) for key, item in value.items()}
    if isinstance(value, list):
        return [typed(item) for item in value]
    if not isinstance(value, Bare):
        return value
    if value in _WORDS:
        return _WORDS[value]
    if re.fullmatch(r"[-+]?[0-9][0-9_]{0,30}(?<!_)", value):
        return int(value.replace("_", ""))
    if re.fullmatch(r"[-+]?(([0-9]+(\.[0-9]*)?|\.[0-9]+)([eE][-+]?[0-9]+)?|\.inf)", value):
        return float(value.replace(".inf", "inf"))
    return str(value)


def _key(key: Any) -> Any:
    """A key names something, such as the class `no`, so it stays text unless it is a plain whole number."""
    return key if not isinstance(key, Bare) else int(key) if re.fullmatch("0|-?[1-9][0-9]{0,30}", key) else str(key)


def read_yaml(origin: Origin) -> Any:
    """The values in a config's file."""
    assert origin.path is not None
    try:
        with origin.path.open("rb") as file:
            content = file.read(MOST_BYTES + 1)
    except OSError as error:
        raise ConfigError(f"{origin.path}: cannot read the config: {error.strerror}.") from None
    if len(content) > MOST_BYTES:
        raise ConfigError(f"{origin.path}: a config may hold at most {MOST_BYTES:,} bytes. Is this the data file?")
    return parse_yaml(content, origin, (), lambda mark: f"{origin.path}:{mark.line + 1}" if mark else str(origin.path))


def parse_yaml(content: bytes, origin: Origin, location: Location, place: Callable[[Any], str]) -> Any:
    """Values, with their places noted in `origin`. Nodes are only composed, so no tag can construct an object."""
    walk = _Walk(origin, place)
    try:
        nodes = [node for node in yaml.compose_all(content, _Loader) if not _is_null(node)]
    except yaml.MarkedYAMLError as error:
        raise ConfigError(f"{place(error.problem_mark)}: {_explain(error)}") from None
    except (yaml.YAMLError, UnicodeError):
        raise ConfigError(f"{place(None)}: this is not UTF-8 text. Save it as UTF-8.") from None
    except RecursionError:
        raise ConfigError(f"{place(None)}: {_TOO_LARGE}") from None
    if nodes[1:]:
        raise walk.refuse(nodes[1], "a second document starts here. Keep one config a file.")
    return walk.value(nodes[0], location) if nodes else None


class _Loader(yaml.composer.Composer, yaml.CBaseLoader):
    """libyaml's parser, which takes a trailing tab, under Python's composer, which deep nesting cannot crash."""

    def __init__(self, content: bytes) -> None:
        yaml.CBaseLoader.__init__(self, content)
        yaml.composer.Composer.__init__(self)

    def compose_node(self, parent: Any, index: Any) -> Any:
        if not self.check_event(yaml.AliasEvent):
            self.anchors.pop(getattr(self.peek_event(), "anchor", ""), None)  # YAML lets an anchor be defined again
        return super().compose_node(parent, index)


_Loader.add_implicit_resolver(_BARE, re.compile(""), None)


def _is_null(node: yaml.Node) -> bool:
    return bool(node.tag == _BARE and node.value in NULLS)


@dataclass
class _Walk:
    """Nodes to values. An alias counts against the limits as though it were written out again."""

    origin: Origin
    place: Callable[[Any], str]
    values: int = 0

    def refuse(self, node: yaml.Node, message: str) -> ConfigError:
        return ConfigError(f"{self.place(node.start_mark)}: {message}")

    def value(self, node: yaml.Node, location: Location, depth: int = 0) -> Any:
        self.values += 1 + len(node.value) // 100
        if self.values > MOST_VALUES or depth > MOST_DEPTH:
            raise self.refuse(node, _TOO_LARGE)
        if node.tag not in _TAGS:
            raise self.refuse(node, "YAML tags are not allowed. Remove the tag, or quote the value.")
        if isinstance(node, yaml.MappingNode):
            return self._mapping(node, location, depth + 1)
        if isinstance(node, yaml.SequenceNode):
            self.origin.places |= {(*location, at): self.place(it.start_mark) for at, it in enumerate(node.value)}
            return [self.value(item, (*location, at), depth + 1) for at, item in enumerate(node.value)]
        if re.match(r"[A-Za-z]:[\x00-\x1f]", node.value):  # "C:\temp" has gained a tab
            raise self.refuse(node, _WINDOWS_PATH)
        return Bare(node.value) if node.tag == _BARE else node.value

    def _mapping(self, node: yaml.MappingNode, location: Location, depth: int) -> dict[str, Any]:
        merged: dict[str, Any] = {}
        own: dict[str, Any] = {}
        for key_node, item in sorted(node.value, key=lambda pair: pair[0].value != "<<"):
            if not isinstance(key := self.value(key_node, location, depth), str):
                raise self.refuse(key_node, "a key must be plain text.")
            if key == "<<" and isinstance(key, Bare):
                for other in item.value[::-1] if isinstance(item, yaml.SequenceNode) else [item]:
                    if not isinstance(other, yaml.MappingNode):
                        raise self.refuse(key_node, "<< merges a mapping, or a list of mappings.")
                    merged |= self.value(other, location, depth)  # the first listed wins
                continue
            here = (*location, str(key))
            if key in own:
                first = self.origin.place(here).rpartition(":")[2]
                self.origin.problems.append((here, f"repeated key, first given on line {first}. Keep one of them."))
            self.origin.places[here] = self.place(key_node.start_mark)
            own[key] = None if _is_null(item) else self.value(item, here, depth)
        return merged | own


def _explain(error: yaml.MarkedYAMLError) -> str:
    """A syntax error, with the remedy for the usual slips."""
    problem = f"{error.context or ''} {error.problem}"
    hints = {
        "escape": _WINDOWS_PATH,
        "hexdecimal": _WINDOWS_PATH,
        "undefined alias": "There is no anchor of that name above. Quote a pattern that starts with a star.",
        "nesting": capital(_TOO_LARGE),
        "alias": 'Quote a pattern that starts with a star: "*".',
        "tab": "Indent with spaces, not tabs.",
        "cannot start any token": "Indent with spaces, not tabs, and quote text that starts with @, % or a backtick.",
        "mapping values": "Check the indentation, retype pasted no-break spaces, and quote text that holds a colon.",
    }
    hint = next(
        (hint for sign, hint in hints.items() if sign in problem), "Check the indentation, quotes and brackets."
    )
    return f"this is not valid YAML ({error.problem}). {hint}"
