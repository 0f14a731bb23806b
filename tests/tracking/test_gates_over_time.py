"""What a scheduled run must fail, and must not."""

import shutil
import signal
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from junitparser import JUnitXml, Skipped

from evalreport.tracking.output.index import index_entries
from evalreport.tracking.output.paths import Folder
from tests.batch.project import DROP, STORED, table, wait_until

MINIMUM = "gates: [{metric: accuracy, min: 0.5}]\n"


@pytest.fixture
def night(project):
    """Runs on rows that are new each time, with an exact accuracy."""
    rng = np.random.default_rng(0)

    def run(accuracy, config=DROP, *arguments, rows=1000, **columns):
        truth = rng.integers(0, 2, rows)
        wrong = np.arange(rows) < round(rows * (1 - accuracy))
        pd.DataFrame({"y": truth, "p": truth ^ wrong, **columns}).to_csv("d.csv", index=False)
        project.write("case.yaml", STORED + config)
        return project.command("run", "case.yaml", *arguments)

    return run


def test_the_reference_does_not_slide(night, project):
    assert [night(accuracy).status for accuracy in (0.9, 0.89, 0.885, 0.875, 0.86)] == [0, 0, 0, 3, 3]
    assert project.results()["history"]["since_reference"][0]["previous"] == 0.9
    assert "since the reference" in night(0.86, DROP, "--accept").out
    assert [night(accuracy).status for accuracy in (0.845, 0.835)] == [0, 3]


def test_only_a_sure_gain_raises_the_reference(night):
    assert [night(accuracy).status for accuracy in (0.85, 0.875, 0.835, 0.93, 0.9)] == [0, 0, 0, 0, 3]


def test_a_gain_in_one_value_lowers_no_other(project):
    config = STORED + "gates: [{metric: recall, max_drop: 0.03}, {metric: specificity, max_drop: 0.03}]"
    project.write("case.yaml", config)
    statuses = []
    for misses, alarms in ((100, 50), (10, 60), (10, 70), (40, 50)):
        rows = "1,1\n" * (500 - misses) + "1,0\n" * misses + "0,0\n" * (500 - alarms) + "0,1\n" * alarms
        project.write("d.csv", "y,p\n" + rows)
        statuses.append(project.command("run", "case.yaml").status)
    assert statuses == [0, 0, 3, 3]


def test_a_night_under_another_name_or_without_the_gate_forgets_nothing(night):
    night(0.9)
    assert night(0.885, DROP, "--set", "models={new: {predicted: p}}").status == 0
    assert night(0.87, "gates: [{metric: recall, max_drop: 0.5}]").status == 0
    assert night(0.87, DROP, "--set", "models={new: {predicted: p}}").status == 3
    assert night(0.87).status == 3


def test_a_failure_says_whether_it_is_noise_and_sure_lets_noise_pass_on_new_rows(night, project):
    sure = DROP.replace("0.02", "0.02, sure: true")
    night(0.85)
    assert "within noise" in night(0.825).err and project.results()["gates"][0]["within_noise"]
    assert night(0.825, sure).status == 0
    assert "more than noise" in night(0.78, sure).err
    assert project.night(10, STORED + sure, "--accept").status == 0
    done = project.night(13, STORED + sure)
    assert done.status == 3 and "rows are the same" in done.err


def test_equal_predictions_never_fail(project):
    project.write("d.csv", "y,p,q\n" + "0,0,0\n1,1,1\n" * 40 + "1,1,0\n1,0,0\n" * 10)
    gates = "gates: [{metric: accuracy, max_drop: 0, bound: true}]"
    for models in ("a: {predicted: p}, b: {predicted: q}",) * 2 + ("a: {predicted: p}, renamed: {predicted: q}",):
        project.write("case.yaml", STORED.replace("m: {predicted: p}", models) + gates)
        assert project.command("run", "case.yaml").status == 0


@pytest.mark.parametrize("gates", [DROP, MINIMUM])
def test_far_fewer_rows_than_usual_fail_however_often(night, gates):
    assert [night(0.9, gates, rows=rows).status for rows in (1000, 1100, 700)] == [0, 0, 0]
    for _ in range(20):
        done = night(1, gates, rows=40)
    assert done.status == 3 and "usual 1,000" in done.err
    assert night(0.9, gates).status == 0
    assert [night(0.9, gates, *more, rows=100).status for more in (["--accept"], [])] == [0, 0]


def test_a_gate_on_rows_takes_the_place_of_the_usual(night):
    gates = "gates: [{metric: rows, min: 100}]"
    assert [night(0.9, gates, rows=rows).status for rows in (1000, 100, 99)] == [0, 0, 3]
    assert night(0.9, "", rows=20).status == 0


