"""A config as the report records it: what was set, without folders or the contents of Python objects."""

from pathlib import Path, PureWindowsPath
from typing import Any

import yaml
from pydantic import BaseModel

from evalreport.config.schema import Config


def recorded_values(config: Config) -> dict[str, Any]:
    """The keys that were set, as plain values."""
    values: dict[str, Any] = _plain(config)
    if config.model is not None:
        del values["models"]
    return values


def as_yaml(values: dict[str, Any], sort_keys: bool = False) -> str:
    """Values in the form of a config file."""
    return yaml.safe_dump(values, sort_keys=sort_keys, allow_unicode=True, default_flow_style=None, width=100)


def _plain(value: Any) -> Any:
    if isinstance(value, BaseModel):
        fields = {name: field for name, field in type(value).model_fields.items() if name in value.model_fields_set}
        given = {
            field.alias or name: _plain(item)
            for name, field in fields.items()
            if (item := getattr(value, name)) is not None and not (isinstance(item, list) and item == field.default)
        }
        return next(iter(given.values())) if list(given) in (["name"], ["type"], ["value"]) else given
    if isinstance(value, dict):
        return {str(key): _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    if isinstance(value, Path):  # a folder may hold a user's name, and a relative one may climb into such a folder
        return value.as_posix() if _is_nearby(value.as_posix()) else value.name
    if isinstance(value, str):
        return PureWindowsPath(value).name if PureWindowsPath(value).anchor and " " not in value[:3] else str(value)
    if value is None or type(value) in (bool, int, float):
        return value
    return value.item() if getattr(value, "ndim", None) == 0 else getattr(value, "__name__", type(value).__name__)


def _is_nearby(path: str) -> bool:
    return not (PureWindowsPath(path).anchor or path.startswith(("..", "~")))
