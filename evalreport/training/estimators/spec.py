"""A model's keys as a tree of estimators: its steps, the estimators among its parameters, and what is searched in each.

Nothing is imported here, so that a config can be refused before any code that it names is loaded.
"""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple, get_args

from evalreport.config.origin import Location
from evalreport.config.schema import model_name
from evalreport.config.values import CalibrationMethod
from evalreport.core.errors import did_you_mean

KEYS = ("type", "params", "search", "steps", "calibrate")
LAST_STEP = "model"

Position = Literal["model", "step", "parameter"]
Problem = tuple[Location, str]


class Searched(NamedTuple):
    """The values to try for one parameter."""

    label: str  # what the page calls it
    location: Location
    values: list[Any]


@dataclass
class EstimatorSpec:
    """One estimator. Its parameters and searched values may hold further `EstimatorSpec`s."""

    type: Any  # a short name, an import path, a class or an object
    location: Location  # within the model
    position: Position
    params: dict[str, Any] = field(default_factory=dict)
    search: dict[str, Searched] = field(default_factory=dict)
    steps: dict[str, "EstimatorSpec"] = field(default_factory=dict)  # by their names in the pipeline
    calibrate: str | None = None

    @property
    def name(self) -> str:
        """Its class, or its short name."""
        is_object = not isinstance(self.type, str | type)
        return type(self.type).__name__ if is_object else getattr(self.type, "__name__", model_name(self.type))

    @property
    def prefix(self) -> str:
        """What stands before its own parameters in `set_params`, once its steps and calibration are around it."""
        return "estimator__" * bool(self.calibrate) + f"{LAST_STEP}__" * bool(self.steps)

    def children(self) -> Iterator[tuple[str, str, "EstimatorSpec"]]:
        """The estimators directly within it, each with its name and its prefix in `set_params`."""
        for name, step in self.steps.items():
            yield name, f"{'estimator__' * bool(self.calibrate)}{name}__", step
        for key, value in self.params.items():
            pairs = [it[:2] for it in value if isinstance(it, tuple) and it[1:]] if isinstance(value, list) else []
            for name, part in pairs or [(key, value)]:
                if isinstance(part, EstimatorSpec):
                    yield str(name), f"{self.prefix}{name}__", part

    def walk(
        self, names: tuple[str, ...] = (), prefix: str = ""
    ) -> Iterator[tuple[tuple[str, ...], str, "EstimatorSpec"]]:
        """It and all within it, each with the names that lead to it and the prefix of its own parameters."""
        yield names, prefix + self.prefix, self
        for name, inner, child in self.children():
            yield from child.walk((*names, name), prefix + inner)


def specs_in(value: Any) -> Iterator[EstimatorSpec]:
    """The outermost estimators in a parameter's value."""
    if isinstance(value, EstimatorSpec):
        yield value
    elif isinstance(value, list | tuple):
        yield from (spec for item in value for spec in specs_in(item))


def read_spec(keys: Mapping[str, Any]) -> tuple[EstimatorSpec, list[Problem]]:
    """The tree of a model's typed keys, and what is wrong with the shape of its inner mappings."""
    reader = _Reader()
    spec = reader.spec(keys, (), "model")
    written = [(each, names, each.search) for names, _, each in spec.walk()]
    for each, _, _ in written:
        each.search = {}
    for each, names, search in written:
        for key, searched in search.items():
            reader.place(each, key, searched._replace(label=".".join([*names, key])))
    return spec, reader.problems