def test_a_slice_column_that_arrives_empty_or_loses_a_value_fails(night):
    gates, sites = "gates: [{metric: accuracy, slice: site, min: 0.5}]", np.resize(["a", "b", "c", "d"], 1000)
    assert night(0.9, gates, site=np.where(np.arange(1000) % 80, sites, "tiny")).status == 0
    assert night(0.9, gates, site=sites).status == 0
    assert "is empty now" in night(0.9, gates, site="").err
    assert "is empty now" in night(0.9, MINIMUM + "slices: [site]", site="").err
    assert "site is “d” (250)" in night(0.9, gates, site=np.char.replace(sites, "d", "a")).err
    assert [night(0.9, gates, *more, site="a").status for more in (["--accept"], [])] == [0, 0]


def test_a_class_that_all_but_vanishes_fails_and_raises_no_reference(project):
    project.write("case.yaml", STORED + "gates: [{metric: recall, max_drop: 0.02, sure: true}]")
    runs = []
    for found, missed in ((240, 60), (8, 0), (240, 60)):
        project.write("d.csv", "y,p\n" + "0,0\n" * 700 + "1,1\n" * found + "1,0\n" * missed)
        runs.append(project.command("run", "case.yaml"))
    assert [done.status for done in runs] == [0, 3, 0]
    assert "has 8 rows, where about 212 are usual" in runs[1].err


def test_a_found_group_that_arrives_mostly_empty_or_constant_fails(night):
    users = (np.arange(1000) % 100).astype(str)
    assert night(0.9, user_id=users).status == 0
    done = night(0.9, user_id=np.where(np.arange(1000) < 200, users, ""))
    assert done.status == 3 and "a value in 20% of the rows" in done.err
    assert "100 subjects" in done.out and "empty in 800 rows" in done.out
    assert "is not now" in night(0.9, user_id="same").err


def test_a_new_model_cannot_hide_behind_a_weaker_one_that_stays(project):
    project.write("d.csv", "y,p,q\n" + "0,0,0\n1,1,1\n" * 40 + "1,1,0\n1,0,0\n" * 10)
    for models, status in (("a: {predicted: p}, b: {predicted: q}", 0), ("c: {predicted: q}, b: {predicted: q}", 3)):
        project.write("case.yaml", STORED.replace("m: {predicted: p}", models) + DROP)
        assert project.command("run", "case.yaml").status == status


def test_a_drop_says_that_the_group_is_new(night):
    night(0.9)
    assert "without “user_id” as the group" in night(0.8, user_id=np.arange(1000) % 100).err


def test_periods_may_come_and_go(night):
    gates = "gates: [{metric: accuracy, slice: day, max_drop: 0.2}]"
    days = np.datetime64("2025-01-01") + np.arange(1000) % 5
    night(0.9, gates, day=days)
    assert vars(night(0.9, gates, "--quiet", day=days + 1)) == {"status": 0, "out": "", "err": ""}


def test_bins_hold_still(night, project):
    gates, income = "gates: [{metric: accuracy, slice: income, max_drop: 0.2}]", np.linspace(1000, 9000, 1000)
    night(1, gates, income=income)
    names = [value["value"] for value in project.results()["slices"][0]["values"]]
    night(1, "slices: [income]", income="")
    assert night(0.9, gates, income=income * 1.13).status == 3
    assert [value["value"] for value in project.results()["slices"][0]["values"]] == names


@pytest.mark.parametrize("gates", [DROP, MINIMUM])
def test_a_lost_history_fails_until_it_is_restored_or_a_run_is_accepted(night, project, gates):
    night(0.9, gates)
    shutil.move("reports/history", "kept")
    for _ in range(2):
        done = night(0.9, gates)
        assert done.status == 3 and "missing from history/case/" in done.err
    shutil.copytree("kept", "reports/history", dirs_exist_ok=True)
    assert night(0.9, gates).status == 0
    shutil.rmtree("reports/history")
    assert [night(0.9, gates, *more).status for more in (["--accept"], [])] == [0, 0]


def test_a_gate_that_compared_nothing_says_so_everywhere(project):
    done = project.night(0, STORED + DROP, "--junit", "a.xml", "--markdown", "a.md", "--quiet")
    assert done.status == 0 and "compared nothing" in done.out
    assert project.results()["gates"][0]["compared"] is False
    ((_, case),) = JUnitXml.fromfile("a.xml")
    assert isinstance(case.result[0], Skipped)
    assert "| 1 gate compared nothing |" in Path("a.md").read_text(encoding="utf-8")
    assert index_entries(Folder(project.reports))[0].idle_gates == "1 gate compared nothing"
    assert "compared nothing" in Path("reports/index.html").read_text(encoding="utf-8")
    assert "1 gate passed." in project.night(0).out


