import subprocess
import sys

import pandas as pd
import pytest

from evalreport.core.errors import DataError
from evalreport.sources.formats.text_file import read_text

FRAME = pd.DataFrame(
    {
        "y": [1.0, 2.0, 3.0, 1.0],
        "age": [30, None, 52, 41],
        "rate": [0.125, 0.5, 0.3, 1e-7],
        "job": ["a", "b", None, "a"],
        "member": [True, False, True, True],
        "joined": pd.to_datetime(["2024-01-02", "2023-05-06", None, "2020-12-31"]),
    }
)


def test_the_fingerprint_is_of_the_values_and_not_of_the_format(load, tmp_path):
    FRAME.to_csv(tmp_path / "a.csv", index=False)
    FRAME[FRAME.columns[::-1]].to_csv(tmp_path / "b.tsv.gz", sep="\t", decimal=",")
    FRAME.to_parquet(tmp_path / "c.parquet")
    FRAME.to_excel(tmp_path / "d.xlsx", index=False)
    FRAME.to_json(tmp_path / "e.jsonl", orient="records", lines=True, date_format="iso")
    assert len({load(source, model="lda").info.fingerprint for source in [FRAME, *tmp_path.iterdir()]}) == 1


@pytest.mark.parametrize("column", FRAME.columns)
def test_any_changed_cell_changes_the_fingerprint(load, column):
    changed = FRAME.copy()
    changed.loc[3, column] = changed.loc[1, column]
    assert load(changed, model="lda").info.fingerprint != load(FRAME, model="lda").info.fingerprint


def test_slices_and_examples(load):
    data = FRAME.assign(id=[f"{2**60 + at}" for at in range(4)], p=FRAME["y"])
    config = {"slices": ["Member", "age", "joined"], "examples": {"columns": ["id"]}}
    dataset = load(data, model={"predicted": "p"}, config=config)
    assert dataset.frame is None
    assert (dataset.slices["Member"].names, dataset.slices["Member"].codes.tolist()) == (
        ["False", "True"],
        [1, 0, 1, 1],
    )
    assert [dataset.slices[name].dtype.kind for name in ("age", "joined")] == ["f", "M"]
    assert dataset.shown["id"].names == data["id"].tolist()


def test_slice_values_are_in_natural_order(load):
    region = load("y,p,r\n1,.9,Zone 10\n0,.1,\n0,.2,Zone 2\n", config={"slices": ["r"]}).slices["r"]
    assert (region.names, region.codes.tolist()) == (["Zone 2", "Zone 10"], [1, -1, 0])


def test_stored_predictions_import_neither_pandas_nor_scikit_learn(tmp_path):
    frame = FRAME.assign(y=[0, 1, None, 1], w=2)
    frame.to_csv(tmp_path / "d.csv")
    frame.to_parquet(tmp_path / "d.parquet")
    script = """
import sys
from evalreport.dataset.assembly import load_dataset
from evalreport.validation import load_config
for path in ("d.csv", "d.parquet"):
    dataset = {"path": f"{sys.argv[1]}/{path}", "target": "y", "weight": "w", "group": "job"}
    load_dataset(load_config({"dataset": dataset, "model": {"probability": "rate"}, "slices": ["age", "joined"]}))
print([name for name in ("pandas", "sklearn") if name in sys.modules])
"""
    assert subprocess.run([sys.executable, "-c", script, tmp_path], capture_output=True, text=True).stdout == "[]\n"


@pytest.mark.parametrize("names", [["Mon", "Thur", "Friday"], ["JAN", "May", "Sept."], ["Mars", "May", "Sun"]])
def test_days_and_months_are_in_calendar_order(load, names):
    data = {"y": [0, 1, 0], "p": [0.1, 0.9, 0.2], "when": names[::-1]}
    assert load(data, config={"slices": ["when"]}).slices["when"].names == names


@pytest.mark.parametrize(
    ("file", "write", "says"),
    [
        ("d.orc", pd.DataFrame.to_orc, "ORC"),
        ("d.data", lambda _, path: path.write_text("% weather\n\n@RELATION w\n@attribute y {0,1}\n"), "ARFF"),
        ("d.csv.xz", pd.DataFrame.to_csv, "xz"),
        ("d.pkl", pd.DataFrame.to_pickle, "pickle"),
        ("d.xls", pd.DataFrame.to_html, "web page"),
        ("d.json", pd.DataFrame.to_json, 'orient="records"'),
    ],
)
def test_a_format_that_is_not_read_is_named(refusal, tmp_path, file, write, says):
    write(pd.DataFrame({"y": [0, 1], "p": [0.1, 0.9]}), tmp_path / file)
    assert says in refusal(tmp_path / file)


@pytest.mark.parametrize("added", ["1,0.5\n", "1,0.5,and a half-written row"])
def test_a_file_that_changes_while_it_is_read_is_an_error(load, monkeypatch, added):
    def read_while_written(file, encoding):
        with open(file.path, "a") as stream:  # noqa: PTH123
            stream.write(added)
        return read_text(file, encoding)

    monkeypatch.setattr("evalreport.sources.formats.delimited.reader.read_text", read_while_written)
    with pytest.raises(DataError, match="changed while it was read"):
        load("y,p\n" + "0,0.25\n1,0.75\n" * 100, model={"probability": "p"})
