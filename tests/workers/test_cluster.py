"""A real `dask scheduler` with two `dask worker` processes, all on loopback."""

import json
import os
import pickle
import socket
import subprocess
import sys
from contextlib import contextmanager

import pytest
from xgboost import XGBClassifier

from evalreport.core.errors import ModelError, WorkerError
from evalreport.workers import Workers, cluster
from tests.batch.project import ROOT, finish, wait_until

pytest.importorskip("distributed")

LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


@contextmanager
def running_cluster(folder, size):
    """The scheduler's address, its process, and the workers by process id. They share no folder with the configs."""
    started = []

    def start(*arguments):
        command = [sys.executable, "-m", "dask", *arguments, *LOOPBACK]
        environment = os.environ | {"PYTHONPATH": str(ROOT)}
        started.append(subprocess.Popen(command, cwd=folder, env=environment, stderr=subprocess.DEVNULL))
        return started[-1]

    try:
        scheduler = start("scheduler", "--port", "0", "--scheduler-file", "scheduler.json")
        file = folder / "scheduler.json"
        wait_until(lambda: file.exists() and file.read_bytes().rstrip().endswith(b"}"))
        address = json.loads(file.read_bytes())["address"]
        workers = [start("worker", address, "--nthreads", "1", "--no-nanny") for _ in range(size)]
        with cluster.connect(address) as client:
            wait_until(lambda: len(client.nthreads()) == size)
        yield address, scheduler, {worker.pid: worker for worker in workers}
    finally:
        for process in started:
            process.kill()
            process.wait()


@pytest.fixture(scope="module")
def dask(tmp_path_factory):
    with running_cluster(tmp_path_factory.mktemp("dask"), 2) as (address, _, workers):
        yield address, workers


def test_light_work_goes_to_the_cluster_too_and_errors_come_back(dask):
    address, workers = dask

    def work(shared, item):
        if item == "bad":
            raise ModelError("no good")
        return shared, item, os.getpid()

    results = Workers(scheduler=address).map(work, {"a": 1}, [(len, "x"), "bad"], heavy=False)
    shared, item, pid = next(results)
    assert (shared, item) == ({"a": 1}, (len, "x")) and pid in workers
    with pytest.raises(ModelError, match="no good"):
        next(results)


def test_a_batch_survives_a_killed_worker_with_the_same_numbers_and_its_warnings(project, dask):
    address, workers = dask
    stalling = f"{{type: tests.batch.estimators.Stalling, params: {{signs: '{project.path}'}}}}"
    project.write("a.yaml", f"dataset: wine\nmodels: {{m: {stalling}}}\nsections: [summary]")
    project.write("d.csv", "x,y\n" + "".join(f"{row % 7 + row % 2},{row % 2}\n" for row in range(60)))
    project.write("b.yaml", "dataset: {path: d.csv, target: y}\nmodel: logistic_regression\nsections: [summary]")
    process = project.start("run", ".", "--allow-code", "--scheduler", address, "--out", "far")
    try:
        wait_until(lambda: any(project.path.glob("*.pid")) or process.poll() is not None)
        workers[int(next(project.path.glob("*.pid")).stem)].kill()
    finally:
        project.write("go", "")
    assert finish(process).status == 0
    assert {int(path.stem) for path in project.path.glob("*.pid")} == set(workers)
    for name in "ab":
        assert project.command("run", f"{name}.yaml", "--allow-code").status == 0
        assert (
            json.loads((project.path / f"far/{name}.json").read_bytes())["metrics"] == project.results(name)["metrics"]
        )
    assert b"the gears are grinding" in (project.path / "far/a.json").read_bytes()


def test_a_scheduler_that_dies_midway_is_one_clear_error(project, tmp_path_factory):
    project.write("a.yaml", "dataset: iris\nmodel: lda")
    with running_cluster(tmp_path_factory.mktemp("doomed"), 0) as (address, scheduler, _):
        process = project.start("run", "a.yaml", "--scheduler", address)
        with cluster.connect(address) as client:
            wait_until(lambda: client.run_on_scheduler(lambda dask_scheduler: len(dask_scheduler.tasks)) > 5)
        scheduler.kill()
        done = finish(process)
    assert (done.status, done.err.splitlines()[-1]) == (1, f"lost the connection to the Dask scheduler at {address}.")


@pytest.mark.parametrize("library", ["evalreport", "scikit-learn", "xgboost"])
@pytest.mark.parametrize("is_loadable", [True, False])
def test_a_worker_with_another_version_of_a_library_is_refused(library, is_loadable):
    work = pickle.dumps((max, XGBClassifier()))
    with pytest.raises(WorkerError, match=f"has {library} .* this machine 0.0. Install the same"):
        cluster._run(work if is_loadable else work[:-9], b"", {library: "0.0"})


def test_an_unreachable_scheduler_is_one_clear_error(project, monkeypatch):
    monkeypatch.setattr(cluster, "CONNECT_SECONDS", 0.3)
    for name in "ab":
        project.write(f"{name}.yaml", "dataset: iris\nmodel: lda")
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))  # held, but not listening
        address = f"tcp://127.0.0.1:{closed.getsockname()[1]}"
        done = project.command("run", ".", "--scheduler", address)
    assert done.status == 1
    assert done.err.count(f"cannot reach the Dask scheduler at {address}") == 1
