"""Copies of the header among the rows, as joining files end to end leaves them."""

from evalreport.columns.kinds.inference import Columns
from evalreport.core.display import plural
from evalreport.sources.table import UNNAMED


def without_headers(columns: Columns, target: str) -> Columns:
    """The other rows."""
    labels = columns.written(target, hold=True)
    if not (is_name := labels.among([target])).any():
        return columns
    is_header = labels.spread(is_name, False)
    for name in filter(columns.is_plain, columns.table.columns):
        if is_header.any() and not name.startswith(UNNAMED):
            column = columns.keep(is_header).written(name)
            is_header[is_header.copy()] = column.spread(column.among([name]), False)
    if is_header.any():
        columns.table.notes.append(f"Skipped {plural(int(is_header.sum()), 'row')} that repeated the header.")
    return columns.keep(~is_header)
