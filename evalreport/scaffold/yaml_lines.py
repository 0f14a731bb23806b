"""Lines of YAML with comments, which a YAML library would drop."""

import re
from typing import Any

import yaml

_COMMENT_COLUMN = 40


def entry_line(key: str, value: Any, comment: str = "") -> str:
    line = f"{key}:" if value is None else f"{key}: {_flow(value)}"
    return f"{line:<{_COMMENT_COLUMN}}  # {comment}" if comment else line


def _flow(value: Any) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(f"{yaml_scalar(key)}: {_flow(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list):
        return f"[{', '.join(map(_flow, value))}]"
    if isinstance(value, float):  # YAML 1.1 reads 5e-05 as text
        return f"{value:.10f}".rstrip("0").removesuffix(".")
    return yaml_scalar(value) if isinstance(value, str) else str(value).lower()


def yaml_scalar(text: str) -> str:
    """Text that any YAML reader takes as the same text, on one line."""
    if re.fullmatch(r"([^\W\d]|\.*/)[\w./ -]*", text) and yaml.safe_load(f"[{text}]") == [text]:
        return text
    return yaml.safe_dump(text, default_style='"', allow_unicode=text.isprintable(), width=float("inf")).rstrip("\n")
