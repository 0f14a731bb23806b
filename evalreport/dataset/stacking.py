"""Several tables end to end, although they differ in format, in the order of their columns, or in dialect."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pyarrow as pa

from evalreport.columns.kinds.inference import Columns, StrayWordsError
from evalreport.core.errors import DataError
from evalreport.core.spelling import fold, quoted, quoted_list
from evalreport.dataset.file_spellings import in_one_spelling
from evalreport.sources.arrays import ArrowArray, from_numpy, is_text, join, to_timestamps
from evalreport.sources.request import column_problem
from evalreport.sources.table import Header, Parts, Request, Table


def as_one_table(parts: Parts, request: Request, required: Sequence[str] = ()) -> Table:
    """The files of a source. Each must have those of the `required` columns that any has."""
    tables = parts.tables
    if len(tables) == 1:
        return replace(tables[0], notes=parts.notes + tables[0].notes)
    layouts = {tuple(table.header.names): table for table in reversed(tables)}
    for name in required:
        if having := [table for table in layouts.values() if table.header.find(name)]:
            for table in layouts.values():
                if problem := column_problem(table, name):
                    others = "" if table.header.find(name) else f" {having[0].source} has it, and every file needs it."
                    raise DataError(problem + others)
    whole = stack(tables, request)
    notes = Counter(note for table in tables for note in table.notes)
    whole.notes.extend([*parts.notes, *(f"In {count:,} of the files: {note}" for note, count in notes.items())])
    if partial := [name for name in whole.columns if not all(it.header.find(name) for it in layouts.values())]:
        whole.notes.append(f"Some files lack {quoted_list(partial)}, so those cells are missing.")
    identifiers = {fold(name) for name in (request.options.id, request.options.group) if name}
    for name in (name for name in list(whole.columns) if fold(name) not in identifiers):
        if (merged := in_one_spelling(whole.columns[name], [table.length for table in tables])) is not None:
            whole.unmerged[name], whole.columns[name] = whole.columns[name], merged
            whole.notes.append(f"The files spell values of {quoted(name)} in several ways, which were merged.")
    return replace(whole, source=parts.source)


def stack(tables: Sequence[Table], request: Request) -> Table:
    """A column that only some tables have is empty in the others. Their notes are left to the caller."""
    header, renamings = _merged_header(tables)
    tables = [_renamed(table, header, renaming) for table, renaming in zip(tables, renamings, strict=True)]
    notes: list[str] = []
    names = dict.fromkeys(name for table in tables for name in table.columns)
    whole = _end_to_end(tables, {name: join(_pieces(tables, name, request, notes)) for name in names})
    whole.notes.extend(dict.fromkeys(notes))
    originals = [replace(table, columns=table.columns | table.unmerged) for table in tables]
    for name in {name for table in tables for name in table.unmerged}:
        whole.unmerged[name] = join(_pieces(originals, name, request, []))
    return whole


def _renamed(table: Table, header: Header, renaming: dict[str, str]) -> Table:
    return replace(
        table,
        header=header,
        columns={renaming[name]: cells for name, cells in table.columns.items()},
        untyped=frozenset(renaming[name] for name in table.untyped),
        unmerged={renaming[name]: cells for name, cells in table.unmerged.items()},
    )


def _end_to_end(tables: Sequence[Table], columns: dict[str, ArrowArray]) -> Table:
    starts = np.cumsum([0, *(table.length for table in tables)])
    locators, counters = [table.locate for table in tables], [table.count_blank_rows for table in tables]

    def locate(row: int) -> str:
        at = int(starts.searchsorted(row, "right")) - 1
        return locators[at](row - int(starts[at]))

    return Table(
        tables[0].source,
        tables[0].header,
        columns,
        locate,
        decimal_marks=frozenset().union(*(table.decimal_marks for table in tables)),
        count_blank_rows=lambda: sum(count() for count in counters),
        index=frozenset().union(*(table.index for table in tables)),
        untyped=frozenset().union(*(table.untyped for table in tables)),
    )


def _merged_header(tables: Sequence[Table]) -> tuple[Header, list[dict[str, str]]]:
    """Every column under the first spelling of its name, and for each table its own spellings with those."""
    header, renamings = tables[0].header, dict[tuple[str, ...], dict[str, str]]()
    for own in (tuple(table.header.names) for table in tables):
        if own in renamings:
            continue
        known = set(header.names)
        renaming = {name: name for name in own if name in known}
        taken = set(renaming)
        for name in (name for name in own if name not in renaming):
            renaming[name] = next((other for other in header.find(name) if other not in taken), name)
            taken.add(renaming[name])
        if new := [name for name in renaming.values() if name not in known]:
            header = header.extended(new)
        renamings[own] = renaming
    return header, [renamings[tuple(table.header.names)] for table in tables]


def _pieces(tables: Sequence[Table], name: str, request: Request, notes: list[str]) -> list[ArrowArray]:
    """A column of each table. Where dialects differ, numbers and dates are read in each file's own."""
    pieces = [table.columns[name] if name in table.columns else pa.nulls(table.length) for table in tables]
    dialects: dict[frozenset[str] | None, list[int]] = {}
    for at, (table, cells) in enumerate(zip(tables, pieces, strict=True)):
        if cells.type != pa.null():
            dialects.setdefault(table.decimal_marks if is_text(cells) else None, []).append(at)
    if len(dialects) < 2 or fold(name) in request.as_written:
        return pieces
    typed = list(pieces)
    said: list[str] = []
    for places in (places for marks, places in dialects.items() if marks is not None):
        alike = _end_to_end([tables[at] for at in places], {name: join([pieces[at] for at in places])})
        if (cells := _typed(alike, name, request)) is None:
            return pieces
        for at in places:
            typed[at], cells = cells[: len(pieces[at])], cells[len(pieces[at]) :]
        said += alike.notes
    notes += said
    return typed


def _typed(table: Table, name: str, request: Request) -> ArrowArray | None:
    """A column as numbers or dates, if that is what it holds."""
    try:
        column = Columns(table, request.options).typed(name)
    except StrayWordsError:  # the column is then read as a whole, which names the cell at fault
        return None
    if column.gaps.all():
        return pa.nulls(table.length)
    if column.kind == "date":
        return to_timestamps(np.asarray(column.values))
    is_exact = column.kind == "number" and np.nanmax(np.abs(np.asarray(column.values))) < 2**53  # unlike long ids
    return from_numpy(np.asarray(column.values)) if is_exact else None
