"""Where rows live, as a config may say it: never with a credential, and never with a host."""

import re
from pathlib import Path
from typing import Annotated, Any

from pydantic import AfterValidator, PlainValidator

from evalreport.config.values import as_text, possible_path

MOST_PLACES = 10_000
_STORES = {"s3": "s3", "s3a": "s3", "gs": "gs", "gcs": "gs", "az": "az", "abfs": "az", "abfss": "az"}


class StoreUrl(str):
    """Such as `s3://bucket/scored`."""

    @property
    def store(self) -> str:
        """One of s3, gs and az."""
        return _STORES[self.partition("://")[0].lower()]

    @property
    def parts(self) -> tuple[str, ...]:
        """The bucket, and each part of the key."""
        return tuple(filter(None, self.partition("://")[2].split("/")))

    @property
    def name(self) -> str:
        """The last part, unless that is the bucket."""
        return self.parts[-1] if self.parts[1:] else "a bucket"


Place = Path | StoreUrl


def as_place(value: Any) -> Place:
    """A path or a store's URL. No error repeats the value, which may hold a password."""
    if not isinstance(value, str | Path) or value == "":
        raise ValueError("expected a path, or a list of paths")
    if isinstance(value, Path) or "://" not in value:
        return possible_path(Path(value))
    scheme, _, rest = value.strip().partition("://")
    if scheme.lower() not in _STORES:
        raise ValueError(
            "a URL must start with s3://, gs:// or az://. For a database, put its URL in an environment variable, "
            "and name that under database"
        )
    if not re.fullmatch(r"[A-Za-z0-9][\w.-]*(/[^?\x00-\x1f]*)?", rest, re.ASCII):
        raise ValueError(
            "a store's URL holds a bucket and a path, with no login, host, port or question mark. "
            "Credentials and the endpoint come from the environment"
        )
    return StoreUrl(value.strip())


def _places(value: Any) -> Place | list[Place]:
    if not isinstance(value, list | tuple):
        return as_place(value)
    if not 0 < len(value) <= MOST_PLACES:
        raise ValueError(f"expected a list of 1 to {MOST_PLACES:,} paths")
    return [as_place(each) for each in value]


def listed(places: Place | list[Place] | None) -> list[Place]:
    """The value of a key such as `path`, as a list."""
    return places if isinstance(places, list) else [] if places is None else [places]


def _variable(name: str) -> str:
    if not re.fullmatch(r"[A-Za-z_]\w*", name, re.ASCII):
        raise ValueError(
            "expected the name of an environment variable, such as WAREHOUSE, that holds the database's URL. "
            "A config holds no URL and no password"
        )
    return str(name)


def _wanted(value: Any) -> str | list[str]:
    is_list = isinstance(value, list | tuple | set)
    values = [it.isoformat() if hasattr(it, "isoformat") else as_text(it) for it in (value if is_list else [value])]
    if not values or not all(isinstance(it, str) and it for it in values):
        raise ValueError("expected the value to keep, or a list of them")
    return values if is_list else values[0]


Places = Annotated[Place | list[Place], PlainValidator(_places, json_schema_input_type=str | list[str])]
Variable = Annotated[str, AfterValidator(_variable)]
_Value = str | float | bool
Wanted = Annotated[str | list[str], PlainValidator(_wanted, json_schema_input_type=_Value | list[_Value])]
