"""`--export`."""

import subprocess
import sys

import pandas as pd
import pytest

from tests.batch.project import STORED, table

TRAINED = "dataset: iris\nmodels: [lda, sklearn.dummy.DummyClassifier]\nsections: [summary]\n"
ELSEWHERE = """
import sys
sys.modules["evalreport"] = None
import pandas as pd, skops.io
from sklearn.datasets import load_iris
model = skops.io.load("out/case.skops", trusted=skops.io.get_untrusted_types(file="out/case.skops"))
print(type(model[-1]).__name__, *model.predict(load_iris(as_frame=True).frame[::60]))
"""


def test_the_best_model_works_without_evalreport(project):
    project.write("case.yaml", TRAINED)
    done = project.command("run", "case.yaml", "--export", "out")
    assert done.status == 0 and "(lda, refitted on all 150 rows)" in done.out
    printed = subprocess.run([sys.executable, "-c", ELSEWHERE], capture_output=True, text=True, check=True).stdout
    assert printed.split() == ["LinearDiscriminantAnalysis", "setosa", "versicolor", "virginica"]
    assert project.command("run", "case.yaml", "--export", "out").status == 0  # it replaces its own files
    stored = "model: {probability: probability_*, by: model, predicted: predicted}\nsections: [summary]\n"
    project.write("again.yaml", "dataset: {path: out/case.predictions.parquet, target: truth, id: row}\n" + stored)
    assert project.command("run", "again.yaml").status == 0
    first, again = (
        next(row for row in project.results(name)["metrics"] if row["model"] == "lda") for name in ("case", "again")
    )
    assert (again["metric"], again["value"]) == ("accuracy", pytest.approx(first["value"]))


def test_nothing_that_holds_rows_is_written_unasked(project):
    project.write("case.yaml", TRAINED)
    project.command("run", "case.yaml")
    assert not [path for path in project.files() if path.suffix in (".skops", ".parquet")]


def test_stored_predictions_give_a_table_and_no_model(project):
    done = project.night(5, STORED, "--export", "out")
    assert done.status == 0 and "No model was trained" in done.out
    assert [path.name for path in (project.path / "out").iterdir()] == ["case.predictions.parquet"]
    rows = pd.read_parquet("out/case.predictions.parquet")
    assert rows.row[rows.truth != rows.predicted].tolist() == [96, 97, 98, 99, 100]


@pytest.mark.parametrize("name", ["case.skops", "case.predictions.parquet"])
def test_someone_elses_file_stops_the_run_before_training(project, monkeypatch, name):
    monkeypatch.setattr("evalreport.pipeline.evaluate", None)
    project.write("case.yaml", TRAINED)
    project.write(f"out/{name}", "mine")
    done = project.command("run", "case.yaml", "--export", "out")
    assert done.status == 2 and "will not replace it" in done.err
    assert (project.path / "out" / name).read_text() == "mine"


@pytest.mark.parametrize(("path", "folder"), [("data", "data/out"), ("'data/*'", "data")])
def test_predictions_are_not_put_among_the_data(project, path, folder):
    project.write("data/d.csv", table())
    done = project.night(0, STORED.replace("d.csv", path), "--export", folder)
    assert done.status == 2 and "would read the predictions as data" in done.err


def test_a_model_that_cannot_be_saved_does_not_cost_the_report(project, monkeypatch):
    monkeypatch.setattr("skops.io.dumps", lambda *given, **named: 1 / 0)
    project.write("case.yaml", TRAINED)
    done = project.command("run", "case.yaml", "--export", "out")
    assert done.status == 2 and "skops cannot save" in done.err and "Report: " in done.out
    assert project.results()["leaderboard"][0] == "lda" and not list((project.path / "out").iterdir())
