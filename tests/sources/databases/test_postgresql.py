import traceback
import uuid
from dataclasses import replace
from urllib.parse import quote

import pytest

import evalreport
from evalreport.config import DatasetConfig
from evalreport.core.errors import ConfigError, DataError
from evalreport.sources.databases.others import OtherDatabase
from evalreport.sources.databases.reading import read_rows, session
from evalreport.sources.guard import Guard
from evalreport.sources.table import Request
from tests.loading import scores
from tests.servers import HOST, PASSWORD, free_port, postgresql_url

ROWS = 60_000
SCRIPT = f"""
create schema private_schema;
create type region as enum ('North', 'South', 'East');
create table private_schema.scores as select
    i::bigint + 9007199254740992 as id, md5(i::text)::uuid as key, i % 2 = 0 as y, (i / {ROWS}.0)::numeric(9, 8) as p,
    (enum_range(null::region))[i % 3 + 1] as region, i % 5 as version, date '2025-01-01' + i % 100 as day,
    timestamptz '2025-01-01 00:30+00' + i % 100 * interval '1 hour' as at, 0.5::real as "50% off",
    repeat('x', 200) as text
from generate_series(1, {ROWS}) as i;
create table labels as select id::numeric(22, 2), y as late from private_schema.scores where version = 0;
create sequence counter;
"""


@pytest.fixture(scope="module")
def sql(postgresql_port):
    import psycopg

    with psycopg.connect(postgresql_url(postgresql_port), autocommit=True) as connection:
        connection.execute(SCRIPT)
        yield lambda query: cursor.fetchall() if (cursor := connection.execute(query)).description else None


@pytest.fixture(autouse=True)
def point_at(monkeypatch, postgresql_port, sql):
    def point_at(port, password=PASSWORD):
        monkeypatch.setenv("WAREHOUSE", postgresql_url(port, password))

    point_at(postgresql_port)
    return point_at


SCORES = {"database": "WAREHOUSE", "table": "private_schema.scores"}


def run(allow_code=False, **dataset):
    config = {"dataset": {"database": "WAREHOUSE", "target": "y"} | dataset, "model": {"probability": "p"}}
    return evalreport.run(config, allow_code=allow_code)


@pytest.mark.parametrize(
    ("where", "condition"),
    [
        ({}, "true"),
        ({"region": ["north", "EAST"], "version": 3}, "region <> 'South' and version = 3"),
        ({"day": "2025-02"}, "extract(month from day) = 2"),
        ({"at": "2025-01-02"}, "(at at time zone 'UTC')::date = '2025-01-02'"),
        ({"50% off": 0.5, "y": "true"}, "y"),
        ({"region": ["North", "x') or 1=1 --"]}, "region = 'North'"),
    ],
)
def test_the_rows_are_those_that_sql_gives(load, sql, where, condition):
    expected = sql(f"select p::float8 from private_schema.scores where {condition}")
    assert scores(load(None, **SCORES, where=where)) == [p for (p,) in expected]


def test_columns_and_conditions_are_left_to_the_server(load, relay, point_at, postgresql_port):
    point_at((counter := relay(postgresql_port)).port)
    load(None, **SCORES, group=False)
    whole, counter.passed = counter.passed, 0
    load(None, **SCORES, group=False, where={"region": "north", "version": 3, "day": "2025-02"})
    assert whole < 50 * ROWS and counter.passed < whole / 5


def test_long_ids_and_uuids_join_with_other_types(load, write, sql):
    labels = {"database": "WAREHOUSE", "table": "Labels"}
    assert load(None, **SCORES, target="late", id="id", join=labels).info.join.matched == ROWS // 5
    keys = sql("select key from private_schema.scores limit 2")
    late = write(
        "late.csv", "key,late\n" + "".join(f"{uuid.UUID(str(k)).hex.upper()},{n}\n" for n, (k,) in enumerate(keys))
    )
    assert load(None, **SCORES, target="late", id="key", join=late).info.rows == 2


