"""Whether a table's column holds vectors, and what they are."""

import pyarrow as pa

from evalreport.columns.kinds.vectors.matrix import VectorError, Vectors
from evalreport.columns.kinds.vectors.nested import from_nested, storage
from evalreport.columns.kinds.vectors.text import OPENING, from_text
from evalreport.core.labels import Labels
from evalreport.sources.arrays import is_number, is_text, matches
from evalreport.sources.table import Table


def holds_vectors(table: Table, name: str) -> bool:
    """Whether a column holds lists or objects, or text that opens as one more often than as a number."""
    if is_number(table.columns[name]):
        return False
    cells = storage(table.cells(name))
    if not is_text(cells):
        return bool(pa.types.is_nested(cells.type))
    opened = matches(cells, OPENING).sum()
    return bool(opened and opened >= matches(cells, r"(?s)\s*[-+.\d].*").sum())


def read_vectors(table: Table, name: str, known: Labels) -> Vectors:
    """A column of vectors. `known` are labels that its elements may have."""
    cells = storage(table.cells(name))
    try:
        return from_text(cells, known) if is_text(cells) else from_nested(cells, known)
    except VectorError as error:
        raise table.error(error.row, name, str(error)) from None
    except pa.ArrowException:
        raise table.error(None, name, "holds lists or objects that are no vectors of numbers.") from None
