import json
import shutil
from pathlib import Path

import pytest

from evalreport.tracking.history.archive import TREND_RUNS
from tests.batch.project import DROP, STORED

VERSION_1 = Path(__file__).with_name("results_version_1.json")


def repeat_last(project, times):
    """As though the last run had been made so many more times."""
    last = project.history()[-1]
    for number in range(int(last.name[:6]) + 1, int(last.name[:6]) + 1 + times):
        shutil.copy(last, last.with_name(f"{number:06}{last.name[6:]}"))


def test_a_regression_keeps_failing_until_it_is_fixed_or_accepted(project):
    assert [project.night(wrong).status for wrong in (0, 10, 10, 1, 10)] == [0, 3, 3, 0, 3]
    assert project.night(10, STORED + DROP, "--accept").status == 0
    assert [project.night(wrong).status for wrong in (10, 20)] == [0, 3]
    assert len(project.history()) == 8


def test_accepting_does_not_waive_a_minimum(project):
    config = STORED + "gates: [{metric: accuracy, max_drop: 0.02, min: 0.95}]"
    project.night(0, config)
    assert project.night(10, config, "--accept").status == 3
    project.night(10, config)
    assert {gate["rule"]: gate["passed"] for gate in project.results()["gates"]} == {"min": False, "max_drop": True}


def test_the_reference_is_found_beyond_the_trend_and_files_do_not_grow(project):
    for wrong in (0, 10, 10):
        project.night(wrong)
    repeat_last(project, 3 * TREND_RUNS)
    assert project.night(10).status == 3
    results = project.results()
    assert results["gates"][0]["reference"] == 1
    assert (results["history"]["runs"], len(results["history"]["trend"])) == (3 * TREND_RUNS + 3, TREND_RUNS)
    assert project.history()[-1].stat().st_size < project.history()[2].stat().st_size + 50


@pytest.mark.parametrize(
    "damage", [b"", b'{"schema_version":1,"name":"ca', b"[]", b"\xff\xfe", b'{"schema_version":3}']
)
def test_an_unreadable_reference_is_named_left_alone_and_fails_the_gate(project, damage):
    project.night(10)
    project.night(0)
    (damaged := project.history()[-1]).write_bytes(damage)
    done = project.night(10)
    assert done.status == 3
    assert damaged.name in done.err and damaged.name in project.results()["history"]["notes"][0]
    assert damaged.read_bytes() == damage
    assert project.night(10, STORED + DROP, "--accept").status == 0
    assert project.night(10).status == 0


def test_deleting_the_only_run_that_passed_lets_no_regression_pass(project):
    assert [project.night(wrong).status for wrong in (0, 10)] == [0, 3]
    project.history()[0].unlink()
    done = project.night(10)
    assert done.status == 3 and "missing from history/case/" in done.err


def test_max_drop_passes_while_no_run_ever_has(project):
    config = STORED + "gates: [{metric: accuracy, max_drop: 0.02, min: 0.85}]"
    assert [project.night(wrong, config).status for wrong in (20, 30, 10)] == [3, 3, 0]


def test_damage_that_cannot_be_the_reference_fails_nothing(project):
    for wrong in (0, 0, 10):
        project.night(wrong)
    first, _, failed = project.history()
    for path in (first, failed, first.with_name("stray.json")):
        path.write_text("{")
    done = project.night(0)
    assert done.status == 0
    assert all(name in done.out for name in (first.name, failed.name, "stray.json"))


def test_any_past_run_is_drawn_again_as_it_was(project):
    pages = []
    for wrong in (0, 10, 1):
        project.night(wrong)
        pages.append((project.reports / "case.html").read_bytes())
    for path, page in zip(project.history(), pages, strict=True):
        assert project.command("render", path, "--out", "again").status == 0
        assert (project.path / "again/case.html").read_bytes() == page


def test_a_past_run_never_takes_the_place_of_the_latest_page(project):
    project.night(0)
    project.night(1)
    latest = (project.reports / "case.html").read_bytes()
    assert project.command("render", project.history()[0]).status == 0
    assert (project.reports / "case.html").read_bytes() == latest
    assert len(list(project.reports.glob("case-*Z.html"))) == 1


@pytest.mark.parametrize(
    ("edit", "says"),
    [
        ({"schema_version": 3}, "newer evalreport"),
        ({"schema_version": 3, "metrics": {}}, "newer evalreport"),
        ({"metrics": {}}, "damaged"),
        ({"leaderboard": []}, "damaged"),
        ({"name": "../outside"}, "no folder"),
    ],
)
def test_render_refuses_what_it_cannot_read(project, edit, says):
    project.night()
    project.write("edited.json", json.dumps(project.results() | edit))
    before = project.files()
    done = project.command("render", "edited.json")
    assert done.status == 2 and says in done.err
    assert project.files() == before


def test_a_version_1_file_is_still_drawn(project):
    assert project.process("render", VERSION_1, "--static").status == 0
    (page,) = project.reports.glob("*.html")
    assert "Two loan scores compared" in page.read_text(encoding="utf-8")
    assert b"<svg" in page.read_bytes() and b"<script" not in page.read_bytes()


@pytest.mark.parametrize("first", [STORED + DROP, STORED])
@pytest.mark.parametrize("other_gates", ["", "gates: [{metric: accuracy, min: 0.5}]"])
def test_a_run_without_max_drop_erases_no_regression(project, first, other_gates):
    assert [project.night(0, first).status, project.night(10).status] == [0, 3]
    assert [project.night(10, STORED + other_gates).status, project.night(10).status] == [0, 3]
    project.night(10, STORED + other_gates, "--accept")
    assert project.night(10).status == 0


def test_a_new_max_drop_gate_starts_from_the_last_run(project):
    for wrong in (0, 10):
        project.night(wrong, STORED)
    assert [project.night(wrong).status for wrong in (20, 10)] == [3, 0]
