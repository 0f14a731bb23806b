"""Any database for which SQLAlchemy has a dialect."""

from collections.abc import Iterator

import sqlalchemy

from evalreport.sources.databases.connection import Batch, Connection, cursor_batches

_READ_ONLY = dict.fromkeys(("mysql", "mariadb"), "SET SESSION TRANSACTION READ ONLY") | dict.fromkeys(
    ("oracle", "postgresql"), "SET TRANSACTION READ ONLY"
)


class OtherDatabase(Connection):
    """A transaction that is never committed, and is read-only where the database has a statement for that."""

    def __init__(self, url: str) -> None:
        is_file = url.startswith("duckdb")
        engine = sqlalchemy.create_engine(
            url, poolclass=sqlalchemy.NullPool, connect_args={"read_only": True} if is_file else {}
        )
        self._dialect, self._session = engine.dialect, engine.connect()
        if statement := _READ_ONLY.get(engine.dialect.name):
            self._session.exec_driver_sql(statement)
        self._session.execution_options(stream_results=True, no_parameters=True)

    def batches(self, statement: str, most_rows: int | None = None) -> Iterator[Batch]:
        if most_rows is not None:  # each dialect has its own words for this
            rest: sqlalchemy.ColumnClause[object] = sqlalchemy.literal_column(statement.removeprefix("SELECT "))
            statement = self._sql(sqlalchemy.select(rest).limit(most_rows))
        with self._session.exec_driver_sql(statement) as result:
            yield from cursor_batches(list(result.keys()), result)

    def quoted(self, name: str) -> str:
        return self._sql(sqlalchemy.column(name))

    def as_text(self, name: str) -> str:
        return self._sql(sqlalchemy.cast(sqlalchemy.column(name), sqlalchemy.String(4000)))

    def _sql(self, clause: sqlalchemy.ClauseElement) -> str:
        """Some drivers have per cent signs doubled, but only in a statement with parameters."""
        text = str(clause.compile(dialect=self._dialect, compile_kwargs={"literal_binds": True}))
        return text.replace("%%", "%") if self._dialect.paramstyle in ("format", "pyformat") else text

    def close(self) -> None:
        self._session.close()
