import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from evalreport.dataset.assembly import load_dataset
from evalreport.validation import load_config
from tests.loading import scores

FORMATS = [".csv", ".parquet", ".feather", ".jsonl", ".xlsx", ".db", ".csv.gz", ".csv.bz2"]


def rows(*probabilities):
    return "y,p\n" + "".join(f"{at % 2},{p}\n" for at, p in enumerate(probabilities))


@settings(max_examples=25)
@given(st.lists(st.tuples(st.sampled_from(FORMATS), st.permutations(range(5)), st.booleans()), min_size=2, max_size=4))
def test_files_of_any_formats_and_column_orders_read_as_one(tmp_path_factory, write, load, files):
    rng, folder = np.random.default_rng(len(files)), tmp_path_factory.mktemp("parts")
    size = 12 * len(files)
    whole = pd.DataFrame(
        {
            "y": np.resize(["no", "yes"], size),
            "p": rng.integers(0, 100, size) / 100,
            "amount": rng.integers(0, 9000, size) / 4,
            "day": pd.Timestamp("2025-01-13") + pd.to_timedelta(rng.integers(0, 90, size), "D"),
            "shop": rng.choice(["north", "south"], size),
        }
    )
    for at, (ending, order, shouts) in enumerate(files):
        part = whole.iloc[12 * at : 12 * at + 12, list(order)]
        write(folder / f"part{at}{ending}", part.rename(columns=str.upper) if shouts else part)
    config = {"models": {"m": {"probability": "p"}, "trained": "lda"}}
    one, many = (load(source, config=config) for source in (whole, folder))
    assert scores(many) == whole.p.tolist() and many.info.fingerprint == one.info.fingerprint


def test_each_file_has_its_own_decimal_mark_and_order_of_dates(load, write, tmp_path):
    write("d/a.csv", 'y,p,x,day\n0,0.25,"1,250",01/13/2025\n1,0.5,2.5,02/03/2025\n')
    write("d/b.csv", "Y;P;X;Day\n0;0,75;1.250;13/01/2025\n1;0,125;2,5;02/03/2025\n")
    dataset = load(tmp_path / "d", config={"slices": ["x", "day"]})
    assert scores(dataset) == [0.25, 0.5, 0.75, 0.125]
    assert dataset.slices["x"].tolist() == [1250, 2.5, 1250, 2.5]
    days = dataset.slices["day"].astype("M8[D]").astype(str).tolist()
    assert days == ["2025-01-13", "2025-02-03", "2025-01-13", "2025-03-02"]


def test_long_integers_keep_their_digits_beside_a_file_of_floats(load, write, tmp_path):
    write("d/a.parquet", pd.DataFrame({"y": [0, 1], "p": 0.5, "g": [2**60, 2**60 + 1]}))
    write("d/b.parquet", pd.DataFrame({"y": [0, 1], "p": 0.5, "g": [1.0, 2.0]}))
    assert load(tmp_path / "d", group="g").info.groups == 4


def test_files_are_read_once_and_in_natural_order(load, write, tmp_path):
    for number in (10, 2):
        write(f"d/day{number}.csv", rows(number / 100, 0.5))
    (tmp_path / "d/latest.csv").symlink_to("day10.csv")
    (tmp_path / "d/loop").symlink_to(".")
    assert scores(load(tmp_path / "d")) == [0.02, 0.5, 0.1, 0.5]
    listed = load(None, path=[tmp_path / "d/day10.csv", tmp_path / "d/day*.csv"])
    assert scores(listed) == [0.1, 0.5, 0.02, 0.5] and listed.info.source == "day10.csv and 1 more"


@pytest.mark.parametrize(
    ("pattern", "expected"),
    [
        ("d/*.csv", [0.1, 0.2]),
        ("d/**/*.csv", [0.1, 0.2, 0.3]),
        ("d/*/c.csv", [0.3]),
        ("d/[b]*", [0.2]),
        ("d/**", [0.1, 0.2, 0.3]),
    ],
)
def test_globs(load, write, tmp_path, pattern, expected):
    for name, p in {"a.csv": 0.1, "b.CSV": 0.2, "sub/c.csv": 0.3, ".hidden.csv": 0.4, "_sub/e.csv": 0.5}.items():
        write(f"d/{name}", rows(p, p))
    assert scores(load(tmp_path / pattern))[::2] == expected


def test_a_name_that_exists_is_no_pattern(load, write):
    write("d1.csv", rows(0.1, 0.1))
    assert scores(load(write("d[1].csv", rows(0.2, 0.2)))) == [0.2, 0.2]


def test_what_is_passed_over_is_counted(load, write, tmp_path):
    files = {"_SUCCESS": "", ".a.crc": "x", "~$a.xlsx": "x", "README.md": "x", "a.csv.tmp": "y", "part-00001.csv": ""}
    for name, content in (files | {"header.csv": "y,p\n", "000000_0": rows(0.1, 0.2)}).items():
        write(f"d/{name}", content)
    assert load(tmp_path / "d").info.notes == [
        "Read 1 file.",
        "Passed over 2 files with no rows.",
        "Passed over 2 files of a kind that holds no table.",
    ]


