"""A copy of the package gains the folders in `added/`, and no other edit."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.stats import ttest_rel
from sklearn.metrics import mean_absolute_error, r2_score

from tests.batch.project import ROOT

CONFIG = """
dataset: {path: d.csv, target: price, task: quantity}
models: {old: {predicted: old}, high: {predicted: high}, new: {type: ridge, search: {alpha: [1, 1000]}}}
metrics: [mae, r2, "sklearn.metrics:max_error"]
slices: [town]
gates: [{metric: mae, max_drop: 0.1}, {metric: mae, model: new, against: old}]
"""


@pytest.fixture(scope="module")
def grown(tmp_path_factory):
    folder = tmp_path_factory.mktemp("grown")
    for root in (ROOT, Path(__file__).with_name("added")):
        shutil.copytree(root / "evalreport", folder / "evalreport", dirs_exist_ok=True)
        shutil.copytree(root / "templates", folder / "evalreport/templates", dirs_exist_ok=True)
    rng = np.random.default_rng(0)
    size, town = rng.normal(size=600), rng.choice(["north", "south"], 600)
    price = 10 * size + rng.normal(size=600)
    table = pd.DataFrame({"size": size, "town": town, "price": price, "high": price + rng.normal(2.5, size=600)})
    table["old"] = price + rng.normal(size=600) * np.where(town == "north", 1, 4)
    table.to_csv(folder / "d.csv", index=False)
    (folder / "prices.yaml").write_text(CONFIG)
    (folder / "iris.yaml").write_text("dataset: iris\nmodel: lda\n")

    def command(*arguments):
        whole, env = [sys.executable, "-m", "evalreport", *arguments], os.environ | {"PYTHONPATH": str(folder)}
        return subprocess.run(whole, cwd=folder, env=env, capture_output=True, text=True)

    for configs in (["prices.yaml"], ["prices.yaml", "iris.yaml"]):
        assert command("run", *configs, "--allow-code", "--static").returncode == 0

    def report(name):
        return json.loads((folder / f"reports/{name}.json").read_bytes()), (folder / f"reports/{name}.html").read_text()

    return table, report, command


def test_a_task_is_one_folder(grown):
    table, report, _ = grown
    results, page = report("prices")
    old = {row["metric"]: row for row in results["metrics"] if row["model"] == "old" and not row["slice"]}
    assert old["mae"]["value"] == pytest.approx(mean_absolute_error(table.price, table.old))
    assert old["r2"]["low"] < old["r2"]["value"] == pytest.approx(r2_score(table.price, table.old))
    assert old["r2"]["value"] < old["r2"]["high"] < 1
    pair = next(it for it in results["comparisons"] if (it["a"], it["b"], it["metric"]) == ("old", "high", "mae"))
    expected = ttest_rel(abs(table.old - table.price), abs(table.high - table.price))
    assert np.log(pair["p_value"]) == pytest.approx(np.log(expected.pvalue), rel=0.05)
    assert (results["task"], results["winner"]) == ("quantity", "new")
    assert results["importance"]["new"]["columns"][0]["column"] == "size"
    assert [(value["value"], value["weak"]) for value in results["slices"][0]["values"]] == [
        ("north", []),
        ("south", ["old"]),
    ]
    assert all(gate["passed"] and gate["compared"] for gate in results["gates"]) and results["history"]["runs"] == 1
    assert 'id="slices"' in page and 'id="roc"' not in page and 'id="confusion"' not in page
    assert not re.search(r"\bclass(es)?\b(?!=)", page.partition("<main>")[2])


def test_an_analysis_is_one_folder_and_one_template_and_runs_where_its_needs_are_met(grown):
    table, report, _ = grown
    results, page = report("prices")
    assert results["bias"]["high"] == pytest.approx((table.high - table.price).mean())
    assert f"The largest bias is {results['bias']['high']:.3f}." in page
    assert [finding["model"] for finding in results["findings"] if finding["code"] == "biased"] == ["high"]
    results, page = report("iris")
    assert results["bias"] == {} and 'id="bias"' not in page
    assert "biased" not in [check["code"] for check in results["checks"]]


def test_a_task_has_its_own_keys_and_names(grown):
    *_, command = grown
    refused = command("check", "prices.yaml", "--allow-code", "--set", "threshold=0.3", "--set", "metrics.0=recall")
    assert "threshold: the task quantity does not take this key" in refused.stderr
    assert 'unknown metric "recall"' in refused.stderr
    assert "Ridge classifier / Ridge regression" in command("list", "models").stdout
