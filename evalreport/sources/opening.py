"""From a config to the one table that holds its rows."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from evalreport.config import Config
from evalreport.core.errors import DataError
from evalreport.sources.builtin import Builtin, load_builtin
from evalreport.sources.formats.catalogue import read_file
from evalreport.sources.python import PYTHON_SOURCE, named_columns, read_columns
from evalreport.sources.request import check_columns, column_problem, request_for
from evalreport.sources.table import Request, Scan, Table


@dataclass(frozen=True)
class Source:
    """A table, and what is known of it apart from its cells."""

    config: Config  # for a built-in dataset, with the keys that it implies filled in
    table: Table
    name: str  # for the page, so it holds no folder
    own_columns: list[str]  # those that were read from the dataset itself, and not only from the test file
    builtin: Builtin | None = None
    given: dict[str, Any] | None = None  # the columns as Python gave them
    test_file: Table | None = None  # its rows are the last of `table`

    @property
    def target(self) -> str:
        """The column with the truth."""
        return self.table.name(self.config.dataset.target or "")


def open_source(config: Config, data: Any, builtins: Mapping[str, Builtin], scans: Scan | None) -> Source:
    """The rows of the dataset, followed by those of a separate test file."""
    source = _open_dataset(config, data, builtins, request_for(config, scans))
    if config.split and config.split.test:
        request = replace(request_for(source.config, scans), is_test_file=True)
        test_file = read_file(config.resolve(config.split.test), request)
        if problem := column_problem(test_file, source.config.dataset.target or ""):
            raise config.error(("split", "test"), problem)
        _check_has_rows(test_file)
        source = replace(source, table=source.table.followed_by(test_file), given=None, test_file=test_file)
    check_columns(source.config, source.table)
    _check_has_rows(source.table)
    return source


def _check_has_rows(table: Table) -> None:
    if not table.size:
        raise DataError(f"{table.source}: the table has no rows.")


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
    if options.path is None:
        raise config.error(("dataset",), "say where the rows are: path (a file) or name (a built-in dataset).")
    table = read_file(config.resolve(options.path), request)
    return Source(config, table, options.path.name, list(table.columns))


def _open_builtin(config: Config, name: str, builtin: Builtin) -> Source:
    columns, keys = load_builtin(config, builtin)
    if config.dataset.target not in (None, "target", builtin.target):
        raise config.error(("dataset", "target"), f"the target of {name} is always {builtin.target}. Remove this key.")
    options = config.dataset.model_copy(update=keys)
    table = read_columns(list(columns.items()), Request(options), name)
    return Source(config.model_copy(update={"dataset": options}), table, name, list(table.columns), builtin)
