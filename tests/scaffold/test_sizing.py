import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
import yaml

from evalreport import pipeline
from evalreport.scaffold.command import propose_config
from evalreport.scaffold.yaml_lines import entry_line
from evalreport.validation import load_config
from evalreport.workers import memory
from evalreport.workers.notices import listening

RANDOM = np.random.default_rng(0)
REMARKS = [" ".join(RANDOM.choice(["late", "fee", "kind", "staff", "never", "again"], 7)) for _ in range(200)]


@pytest.fixture
def propose(tmp_path):
    def propose(rows, classes, columns=3, **more):
        table = pd.DataFrame(RANDOM.normal(size=(rows, columns))).add_prefix("x")
        table.assign(**{"y": np.arange(rows) % classes} | more).to_parquet(tmp_path / "d.parquet")
        (tmp_path / "c.yaml").write_text(text := propose_config(tmp_path / "d.parquet", "y", tmp_path))
        return text, yaml.safe_load(text)

    return propose


@pytest.mark.parametrize(
    ("rows", "classes", "models", "split"),
    [
        (100, 2, ["logistic_regression", "random_forest"], {"folds": 5}),
        (2000, 30, ["logistic_regression", "random_forest"], {"folds": 5}),
        (50_000, 2, ["logistic_regression", "gradient_boosting"], {"folds": 5}),
        (150_000, 2, ["logistic_regression", "gradient_boosting"], {"test_size": 0.2}),
        (4000, 1000, ["logistic_regression", "extra_trees"], {"folds": 4}),
        (50_000, 200, ["logistic_regression", "extra_trees"], {"test_size": 0.2}),
        (250_000, 1000, ["lda", "extra_trees"], {"test_size": 0.02}),
    ],
)
def test_the_proposal_suits_the_size_and_draws_no_notice(propose, tmp_path, monkeypatch, rows, classes, models, split):
    text, values = propose(rows, classes)
    assert [it["type"] if isinstance(it, dict) else it for it in values["models"].values()] == models
    assert values["split"] == split
    assert text.count("# lighter than") == len({"lda", "extra_trees"} & {*models})
    monkeypatch.setattr(memory, "free_memory", lambda: 1.5e9)
    monkeypatch.setattr("evalreport.workers.pool.usable_cores", lambda: 1)
    with listening((heard := []).append):
        pipeline.check(load_config(tmp_path / "c.yaml"))
    assert not heard


def test_encoded_columns_count_and_so_does_the_tables_own_split(propose):
    plain = propose(20_000, 500)[1]["models"]["linear"]
    levels = {f"c{at}": RANDOM.choice([f"v{it}" for it in range(20)], 20_000) for at in range(80)}
    assert (plain, propose(20_000, 500, **levels)[1]["models"]["linear"]) == ("logistic_regression", "lda")
    for trained, forest in ((500, "random_forest"), (19_000, "extra_trees")):
        _, values = propose(20_000, 200, part=np.where(np.arange(20_000) < trained, "train", "test"))
        assert values["split"] == {"column": "part"} and forest in str(values["models"]["forest"])


def test_boosting_is_not_proposed_where_it_cannot_set_rows_aside(propose):
    _, values = propose(30_000, 2, y=np.r_[np.arange(29_998) % 2, 2, 2])
    assert "forest" in values["models"]


def test_free_text_is_offered_and_is_taken_when_there_is_nothing_else(propose):
    text, values = propose(200, 2, remark=REMARKS)
    assert "text" not in values["dataset"] and "leaks" in text
    assert yaml.safe_load(text.replace("# text:", "text:"))["dataset"]["text"] == ["remark"]
    text, values = propose(200, 2, 0, remark=REMARKS)
    assert values["dataset"]["text"] == ["remark"] and "leaks" in text and "Not trained on" not in text
    assert "text:" not in propose(200, 2, 0, remark=REMARKS, prediction=np.arange(200) % 2)[0]


def test_a_small_share_stays_a_number():
    assert yaml.safe_load(entry_line("split", {"test_size": 5e-05})) == {"split": {"test_size": 5e-05}}


def test_sizing_imports_no_estimator(propose, tmp_path):
    propose(100, 2)
    code = "import sys, pathlib; from evalreport.scaffold.command import propose_config as p"
    code += "; p(sys.argv[1], 'y', pathlib.Path()); print('sklearn' in sys.modules)"
    done = subprocess.run([sys.executable, "-c", code, tmp_path / "d.parquet"], capture_output=True, text=True)
    assert done.stdout == "False\n"
