from evalreport.tracking.output.index import index_entries
from evalreport.tracking.output.paths import Folder
from tests.batch.project import STORED


def entries(project):
    return {entry.name: entry for entry in index_entries(Folder(project.reports))}


def test_a_row_gives_the_headline_change_trend_and_gates(project):
    project.night(0)
    project.night(0, STORED, "--set", "name=other")
    project.night(20)
    case, other = entries(project).values()
    assert (case.model, case.metric, case.estimate.value) == ("m", "accuracy", 0.8)
    assert (case.change.verdict, case.trend, case.gates, len(case.failed_gates)) == ("worse", [1, 0.8], "failed", 1)
    assert (other.name, other.change, other.gates) == ("other", None, None)
    assert 'other.html"' in (project.reports / "index.html").read_text(encoding="utf-8")


def test_a_config_shows_as_failed_until_it_runs_again_and_no_cell_is_quoted(project):
    project.night()
    project.write("d.csv", "y,p\n0,0\n1,secret\n")
    project.write("case.yaml", STORED.replace("predicted", "probability"))
    assert "secret" in project.command("run", "case.yaml").err
    error = entries(project)["case"].error
    assert error in (project.reports / "index.html").read_text(encoding="utf-8")
    assert not any(b"secret" in content for path, content in project.files().items() if project.reports in path.parents)
    project.night()
    assert entries(project)["case"].error is None


def test_a_broken_config_is_charged_to_the_report_that_it_names(project):
    project.night(0, STORED + "name: nightly")
    project.night(0, STORED + "name: nightly\nseeed: 1")
    assert project.command("run", "mistyped.yaml").status == 2
    assert {name: entry.error is not None for name, entry in entries(project).items()} == {"nightly": True}


def test_a_config_that_no_longer_parses_is_charged_to_its_last_name(project):
    project.night(0, STORED + "name: nightly")
    project.night(0, STORED + "name: nightly\ngates: [")
    assert {name: entry.error is not None for name, entry in entries(project).items()} == {"nightly": True}


def test_a_config_that_never_parsed_leaves_no_row_behind_once_it_runs(project):
    project.night(0, STORED + "name: other")
    for ending, rows in [("gates: [", {"new": True, "other": False}), ("", {"named": False, "other": False})]:
        project.write("new.yaml", f"{STORED}name: named\n{ending}")
        project.command("run", "new.yaml")
        assert {name: entry.error is not None for name, entry in entries(project).items()} == rows


def test_a_first_run_that_fails_leaves_nothing(project):
    assert project.night(0, STORED + "seeed: 1").status == 2
    assert not project.reports.exists()
