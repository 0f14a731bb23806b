import pytest

from evalreport.tracking.outcome import exit_status
from tests.batch.project import STORED, table


@pytest.mark.parametrize(("statuses", "status"), [([0, 0], 0), ([3, 0], 3), ([3, 2], 2), ([2, 3, 1], 1)])
def test_the_exit_status_is_the_first_of_1_2_3(statuses, status):
    assert exit_status(statuses) == status


def test_a_bad_config_and_a_crash_spare_the_rest(project):
    project.write("d.csv", table())
    project.write("a.yaml", "dataset: iris\nmodel: tests.batch.estimators.Crashing")
    project.write("b.yaml", STORED.replace("d.csv", "gone.csv"))
    project.write("c.YML", STORED)
    project.write(".hidden.yaml", STORED)
    done = project.process("run", ".", "c.YML", "--allow-code", "--jobs", "1")
    assert done.status == 1
    assert "a.yaml: a worker process died" in done.err and "gone.csv" in done.err
    assert "1 report written; 2 configs failed" in done.out
    assert "\x1b" not in done.out + done.err
    assert sorted(path.name for path in project.reports.glob("*.html")) == ["c.html", "index.html"]
    assert sorted(path.stem for path in project.reports.rglob("*.failed")) == ["a", "b"]


def test_numbers_do_not_depend_on_the_jobs_or_the_company(project):
    config = "dataset: breast_cancer\nmodels: [logistic_regression, lda]\nsections: [summary]"
    project.write("a.yaml", config)
    project.write("b.yaml", config)
    assert project.process("run", ".", "--jobs", "2").status == 0
    together = project.results("a")["metrics"]
    assert project.command("run", "a.yaml").status == 0
    assert together == project.results("a")["metrics"] == project.results("b")["metrics"]


@pytest.mark.parametrize("command", ["run", "check"])
def test_two_configs_with_one_name_are_refused_before_anything_runs(project, command):
    project.write("a.yaml", STORED + "name: Same")
    project.write("more/same.yaml", STORED)
    done = project.command(command, "a.yaml", "more")
    assert done.status == 2 and "a.yaml" in done.err and "same.yaml" in done.err
    assert not project.reports.exists()


def test_configs_that_do_not_parse_clash_with_nothing(project):
    project.write("d.csv", table())
    project.write("case.yaml", STORED)
    project.write("more/case.yaml", "name: other\ngates: [")
    done = project.command("check", ".", "more")
    assert done.status == 2 and "case.yaml: ok" in done.out and "not valid YAML" in done.err


def test_a_folder_without_configs_is_an_error(project):
    done = project.command("run", ".")
    assert done.status == 2 and "no .yaml" in done.err