@dataclass
class _Reader:
    problems: list[Problem] = field(default_factory=list)

    def spec(self, value: Any, at: Location, position: Position) -> EstimatorSpec:
        keys = value if isinstance(value, Mapping) else {"type": value}
        if at:  # the schema has checked a model's own keys
            self._check_keys(keys, at, position)
        kind = keys.get("type")
        spec = EstimatorSpec(
            kind.strip() if isinstance(kind, str) else kind, at, position, calibrate=keys.get("calibrate")
        )
        params, search = (it if isinstance(it := keys.get(key), Mapping) else {} for key in ("params", "search"))
        spec.params = {str(key): self.value(str(key), it, (*at, "params", str(key))) for key, it in params.items()}
        for key, values in search.items():
            spec.search[str(key)] = Searched("", (*at, "search", str(key)), values if isinstance(values, list) else [])
        written = keys.get("steps") or []
        listed = written if isinstance(written, list | tuple) else [written]
        spec.steps = _named([self.spec(step, (*at, "steps", place), "step") for place, step in enumerate(listed)])
        return spec

    def value(self, key: str, value: Any, at: Location) -> Any:
        """A parameter's value, with a `EstimatorSpec` for each estimator that it describes."""
        if key == "estimators" and isinstance(value, Mapping):
            return [(str(name), self.value("estimator", it, (*at, str(name)))) for name, it in value.items()]
        if key == "estimators" and isinstance(value, list):
            if not any(isinstance(item, list | tuple) for item in value):
                specs = [self.spec(item, (*at, place), "parameter") for place, item in enumerate(value)]
                return list(_named(specs).items())
            pairs = [(place, it) for place, it in enumerate(value) if isinstance(it, list | tuple) and len(it) == 2]
            if len(pairs) == len(value):
                return [(name, self.value("estimator", it, (*at, place, 1))) for place, (name, it) in pairs]
        takes_estimator = key.rpartition("_")[2] == "estimator"
        if isinstance(value, Mapping) and (takes_estimator or not isinstance(value.get("type", 0), int | float)):
            return self.spec(value, at, "parameter")
        if isinstance(value, str) and takes_estimator and value not in ("drop", "auto"):
            return self.spec(value, at, "parameter")
        if isinstance(value, list):
            items = [self.value("", item, (*at, place)) for place, item in enumerate(value)]
            return tuple(items) if not key and any(isinstance(item, EstimatorSpec) for item in items) else items
        return value

    def place(self, spec: EstimatorSpec, key: str, searched: Searched) -> None:
        """Give a searched parameter to the estimator that its key leads to, as `SelectKBest.k` or `a__C` do."""
        *path, name = re.split(r"__|\.", key)
        while path:
            children = {name.casefold(): child for name, _, child in spec.children()}
            if (word := path[0].casefold()) in children:
                spec = children[word]
            elif word.isdecimal() and int(word) < len(spec.steps):
                spec = list(spec.steps.values())[int(word)]
            elif not isinstance(spec.type, str | type):  # an object knows its own parts
                name = "__".join([*path, name])
                break
            elif word not in ("steps", "params", "estimators", LAST_STEP, spec.name.casefold()):
                names = [name for name, _, _ in spec.children()]
                hint = did_you_mean(path[0], names) if names else "It has no steps and no estimator within it."
                self.problems.append((searched.location, f'{spec.name} has no part "{path[0]}". {hint}'))
                return
            path.pop(0)
        values = [self.value(name, value, (*searched.location, at)) for at, value in enumerate(searched.values)]
        if any(each.search for value in specs_in(values) for _, _, each in value.walk()):
            self.problems.append((searched.location, "a searched estimator cannot have a search of its own."))
        if name in spec.params or name in spec.search:
            where = "under params" if name in spec.params else "searched under another key"
            self.problems.append((searched.location, f"this parameter is also {where}. Keep one of them."))
        spec.search[name] = searched._replace(values=values)

    def _check_keys(self, keys: Mapping[str, Any], at: Location, position: Position) -> None:
        known = KEYS[:3] if position == "step" else KEYS
        for key in (key for key in keys if key not in known):
            self.problems.append(
                ((*at, str(key)), f"unknown key. Parameters go under params. {did_you_mean(str(key), known)}")
            )
        if keys.get("type") is None:
            self.problems.append((at, "type is missing. Write {type: IMPORT.PATH, params: {...}}."))
        for key in ("params", "search"):
            if not isinstance(keys.get(key), Mapping | None):
                self.problems.append(((*at, key), "expected a mapping, such as {key: value}."))
        for key, values in search.items() if isinstance(search := keys.get("search"), Mapping) else ():
            if not (isinstance(values, list) and values):
                self.problems.append(((*at, "search", str(key)), "expected a list, such as [a, b]."))
        if keys.get("calibrate") not in (None, *(methods := get_args(CalibrationMethod))):
            self.problems.append(((*at, "calibrate"), f"expected {' or '.join(methods)}."))


def _named(specs: list[EstimatorSpec]) -> dict[str, EstimatorSpec]:
    """Each under its class's name. Namesakes are numbered from 1, as `make_pipeline` numbers them."""
    totals, seen = Counter(spec.name for spec in specs), Counter[str]()
    named = {}
    for spec in specs:
        seen[spec.name] += 1
        named[f"{spec.name}-{seen[spec.name]}" if totals[spec.name] > 1 else spec.name] = spec
    return named
