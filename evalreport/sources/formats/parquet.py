"""Apache Parquet."""

from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from evalreport.core.errors import DataError
from evalreport.sources.arrays import is_date, is_number, is_text
from evalreport.sources.limits import MOST_CELLS, MOST_ROWS, check_limit
from evalreport.sources.table import FIRST_CELLS, Header, Request, Table


def read_parquet(path: Path, request: Request) -> Table:
    """The table in a Parquet file."""
    try:
        with pq.ParquetFile(path) as file:
            written = file.schema_arrow.names
            header = Header(path, written)
            wanted = {name: stored for name, stored in zip(header.names, written, strict=True) if request.wants(name)}
            check_limit(path, file.metadata.num_rows, MOST_ROWS, "rows")
            check_limit(path, file.metadata.num_rows * len(wanted), MOST_CELLS, "cells", "List dataset.features.")
            wanted |= _scanned(file, header, request, wanted)
            table = file.read(columns=list(dict.fromkeys(wanted.values())))
            table.validate(full=True)
            # Columns of one name come back together, in the file's order.
            places = {stored: iter(table.schema.get_all_field_indices(stored)) for stored in wanted.values()}
            columns = {name: table.column(next(places[stored])) for name, stored in wanted.items()}
    except (pa.ArrowException, OSError, UnicodeError) as error:
        raise DataError(f"{path}: cannot read this as a Parquet file ({error}). Copy or export it again.") from None
    return Table(str(path), header, columns, lambda row: f"{path}: row {row + 1}", decimal_marks=frozenset("."))


def _scanned(file: pq.ParquetFile, header: Header, request: Request, wanted: dict[str, str]) -> dict[str, str]:
    """The other columns that may identify subjects or be the time, as far as the limit on cells leaves room."""
    written, room = file.schema_arrow.names, MOST_CELLS // max(file.metadata.num_rows, 1) - len(wanted)
    others = {
        name: stored
        for name, stored, kind in zip(header.names, written, file.schema_arrow.types, strict=True)
        if name not in wanted and written.count(stored) == 1 and not pa.types.is_nested(kind)
    }
    if not (request.scan and others and file.metadata.num_rows):
        return {}
    first = next(file.iter_batches(FIRST_CELLS, columns=list(others.values())))
    plain = {
        name: cells.to_pylist()
        for name, stored in others.items()
        if is_number(cells := first.column(stored))
        or is_text(cells)
        or pa.types.is_dictionary(cells.type)
        or is_date(cells)
    }
    return {name: others[name] for name in [name for name in plain if request.scans(name, plain[name])][:room]}
