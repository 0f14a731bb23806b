"""A JSON Schema of the config, for editors."""

from collections.abc import Mapping, Sequence
from typing import Any

from evalreport.config.schema import Config

# The mappings that may also be written as one bare value, and that value's type.
_SHORT_FORMS = {
    "DatasetConfig": "string",
    "ModelConfig": "string",
    "ThresholdConfig": "number",
    "ExamplesConfig": "integer",
}


def json_schema(names: Mapping[str, Sequence[str]] | None = None) -> dict[str, Any]:
    """`names` holds the names to offer for "datasets", "models", "metrics" and "sections"."""
    schema, names = Config.model_json_schema(), names or {}
    definitions, keys = schema["$defs"], schema["properties"]
    examples = {"DatasetConfig": names.get("datasets", ()), "ModelConfig": names.get("models", ())}
    definitions["DatasetConfig"]["properties"]["name"]["examples"] = list(examples["DatasetConfig"])
    definitions["ModelConfig"]["properties"]["type"]["examples"] = list(examples["ModelConfig"])
    for name, kind in _SHORT_FORMS.items():
        definitions[name] = {"anyOf": [{"type": kind, "examples": list(examples.get(name, ()))}, definitions[name]]}
    for key in ("metrics", "sections"):
        name_schema = {"type": "string", "examples": list(names.get(key, ()))}
        keys[key] = {
            "description": keys[key]["description"],
            "anyOf": [{"type": "array", "items": name_schema}, name_schema],
        }
    by_name, description = keys["models"], keys["models"].pop("description")
    keys["models"] = {
        "description": description,
        "anyOf": [by_name, {"type": "array", "items": {"$ref": "#/$defs/ModelConfig"}}],
    }
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", **schema, "patternProperties": {"^x-": {}}}
