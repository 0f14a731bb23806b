import numpy as np
import pandas as pd
import pytest
import yaml

import evalreport
from evalreport.core.errors import InputError
from evalreport.scaffold.command import propose_config

TABLE = pd.DataFrame({"size": np.arange(40) % 7 + 0.5, "state": ["ripe", "green"] * 20})


def asked(path, target=None):
    with pytest.raises(InputError) as caught:
        propose_config(path, target, path.parent)
    return str(caught.value)


def rows_of_run(write, path, target):
    config = write("c.yaml", propose_config(path, target, path.parent))
    return evalreport.run(config).results.rows, yaml.safe_load(config.read_text())["dataset"]


def test_the_targets_of_every_sheet_are_listed(write, tmp_path):
    with pd.ExcelWriter(path := tmp_path / "d.xlsx") as book:
        pd.DataFrame().to_excel(book, sheet_name="Empty")
        TABLE[:30].to_excel(book, sheet_name="March", index=False)
        TABLE.to_excel(book, sheet_name="April", index=False)
        TABLE.rename(columns={"state": "sold"})[:20].to_excel(book, sheet_name="Sales", index=False)
    assert all(words in asked(path) for words in ('in "March"', 'in "April"', 'in "Sales"', '--target "sold"'))
    assert [rows_of_run(write, path, target)[0] for target in ("sold", "state")] == [20, 40]


def test_a_file_without_a_header(write):
    path = write("d.csv", TABLE.to_csv(header=False, index=False))
    assert "no header" in asked(path, "ripe") and '--target "column_2"' in asked(path, "ripe")
    rows, dataset = rows_of_run(write, path, "column_2")
    assert rows == 40 and dataset["header"] is False


@pytest.mark.parametrize("given", ["d", "*.csv", "d.db"])
def test_a_folder_a_glob_and_a_sqlite_file(write, tmp_path, given):
    for name, rows in {"d/a.csv": TABLE[:9], "d/b.parquet": TABLE[9:], "a.csv": TABLE, "d.db": TABLE}.items():
        write(name, rows)
    rows, dataset = rows_of_run(write, tmp_path / given, "state")
    assert (rows, dataset["path"]) == (40, given)
