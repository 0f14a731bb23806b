"""YAML as plain values that keep their written text, and the line that each came from."""

import os
import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import yaml

from evalreport.errors import ConfigError

MOST_BYTES = 1_000_000
MOST_VALUES = 50_000  # after anchors are expanded
MOST_DEPTH = 30

Location = tuple[str | int, ...]

_WINDOWS_PATH = "Put a Windows path in single quotes, or use forward slashes."
_NULLS = ("", "~", "null", "Null", "NULL")
_WORDS = dict.fromkeys((*_NULLS, "None")) | {
    spelling: value
    for word, value in [("true", True), ("false", False), ("yes", True), ("no", False)]
    for spelling in (word, word.title(), word.upper())
}


class Bare(str):
    """An unquoted scalar. The key that it is given to decides whether `010` is a label or a number."""


def typed(value: Any) -> Any:
    """A value with its unquoted scalars read as numbers, booleans and None, for keys that take any type."""
    if isinstance(value, dict):
        return {typed(key): typed(item) for key, item in value.items()}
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


@dataclass
class Source:
    """Where a config came from, and the problems found in it so far."""

    path: Path | None = None
    places: dict[Location, str] = field(default_factory=dict)  # "file:line" or "--set"
    problems: list[tuple[Location, str]] = field(default_factory=list)
    allow_code: bool = False

    def resolve(self, path: str | Path) -> Path:
        """A path in the config, as seen from the working directory."""
        folder = self.path.parent if self.path else Path()
        return folder / os.path.expanduser(path)  # noqa: PTH111 (pathlib's raises for an unknown user)

    def place(self, location: Location) -> str:
        """The file and line of a key or, if it is absent, of the nearest key around it."""
        while location and location not in self.places:
            location = location[:-1]
        return self.places.get(location, str(self.path or "config"))

    def describe(self, location: Location, message: str) -> str:
        """A problem as `file:line: key: message`."""
        key = ".".join(str(part) for part in location)
        return ": ".join(part for part in (self.place(location), key, message) if part)

    def raise_problems(self) -> None:
        """Report every problem at once, in the order of the file."""
        order = {place: rank for rank, place in enumerate(dict.fromkeys(self.places.values()))}
        problems = sorted(dict.fromkeys(self.problems), key=lambda problem: order.get(self.place(problem[0]), -1))
        if problems:
            raise ConfigError("\n".join(self.describe(*problem) for problem in problems))

    def read(self) -> Any:
        """The values in the file."""
        assert self.path is not None
        try:
            with self.path.open("rb") as file:
                content = file.read(MOST_BYTES + 1)
        except OSError as error:
            raise ConfigError(f"{self.path}: cannot read the config: {error.strerror}.") from None
        if len(content) > MOST_BYTES:
            raise ConfigError(f"{self.path}: a config may hold at most {MOST_BYTES:,} bytes. Is this the data file?")
        return _Parser(self, f"{self.path}:", numbered=True).parse(content, ())

    def override(self, values: dict[str, Any], setting: str) -> None:
        """Apply one `--set key.subkey=value`."""
        dotted, equals, text = setting.partition("=")
        *parents, last = keys = [key.strip() for key in dotted.split(".")]
        if not equals or not all(keys):
            raise ConfigError(f"--set {setting}: expected key=value, such as --set split.folds=10.")
        holder: Any = values
        location: Location = ()
        for key in [*parents, last]:
            if isinstance(holder, list) and not (key.isdecimal() and int(key) < len(holder)):
                raise ConfigError(f"--set {setting}: expected a place in the list, from 0 to {len(holder) - 1}.")
            step: Any = int(key) if isinstance(holder, list) else key
            location = (*location, step)
            if len(location) == len(keys):
                self.places = {at: place for at, place in self.places.items() if at[: len(location)] != location}
                self.places[location] = "--set"
                holder[step] = _Parser(self, "--set", numbered=False).parse(text.encode(errors="replace"), location)
                return
            inner = holder[step] if isinstance(holder, list) else holder.get(step)
            if not isinstance(inner, dict | list):  # a short form, such as `model: lda`, opens into its mapping
                inner = {} if inner is None else {"name" if location == ("dataset",) else "type": inner}
            holder[step] = holder = inner


