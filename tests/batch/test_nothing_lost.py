"""Real processes, killed, starved of disk and run side by side."""

import json
import os
import signal
import subprocess
import sys

import psutil
import pytest

from tests.batch.project import DROP, ROOT, STORED, finish, has_ended, table, wait_until

pytestmark = pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals and limits")


def outputs(project):
    return {path: content for path, content in project.files().items() if ".evalreport" not in path.parts}


def run_after(project, prelude):
    """Run case.yaml in a process that first runs some Python."""
    script = f"""import sys, evalreport.report, evalreport.cli, tests.batch.project as p
evalreport.report.Renderer = p.PlainRenderer
sys.argv[1:] = ["run", "case.yaml"]
{prelude}
evalreport.cli.main()"""
    environment = os.environ | {"PYTHONPATH": str(ROOT)}
    return subprocess.run([sys.executable, "-c", script], env=environment, capture_output=True, text=True, timeout=120)


@pytest.mark.parametrize(
    ("model", "configs", "stop", "status"),
    [
        ("Stalling", "ab", lambda process: process.kill(), -signal.SIGKILL),
        ("Stalling", "ab", lambda process: os.killpg(process.pid, signal.SIGINT), 130),
        ("Deaf", "a", lambda process: process.terminate(), 130),
    ],
    ids=["kill -9", "Ctrl-C", "kill"],
)
def test_no_process_outlives_the_command(project, model, configs, stop, status):
    for name in configs:
        project.write(f"{name}.yaml", f"dataset: iris\nmodel: tests.batch.estimators.{model}")
    process = project.start("run", ".", "--allow-code", "--jobs", "2", start_new_session=True)
    try:
        wait_until(lambda: len(list(project.path.glob("*.pid"))) >= len(configs))
        children = psutil.Process(process.pid).children(recursive=True)
    finally:
        stop(process)
    assert finish(process).status == status
    assert children
    wait_until(lambda: all(map(has_ended, children)), seconds=30)
    assert not list(project.reports.glob("*.*html"))


@pytest.mark.parametrize(("call", "nth"), [("fsync", 2), ("replace", 2), ("replace", 3), ("replace", 4)])
def test_a_kill_in_the_middle_of_writing_leaves_whole_files(project, call, nth):
    project.night(0)
    project.write("d.csv", table(10))
    prelude = f"""import os, itertools
real, calls = os.{call}, itertools.count(1)
os.{call} = lambda *given: os.kill(os.getpid(), 9) if next(calls) == {nth} else real(*given)"""
    assert run_after(project, prelude).returncode == -signal.SIGKILL
    for path in [*project.history(), project.reports / "case.json"]:
        assert json.loads(path.read_bytes())["name"] == "case"
    assert (project.reports / "case.html").read_bytes().endswith(b"}")
    assert b"</html>" in (project.reports / "index.html").read_bytes()
    assert project.night(10).status == 3  # the lock went with the process, and the reference is intact


def test_a_full_disk_leaves_the_old_files(project):
    project.night()
    before = outputs(project)
    done = run_after(project, "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (2000, 2000))")
    assert done.returncode == 1 and "cannot write" in done.stderr and "Traceback" not in done.stderr
    assert outputs(project) == before


def test_a_read_only_folder_is_refused_before_training(project):
    project.night()
    before = project.files()
    for folder in (project.reports, *project.reports.rglob("*")):
        folder.chmod(0o555)
    project.path.chmod(0o755)
    prelude = """import os, evalreport.cli.run, evalreport.pipeline, evalreport.validation as v, filelock
evalreport.pipeline.check(v.load_config("case.yaml"))  # everything is imported while it still can be
evalreport.pipeline.evaluate = None
if os.geteuid() == 0:  # root may write anywhere
    os.seteuid(65534)"""
    done = run_after(project, prelude)
    assert done.returncode == 1 and "reports: cannot write: Permission denied" in done.stderr
    assert project.files() == before


def test_runs_at_the_same_time_lose_no_history_entry_or_index_row(project):
    project.write("d.csv", table())
    project.write("case.yaml", STORED + DROP)
    names = ["one", "one", "one", "two"]
    processes = [project.start("run", "case.yaml", "--set", f"name={name}") for name in names]
    assert [finish(process).status for process in processes] == [0] * len(names)
    assert [json.loads(path.read_bytes())["history"]["runs"] for path in project.history("one")] == [0, 1, 2]
    assert project.results("one")["history"]["runs"] == 2
    index = (project.reports / "index.html").read_text(encoding="utf-8")
    assert 'one.html"' in index and 'two.html"' in index
