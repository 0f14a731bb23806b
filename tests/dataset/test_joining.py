import uuid
from decimal import Decimal

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import evalreport
from tests.loading import scores

SCORED = "id,p\n1,0.1\n2,0.2\n3,0.3\n4,0.4\n"
TYPINGS = {
    "integer": lambda ids: pa.array(ids, pa.int64()),
    "unsigned": lambda ids: pa.array(ids, pa.uint64()),
    "decimal": lambda ids: pa.array(map(Decimal, ids), pa.decimal128(30, 2)),
    "text": lambda ids: pa.array(map(str, ids)),
    "categories": lambda ids: pa.array(map(str, ids)).dictionary_encode(),
    "padded": lambda ids: pa.array(f" {it:021}" for it in ids),
    "once a float": lambda ids: pa.array(f"{it}.0" for it in ids),
}


def pairs(dataset):
    return list(zip(scores(dataset), dataset.sample.truth.tolist(), strict=True))


@settings(max_examples=80)
@given(
    st.sampled_from([0, 2**53, 2**62]),
    st.sampled_from([1, 1001]),
    st.lists(st.integers(0, 30), min_size=1, max_size=30),
    st.lists(st.integers(0, 30), unique=True, max_size=30),
    st.lists(st.sampled_from(list(TYPINGS)), min_size=2, max_size=2),
)
def test_a_join_is_that_of_pandas_however_the_ids_are_typed(load, tmp_path, start, step, own, others, typings):
    own, others = ([start + step * it for it in ids] for ids in (own, dict.fromkeys([*others, own[0]])))
    scored = pd.DataFrame({"id": own, "p": np.linspace(0, 1, len(own))})
    labels = pd.DataFrame({"id": others, "y": np.arange(len(others)) % 2})
    pq.write_table(pa.table({"id": TYPINGS[typings[1]](others), "y": labels.y}), tmp_path / "l.parquet")
    dataset = load({"id": TYPINGS[typings[0]](own), "p": scored.p}, id="id", join=tmp_path / "l.parquet")
    merged, join = scored.merge(labels), dataset.info.join
    assert sorted(pairs(dataset)) == sorted(zip(merged.p, merged.y, strict=True))
    assert (join.matched, join.unmatched, join.unused) == (len(merged), len(own) - len(merged), len({*others} - {*own}))


@pytest.mark.parametrize(
    ("own", "others"),
    [
        (["A-1", "a-2"], ["a-1", "A-2 "]),
        ([1.0, 2.0], ["1", "2"]),
        ([1234, 1234567], ["1,234", "1,234,567"]),
        (["7", "007"], ["7", "007"]),
        (["aB", "Ab"], ["aB", "Ab"]),
        ([str(10**30), str(10**30 + 1)], [str(10**30), str(10**30 + 1)]),
        (pd.to_datetime(["2025-01-01", "2025-01-02"]), ["2025-01-01", "2025-01-02"]),
        ([str(uuid.UUID(int=n)) for n in (171, 2)], [f"{{{uuid.UUID(int=n)}}}".upper() for n in (171, 2)]),
    ],
)
def test_spellings_of_an_id(load, write, own, others):
    labels = write("l.csv", pd.DataFrame({"id": others[::-1], "y": [1, 0]}))
    assert pairs(load({"id": own, "p": [0.1, 0.2]}, id="id", join=labels)) == [(0.1, 0), (0.2, 1)]


def test_ids_that_only_case_parts_are_not_confused(load, write):
    labels = write("l.csv", "id,y\naB,1\nAB,0\n")
    assert pairs(load("id,p\nab,0.1\naB,0.2\n", id="id", join=labels)) == [(0.2, 1)]


def test_a_blank_id_matches_nothing(load, write):
    dataset = load("id,p\n1,0.1\n,0.2\n,\n2,0.3\n", id="id", join=write("l.csv", "id,y\n,1\n1,0\n,\n,0\n2,1\n"))
    assert pairs(dataset) == [(0.1, 0), (0.3, 1)]
    assert dataset.info.join.sentence == "2 of 3 rows have a match in l.csv, and 2 of its rows have none here."


@pytest.mark.parametrize(
    ("labels", "says"),
    [
        ("id,y\n1,0\n2,1\n9,1\n2,1\n", 'l.csv:5: column "id" holds "2", as '),
        ("id,y\n1,0\n1.23457E+18,1\n", 'l.csv:3: column "id" holds "1.23457E+18", an id that lost digits'),
        ("id,y\nL1,0\nL2,1\n", 'Its first is "L1"'),
        ("key,y\n1,0\n", "join: {path: ..., id: NAME}"),
        ("id,y\n2,cat\n1,dog\n3,N/A\n", 'l.csv:4: column "y" holds "N/A"'),
        ("id,y,p\n1,0,0.5\n", "write join.p"),
    ],
)
def test_refusals(refusal, write, labels, says):
    assert says in refusal(SCORED, id="id", join=write("l.csv", labels))


def test_long_ids_stored_as_floats_are_refused(refusal, write):
    assert "lost digits" in refusal({"id": [2.0**60], "p": [0.5]}, id="id", join=write("l.csv", f"id,y\n{2**60},1\n"))


