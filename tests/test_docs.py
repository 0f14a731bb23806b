"""The manual and the shipped configs are run as they stand."""

import re
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pandas as pd
import pytest
import yaml

import evalreport
from docs.generate import regenerated
from evalreport.cli import invoke
from evalreport.validation import load_config

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
CREDIT = {"dataset": {"path": "configs/data/credit.csv", "target": "Status", "positive": "bad"}}
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(encoding="utf-8"), re.DOTALL | re.MULTILINE)


@pytest.fixture
def folder(tmp_path, monkeypatch):
    shutil.copytree(ROOT / "configs", tmp_path / "configs")
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture
def sources(folder, write, monkeypatch):
    """The folders, files and database that the manual's configs name."""
    loans = pd.read_csv(ROOT / "configs/data/credit_scores.csv").rename(columns={"id": "loan"})
    loans = loans.assign(
        defaulted=loans.Status == "bad",
        region=["north", "south", "east"] * (len(loans) // 3) + ["east"] * (len(loans) % 3),
    )
    long = loans.melt(["loan", "defaulted", "region"], ["scorecard", "boosted"], "model_name", "p")
    for name, rows in long.groupby("model_name"):
        write(f"scored/model_name={name}/part-0.parquet", rows[["loan", "region", "p"]])
    write("tickets.csv", pd.DataFrame({"complaint": loans.Job + " worker", "escalated": loans.defaulted}))
    write("outcomes.csv", loans[["loan", "defaulted"]][10:])
    with closing(sqlite3.connect(folder / "warehouse.db")) as database:
        long.to_sql("scores", database, index=False)
        loans[["loan", "defaulted"]].assign(state="closed").rename(columns={"loan": "loan_id"}).to_sql(
            "outcomes", database
        )
    monkeypatch.setenv("WAREHOUSE", f"sqlite:///{folder / 'warehouse.db'}")


def test_every_shipped_config_writes_a_report(folder):
    assert invoke(["run", "configs", "--quiet"]) == 0
    names = {path.stem for path in (folder / "configs").glob("*.yaml")}
    assert {path.stem for path in (folder / "reports").glob("*.html")} == names | {"index"}
    assert (folder / "reports/iris.html").stat().st_size <= 1_500_000


@each_page
def test_configs_in_the_docs(page, folder, sources):
    for text in blocks(page, "yaml"):
        keys = set(re.findall(r"^([\w-]+):", text, re.MULTILINE))
        if "on" in keys:  # a GitHub workflow
            assert yaml.safe_load(text)["jobs"]
            continue
        missing = {} if "dataset" in keys else CREDIT
        missing = missing | ({} if keys & {"model", "models"} else {"models": {"forest": "lda", "linear": "lda"}})
        (folder / "sample.yaml").write_text(text + (yaml.safe_dump(missing) if missing else ""), encoding="utf-8")
        if "dataset" in keys:
            assert evalreport.run("sample.yaml").results.metrics, text
        else:
            assert load_config("sample.yaml").models


@each_page
def test_python_in_the_docs(page, folder):
    namespace = {}
    for text in blocks(page, "python"):
        exec(compile(text, page.name, "exec"), namespace)


def test_the_walk_through(folder, capsys):
    commands = [line.split()[1:] for text in blocks(ROOT / "docs/tutorial.md", "sh") for line in text.splitlines()]
    assert len(commands) > 3
    (edited,) = blocks(ROOT / "docs/tutorial.md", "yaml")
    for command in commands:
        assert invoke([word for word in command if word != "--open"]) == 0, command
        if command[0] == "run":
            (folder / "loans.yaml").write_text(edited, encoding="utf-8")
    assert "<script" not in (folder / "reports/loans.html").read_text(encoding="utf-8")


@each_page
def test_generated_tables_are_current(page):
    text = page.read_text(encoding="utf-8")
    assert regenerated(text) == text, "run `make docs`"


@each_page
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
        path = page.parent / target if target else page
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", path.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]
