"""Apache Parquet."""

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from evalreport.core.errors import DataError
from evalreport.core.spelling import fold
from evalreport.sources.arrow_types import PandasNotes
from evalreport.sources.files.storage import File
from evalreport.sources.formats.columnar import ChosenColumns
from evalreport.sources.table import FIRST_CELLS, Request, Table
from evalreport.sources.where import may_hold

_FEW_ROWS = 100_000  # for which threads cost more than they save


def read_parquet(file: File, request: Request) -> Table:
    """The table in a Parquet file."""
    try:
        # In nanoseconds, an INT96 date such as 9999-12-31 would overflow.
        with file.for_arrow() as stream, pq.ParquetFile(stream, coerce_int96_timestamp_unit="us") as parquet:
            selection, metadata = ChosenColumns(file, parquet.schema_arrow, request), parquet.metadata
            sizes = [metadata.row_group(group).num_rows for group in range(metadata.num_row_groups)]
            groups = _row_groups(parquet, selection)
            rows = sum(sizes[group] for group in groups)
            selection.check_size(rows)
            selection.scan(rows, lambda names: next(parquet.iter_batches(FIRST_CELLS, groups, names)))
            names = list(dict.fromkeys(selection.schema.field(at).name for at in selection.places.values()))
            read = parquet.read_row_groups(groups, names, use_threads=rows > _FEW_ROWS)
            return selection.table(read, lambda row: f"{file}: row {_place(row, groups, sizes) + 1}")
    except (pa.ArrowException, OSError, UnicodeError) as error:
        raise DataError(f"{file}: cannot read this as a Parquet file ({error}). Copy or export it again.") from None


def _row_groups(parquet: pq.ParquetFile, selection: ChosenColumns) -> list[int]:
    """Those that may hold a row that `where` keeps. If none does, the first, to show what values there are."""
    groups, conditions = list(range(parquet.num_row_groups)), selection.request.conditions
    for name in [name for name in selection.schema.names if fold(name) in conditions] if groups[1:] else []:
        notes = PandasNotes(selection.schema)
        cells = ((group, notes.restored(name, parquet.read_row_group(group, [name])[0])) for group in groups)
        groups = [group for group, each in cells if may_hold(each, conditions[fold(name)]).any()] or [0]
    return groups


def _place(row: int, groups: list[int], sizes: list[int]) -> int:
    """In the file, of a row among those that were read."""
    ends = np.cumsum([sizes[group] for group in groups])
    at = int(ends.searchsorted(row, "right"))
    return sum(sizes[: groups[at] + 1]) - int(ends[at] - row)