@pytest.mark.parametrize("rename", ["file", "key"])
def test_a_renamed_config_is_told_where_its_history_is(project, rename):
    project.night(0)
    project.write("d.csv", table(10))
    if rename == "file":
        Path("case.yaml").rename("new.yaml")
    arguments = ["new.yaml"] if rename == "file" else ["case.yaml", "--set", "name=new"]
    assert "replace history/new/ with history/case/" in project.command("run", *arguments, "--quiet").out


def test_following_that_advice_brings_the_reference_back(project):
    project.night(0)
    project.write("d.csv", table(10))
    Path("case.yaml").rename("new.yaml")
    project.command("run", "new.yaml")
    shutil.rmtree("reports/history/new")
    shutil.move("reports/history/case", "reports/history/new")
    assert project.command("run", "new.yaml").status == 3


def test_two_configs_cannot_share_a_report_but_one_may_move(project):
    project.night(0)
    project.write("other/case.yaml", STORED)
    project.write("other/d.csv", table(10))
    done = project.command("run", "other/case.yaml")
    assert done.status == 2 and "belongs to" in done.err
    assert len(project.history()) == 1 and not index_entries(Folder(project.reports))[0].failing
    assert not any(
        str(project.path).encode() in path.read_bytes() for path in project.reports.rglob("*.*") if path.is_file()
    )
    Path("case.yaml").unlink()
    assert project.command("run", "other/case.yaml").status == 0


def test_a_critical_finding_fails_a_gated_run_and_is_printed_when_quiet(night):
    done = night(0.5, "", "--quiet")
    assert done.status == 0 and "critical finding" in done.err
    gates = "gates: [{metric: accuracy, min: 0.4}]\n"
    assert [night(0.5, gates, *more).status for more in ([], ["--accept"])] == [3, 3]
    assert vars(night(0.5, gates + "ignore: no_better_than_baseline", "-q")) == {"status": 0, "out": "", "err": ""}


@pytest.mark.parametrize("ending", ["kill", "missing folder"])
def test_a_run_that_never_ends_leaves_no_green_summary(project, ending):
    options = ["--junit", "a.xml", "--markdown", "a.md"]
    project.night(0, STORED + MINIMUM, *options)
    if ending == "kill":
        with Folder(project.reports).locked("case"):  # so it hangs
            process = project.start("run", "case.yaml", *options)
            wait_until(lambda: "not finished" in Path("a.md").read_text(encoding="utf-8"))
            process.send_signal(signal.SIGKILL)
            process.communicate()
    else:
        Path("empty").mkdir()
        assert project.command("run", "empty", *options).status == 2
    assert JUnitXml.fromfile("a.xml").errors == 1 and "1 failed" in Path("a.md").read_text(encoding="utf-8")


@pytest.mark.parametrize("damage", [b"{", b"\0" * 4096, b'{"schema_version": 1, "name": "case"}', b"<<<<<<< HEAD\n"])
def test_our_damaged_results_are_set_aside_and_block_nothing(project, damage):
    project.night(0)
    Path("reports/case.json").write_bytes(damage)
    assert project.night(10).status == 3
    assert Path("reports/.evalreport/case.damaged").read_bytes() == damage
    project.write("reports/case.json", '{"mine": 1}')
    assert project.night(0).status == 2


@pytest.mark.parametrize(
    "rows",
    [
        "1,Jane Roe has a cough\n",
        "Jane Roe has a cough,1\n",
        "Jane Roe has a cough,1\n" * 2,
        "1,1,Jane Roe\n",
        "jane.roe@example.org,0\n",
    ],
)
def test_free_text_from_a_cell_reaches_no_shared_file(project, rows):
    project.night(0)
    project.write("d.csv", table() + rows + "0,0\n")
    project.write("case.yaml", STORED + "examples: 5\nslices: [y]\n" + MINIMUM)
    done = project.command("run", project.path / "case.yaml", "--junit", "reports/a.xml", "--markdown", "reports/a.md")
    assert done.status == (2 if rows.count(",") > rows.count("\n") else 0)
    for content in (path.read_bytes() for path in project.reports.rglob("*") if path.is_file()):
        assert b"roe" not in content.lower() and str(project.path).encode() not in content
