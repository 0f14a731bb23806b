"""The SELECT for a table: only the needed columns, and as few other rows as can be said in SQL of any dialect."""

import re
from collections.abc import Sequence

import numpy as np
import pyarrow as pa

from evalreport.sources.arrays import ArrowArray, is_date, is_text
from evalreport.sources.databases.connection import Connection
from evalreport.sources.where import period, value_key

_PLAIN = re.compile(r"[a-z0-9 _.:@/+=()-]+")  # nothing that a literal or LIKE would need escaped
_DAY = np.timedelta64(1, "D")


def select(connection: Connection, table: str, columns: Sequence[str], conditions: Sequence[str | None]) -> str:
    """`table` is SQL already."""
    where = " AND ".join(f"({condition})" for condition in conditions if condition)
    return f"SELECT {', '.join(map(connection.quoted, columns))} FROM {table}" + (f" WHERE {where}" if where else "")


def condition(connection: Connection, name: str, first_cells: ArrowArray, values: Sequence[str]) -> str | None:
    """SQL that holds in every row that `where` keeps, and perhaps in some more. None if there is no such SQL."""
    column, keys = connection.quoted(name), [value_key(value) for value in values]
    if pa.types.is_integer(first_cells.type):
        numbers = [key for key in keys if re.fullmatch("-?[0-9]{1,18}", key)]
        return connection.among(name, numbers) if len(numbers) == len(keys) else None
    periods = [start for start in map(period, values) if start is not None]
    if is_date(first_cells) and len(periods) == len(values):
        # A day more on each side, since the server's time zone need not be UTC.
        days = [(start.astype("M8[D]") - _DAY, (start + 1).astype("M8[D]") + 2 * _DAY) for start in periods]
        return " OR ".join(f"({column} >= '{low}' AND {column} < '{high}')" for low, high in days)
    is_spelled_once = not periods and not {"0", "1"} & set(keys)  # those may be written true and false
    if is_text(first_cells) and is_spelled_once and all(map(_PLAIN.fullmatch, keys)) and all(map(str.isascii, values)):
        patterns = [re.sub("[ .-]", "%", key) for key in keys]
        return " OR ".join(f"LOWER({connection.as_text(name)}) LIKE '%{pattern}%'" for pattern in patterns)
    return None
