import uuid
from datetime import UTC, date, datetime, timedelta
from decimal import Decimal

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest


def test_every_type_of_column(load, tmp_path):
    columns = {
        "y": [True, False, True],
        "money": [Decimal("1.10"), None, Decimal("2.30")],
        "day": [date(2024, 1, 2), None, date(2024, 1, 3)],
        "moment": [datetime(2024, 1, 2, hour, tzinfo=UTC) for hour in range(3)],
        "wait": [timedelta(seconds=count) for count in (1, 2, 5)],
        "level": pa.array(["3", "1", "3"]).dictionary_encode(),
        "flag": [True, None, False],
        "half": pa.array(np.array([0.5, 1, 2], np.float16)),
        "blob": [b"\xff", b"a", b"b"],
        "list": [[1], [2], []],
    }
    pq.write_table(pa.table(columns), tmp_path / "d.parquet")
    dataset = load(tmp_path / "d.parquet", model="lda")
    kinds = ["number", "date", "date", "number", "category", "boolean", "number", "text", "text"]
    assert [column.kind for column in dataset.info.columns] == kinds
    assert dataset.features == list(columns)[1:-2]
    np.testing.assert_equal(dataset.frame["money"].to_numpy(), [1.1, np.nan, 2.3])
    assert (dataset.task.classes, dataset.sample.positive) == (["False", "True"], 1)


def test_large_integers_stay_apart(load, tmp_path):
    pq.write_table(pa.table({"y": [0, 1], "p": [0.1, 0.9], "g": [2**53, 2**53 + 1]}), tmp_path / "d.parquet")
    assert load(tmp_path / "d.parquet", group="g").info.groups == 2


def test_a_saved_index_is_no_feature(load, tmp_path):
    pd.DataFrame({"y": [0, 1, 0], "x": [0.5, 0.1, 3]}, index=[7, 2, 9]).to_parquet(tmp_path / "d.parquet")
    assert load(tmp_path / "d.parquet", model="lda").features == ["x"]


def test_faults(refusal, tmp_path):
    pq.write_table(pa.table({"y": [0, 1], "p": [0.1, None]}), path := tmp_path / "d.parquet")
    assert "d.parquet: row 2" in refusal(path)
    assert "Parquet" in refusal(path.read_bytes()[:-20], file="cut.parquet")


def test_an_int96_date_far_ahead_is_kept(load, tmp_path):
    days = pa.array([datetime(2025, 1, 1), datetime(9999, 12, 31)], pa.timestamp("us"))
    table = pa.table({"y": [0, 1], "p": [0.1, 0.2], "day": days})
    pq.write_table(table, tmp_path / "d.parquet", use_deprecated_int96_timestamps=True, store_schema=False)
    assert load(tmp_path / "d.parquet", time="day").time.tolist() == days.to_pylist()


@pytest.mark.parametrize("ending", ["parquet", "feather"])
def test_what_pandas_knew_of_its_columns(load, tmp_path, ending):
    months = pd.PeriodIndex(["2025-01", "2025-03", None, "2025-02"], freq="M")
    table = pd.DataFrame(
        {"y": [0, 1, 0, 1], "zone": pd.Categorical([7, 9, 7, 8]), "month": months, "x": [1.5, 2, 3, 5]}
    )
    getattr(table.set_axis(pd.Index([2.5, 9, 2.5, 4], name="rank")), f"to_{ending}")(tmp_path / f"d.{ending}")
    dataset = load(tmp_path / f"d.{ending}", model="lda")
    kinds = {column.name: column.left_out or column.kind for column in dataset.info.columns}
    assert kinds == {"zone": "category", "month": "date", "x": "number", "rank": "a row index"}
    assert dataset.frame.month.tolist() == months.to_timestamp().tolist()


@pytest.mark.parametrize("kind", [pa.uuid(), pa.binary(16)])
def test_uuids_are_text(load, tmp_path, kind):
    keys = [uuid.UUID(int=2**127 + 171), None, uuid.UUID(int=5)]
    column = pa.array([key and key.bytes for key in keys], pa.binary(16)).cast(kind)
    pq.write_table(pa.table({"y": [0, 1, 0], "p": [0.1, 0.2, 0.3], "key": column}), tmp_path / "d.parquet")
    found = load(tmp_path / "d.parquet", config={"slices": ["key"]}).slices["key"]
    assert [[*found.names, "None"][code] for code in found.codes] == list(map(str, keys))
