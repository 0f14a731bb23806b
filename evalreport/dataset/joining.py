"""A second table's columns beside the first's rows, matched on the id. No row is added, and none is removed."""

from dataclasses import replace

import numpy as np
import pyarrow.compute as pc

from evalreport.config import Config
from evalreport.core.display import plural
from evalreport.core.errors import DataError
from evalreport.core.spelling import fold, quoted
from evalreport.dataset.lookup import side_by_side
from evalreport.dataset.row_ids import match_ids, read_ids
from evalreport.sources.arrays import ArrowArray, contiguous, from_numpy, is_text, with_gaps
from evalreport.sources.opening import Joined
from evalreport.sources.request import all_columns, stored_columns
from evalreport.sources.table import Table

PREFIX = "join."  # of a joined column whose name the first table has too


def joined(config: Config, table: Table, other: Table) -> tuple[Table, Joined]:
    """Several rows may share an id and so a match, as when a case is scored twice."""
    options = config.dataset
    assert options.join is not None and options.id is not None
    key, other_key = table.name(options.id), other.name(options.join.id or options.id)
    ids, other_ids = side_by_side(read_ids, (table, key), (other, other_key))
    found, is_spare, twins, near = match_ids(ids, other_ids)
    if len(twins):
        repeats = np.flatnonzero(pc.fill_null(pc.equal(other_ids, other_ids[twins[0]]), False))
        problem = (
            f"holds {_shown(other_ids, twins[0])}, as {other.place(repeats[0])} does, so the join would multiply rows."
        )
        raise other.error(repeats[-1], other_key, f"{problem} Keep one row for each id.")
    is_found = found >= 0
    if not is_found.any():
        examples = f"Its first is {_shown(other_ids, 0)}, and that of {table.source} is {_shown(ids, 0)}."
        raise other.error(None, other_key, f"has no id in common with the dataset. {examples}")

    unused = int(np.count_nonzero(is_spare)) + other_ids.null_count
    unused -= min(other.count_blank_rows(), other_ids.null_count) if other_ids.null_count else 0
    rows = found if other.kept is None else np.where(is_found, other.kept[found], -1)  # of the other table
    if table.kept is not None:
        rows, in_use = np.full(table.length, -1, rows.dtype), rows
        rows[table.kept] = in_use
    is_matched = rows >= 0
    indices = with_gaps(from_numpy(rows), from_numpy(~is_matched))
    asked = {fold(name) for _, name in all_columns(config)}
    _check_clashes(config, table, other, asked)
    names = {it: PREFIX + it if table.header.find(it) else it for it in other.header.names if it != other_key}
    columns = {
        new: _taken(other.columns[name], indices, fold(new) == fold(options.target or ""))
        for name, new in names.items()
        if name in other.columns and (new == name or fold(new) in asked)
    }
    if near:
        why = "since one side also has ids that differ in no other way"
        table.notes.append(f"Case or leading zeros keep {plural(near, 'row')} from a match, {why}.")
    count_blank_rows, blank_ids = table.count_blank_rows, ids.null_count
    whole = replace(
        table,
        header=table.header.extended(list(names.values())),
        columns=table.columns | columns,
        notes=[*table.notes, *(f"In {options.join.label}: {note}" for note in other.notes)],
        decimal_marks=table.decimal_marks | other.decimal_marks,
        count_blank_rows=lambda: count_blank_rows() if blank_ids else 0,
        elsewhere=dict.fromkeys(columns, lambda row: other.locate(int(rows[row])) if rows[row] >= 0 else None),
        untyped=table.untyped | {names[name] for name in other.untyped if name in names},
        unmerged=table.unmerged
        | {names[it]: cells.take(indices) for it, cells in other.unmerged.items() if it in names},
    )
    return whole, Joined(options.join.label, list(columns), is_matched, unused)


def _taken(cells: ArrowArray, indices: ArrowArray, is_target: bool) -> ArrowArray:
    """Labels are numbered first, since numbers are gathered several times as fast as text."""
    return (contiguous(cells).dictionary_encode() if is_target and is_text(cells) else cells).take(indices)


def _shown(ids: ArrowArray, row: int) -> str:
    return quoted(str(ids[int(row)].as_py() or ""))


def _check_clashes(config: Config, table: Table, other: Table, asked: set[str]) -> None:
    """Where both tables have a column, its name means the first's. For the truth or a prediction, that is a guess."""
    for written in (config.dataset.target or "", *stored_columns(config)):
        if table.header.find(written) and other.header.find(written) and fold(PREFIX + written) not in asked:
            raise DataError(
                f"{other.source}: the dataset has a column {quoted(written)} too. For that of this table, "
                f"write {PREFIX}{written}. For the dataset's own, list {PREFIX}{written} in dataset.exclude."
            )
