"""The rows that `where` keeps."""

import re
from dataclasses import replace

import numpy as np

from evalreport.columns.kinds.distinct import Distinct
from evalreport.columns.kinds.inference import Columns
from evalreport.config import DatasetConfig
from evalreport.core.display import listing, plural
from evalreport.core.errors import DataError, did_you_mean
from evalreport.core.spelling import quoted, quoted_list
from evalreport.sources.arrays import ArrowArray, is_date, is_text, matches, select, to_timestamps
from evalreport.sources.table import Table
from evalreport.sources.where import ISO, holds, period

_MOST_CHECKED = 20  # values, of which each that no row has is named


def selected(table: Table, options: DatasetConfig) -> Table:
    """The table with only those rows in use. It must have the columns."""
    for written, values in options.conditions.items():
        name, columns = table.name(written), Columns(table, options).aside()
        cells = _comparable(columns, name, values)
        if not (is_kept := holds(cells, values)).any():
            known = columns.written(name).texts[:1000].to_pylist()
            hint = did_you_mean(values[0], [quoted(it) for it in known], 8) if known else ""
            raise table.error(None, name, f"has {quoted_list(values)} in no row, so where leaves none. {hint}".strip())
        padded = "|".join(f"{re.escape(value)}0" for value in values if re.fullmatch(r"[0-9]+\.[0-9]+", value))
        if padded and is_text(cells) and (count := int((matches(cells, padded) & ~is_kept).sum())):
            problem = f"has a wanted number with one more 0 in {plural(count, 'row')}, taken as another value."
            table.notes.append(f"Column {quoted(name)} {problem}")
        cells = select(cells, is_kept)
        absent = [value for value in values if 1 < len(values) <= _MOST_CHECKED and not holds(cells, [value]).any()]
        wanted = listing(map(quoted, values)).replace('" and ', '" or ')
        note = f"Only the rows in which {quoted(name)} is {wanted} are used."
        table.notes.append(note + (f" None has {quoted_list(absent)}." if absent else ""))
        table = replace(table.keep(is_kept), count_blank_rows=lambda: 0)
    return table


def _comparable(columns: Columns, name: str, values: list[str]) -> ArrowArray:
    """A column's cells; as dates, if it spells them in some way and a date is wanted."""
    if not columns.is_plain(name):
        raise columns.table.error(None, name, "holds lists, objects or bytes, which where cannot compare.")
    cells = columns.table.cells(name)
    wants_dates = None not in map(period, values)
    if is_date(cells) and not wants_dates:
        raise DataError(f"{columns.table.source}: column {quoted(name)} holds dates. Under where, write 2025-01-31.")
    if is_date(cells) or not wants_dates:
        return cells
    column = columns.dated(name, columns.typed(name))
    if column.kind == "date":
        return to_timestamps(np.asarray(column.values))
    if isinstance(texts := column.values, Distinct):
        is_unread = matches(texts.texts, r".*\b(19|20)[0-9]{2}\b.*") & ~matches(texts.texts, f".*{ISO}.*")
        if is_unread.any():  # it may be a wanted day, and would be left out in silence
            row, cell = texts.first(is_unread)
            remedy = "Correct it, or list it in dataset.missing."
            raise columns.table.error(row, name, f"holds {quoted(cell)}, which where cannot read as a date. {remedy}")
    return cells
