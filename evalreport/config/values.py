"""The kinds of value that config keys take, and the shorthands that each allows."""

import os
import re
from pathlib import Path
from typing import Annotated, Any, ClassVar, Literal

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    PlainValidator,
    WithJsonSchema,
    model_validator,
)

from evalreport.config.yaml_values import Bare, typed

MOST_CROSSED = 4
LABEL_PARAMETERS = ("pos_label", "constant")  # of estimators: their value is a label of the data


def as_text(value: Any) -> Any:
    """Labels and column names that Python gives as numbers or booleans are matched by their text."""
    return str(value).strip() if isinstance(value, str | int | float) or hasattr(value, "dtype") else value


def _role(value: Any) -> Any:
    """A column, or `false` for none. A column that is called false needs quotes."""
    if value is False or (isinstance(value, Bare) and value.lower() == "false"):
        return False
    if not isinstance(value := as_text(value), str | None):
        raise ValueError("expected one column, or false")
    return value


def _slicing(value: Any) -> Any:
    """A column, or several to cross."""
    if not isinstance(value, list | tuple):
        value = [value]
    names = tuple(dict.fromkeys(map(as_text, value)))
    if not 0 < len(names) <= MOST_CROSSED or not all(isinstance(name, str) for name in names):
        raise ValueError(f"expected a column, or a list of up to {MOST_CROSSED} columns to cross")
    return names if names[1:] else names[0]


def _ignored(value: Any) -> Any:
    if isinstance(value, str):
        return str(value).strip()
    if isinstance(value, dict) and value:
        columns = {
            str(code): [*map(as_text, names if isinstance(names, list) else [names])] for code, names in value.items()
        }
        if all(isinstance(name, str) for names in columns.values() for name in names):
            return columns
    raise ValueError("expected a finding's code, or a code with its columns, such as {leakage: [closed]}")


def as_list(value: Any) -> Any:
    return [value] if isinstance(value, str) or callable(value) else value


def as_items(value: Any) -> Any:
    return [value] if isinstance(value, str | dict) else value


def _steps(value: Any) -> Any:
    return typed([] if value is None else list(value) if isinstance(value, list | tuple) else [value])


def check_name(name: str) -> str:
    """A name that is safe as a file's stem on every system."""
    reserved = re.fullmatch(r"index|con|prn|aux|nul|(com|lpt)\d", name, re.IGNORECASE)
    if reserved or not re.fullmatch(r"\w([\w .,+=@()-]{0,98}[\w)])?", name):
        why = "is reserved" if reserved else "must be up to 100 letters, digits, spaces, dots or dashes, with no folder"
        raise ValueError(f'"{name}" names the output files, and {why}. Set another name')
    return name


def usable_name(name: object) -> str | None:
    """The name, if a report may have it."""
    try:
        return check_name(name.strip()) if isinstance(name, str) else None
    except ValueError:
        return None


def possible_path(path: Path) -> Path:
    """A path that a file could have."""
    if re.search(r"[\x00-\x1f]", str(path)) or any(len(os.fsencode(part)) > 255 for part in path.parts):
        raise ValueError("this cannot be a path: it holds a control character, or a name is too long")
    return path


def name_or_object(value: Any) -> Any:
    return str(value).strip() if isinstance(value, str) else value


def _metric(value: Any) -> Any:
    if not (isinstance(value, str) or callable(value)):
        raise ValueError("expected the name of a metric")
    return name_or_object(value)


def _column_or_columns(value: Any) -> Any:
    if isinstance(value, dict) and value:
        value = {as_text(label): as_text(column) for label, column in value.items()}
        if all(isinstance(column, str) for column in value.values()):
            return value
    elif isinstance(value := as_text(value), str):
        return value
    raise ValueError("expected a column, a pattern such as p_*, or a column for each class, as {cat: pc, dog: pd}")


Text = Annotated[str, BeforeValidator(as_text), WithJsonSchema({"type": ["string", "number", "boolean"]})]
Texts = Annotated[list[Text], BeforeValidator(as_list, json_schema_input_type=list[Text] | Text)]
Role = Annotated[str | Literal[False] | None, PlainValidator(_role, json_schema_input_type=Text)]
SliceSpec = Annotated[str | tuple[str, ...], PlainValidator(_slicing, json_schema_input_type=list[Text] | Text)]
Ignored = Annotated[str | dict[str, list[str]], PlainValidator(_ignored, json_schema_input_type=dict[str, Texts] | str)]
UserPath = Annotated[Path, AfterValidator(possible_path)]
Number = Annotated[float, Field(allow_inf_nan=False)]
Share = Annotated[float, Field(gt=0, le=1)]
Params = Annotated[dict[str, Any], BeforeValidator(typed)]
CalibrationMethod = Literal["sigmoid", "isotonic"]
Step = str | dict[str, Any]
Steps = Annotated[list[Any], BeforeValidator(_steps, json_schema_input_type=list[Step] | Step)]
ColumnSpec = Annotated[str | dict[str, str], BeforeValidator(_column_or_columns)]
MetricName = Annotated[Any, AfterValidator(_metric), WithJsonSchema({"type": "string"})]


class ConfigMapping(BaseModel):
    """A mapping in a config."""

    model_config = ConfigDict(extra="forbid", defer_build=True, use_attribute_docstrings=False)
    short_key: ClassVar[str | None] = None  # the key that a bare value stands for, as in `model: lda`

    @model_validator(mode="before")
    @classmethod
    def _from_short_form(cls, value: Any) -> Any:
        return cls.expanded(value)

    @classmethod
    def expanded(cls, value: Any) -> Any:
        """The mapping that a value is short for, or the value as it is."""
        is_short = cls.short_key and value is not None and not isinstance(value, dict | BaseModel)
        return {cls.short_key: value} if is_short else value

    def given(self, *keys: str) -> list[str]:
        """Those of `keys` that have a value, and are not turned off."""
        return [key for key in keys if (value := getattr(self, key)) is not None and value is not False]
