"""PostgreSQL, through ADBC, which turns its binary COPY into Arrow with no Python object in between."""

from collections.abc import Iterator

import adbc_driver_manager
import adbc_driver_postgresql
import pyarrow as pa

from evalreport.sources.databases.connection import Batch, Connection

_BATCH_BYTES = 2**20  # each must arrive within the timeout
_TABLES = """
SELECT nspname::text, relname::text, pg_table_is_visible(pg_class.oid)
FROM pg_class JOIN pg_namespace ON pg_namespace.oid = relnamespace
WHERE relkind IN ('r', 'v', 'm', 'p', 'f') AND nspname NOT IN ('pg_catalog', 'information_schema')
"""


class Postgresql(Connection):
    """One read-only transaction. The server takes one statement at a time, so a query cannot end it and go on."""

    def __init__(self, url: str) -> None:
        self._database = adbc_driver_postgresql.connect(url)
        self._session = adbc_driver_manager.AdbcConnection(self._database)
        self._statement = adbc_driver_manager.AdbcStatement(self._session)
        self._statement.set_options(**{"adbc.postgresql.batch_size_hint_bytes": str(_BATCH_BYTES)})
        self._execute("BEGIN READ ONLY")

    def _execute(self, command: str) -> None:
        self._statement.set_sql_query(command)
        self._statement.execute_update()

    def keep_order(self) -> None:
        self._execute("SET LOCAL synchronize_seqscans = off")
        self._execute("SET LOCAL max_parallel_workers_per_gather = 0")

    def batches(self, statement: str, most_rows: int | None = None) -> Iterator[Batch]:
        limit = "" if most_rows is None else f" LIMIT {most_rows}"
        self._statement.set_sql_query(f"{statement.rstrip().removesuffix(';')}{limit}\n")  # it may end in a comment
        with pa.RecordBatchReader.from_stream(self._statement.execute_query()[0]) as reader:
            yield [(field.name, pa.nulls(0, field.type)) for field in reader.schema]
            yield from (list(zip(batch.schema.names, batch.columns, strict=True)) for batch in reader)

    def tables(self) -> list[tuple[str, ...]]:
        batches = ([cells.to_pylist() for _, cells in batch] for batch in self.batches(_TABLES))
        rows = [row for columns in batches for row in zip(*columns, strict=True)]
        return [(name,) for _, name, is_visible in rows if is_visible] + [(schema, name) for schema, name, _ in rows]

    def cancel(self) -> None:
        self._session.cancel()

    def close(self) -> None:
        for handle in (self._statement, self._session, self._database):
            handle.close()
