"""What the commands say before costly fits."""

import numpy as np
import pandas as pd
import pytest

from evalreport.training.costs import advice
from evalreport.workers import memory

CONFIG = "dataset: {path: d.parquet, target: y}\nsections: [metrics]\nmodels:\n  m: MODEL\n"


@pytest.fixture
def prepare(project):
    def prepare(rows, model, names=("case",)):
        rng = np.random.default_rng(0)
        table = pd.DataFrame({"x": rng.normal(size=rows), "y": rng.integers(2, size=rows)})
        table.to_parquet(project.path / "d.parquet")
        for name in names:
            project.write(f"{name}.yaml", CONFIG.replace("MODEL", model))

    return prepare


def test_check_says_it_and_passes(project, prepare):
    prepare(400_000, "svm")
    done = project.command("check", "case.yaml")
    assert done.status == 0 and done.out.startswith("case.yaml:4: models.m: fitting may take") and ": ok." in done.out


@pytest.mark.parametrize("names", [("case",), ("case", "other")])
def test_run_says_it_while_the_fit_is_yet_to_end(project, prepare, names):
    prepare(200_000, "svm", names)
    process = project.start("run", *(f"{name}.yaml" for name in names), "--jobs", "1")
    try:
        line = next(line for line in process.stderr if "models.m" in line)
        assert process.poll() is None
    finally:
        process.terminate()
        process.communicate()
    assert line.startswith("case.yaml:4: models.m: fitting may take roughly") and "gradient_boosting" in line


def test_quiet_keeps_only_the_lack_of_memory_and_no_report_keeps_either(project, prepare, monkeypatch):
    prepare(200, "lda")
    monkeypatch.setattr(advice, "LONG_SECONDS", 0)
    assert "may take" in project.command("run", "case.yaml").err
    assert "may take" not in project.command("run", "case.yaml", "--quiet").err
    monkeypatch.setattr(memory, "free_memory", lambda: 1)
    done = project.command("run", "case.yaml", "--quiet")
    assert done.status == 0 and "of memory" in done.err and "roughly" not in str(project.results())
