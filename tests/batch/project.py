"""A user's folder, with the command run in it in this process or in a real one."""

import json
import os
import subprocess
import sys
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil
import pytest

from evalreport import pipeline
from evalreport.cli import invoke
from evalreport.core.files import PAGE_MARK
from evalreport.validation import load_config
from evalreport.workers import Workers

ROOT = Path(__file__).parents[2]
COMMAND = [sys.executable, "-m", "evalreport"]
STORED = "dataset: {path: d.csv, target: y}\nmodels: {m: {predicted: p}}\nmetrics: [accuracy]\nsections: [summary]\n"
DROP = "gates: [{metric: accuracy, max_drop: 0.02}]\n"


def table(wrong=0):
    """100 rows, of which `wrong` positives are missed."""
    return "y,p\n" + "0,0\n" * 50 + "1,1\n" * (50 - wrong) + "1,0\n" * wrong


def evaluated(data, **keys):
    """A config and its results, for columns given in Python."""
    config = load_config(
        {"dataset": {"target": "y"}, "models": {"m": {"predicted": "p"}}, "metrics": "accuracy"} | keys
    )
    return config, pipeline.evaluate(config, pipeline.check(config, data), Workers(1)).results


def columns(wrong=0):
    """The same rows as `table`."""
    return {"y": [0] * 50 + [1] * 50, "p": [0] * 50 + [1] * (50 - wrong) + [0] * wrong}


class PlainRenderer:
    """Stands in for the drawing process, where the drawing is not the point. Its page holds all that it was given."""

    def __init__(self, static=False):
        pass

    def page(self, results, template=None):
        return PAGE_MARK.decode() + results.to_json().decode()

    def close(self):
        pass

    def __enter__(self):
        return self

    def __exit__(self, *error):
        pass


@dataclass
class Done:
    status: int
    out: str
    err: str


class Project:
    def __init__(self, path, capsys):
        self.path, self.capsys = path, capsys
        self.reports = path / "reports"

    def write(self, name, text):
        (self.path / name).parent.mkdir(parents=True, exist_ok=True)
        (self.path / name).write_text(text, encoding="utf-8")

    def command(self, *arguments):
        status = invoke([str(argument) for argument in arguments])
        return Done(status, *self.capsys.readouterr())

    def night(self, wrong=0, config=STORED + DROP, *arguments):
        """Run case.yaml on a table with so many mistakes."""
        self.write("d.csv", table(wrong))
        self.write("case.yaml", config)
        return self.command("run", "case.yaml", *arguments)

    def start(self, *arguments, env=None, **options):
        return subprocess.Popen(
            [*COMMAND, *arguments],
            cwd=self.path,
            env=os.environ | {"PYTHONPATH": str(ROOT)} | (env or {}),
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            encoding="utf-8",
            **options,
        )

    def process(self, *arguments, **options):
        return finish(self.start(*arguments, **options))

    def results(self, name="case"):
        return json.loads((self.reports / f"{name}.json").read_bytes())

    def history(self, name="case"):
        return sorted((self.reports / "history" / name).glob("*.json"))

    def files(self):
        return {path: path.read_bytes() for path in self.path.rglob("*") if path.is_file()}


def finish(process):
    out, err = process.communicate(timeout=180)
    assert "Traceback" not in out + err, err
    return Done(process.returncode, out, err)


def wait_until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)


def has_ended(process):
    with suppress(psutil.NoSuchProcess):
        return not process.is_running() or process.status() == psutil.STATUS_ZOMBIE
    return True


@pytest.fixture
def project(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("evalreport.report.Renderer", PlainRenderer)
    monkeypatch.delenv("EVALREPORT_TRACEBACK", raising=False)
    return Project(tmp_path, capsys)
