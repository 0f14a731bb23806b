"""Feather, which is Arrow's own file format, and Arrow's streams."""

from collections.abc import Iterator

import pyarrow as pa

from evalreport.core.errors import DataError
from evalreport.sources.files.storage import File
from evalreport.sources.formats.columnar import ChosenColumns
from evalreport.sources.table import FIRST_CELLS, Request, Table


def read_feather(file: File, request: Request) -> Table:
    """The table in such a file."""
    try:
        with file.for_arrow() as stream:
            is_stream = stream.read(4) == b"\xff\xff\xff\xff"

            def reader(places: list[int] | None = None) -> pa.RecordBatchReader:
                stream.seek(0)
                options = pa.ipc.IpcReadOptions(included_fields=places)
                if is_stream:
                    return pa.ipc.open_stream(stream, options=options)
                opened = pa.ipc.open_file(stream, options=options)
                batches = map(opened.get_batch, range(opened.num_record_batches))
                return pa.RecordBatchReader.from_batches(opened.schema, batches)

            selection = ChosenColumns(file, reader().schema, request)
            if request.scan and (first := next(filter(len, reader()), None)):
                first = first[:FIRST_CELLS]
                first.validate(full=True)
                selection.scan(1, first.select)
            chosen = reader(sorted(selection.places.values()) or [0])
            read = pa.Table.from_batches(_within_limits(chosen, selection), chosen.schema)
            return selection.table(read, lambda row: f"{file}: row {row + 1}")
    except (pa.ArrowException, OSError, UnicodeError) as error:
        raise DataError(f"{file}: cannot read this as a Feather file ({error}). Copy or export it again.") from None


def _within_limits(batches: pa.RecordBatchReader, selection: ChosenColumns) -> Iterator[pa.RecordBatch]:
    rows = 0
    for batch in batches:
        rows += len(batch)
        selection.check_size(rows)
        yield batch