class _Parser:
    """Turns YAML's events into values. No tag is acted on, so nothing in a file can construct an object."""

    def __init__(self, source: Source, label: str, numbered: bool) -> None:
        self.source, self.label, self.numbered = source, label, numbered
        self.anchors: dict[str, tuple[Any, Location]] = {}
        self.values = 0

    def place(self, mark: Any) -> str:
        return f"{self.label}{mark.line + 1}" if self.numbered else self.label

    def refuse(self, mark: Any, message: str) -> ConfigError:
        return ConfigError(f"{self.place(mark)}: {message}")

    def parse(self, content: bytes, location: Location) -> Any:
        self.events = yaml.parse(content, Loader=getattr(yaml, "CSafeLoader", yaml.SafeLoader))
        documents: list[Any] = []
        try:
            for event in self.events:
                if isinstance(event, yaml.NodeEvent) and (value := self.value(event, location)) is not None:
                    if documents:
                        raise self.refuse(event.start_mark, "a second document starts here. Keep one config a file.")
                    documents.append(value)
        except yaml.MarkedYAMLError as error:
            raise self.refuse(error.problem_mark, _explain(error)) from None
        except (yaml.YAMLError, UnicodeError):
            raise ConfigError(f"{self.label.rstrip(':')}: this is not UTF-8 text. Save it as UTF-8.") from None
        return documents[0] if documents else None

    def spend(self, event: Any, location: Location) -> None:
        self.values += 1
        if self.values > MOST_VALUES or len(location) > MOST_DEPTH:
            limit = f"{MOST_VALUES:,} values or {MOST_DEPTH} levels"
            raise self.refuse(event.start_mark, f"the config expands past the limit of {limit}.")

    def value(self, event: Any, location: Location, nullable: bool = True) -> Any:
        self.spend(event, location)
        if isinstance(event, yaml.AliasEvent):
            if event.anchor not in self.anchors:
                raise self.refuse(event.start_mark, f"no anchor &{event.anchor} is defined above. Quote a * pattern.")
            return self.copy(event, *self.anchors[event.anchor], location)
        if event.tag not in (None, "tag:yaml.org,2002:str"):
            raise self.refuse(event.start_mark, "YAML tags are not allowed. Remove the tag, or quote the value.")
        value: Any
        if isinstance(event, yaml.ScalarEvent):
            bare = not event.style and not event.tag
            if re.match(r"[A-Za-z]:[\x00-\x1f]", event.value):  # "C:\temp" has gained a tab
                raise self.refuse(event.start_mark, _WINDOWS_PATH)
            value = (None if nullable and event.value in _NULLS else Bare(event.value)) if bare else event.value
        elif isinstance(event, yaml.SequenceStartEvent):
            value = []
            while not isinstance(item := next(self.events), yaml.SequenceEndEvent):
                self.source.places[(*location, len(value))] = self.place(item.start_mark)
                value.append(self.value(item, (*location, len(value)), nullable=False))
        else:
            value = self.mapping(location)
        if event.anchor:
            self.anchors[event.anchor] = value, location
        return value

    def mapping(self, location: Location) -> dict[str, Any]:
        own: dict[str, Any] = {}
        merged: dict[str, Any] = {}
        while not isinstance(event := next(self.events), yaml.MappingEndEvent):
            key = self.value(event, (*location, "?"), nullable=False)
            if not isinstance(key, str):
                raise self.refuse(event.start_mark, "a key must be plain text.")
            here = (*location, str(key))
            if key in own:
                first = self.source.place(here).rpartition(":")[2]
                self.source.problems.append((here, f"repeated key, first given on line {first}. Keep one of them."))
            self.source.places[here] = self.place(event.start_mark)
            value = self.value(next(self.events), here)
            if key != "<<":
                own[key] = value
                continue
            for other in value if isinstance(value, list) else [value]:
                if not isinstance(other, dict):
                    raise self.refuse(event.start_mark, "<< merges a mapping, or a list of mappings.")
                merged = other | merged
        return merged | own

    def copy(self, event: Any, value: Any, origin: Location, location: Location) -> Any:
        """An anchor's value, counted against the limits as though it were written out again."""
        self.spend(event, location)
        self.source.places.setdefault(location, self.source.place(origin))
        if isinstance(value, dict):
            return {key: self.copy(event, item, (*origin, key), (*location, key)) for key, item in value.items()}
        if isinstance(value, list):
            return [self.copy(event, item, (*origin, at), (*location, at)) for at, item in enumerate(value)]
        self.values += len(value or "") // 100
        return value


def _explain(error: yaml.MarkedYAMLError) -> str:
    """A syntax error, with the remedy for the usual slips."""
    problem = f"{error.context or ''} {error.problem}"
    hints = {
        "escape": _WINDOWS_PATH,
        "hexdecimal": _WINDOWS_PATH,
        "alias": 'Quote a pattern that starts with a star: "*".',
        "tab": "Indent with spaces, not tabs.",
        "cannot start any token": "Indent with spaces, not tabs, and quote text that starts with @, % or a backtick.",
        "mapping values": "Check the indentation, retype pasted no-break spaces, and quote text that holds a colon.",
    }
    hint = next(
        (hint for sign, hint in hints.items() if sign in problem), "Check the indentation, quotes and brackets."
    )
    return f"this is not valid YAML ({error.problem}). {hint}"
