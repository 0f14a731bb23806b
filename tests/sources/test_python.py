import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

Y, P = ["no", "yes", None, "yes"], [0.25, 0.75, 0.5, 1.0]


@pytest.mark.parametrize(
    "data",
    [
        {"y": Y, "p": P},
        {"y": tuple(Y), "p": np.array(P, np.float32)},
        {"y": np.array(Y), "p": np.array(P, ">f8")[:, None]},
        {"y": ["no", "yes", float("nan"), "yes"], "p": [np.float32(0.25), 0.75, 0.5, 1]},
        {"y": pd.Series(Y, index=[3, 2, 1, 0]), "p": pd.Series(P, dtype="Float64")},
        {"y": pd.Categorical(Y, categories=["yes", "unused", "no"]), "p": pl.Series(P)},
        {"y": pl.Series(Y, dtype=pl.Categorical), "p": pa.array(P)},
        pd.DataFrame({"y": Y, "p": P}, index=[5, 5, 1, 0]),
        pl.DataFrame({"y": Y, "p": P}),
        pa.table({"y": Y, "p": P}),
    ],
)
def test_every_container_is_read_by_position(load, data):
    dataset = load(data)
    assert (dataset.task.classes, dataset.sample.truth.tolist()) == (["no", "yes"], [0, 1, 1])
    assert dataset.stored["m"].score.tolist() == [0.25, 0.75, 1]
    assert (dataset.info.dropped, dataset.info.source) == ({"no target": 1}, "a table in Python")


def test_a_frame_is_typed_and_also_kept_as_given(load):
    data = pd.DataFrame(
        {0: pd.Series([1, 2, 4], dtype="int32"), 1: ["1.5", "?", "2"], 2: [1, "a", "a"], "y": [0, 1, None]}
    )
    dataset = load(data, model="lda", categorical=[2])
    assert dataset.features == ["0", "1", "2"]
    np.testing.assert_equal(dataset.frame["1"].to_numpy(), [1.5, np.nan])
    assert dataset.frame_as_given["0"].dtype == "int32"
    assert dataset.frame_as_given["1"].tolist() == ["1.5", "?"]


def test_bands_and_periods_are_read_as_they_print(load):
    months = pd.period_range("2024-01", periods=3, freq="M")
    dataset = load(pd.DataFrame({"y": pd.cut([1, 5, 9], [0, 2, 6, 10]), "month": months}), model="lda")
    assert dataset.task.classes == ["(0, 2]", "(2, 6]", "(6, 10]"]
    assert dataset.frame["month"].tolist() == months.to_timestamp().tolist()


def test_the_callers_arrays_are_not_changed(load):
    p, x = np.array([1 + 1e-7, 0.0]), np.array([np.inf, -999.0])
    load({"y": [1, 0], "p": p, "x": x}, missing=[-999], config={"slices": ["x"]})
    assert (p.tolist(), x.tolist()) == ([1 + 1e-7, 0], [np.inf, -999])


@pytest.mark.parametrize(
    ("data", "says"),
    [
        ([1, 2], "DataFrame"),
        (pd.Series([1, 2]), "DataFrame"),
        ({"y": [0, 1], "p": [0.5]}, "same number of rows"),
        ({"y": [0, 1], "p": np.eye(2)}, "shape"),
        ({"y": [[0], [1]], "p": [0.5, 0.5]}, "lists"),
        ({"y": {0, 1}, "p": [0.5, 0.5]}, "set"),
        ({"y": [], "p": []}, "no rows"),
        ({"y": [0, 1], "p": np.ma.array([0.5, 0.5], mask=[0, 1])}, "row 2"),
        ({"y": [0, 1], "p": np.array([1j, 2j])}, "not a number"),
    ],
)
def test_faults(refusal, data, says):
    assert says in refusal(data)


def test_a_lazy_frame_must_be_collected(refusal):
    assert ".collect()" in refusal(pl.LazyFrame({"y": Y, "p": P}))


def test_a_list_of_lists_is_no_feature(load):
    data = {"y": [0, 1] * 5, "x": range(10, 0, -1), "z": iter([0.5, 0.1] * 5), "tags": [["a"], ["a", "b"]] * 5}
    assert load(data, model="lda").info.columns[-1].left_out == "lists or objects"


def test_a_column_of_arrays_that_nobody_names_is_passed_over(load):
    data = pd.DataFrame({"y": [0, 1], "p": [0.1, 0.9], "embedding": list(np.eye(2))})
    assert load(data).info.rows == load(data, model="lda", features=["p"]).info.rows == 2
