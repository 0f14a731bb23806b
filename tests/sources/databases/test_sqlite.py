import sqlite3
from contextlib import closing

import pandas as pd
import pytest

from tests.loading import scores

TABLE = pd.DataFrame({"id": [7, 8, 9, 10], "y": [0, 1, 0, 1], "p": [0.1, 0.2, 0.3, 0.4], 'a "b" %': list("nnss")})


@pytest.fixture
def database(write):
    return write("d #1.db", TABLE)


def execute(path, script):
    with closing(sqlite3.connect(path)) as session:
        session.executescript(script)


def test_a_lone_table_needs_no_name_and_several_do(load, refusal, database):
    assert scores(load(database)) == TABLE.p.tolist()
    execute(database, "create view late as select * from scores where id > 8")
    assert '"scores", "late"' in refusal(database)
    assert scores(load(database, table="LATE")) == [0.3, 0.4]
    assert "Did you mean late" in refusal(database, table="lates")


@pytest.mark.parametrize("scheme", ["sqlite", "sqlite+pysqlite"])
def test_by_url(load, database, monkeypatch, scheme):
    monkeypatch.setenv("DB", f"{scheme}:///{database}")
    assert scores(load(None, database="DB", table="scores", where={'a "b" %': "S"})) == [0.3, 0.4]


def test_a_query_may_use_common_tables_and_json(load, database):
    query = (
        "with s as (select * from scores) select y, value / 10.0 as p from s join json_each('[7, 8]') on s.id = value;"
    )
    assert scores(load(database, query=query)) == [0.7, 0.8]


@pytest.mark.parametrize(
    "query",
    [
        "delete from scores returning y, p",
        "vacuum into '{folder}/copy.db'",
        "attach '{folder}/copy.db' as other",
        "pragma journal_mode = wal",
        "create temp table t as select * from scores",
        "select y, p from scores; drop table scores",
        "select load_extension('{folder}/x')",
        "",
    ],
)
def test_a_query_cannot_write(refusal, database, tmp_path, query):
    before = database.read_bytes()
    assert "the query" in refusal(database, query=query.format(folder=tmp_path))
    assert database.read_bytes() == before and list(tmp_path.iterdir()) == [database]


def test_a_query_without_end_is_stopped(refusal, database):
    query = "with recursive n(i) as (select 1 union all select i + 1 from n) select max(i) as y from n"
    assert "no answer for 0.2 seconds" in refusal(database, query=query, timeout=0.2)


def test_an_error_names_the_table_and_the_id(refusal, database):
    execute(database, "update scores set p = 'high' where id = 9")
    assert '(table scores): row 3 (id "9"): column "p" holds "high"' in refusal(database, id="id")


def test_a_query_on_another_kind_of_file_is_not_ignored(refusal):
    assert "SQLite" in refusal("y,p\n0,0.1\n1,0.2\n", query="select * from d where y = 1")


def test_a_condition_finds_every_spelling_and_type(load, database):
    execute(
        database,
        """
        create table mixed (y, p, k, street);
        with recursive n(i) as (select 1 union all select i + 1 from n where i < 300)
        insert into mixed select i % 2, 0.5, iif(i <= 200, 2, '2'), iif(i % 3, 'Nord', 'Straße') from n;
    """,
    )
    assert load(database, table="mixed", where={"k": 2, "street": ["nord", "Straße"]}).info.rows == 300
