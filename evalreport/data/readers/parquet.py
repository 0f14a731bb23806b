"""Apache Parquet."""

from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from evalreport.data.limits import MOST_CELLS, MOST_ROWS, check_limit
from evalreport.data.table import Header, Request, Table
from evalreport.errors import DataError


def read_parquet(path: Path, request: Request) -> Table:
    """The table in a Parquet file."""
    try:
        with pq.ParquetFile(path) as file:
            written = file.schema_arrow.names
            header = Header(path, written)
            wanted = {name: stored for name, stored in zip(header.names, written, strict=True) if request.wants(name)}
            check_limit(path, file.metadata.num_rows, MOST_ROWS, "rows")
            check_limit(path, file.metadata.num_rows * len(wanted), MOST_CELLS, "cells", "List dataset.features.")
            table = file.read(columns=list(dict.fromkeys(wanted.values())))
            table.validate(full=True)
            # Columns of one name come back together, in the file's order.
            places = {stored: iter(table.schema.get_all_field_indices(stored)) for stored in wanted.values()}
            columns = {name: table.column(next(places[stored])) for name, stored in wanted.items()}
    except (pa.ArrowException, OSError, UnicodeError) as error:
        raise DataError(f"{path}: cannot read this as a Parquet file ({error}). Copy or export it again.") from None
    return Table(str(path), header, columns, lambda row: f"{path}: row {row + 1}", decimal_marks=frozenset("."))
