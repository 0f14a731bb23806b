"""The columns that a config names: what to ask a reader for, and which of the table's columns each one is."""

import re
from collections.abc import Iterator

from evalreport.config import Config, ModelConfig
from evalreport.config.dataset import SourceConfig
from evalreport.config.origin import Location
from evalreport.config.schema import CLASS_KEYS, NUMBER_KEYS, STORED_KEYS
from evalreport.core.errors import ConfigError, did_you_mean
from evalreport.core.spelling import fold, quoted, quoted_list
from evalreport.sources.table import Request, Scan, Table
from evalreport.sources.where import period


def needs_features(config: Config) -> bool:
    """Whether any model is more than stored predictions."""
    return not all(model.is_stored for model in config.models.values())


def may_come_fitted(config: Config) -> bool:
    """Whether any model is a file, or an object that Python gave."""
    return any(it.path is not None or not isinstance(it.type, str | type | None) for it in config.models.values())


def number_key(model: ModelConfig) -> str | None:
    """Which of probability, score, logits and confidence a stored model gives."""
    return next(iter(model.given(*NUMBER_KEYS)), None)


def is_pattern(columns: object) -> bool:
    """Whether a key's value is such as `p_*`."""
    return isinstance(columns, str) and "*" in columns


def role_columns(config: Config) -> Iterator[tuple[Location, str]]:
    """The columns with a job of their own, which are never features. Patterns are not among them."""
    for key in config.dataset.given("target", "weight", "group", "time", "id"):
        yield ("dataset", key), getattr(config.dataset, key)
    if config.split and config.split.column is not None:
        yield ("split", "column"), config.split.column
    for name, model in config.models.items():
        if model.by is not None:
            yield (*config.model_location(name), "by"), model.by
        for key in model.given(*STORED_KEYS):
            location, value = (*config.model_location(name), key), getattr(model, key)
            if isinstance(value, dict):
                yield from (((*location, label), column) for label, column in value.items())
            elif key in ("predicted", "confidence") or not is_pattern(value):
                yield location, value


def stored_columns(config: Config) -> list[str]:
    """The columns and patterns that stored models name."""
    specs = [getattr(model, key) for model in config.models.values() for key in model.given(*STORED_KEYS)]
    return [name for spec in specs for name in (spec.values() if isinstance(spec, dict) else [spec])]


def listed_columns(config: Config) -> Iterator[tuple[Location, str]]:
    """The columns in the config's lists."""
    lists: dict[Location, list[str]] = {
        ("dataset", key): getattr(config.dataset, key) or [] for key in ("features", "exclude", "categorical", "text")
    }
    lists["examples", "columns"] = config.examples.columns if config.examples else []
    yield from ((("slices", at), name) for at, names in enumerate(config.slicings.values()) for name in names)
    yield from ((("dataset", "where", name), name) for name in config.dataset.where)
    costs = config.threshold.columns if config.threshold else {}
    yield from ((("threshold", "costs", kind), name) for kind, name in costs.items())
    for location, names in lists.items():
        yield from (((*location, at), name) for at, name in enumerate(names))


def all_columns(config: Config) -> list[tuple[Location, str]]:
    """Every column that a config names."""
    return [*role_columns(config), *listed_columns(config)]


def required_columns(config: Config) -> dict[Location, str]:
    """Those that the report needs in every row."""
    return {at: name for at, name in all_columns(config) if not {"exclude", "categorical", "examples"} & set(at[:2])}


def undated(options: SourceConfig) -> frozenset[str]:
    """The columns that `where` compares as they are written, folded. Dates are read in each file's own spelling."""
    return frozenset(fold(name) for name, values in options.conditions.items() if None in map(period, values))


def request_for(config: Config, scan: Scan | None) -> Request:
    """What to read: the named columns, and the others only if they may be features or identify subjects."""
    named = all_columns(config)
    as_written = {"target", "group", "column", "predicted", "categorical", "text", "columns", "id", "by"}
    patterns = [getattr(model, key) for model in config.models.values() for key in CLASS_KEYS]
    if needs_features(config) and config.dataset.features is None:
        patterns = ["*"]
    return Request(
        config.dataset,
        named=frozenset(fold(name) for _, name in named),
        as_written=frozenset(
            fold(name) for location, name in named if as_written & set(location) and "where" not in location[:2]
        )
        | undated(config.dataset),
        patterns=tuple(fold(pattern) for pattern in patterns if is_pattern(pattern)),
        scan=scan,
        keeps_codes=may_come_fitted(config),
    )


def check_columns(config: Config, table: Table) -> None:
    """Report at once every named column that the table lacks or has twice, and every clash of roles."""
    named = all_columns(config)
    problems = [(location, problem) for location, name in named if (problem := column_problem(table, name))]
    off = " To have none, write false."
    problems = [(at, problem + off * (at in [("dataset", "group"), ("dataset", "time")])) for at, problem in problems]
    problems = problems or list(_clashes(config, table))
    if problems:
        raise ConfigError("\n".join(config.origin.describe(*problem) for problem in problems))


def column_problem(table: Table, name: str) -> str | None:
    """Why a name does not pick exactly one column."""
    found, names = table.header.find(name), table.header.names
    if len(found) > 1:
        return (
            f"{table.source} has {len(found)} columns called {quoted(name)}: {quoted_list(found)}. Rename all but one."
        )
    if found:
        return None
    hint = did_you_mean(name, [quoted(other) for other in names])
    if re.fullmatch(r"column_\d+", fold(name)) and "column_1" not in names:
        hint += " If the file has no header, set header: false."
    if len(names) == 1:
        hint = f"It has only the column {quoted(names[0])}. If that is several, set dataset.separator."
    return f"{table.source} has no column {quoted(name)}. {hint}"


def _clashes(config: Config, table: Table) -> Iterator[tuple[Location, str]]:
    roles: dict[str, Location] = {}
    for location, name in role_columns(config):
        column = table.name(name)
        if roles.get(column) == ("dataset", "target"):
            yield location, f"{quoted(name)} is the target. Name another column."
        roles.setdefault(column, location)
    for at, name in enumerate(config.dataset.features or []):
        if role := roles.get(table.name(name)):
            role_key = ".".join(map(str, role))
            yield ("dataset", "features", at), f"{quoted(name)} is already {role_key}, so it cannot be a feature."