@pytest.mark.parametrize(
    ("name", "content", "says"),
    [
        ("b.csv", "y,p\n0,0.1\n\n1,high\n", 'b.csv:4: column "p" holds "high"'),
        ("b.csv", "label,p\n0,0.1\n", 'b.csv has no column "y"'),
        ("b.parquet", b"PAR1 cut short", "b.parquet: cannot read"),
        ("b.parquet", pd.DataFrame({"y": [0, 1], "p": [0.1, 7.0]}), "b.parquet: row 2"),
        ("b.csv", "", "b.csv: the file is empty"),
        ("_delta_log/0.json", "{}", "Delta Lake"),
        ("_temporary/0/part", "", "still writing"),
    ],
)
def test_one_bad_file_stops_the_run_and_is_named(refusal, write, tmp_path, name, content, says):
    write("d/a.csv", rows(0.1, 0.2))
    write(f"d/{name}", content)
    assert says in refusal(tmp_path / "d")


def test_a_feature_that_some_files_lack_has_gaps(load, write, tmp_path):
    write("d/a.csv", "y,x\n0,1\n1,2\n")
    write("d/b.csv", "y,x,z\n0,1,5\n1,2,7\n")
    dataset = load(tmp_path / "d", model="lda")
    np.testing.assert_equal(dataset.frame.z.to_numpy(), [np.nan, np.nan, 5, 7])
    assert 'Some files lack "z", so those cells are missing.' in dataset.info.notes


def test_hive_partitions_are_columns(load, tmp_path):
    shops = ["a/b", "New York", None] * 2
    table = pd.DataFrame(
        {"y": [0, 1] * 3, "p": np.arange(6) / 10, "shop": shops, "day": np.repeat(["2025-01-02", "2025-01-01"], 3)}
    )
    table.to_parquet(tmp_path / "d", partition_cols=["day", "shop"])
    dataset = load(tmp_path / "d", time="day", config={"slices": ["shop"]})
    shop, order = dataset.slices["shop"], np.argsort(scores(dataset))
    assert [[*shop.names, None][code] for code in shop.codes[order]] == shops
    assert dataset.time[order].astype("M8[D]").astype(str).tolist() == table.day.tolist()


def test_a_partition_that_where_rules_out_is_not_opened(load, refusal, write, tmp_path):
    write("d/month=01/a.csv", rows(0.1, 0.2))
    write("d/month=02/a.parquet", b"PAR1 damaged")
    assert scores(load(tmp_path / "d", where={"month": 1})) == [0.1, 0.2]
    assert '"month=01", "month=02"' in refusal(tmp_path / "d", where={"month": 3})


def test_the_folder_of_the_config_is_no_partition_and_no_pattern(write):
    write("x=1 [a]/d/a.csv", "y,z\n0,1\n1,2\n")
    config = write("x=1 [a]/c.yaml", "dataset: {path: d/*.csv, target: y}\nmodel: lda")
    assert [column.name for column in load_dataset(load_config(config)).info.columns] == ["z"]


def test_test_rows_may_be_a_folder(load, write, tmp_path):
    write("t/a.csv", rows(0.3, 0.4))
    write("t/b.csv", "p;y\n0,5;1\n")
    dataset = load(rows(0.1, 0.2), config={"split": {"test": tmp_path / "t"}})
    assert scores(dataset) == [0.1, 0.2, 0.3, 0.4, 0.5] and dataset.is_test.tolist() == [False] * 2 + [True] * 3


@pytest.mark.parametrize(
    ("codec", "ending"), [("gzip", "gz"), ("bz2", "bz2"), ("zstd", "zst"), ("lz4", "lz4"), ("brotli", "br")]
)
@pytest.mark.parametrize("inner", ["d.csv", "d.jsonl", "d.parquet"])
def test_compressed_files(load, refusal, write, tmp_path, codec, ending, inner):
    content = write(inner, pd.DataFrame({"y": [0, 1], "p": [0.25, 0.5]})).read_bytes()
    with pa.CompressedOutputStream(str(path := tmp_path / f"{inner}.{ending}"), codec) as stream:
        stream.write(content)
    assert scores(load(path)) == [0.25, 0.5]
    assert "cut short" in refusal(write(path, path.read_bytes()[:-6]))


def test_booleans_beside_bits_and_empty_frames_and_a_table_called_license(load, write, tmp_path):
    write("d/a.parquet", pd.DataFrame({"y": [True, False], "p": [0.9, 0.1]}))
    write("d/license-plates.csv", rows(0.2, 0.8))
    pd.DataFrame().to_parquet(tmp_path / "d/b.parquet")
    pd.DataFrame().to_csv(tmp_path / "d/c.csv")
    assert load(tmp_path / "d").sample.truth.tolist() == [1, 0, 0, 1]


def test_a_value_that_files_spell_differently_is_one_value(load, write, tmp_path):
    write("d/a.csv", "y,p,shop,code\ncat,0.1,North,a\ndog,0.2,,A\n")
    write("d/b.csv", "y,p,shop,code\nCAT,0.1,NORTH.,a\nDOG,0.2,SOUTH,a\n")
    dataset = load(tmp_path / "d", positive="dog", config={"slices": ["shop", "code"]})
    assert dataset.task.classes == ["cat", "dog"] and dataset.slices["shop"].codes.tolist() == [0, -1, 0, 1]
    assert [column.names for column in dataset.slices.values()] == [["North", "SOUTH"], ["A", "a"]]
    assert dataset.info.notes[-1].startswith('Column "code" has values that differ only by case')
