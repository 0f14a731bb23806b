"""From a config to the one table that holds its rows: read, stack, select, join and pair, in that order."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from evalreport.config import Config
from evalreport.config.origin import Location
from evalreport.core.errors import DataError
from evalreport.core.spelling import fold, quoted_list
from evalreport.dataset.joining import PREFIX, joined
from evalreport.dataset.long_table import paired
from evalreport.dataset.selection import selected
from evalreport.dataset.stacking import as_one_table, stack
from evalreport.sources.builtin import Builtin, load_builtin
from evalreport.sources.opening import Source, read_parts
from evalreport.sources.python import PYTHON_SOURCE, named_columns, read_columns
from evalreport.sources.request import (
    check_columns,
    column_problem,
    needs_features,
    request_for,
    required_columns,
    stored_columns,
    undated,
)
from evalreport.sources.table import Request, Scan, Table, starred

UNMATCHED = "no prediction"


def open_source(config: Config, data: Any, builtins: Mapping[str, Builtin], scans: Scan | None) -> Source:
    """The rows of the dataset, followed by those of a separate test file."""
    source = _open_dataset(config, data, builtins, request_for(config, scans))
    config = source.config
    if config.split and config.split.test:
        source = _with_test_file(source, request_for(config, scans))
    if config.dataset.where or config.dataset.join:
        _check_keys(config, ("dataset",), source.table, config.dataset.id, list(config.dataset.where))
        source = replace(source, table=selected(source.table, config.dataset))
    if config.dataset.join:
        source = _with_join(source, request_for(config, scans))
    check_columns(config, source.table)
    _check_has_rows(source.table)
    return source if config.by is None else paired(source)


def _read(config: Config, request: Request, more: Sequence[str] = ()) -> Table:
    required = [name.removeprefix(PREFIX) for name in (*more, *required_columns(config).values())]
    return as_one_table(read_parts(request, config.resolve), request, required)


def _check_has_rows(table: Table) -> None:
    if not table.size:
        raise DataError(f"{table.source}: the table has no rows.")


def _check_keys(config: Config, location: Location, table: Table, key: str | None, where: list[str]) -> None:
    """The columns that one table must have itself, since they are used before the join."""
    named = {(*location, "id"): key} if key is not None else {}
    for at, name in (named | {(*location, "where", name): name for name in where}).items():
        if problem := column_problem(table, name):
            if location == ("dataset", "join") and at[-1] == "id":
                problem += " If it has another name there, write join: {path: ..., id: NAME}."
            elif location == ("dataset",) and config.dataset.join and "where" in at:
                problem += " A condition on the joined table goes under join.where."
            raise config.error(at, problem)
    _check_has_rows(table)


def _open_dataset(config: Config, data: Any, builtins: Mapping[str, Builtin], request: Request) -> Source:
    options = config.dataset
    if options.name is not None:
        if data is not None:
            raise config.error(
                ("dataset",), "give a built-in dataset or data, not both. For data, name only its target."
            )
        return _open_builtin(config, options.name, builtins[options.name])
    if data is not None:
        given = named_columns(data)
        table = read_columns(given, request)
        by_name = {name: values for name, (_, values) in zip(table.header.names, given, strict=True)}
        return Source(config, table, PYTHON_SOURCE, list(table.columns), given=by_name)
    if not options.given("path", "database"):
        raise config.error(("dataset",), "say where the rows are: path, database, or name for a built-in dataset.")
    table = _read(config, request)
    return Source(config, table, options.label, list(table.columns))


def _open_builtin(config: Config, name: str, builtin: Builtin) -> Source:
    columns, keys = load_builtin(config, builtin)
    if config.dataset.target not in (None, "target", builtin.target):
        raise config.error(("dataset", "target"), f"the target of {name} is always {builtin.target}. Remove this key.")
    options = config.dataset.model_copy(update=keys)
    table = read_columns(list(columns.items()), Request(options), name)
    return Source(config.model_copy(update={"dataset": options}), table, name, list(table.columns), builtin)


def _with_test_file(source: Source, request: Request) -> Source:
    config, table = source.config, source.table
    assert config.split is not None
    options = config.dataset.model_copy(update={"path": config.split.test, "database": None})
    test_file = _read(config, replace(request, options=options, is_test_file=True))
    needed = [options.id or ""] if options.join else [options.target or ""]
    for name in (*needed, *options.where):
        if problem := column_problem(test_file, name):
            raise config.error(("split", "test"), problem)
    _check_has_rows(test_file)
    whole = stack([table, test_file], request)
    whole.notes[:0] = [*table.notes, *(f"In the test file: {note}" for note in test_file.notes)]
    return replace(source, table=whole, given=None, test_file=test_file)


def _with_join(source: Source, own_request: Request) -> Source:
    config = source.config
    assert config.dataset.join is not None
    options = config.dataset.reading(config.dataset.join)
    keys = frozenset(map(fold, [options.id or "", *options.where]))
    named, as_written = (
        {it.removeprefix(PREFIX) for it in names} for names in (own_request.named, own_request.as_written)
    )
    request = replace(
        own_request,
        options=options,
        named=keys | named,
        as_written=undated(options) | as_written | {fold(options.id or "")},
    )
    other = _read(config, request, [options.id or "", *options.where])
    _check_keys(config, ("dataset", "join"), other, options.id, list(options.where))
    table, found = joined(config, source.table, selected(other, options))

    unnamed = [name for name in table.columns if fold(name) not in own_request.named]

    def brings(written: str) -> bool:
        fitting = [name for name in unnamed if starred(written, name)] or table.header.find(written)
        return bool(fitting) and set(fitting) <= set(found.columns)

    # What arrives with the labels was not known when the prediction was due, so training on it would leak.
    is_late = brings(config.dataset.target or "")
    late = [name for name in unnamed if name in found.columns]
    if is_late and late and needs_features(config) and config.dataset.features is None:
        table.notes.append(f"Not trained on, as they came with the labels: {quoted_list(late)}.")
    return replace(
        source,
        table=table,
        own_columns=source.own_columns + ([] if is_late else found.columns),
        joined=found,
        unusable={UNMATCHED: ~found.is_matched} if any(map(brings, stored_columns(config))) else {},
    )
