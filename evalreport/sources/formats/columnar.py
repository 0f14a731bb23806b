"""What Parquet and Feather share: choosing columns by a schema, and making a `Table` of them."""

from collections.abc import Callable
from dataclasses import dataclass

import pyarrow as pa

from evalreport.sources.arrow_types import PandasNotes, first_values
from evalreport.sources.files.storage import File
from evalreport.sources.limits import MOST_CELLS, check_size
from evalreport.sources.table import Header, Request, Table


@dataclass
class ChosenColumns:
    """The columns to read from a file."""

    file: File
    schema: pa.Schema
    request: Request

    def __post_init__(self) -> None:
        self.header = Header(self.file, self.schema.names)
        self.places = {name: at for at, name in enumerate(self.header.names) if self.request.wants(name)}

    def check_size(self, rows: int) -> None:
        """Refuse too many rows before they are read."""
        check_size(self.file, rows, rows * len(self.places))

    def scan(self, rows: int, first_rows: Callable[[list[str]], pa.RecordBatch]) -> None:
        """Add the columns that may identify subjects or be the time, as far as the limit on cells leaves room."""
        if not (self.request.scan and rows):
            return
        others = {
            name: at
            for at, (name, field) in enumerate(zip(self.header.names, self.schema, strict=True))
            if name not in self.places and self.schema.get_field_index(field.name) == at
            if not pa.types.is_nested(getattr(field.type, "storage_type", field.type))
        }
        first = first_rows([self.schema.field(at).name for at in others.values()]) if others else None
        for name, at in others.items():
            cells = first_values(pa.chunked_array([first[self.schema.field(at).name]]))  # type: ignore[index]
            if cells and rows * (len(self.places) + 1) <= MOST_CELLS and self.request.scans(name, cells):
                self.places[name] = at

    def table(self, read: pa.Table, locate: Callable[[int], str]) -> Table:
        """`read` has the chosen columns. Those of one name stand together in it, in the file's order."""
        read.validate(full=True)
        notes, written = PandasNotes(self.schema), self.schema.names
        found = {written[at]: iter(read.schema.get_all_field_indices(written[at])) for at in self.places.values()}
        columns = {
            name: notes.restored(written[at], read.column(next(found[written[at]]))) for name, at in self.places.items()
        }
        index = frozenset(name for name, at in self.places.items() if written[at] in notes.index)
        return Table(str(self.file), self.header, columns, locate, decimal_marks=frozenset("."), index=index)
