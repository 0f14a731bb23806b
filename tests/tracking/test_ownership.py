import json

import pytest

from tests.batch.project import STORED, table


@pytest.mark.parametrize(
    ("path", "arguments"),
    [
        ("reports/case.html", []),
        ("reports/case.json", []),
        ("reports/index.html", []),
        ("README.md", ["--markdown", "README.md"]),
        ("pytest.xml", ["--junit", "pytest.xml"]),
    ],
)
def test_someone_elses_file_is_kept_and_nothing_is_trained(project, monkeypatch, path, arguments):
    monkeypatch.setattr("evalreport.pipeline.evaluate", None)
    project.write(path, '{"schema_version": 1, "name": "case"}')
    project.write("d.csv", table())
    project.write("case.yaml", STORED)
    before = project.files()
    done = project.command("run", "case.yaml", *arguments)
    assert done.status == 2 and "did not write" in done.err
    assert project.files() == before


@pytest.mark.parametrize(
    "arguments",
    [
        ["--junit", "d.csv"],
        ["--markdown", "case.yaml"],
        ["--junit", "reports/CASE.html"],
        ["--junit", "out", "--markdown", "./out"],
    ],
)
def test_a_summary_takes_the_place_of_no_input_or_other_output(project, arguments):
    assert project.night(0, STORED, *arguments).status == 2
    assert {path.name: text.decode().replace("\r", "") for path, text in project.files().items()} == {
        "d.csv": table(),
        "case.yaml": STORED,
    }


def test_a_config_in_json_is_not_replaced_by_its_results(project):
    project.write("case.json", '{"dataset": "iris", "model": "lda"}')
    done = project.command("run", "case.json", "--out", ".")
    assert done.status == 2 and "is an input" in done.err


@pytest.mark.parametrize(
    "rewrite", [lambda text: text[:200], lambda text: json.dumps(json.loads(text), sort_keys=True)]
)
def test_our_own_results_are_replaced_though_cut_short_or_reformatted(project, rewrite):
    project.night()
    project.write("reports/case.json", rewrite((project.reports / "case.json").read_text(encoding="utf-8")))
    assert project.night().status == 0
    assert project.results()["history"]["runs"] == 1


def test_a_name_that_differs_by_case_replaces_nothing_where_the_file_system_ignores_case(project):
    project.night()
    (project.reports / "case.json").rename(project.reports / "CASE.json")  # what such a system would show
    done = project.night(0, STORED, "--set", "name=CASE")
    assert done.status == 2 and 'the results of "case"' in done.err
