"""Which rows are used, and which of them the config sets aside for testing."""

import numpy as np

from evalreport.columns.kinds.inference import Columns
from evalreport.columns.roles.design import TEST_WORDS, TRAINING_WORDS, read_weights, require_cells
from evalreport.core.display import plural
from evalreport.core.errors import DataError
from evalreport.core.rows import Codes, Mask
from evalreport.core.spelling import quoted
from evalreport.protocols.task import Task
from evalreport.sources.opening import Source
from evalreport.sources.table import Table


def usable_rows(source: Source, task: type[Task]) -> tuple[Columns, dict[str, int], int]:
    """The rows that can count, those left out by reason, and how many of the latter were to test."""
    options, table = source.config.dataset, source.table
    everything, unusable = task.screen(source, Columns(table, options))
    for reason, rows in source.unusable.items():
        unusable[reason] = rows[everything.table.places] & ~np.logical_or.reduce(list(unusable.values()))
    dropped = {reason: int(np.count_nonzero(rows)) for reason, rows in unusable.items()}
    is_used = ~np.logical_or.reduce(list(unusable.values()))
    columns = everything.keep(is_used)
    blank = min(table.count_blank_rows(), dropped["no target"]) if dropped["no target"] else 0
    if blank:
        table.notes.append(f"Skipped {plural(blank, 'blank row')}.")
        dropped["no target"] -= blank
    if not columns.table.size:
        raise table.error(None, source.target, "is the target, but no row has a value in it.")
    if options.weight is not None:
        has_weight = read_weights(columns, table.name(options.weight)) > 0
        if not has_weight.any():
            raise table.error(None, options.weight, "holds the weights, but all are zero.")
        columns = columns.keep(has_weight)
        dropped["zero weight"] = len(has_weight) - columns.table.size
        is_used[is_used.copy()] = has_weight
    of_test = (
        min(_count_test_rows(source, everything.keep(~is_used)), sum(dropped.values())) if not is_used.all() else 0
    )
    return columns, {reason: count for reason, count in dropped.items() if count}, of_test


def _count_test_rows(source: Source, columns: Columns) -> int:
    """Of some rows that are left out, those that the config sets aside for testing."""
    split = source.config.split
    if source.test_file is not None:
        rows = int(np.count_nonzero(columns.table.places >= source.first_test_row))
        return max(rows - source.test_file.count_blank_rows(), 0) if rows else 0
    if split is None or split.column is None:
        return 0
    sides = columns.written(columns.table.name(split.column))
    return int(sides.counts[sides.among(TEST_WORDS)].sum())


def test_rows(source: Source, columns: Columns) -> Mask | None:
    """Which rows are for testing, where a file or a column says so."""
    split = source.config.split
    if source.test_file is not None:
        is_test = columns.table.places >= source.first_test_row
        if not is_test.any():
            needs = "their target" + ", and the values under where" * bool(source.config.dataset.where)
            raise DataError(f"{source.test_file.source}: no row can be scored. Test rows need {needs}.")
        return is_test
    return None if split is None or split.column is None else _read_sides(columns, columns.table.name(split.column))


def row_numbers(source: Source, table: Table) -> Codes | None:
    """Each row's number among the data rows of its own file, unless they simply count from 1."""
    if source.test_file is None:
        return None if table.kept is None else table.kept + 1
    return np.where(table.places < source.first_test_row, table.places, table.places - source.first_test_row) + 1


def _read_sides(columns: Columns, name: str) -> Mask:
    column = columns.written(name)
    require_cells(columns.table, name, column.codes < 0, '"train" or "test"')
    is_test = column.among(TEST_WORDS)
    if (unknown := ~is_test & ~column.among(TRAINING_WORDS)).any():
        row, cell = column.first(unknown)
        raise columns.table.error(row, name, f'holds {quoted(cell)}, but a split column holds "train" or "test".')
    if not is_test.any():
        raise columns.table.error(None, name, 'marks no usable row as "test".')
    return column.spread(is_test, False)
