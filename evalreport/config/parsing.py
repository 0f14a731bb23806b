"""Plain values to a `Config`, with pydantic's complaints put in users' words."""

import copy
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from evalreport.config.origin import Location, Origin
from evalreport.config.schema import Config, mapping_at, model_name
from evalreport.config.threshold import ThresholdConfig
from evalreport.config.yaml_values import NULLS, parse_yaml, read_yaml
from evalreport.core.errors import ConfigError, did_you_mean

_EXPECTED = {
    "bool": "true or false",
    "dict": "a mapping, such as {key: value}",
    "model": "a mapping, such as {key: value}",
    "float": "a number",
    "finite": "a finite number",
    "int": "a whole number",
    "list": "a list, such as [a, b]",
    "path": "a path",
    "string": "text",
}
_EXAMPLES: dict[str | int, str] = {
    "split": "a mapping, such as {test_size: 0.2} or {folds: 5}",
    "gates": "a list, such as [{metric: roc_auc, min: 0.8}]",
    "costs": "a mapping, such as {false_positive: 1, false_negative: 5}",
}
_NESTED = ("dataset", "split")  # whose keys are often written at the top level


def read_values(given: Path | Mapping[str, Any], origin: Origin, settings: Sequence[str] = ()) -> dict[str, Any]:
    """A config's values with `--set` applied, before any of them is checked."""
    values = read_yaml(origin) if isinstance(given, Path) else _copy_containers(given)
    if not isinstance(values, dict):
        raise ConfigError(f"{given}: a config is a mapping, such as `dataset: iris` and `model: logistic_regression`.")
    _open_lists(values)
    for setting in settings:
        _override(values, setting, origin)
        _open_lists(values)
    # Keys that start with x- hold anchors for the rest of the file. A key left empty takes its default.
    values = {key: value for key, value in values.items() if value is not None and not str(key).startswith("x-")}
    if isinstance(given, Path):
        values.setdefault("name", given.stem)
    if isinstance(values.get("models"), list | tuple):
        values["models"] = _name_models(values["models"], origin)
    return values


def parse_config(values: dict[str, Any], origin: Origin) -> Config | None:
    """The config, or None with its problems added to `source`."""
    try:
        config = Config.model_validate(values)
    except ValidationError as error:
        origin.problems += [_problem(details) for details in error.errors()]
        return None
    config._origin = origin
    return config


def _open_lists(values: dict[str, Any]) -> None:
    """Lists that are written without their brackets."""
    for key in ("metrics", "sections"):
        if isinstance(values.get(key), str):
            values[key] = [name.strip() for name in values[key].split(",") if name.strip()]


def _override(values: dict[str, Any], setting: str, origin: Origin) -> None:
    """Apply one `--set key.subkey=value`. A short form on the way opens into its mapping."""
    dotted, equals, text = setting.partition("=")
    keys = [key.strip() for key in dotted.split(".")]
    if not equals or not all(keys):
        raise ConfigError(f"--set {setting}: expected key=value, such as --set split.folds=10.")
    holder: Any = values
    location: Location = ()
    for key in keys:
        if isinstance(holder, list) and not (key.isdecimal() and int(key) < len(holder)):
            raise ConfigError(f"--set {setting}: expected a place in the list, from 0 to {len(holder) - 1}.")
        step: Any = int(key) if isinstance(holder, list) else key
        if mapping_at(location) is ThresholdConfig and isinstance(holder, dict) and text.strip() not in NULLS:
            for displaced in ThresholdConfig.displaced_by(key):
                holder.pop(displaced, None)
        location = (*location, step)
        if len(location) < len(keys):
            inner = holder[step] if isinstance(holder, list) else holder.get(step)
            inner = (
                mapping.expanded(inner) if (mapping := mapping_at(location)) and not isinstance(inner, list) else inner
            )
            if not isinstance(inner, dict | list):  # nothing yet, or a list of one without its brackets
                inner = [inner] if inner is not None and keys[len(location)].isdecimal() else {}
            holder[step] = holder = inner
    origin.places = {at: place for at, place in origin.places.items() if at[: len(location)] != location}
    origin.places[location] = "--set"
    holder[step] = parse_yaml(text.encode(errors="replace"), origin, location, lambda _: "--set")


def _copy_containers(value: Any) -> Any:
    """A copy of nested mappings and lists that leaves estimators and functions as they are."""
    if isinstance(value, Mapping):
        return {key: _copy_containers(item) for key, item in value.items()}
    return copy.copy(value) if isinstance(value, list) else value


def _name_models(models: Sequence[Any], origin: Origin) -> dict[str, Any]:
    named: dict[str, Any] = {}
    for place, model in enumerate(models):
        kind = model.get("type") if isinstance(model, dict) else model
        name = model_name(kind) if kind is None or isinstance(kind, str) else type(kind).__name__
        if name in named:
            origin.problems.append((("models", place), f"a second {name}. Name them, as {{first: ..., second: ...}}."))
        named[name] = model
        moved = {("models", name, *at[2:]): line for at, line in origin.places.items() if at[:2] == ("models", place)}
        origin.places |= moved
    return named


def _problem(details: ErrorDetails) -> tuple[Location, str]:
    location = tuple(part for part in details["loc"] if part != "[key]")
    kind, value = details["type"], details["input"]
    if kind == "extra_forbidden":
        return location, f"unknown key. {_where_it_goes(location)}"
    if kind == "missing":
        return location, "this key is missing."
    if kind == "value_error":
        return location, f"{details['ctx']['error']}."
    message = details["msg"].replace("Input should be", "expected")
    if expected := _EXPECTED.get(kind.partition("_")[0]) if kind != "string_too_long" else None:
        message = (
            f"expected {_EXAMPLES.get(location[-1], expected) if kind.startswith(('model', 'list')) else expected}"
        )
    found = f', not "{str(value)[:60]}"' if isinstance(value, str | int | float) else ""
    return location, f"{message[0].lower()}{message[1:]}{found}."


def _where_it_goes(location: Location) -> str:
    key = str(location[-1])
    if len(location) == 1 and (homes := [home for home in _NESTED if key in _keys_beside((home, key))]):
        return f"It goes under {homes[0]}."
    hint = did_you_mean(key, _keys_beside(location))
    is_of_a_model = location[:-1] == ("model",) or (location[0], len(location)) == ("models", 3)
    return f"A classifier's parameters go under params. {hint}" if is_of_a_model and hint.startswith("Choose") else hint


def _keys_beside(location: Location) -> list[str]:
    """The keys that the mapping around a location may hold."""
    mapping = mapping_at(location[:-1])
    return [field.alias or name for name, field in mapping.model_fields.items()] if mapping else []
