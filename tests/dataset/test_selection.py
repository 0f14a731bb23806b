import numpy as np
import pandas as pd
import pytest

from tests.loading import scores

TABLE = pd.DataFrame(
    {
        "y": [0, 1] * 12,
        "p": np.arange(24) / 32,
        "region": np.repeat(["North", "south", "east"], 8),
        "version": [3, 3, 30] * 8,
        "rate": [0.5, 0.25, 0.5, 1.0] * 6,
        "live": [True, True, False, False] * 6,
        "at": pd.date_range("2025-01-29", periods=24, freq="7h"),
    }
)
CASES = [
    ({"region": ["north", "East"]}, "region != 'south'"),
    ({"Version": 3, "region": "south"}, "version == 3 and region == 'south'"),
    ({"rate": [0.5, 1]}, "rate != 0.25"),
    ({"live": True}, "live"),
    ({"at": "2025-02"}, "at >= '2025-02-01'"),
    ({"at": ["2025-01-30", "2025-02-02"]}, "at.dt.day in (30, 2)"),
]


@pytest.mark.parametrize("ending", [".csv", ".parquet", ".feather", ".jsonl", ".xlsx", ".db", "Python", "row groups"])
def test_every_source_keeps_the_rows_that_pandas_does(load, write, tmp_path, ending):
    source = write(f"d{ending}", TABLE) if "." in ending else TABLE
    if ending == "row groups":
        TABLE.to_parquet(source := tmp_path / "d.parquet", row_group_size=3)
    for where, query in CASES:
        assert scores(load(source, where=where)) == TABLE.query(query).p.tolist(), where


def test_dates_match_in_any_spelling(load, write):
    path = write("d.csv", TABLE.assign(at=TABLE["at"].dt.strftime("%d/%m/%Y")))
    assert scores(load(path, where={"at": "2025-02-01"})) == TABLE.query("at.dt.day == 1").p.tolist()


def test_versions_that_are_one_number_stay_apart(load):
    assert scores(load("y,p,v\n0,0.1,1.1\n1,0.2,1.10\n0,0.3,1.10\n", where={"v": "1.10"})) == [0.2, 0.3]


def test_the_page_says_which_rows_and_which_value_none_has(load):
    notes = load(TABLE, where={"region": ["north", "suoth"]}).info.notes
    assert notes == ['Only the rows in which "region" is "north" or "suoth" are used. None has "suoth".']


@pytest.mark.parametrize(
    ("where", "says"),
    [
        ({"region": "suoth"}, 'Did you mean "south"'),
        ({"regoin": "south"}, 'Did you mean "region"'),
        ({"region": None}, "expected the value to keep"),
        ({"at": "last week"}, "write 2025-01-31"),
    ],
)
def test_a_condition_that_keeps_nothing_is_an_error(refusal, where, says):
    assert says in refusal(TABLE, where=where)


def test_an_error_names_the_row_of_the_file(refusal, tmp_path):
    TABLE.assign(p=TABLE.p.where(TABLE.index != 20, 7)).to_parquet(tmp_path / "d.parquet", row_group_size=3)
    assert "d.parquet: row 21" in refusal(tmp_path / "d.parquet", where={"region": "east"})


@pytest.mark.parametrize("first", ["2025-01-31", "45688"])
def test_a_spreadsheets_day_numbers_match_dates(load, first):
    assert scores(load(f"y,p,day\n0,0.1,{first}\n1,0.2,45688\n1,0.3,45689\n", where={"day": "2025-01"})) == [0.1, 0.2]


def test_days_in_an_unknown_spelling_are_not_left_out_in_silence(refusal):
    rows = "".join(f"0,0.1,2025-01-0{day}\n1,0.2,{day}. Januar 2025\n" for day in range(1, 9))
    assert 'd.csv:3: column "day" holds "1. Januar 2025"' in refusal("y,p,day\n" + rows, where={"day": "2025-01"})


@pytest.mark.parametrize(
    ("first", "second", "wanted", "rows"),
    [
        (np.float32([0.2, 0.3]), np.float64([0.2, 0.3]), 0.2, 2),
        ([2, 3], ["2.0000", "3.0000"], 2, 2),
        ([0.2, 0.3], ["0.2000", "0.2500"], 0.2, 2),
        (["2024-08-06", "2024-08-06-mini"], ["base", "2024-08-06 10:00:00"], "2024-08-06", 2),
        ([20250131, 20250201], [20250130, 20250131], "2025-01", 3),
    ],
)
def test_files_that_type_a_value_in_two_ways(load, write, tmp_path, first, second, wanted, rows):
    for name, values in {"a.parquet": first, "b.parquet": second}.items():
        write(f"d/{name}", pd.DataFrame({"y": [0, 1], "p": 0.5, "k": values}))
    assert load(tmp_path / "d", where={"k": wanted}).info.rows == rows


def test_each_file_spells_a_wanted_date_in_its_own_way(load, write, tmp_path):
    write("d/a.csv", "y,p,k\n0,0.1,01/13/2025\n1,0.2,02/03/2025\n")
    write("d/b.csv", "y;p;k\n0;0,3;13/02/2025\n1;0,4;02/03/2025\n")
    assert scores(load(tmp_path / "d", where={"k": "2025-02"})) == [0.2, 0.3]


def test_a_number_that_may_be_the_wanted_one_is_not_left_out_in_silence(load):
    assert "one more 0 in 1 row" in load("y,p,v\n0,0.1,0.2\n1,0.2,0.20\n", where={"v": 0.2}).info.notes[0]