def test_repeats_that_match_no_row_multiply_none(load, write):
    assert load(SCORED, id="id", join=write("l.csv", "id,y\n1,0\n9,1\n9,0\n2,1\n")).info.join.unused == 2


def test_the_joined_table_has_its_own_keys(load, write):
    labels = {"path": write("l.txt", "2 1 final\n1 1 draft\n1 0 final\n"), "id": "column_1", "header": False}
    labels |= {"separator": "space", "where": {"column_3": "final"}}
    assert pairs(load(SCORED, id="id", join=labels, target="column_2")) == [(0.1, 0), (0.2, 1)]


def test_a_column_of_both_tables_is_told_apart(load, write):
    dataset = load(
        "id,y\n1,0.1\n2,0.2\n",
        id="id",
        join=write("l.csv", "id,y\n2,1\n1,0\n"),
        target="join.y",
        model={"probability": "y"},
    )
    assert pairs(dataset) == [(0.1, 0), (0.2, 1)]


def test_the_predictions_may_be_the_joined_side(load, write):
    dataset = load("id,y\n1,0\n7,0\n2,1\n", id="id", join=write("s.csv", SCORED))
    assert pairs(dataset) == [(0.1, 0), (0.2, 1)] and dataset.info.dropped == {"no prediction": 1}


def test_what_arrives_with_the_labels_is_no_feature_unless_it_is_listed(load, write):
    labels = write("l.csv", "id,y,recovered\n1,0,0\n2,1,50\n3,0,0\n4,1,70\n")
    assert load(SCORED, id="id", join=labels, model="lda").features == ["p"]
    assert load(SCORED, id="id", join=labels, model="lda", features=["recovered"]).features == ["recovered"]
    assert load(labels, id="id", join=write("s.csv", SCORED), model="lda").features == ["recovered", "p"]


def test_test_rows_get_their_labels_too(load, write):
    labels, test = write("l.csv", "id,y\n1,0\n2,1\n5,1\n6,0\n"), write("t.csv", "id,p\n5,0.5\n6,0.6\n7,0.7\n")
    dataset = load(SCORED, id="id", join=labels, config={"split": {"test": test}})
    assert pairs(dataset)[2:] == [(0.5, 1), (0.6, 0)] and dataset.info.dropped_test == 1


def test_an_id_that_repeats_is_the_group(write):
    scored = pd.DataFrame({"ref": np.tile(np.arange(40), 3), "p": np.linspace(0, 1, 120)})
    labels = write("l.csv", pd.DataFrame({"ref": range(40), "y": [0, 1] * 20}))
    config = {"dataset": {"target": "y", "id": "ref", "join": labels}, "model": {"probability": "p"}}
    assert evalreport.run(config, scored).results.split.group == "ref"


@pytest.mark.parametrize(
    ("labelled", "columns"),
    [("p > 0.5", ["p"]), ("shop != 'c'", ["shop"]), ("id % 2 == 0", None), ("day < '2025-02-15'", None)],
)
def test_labels_that_are_not_a_fair_sample_are_a_finding(write, labelled, columns):
    rng = np.random.default_rng(0)
    scored = pd.DataFrame({"id": range(2000), "p": rng.random(2000), "shop": rng.choice(list("abc"), 2000)})
    scored["day"] = pd.date_range("2025-01-01", periods=2000, freq="h")
    labels = scored.assign(y=rng.random(2000) < scored.p).query(labelled)[["id", "y"]]
    dataset = {"target": "y", "id": "id", "join": write("l.csv", labels)}
    results = evalreport.run(
        {"dataset": dataset, "model": {"probability": "p"}, "slices": ["shop", "day"]}, scored
    ).results
    assert next((it.columns for it in results.findings if it.code == "selective_labels"), None) == columns
    if columns == ["p"]:
        assert results.data.join.imbalances[0].means == pytest.approx(scored.groupby(scored.p <= 0.5).p.mean().tolist())


def test_three_zeros_are_decimals_unless_other_ids_show_thousands(load, write):
    labels = write("l.csv", "id,y\n1,0\n2,1\n1000,1\n2000,0\n2500,0\n")
    assert pairs(load("id,p\n1.000,0.1\n2.000,0.2\n", id="id", join=labels)) == [(0.1, 0), (0.2, 1)]
    assert pairs(load("id,p\n1.000,0.1\n2.500,0.2\n", id="id", join=labels)) == [(0.1, 1), (0.2, 0)]


def test_a_file_whose_ids_were_floats_has_the_same_ids(load, refusal, write, tmp_path):
    write("l/1.csv", "id,y\n1,0\n2,1\n")
    write("l/2.csv", "id,y\n3.0,1\n")
    assert load(SCORED + "1.0,0.5\n", id="id", join=tmp_path / "l").info.rows == 4
    write("l/3.csv", "id,y\n2.0,0\n")
    assert "multiply" in refusal(SCORED, id="id", join=tmp_path / "l")


def test_rows_that_only_spelling_keeps_from_a_match_are_named(load, write):
    dataset = load("id,p\n7,0.1\n007,0.2\n008,0.3\n", id="id", join=write("l.csv", "id,y\n7,0\n8,1\n"))
    assert dataset.info.rows == 1 and "keep 1 row from a match" in dataset.info.notes[0]
