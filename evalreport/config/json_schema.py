"""A JSON Schema of the config, for editors."""

from collections.abc import Mapping, Sequence
from typing import Any

from evalreport.config.dataset import DatasetConfig
from evalreport.config.schema import DEFAULT_SECTIONS, Config
from evalreport.config.values import ConfigMapping

# Editors read YAML 1.2, in which these are text.
_BOOLEAN_WORDS = [spell(word) for word in ("yes", "no", "on", "off") for spell in (str, str.title, str.upper)]


def json_schema(names: Mapping[str, Sequence[str]] | None = None) -> dict[str, Any]:
    """`names` holds the names to offer for "datasets", "models", "metrics" and "sections"."""
    schema, names = _with_boolean_words(Config.model_json_schema()), names or {}
    definitions, keys = schema["$defs"], schema["properties"]
    definitions["DatasetConfig"]["properties"]["name"]["examples"] = list(names.get("datasets", ()))
    definitions["ModelConfig"]["properties"]["type"]["examples"] = list(names.get("models", ()))
    mappings: list[type[ConfigMapping]] = [*ConfigMapping.__subclasses__(), DatasetConfig]
    for mapping in mappings:
        if mapping.short_key:
            whole = definitions[mapping.__name__]
            definitions[mapping.__name__] = {"anyOf": [whole["properties"][mapping.short_key], whole]}
    for key, whole in keys.items():
        forms = [{name: value for name, value in whole.items() if name != "description"}]
        if key in ("metrics", "sections"):
            name = {"type": "string", "examples": [*names.get(key, ()), *[DEFAULT_SECTIONS] * (key == "sections")]}
            forms = [{"type": "array", "items": name}, name]
        forms += [{"type": "array", "items": {"$ref": "#/$defs/ModelConfig"}}] * (key == "models")
        keys[key] = {"description": whole["description"], "anyOf": [*forms, {"type": "null"}]}  # it may be left empty
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", **schema, "patternProperties": {"^x-": {}}}


def _with_boolean_words(schema: Any) -> Any:
    if isinstance(schema, list):
        return [_with_boolean_words(item) for item in schema]
    if not isinstance(schema, dict):
        return schema
    schema = {key: _with_boolean_words(item) for key, item in schema.items()}
    if schema.get("type") == "boolean":
        schema["anyOf"] = [{"type": schema.pop("type")}, {"enum": _BOOLEAN_WORDS}]
    return schema