def test_a_query_needs_permission_and_stays_out_of_the_report(postgresql_port):
    query = "select y, p from private_schema.scores where version = 1 -- a remark"
    with pytest.raises(ConfigError, match="--allow-code"):
        run(query=query)
    for report, rows in ((run(True, query=query), ROWS // 5), (run(**SCORES), ROWS)):
        written = report.results.to_json().decode()
        assert report.results.rows == rows
        assert not [it for it in (PASSWORD, "analyst", HOST, "private_schema", "remark") if it in written]


@pytest.mark.parametrize(
    "query",
    [
        "delete from labels returning late as y, 0.5 as p",
        "with gone as (delete from labels returning *) select late as y, 0.5 as p from gone",
        "commit; delete from labels",
        "select 1) to stdout; commit; delete from labels; copy (select 1",
        "select true as y, nextval('counter') as p",
        "drop table labels",
        "commit",
    ],
)
def test_a_query_cannot_write(sql, query):
    with pytest.raises(DataError, match="the query"):
        run(True, query=query)
    assert sql("select count(*), (select is_called from counter) from labels") == [(ROWS // 5, False)]


def test_a_table_is_a_name_and_no_sql(refusal):
    assert "there is no table" in refusal(None, database="WAREHOUSE", table="labels; drop table labels")


@pytest.mark.parametrize("password", ["wrong-Sesame", "Ses@me/Open#1", quote("Sesame Open@", safe=""), "Sesame%zz"])
def test_a_refused_login_repeats_no_part_of_the_password(point_at, postgresql_port, monkeypatch, password):
    monkeypatch.setenv("PGHOSTADDR", HOST)  # whatever part of a malformed URL is taken for the host
    monkeypatch.setenv("PGPORT", str(postgresql_port))
    point_at(postgresql_port, password)
    with pytest.raises(DataError, match="database WAREHOUSE: cannot read it") as caught:
        run(**SCORES)
    shown = "".join(traceback.format_exception_only(caught.value))
    assert caught.value.__context__ is None and not [it for it in ("Ses", "Open") if it in shown]


@pytest.mark.parametrize(("value", "says"), [(None, "is not set"), ("some-other-secret", "does not hold a URL")])
def test_a_variable_that_holds_no_url_is_not_shown(refusal, monkeypatch, value, says):
    monkeypatch.setenv("WAREHOUSE", value or "")
    assert says in (message := refusal(None, **SCORES)) and "secret" not in message


def test_a_server_that_is_down(refusal, point_at):
    point_at(free_port())
    assert "refused" in refusal(None, **SCORES)


@pytest.mark.parametrize("most", [0, 1_500_000], ids=["at once", "in mid-read"])
@pytest.mark.parametrize(("drops", "says"), [(True, "cannot read it"), (False, "no answer for 1 seconds")])
def test_a_server_that_drops_or_stalls_gives_no_rows(refusal, relay, point_at, postgresql_port, most, drops, says):
    point_at(relay(postgresql_port, most, drops).port)
    assert says in refusal(None, **SCORES, timeout=1)


def test_a_slow_query_is_cancelled_on_the_server(sql):
    with pytest.raises(DataError, match="no answer"):
        run(True, query="select pg_sleep(300)::text as y", timeout=0.5)
    assert sql("select pg_sleep(0.2)") and not sql("select 1 from pg_stat_activity where wait_event = 'PgSleep'")


def test_sqlalchemy_reads_the_same_rows_and_cannot_write(sql, postgresql_port):
    options = DatasetConfig(**SCORES, target="y", where={"region": "north", "version": 3, "50% off": 0.5})
    request = Request(options, frozenset(["id", "50% off"]), patterns=())
    guard, url = Guard("other", 30), postgresql_url(postgresql_port).replace("://", "+psycopg://")
    with session(guard, OtherDatabase, url) as connection:
        ids = read_rows(connection, guard, request).columns["id"].to_pylist()
        assert [(it,) for it in ids] == sql(
            "select id from private_schema.scores where region = 'North' and version = 3"
        )
        with pytest.raises(DataError, match="read-only"):
            read_rows(
                connection,
                guard,
                replace(request, options=options.model_copy(update={"query": "select nextval('counter')"})),
            )


def test_types_that_only_postgresql_has(load, sql):
    sql("""
        create table odd as select i % 2 as y, i / 7.0 as x, i * interval '1 day' as span, time '11:00' as hour,
            ('10.0.0.' || i)::inet as address, array[0.25, 0.75] as p,
            (array['infinity', '-infinity', '2025-01-01', '2025-03-01'])[i % 4 + 1]::timestamp as ends,
            (array['infinity', '-infinity', '2025-01-01', '2025-03-01'])[i % 4 + 1]::date as day
        from generate_series(1, 40) as i;
    """)
    models = {"models": {"m": {"probability": "p"}, "trained": "lda"}}
    dataset = load(None, database="WAREHOUSE", table="odd", where={"hour": "11:00:00"}, config=models)
    assert dataset.features == ["x", "ends", "day"] and scores(dataset) == [0.75] * 40
    assert dataset.frame.isna().sum()[["ends", "day"]].tolist() == [20, 20]
