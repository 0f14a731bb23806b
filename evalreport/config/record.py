"""A config as the report records it: what was set, without folders, buckets, queries or the contents of Python objects.

Given its data, the record runs again, so every other value keeps its text and its type.
"""

import hashlib
import re
from collections.abc import Iterator
from pathlib import Path, PureWindowsPath
from typing import Any

import yaml

from evalreport.config.dataset import SourceConfig
from evalreport.config.places import Place, StoreUrl
from evalreport.config.schema import Config
from evalreport.config.values import LABEL_PARAMETERS, ConfigMapping
from evalreport.config.yaml_values import Bare, typed
from evalreport.core.versions import ESTIMATOR_LIBRARIES

_ABSOLUTE = re.compile(r"(~?/[^/\s]+/|[A-Za-z]:[\\/]|\\\\\w)\S")  # in a parameter, which may be any text
_OBJECTIVES = ("binary:", "multi:", "reg:", "count:")  # of XGBoost


def recorded_values(config: Config) -> dict[str, Any]:
    """The keys that were set, as plain values."""
    values: dict[str, Any] = _plain(config, {})
    if config.model is not None:
        del values["models"]
    return values


def unrecorded(config: Config) -> list[str]:
    """What it takes beside the record and the data to run a config again."""
    dataset, models = config.dataset, config.models.values()
    parameters = list(_leaves([[model.params, model.search, model.steps] for model in models]))
    values = [*parameters, *(model.type for model in models), *config.metrics, *_leaves(dataset.params)]
    values += [gate.metric for gate in config.gates]
    texts = [value for value in values if isinstance(value, str)]
    is_plain = (isinstance(it, str | int | float | None) or getattr(it, "ndim", None) == 0 for it in values)
    needs = {
        "the table that Python gave it": not dataset.given("name", "path", "database"),
        "the Python objects that it only names": not all(is_plain),
        "the code that it imports": config.origin.allow_code and any(map(_is_own_code, texts)),
        "the file of each fitted model": any(model.path for model in models),
        "its query, which is left out here": any(it and it.query is not None for it in (dataset, dataset.join)),
        "the folders in its parameters": any(isinstance(it, str) and _ABSOLUTE.match(it) for it in parameters),
    }
    return [what for what, is_needed in needs.items() if is_needed]


def _leaves(value: Any) -> Iterator[Any]:
    if isinstance(value, dict | list | tuple):
        yield from (leaf for item in (value.values() if isinstance(value, dict) else value) for leaf in _leaves(item))
    else:
        yield value


def _is_own_code(text: str) -> bool:
    """Whether a text is the import path of a metric, or of a class from outside the known libraries."""
    is_path = re.fullmatch(r"[A-Za-z_][\w.]*(:\w+|\.[A-Z]\w*)", text) and not text.startswith(_OBJECTIVES)
    return bool(is_path) and text.partition(".")[0] not in ESTIMATOR_LIBRARIES


class _Dumper(yaml.SafeDumper):
    def resolve(self, kind: Any, value: Any, implicit: Any) -> Any:
        """PyYAML would leave `1e3` and `None` unquoted, which under `params` are no text."""
        tag = super().resolve(kind, value, implicit)
        return "other" if tag == self.DEFAULT_SCALAR_TAG and implicit[0] and typed(Bare(value)) != value else tag


def as_yaml(values: dict[str, Any], sort_keys: bool = False) -> str:
    """Values in the form of a config file."""
    return yaml.dump(values, None, _Dumper, sort_keys=sort_keys, allow_unicode=True, default_flow_style=None, width=100)


def _plain(value: Any, files: dict[Place, str], is_parameter: bool = False) -> Any:
    if isinstance(value, ConfigMapping):
        fields = {name: field for name, field in type(value).model_fields.items() if name in value.model_fields_set}
        given = {
            field.alias or name: _plain(item, files, name in ("params", "search", "steps"))
            for name, field in fields.items()
            if (item := getattr(value, name)) is not None and not (isinstance(item, list) and item == field.default)
        }
        if isinstance(value, SourceConfig):
            given |= _database_keys(value)
        return given[value.short_key] if value.short_key and list(given) == [value.short_key] else given
    if isinstance(value, dict):
        return {
            key if type(key) is int else str(key): _plain(
                item, files, is_parameter and not str(key).endswith(LABEL_PARAMETERS)
            )
            for key, item in value.items()
        }
    if isinstance(value, list | tuple):
        return [_plain(item, files, is_parameter) for item in value]
    if isinstance(value, Path | StoreUrl):
        return files.setdefault(value, _file_name(value, files))
    if isinstance(value, str):
        return PureWindowsPath(value).name if is_parameter and _ABSOLUTE.match(value) else str(value)
    if value is None or type(value) in (bool, int, float):
        return value
    return value.item() if getattr(value, "ndim", None) == 0 else getattr(value, "__name__", type(value).__name__)


def _database_keys(source: SourceConfig) -> dict[str, str]:
    """A query may hold hosts, logins and people's identifiers, so its digest stands for it."""
    if source.query is not None:
        return {"query": f"not recorded; its digest is {hashlib.sha256(source.query.encode()).hexdigest()[:12]}"}
    return {"table": source.label} if source.database else {}


def _file_name(path: Place, others: dict[Place, str]) -> str:
    """A folder may hold a user's name, and a relative one may climb into such a folder. Namesakes are kept apart."""
    name = path.name
    if isinstance(path, Path) and not (PureWindowsPath(path).anchor or path.as_posix().startswith(("..", "~"))):
        name = path.as_posix()
    return f"{len(others) + 1}/{name}" if name in others.values() else name
