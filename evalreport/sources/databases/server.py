"""The database whose URL an environment variable holds."""

import os
import re
from pkgutil import resolve_name

from evalreport.core.errors import DataError
from evalreport.sources.databases.reading import read_rows, session
from evalreport.sources.guard import Guard
from evalreport.sources.table import Request, Table

_URL = re.compile(r"([a-z][a-z0-9_]*)(\+\w+)?://(.*)", re.DOTALL)
_EXAMPLE = "postgresql://USER:PASSWORD@HOST/DATABASE"


def read_database(variable: str, request: Request) -> Table:
    """The rows of a table or a query."""
    url, source = os.environ.get(variable, "").strip(), f"database {variable}"
    if not (parts := _URL.fullmatch(url)):
        problem = "does not hold a URL" if url else "is not set"
        raise DataError(f"{source}: this environment variable {problem}. Set it to one such as {_EXAMPLE}.")
    if parts[1] in ("postgresql", "postgres"):
        driver, url = "postgresql:Postgresql", f"postgresql://{parts[3]}"
    elif parts[1] == "sqlite":
        driver, url = "sqlite:Sqlite", parts[3].removeprefix("/")
    else:
        driver = "others:OtherDatabase"
    try:
        connect = resolve_name(f"{__package__}.{driver}")
    except ImportError:
        raise DataError(
            f"{source}: this needs the extra sql. Install evalreport again with [sql] after its path."
        ) from None
    guard = Guard(source, request.options.timeout, url)
    with session(guard, connect, url) as connection:
        return read_rows(connection, guard, request)
