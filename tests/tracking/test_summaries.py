from pathlib import Path
from xml.etree.ElementTree import parse

from hypothesis import example, given, settings
from hypothesis import strategies as st
from junitparser import Error, Failure, JUnitXml
from markdown_it import MarkdownIt

from evalreport.core.display import legible
from evalreport.tracking import outcome
from evalreport.tracking.ci.junit import junit
from evalreport.tracking.ci.markdown import escape
from tests.batch.project import STORED

GATES = "gates: [{metric: accuracy, min: 0.95}, {metric: recall, min: 0.5}]"
markup = st.lists(st.sampled_from([*"\\`*_[]()<>|#&~!: \n\x0b\x00a1é", "&lt;", "<b>", "]]>"])).map("".join)


def test_a_junit_parser_reads_the_gates(project):
    for _ in range(2):  # the second run replaces the first one's file
        assert project.night(10, STORED + GATES, "--junit", "ci/gates.xml").status == 3
    assert set(parse("ci/gates.xml").getroot().attrib) <= {"name", "time", "tests", "failures", "errors"}  # for Jenkins
    (suite,) = JUnitXml.fromfile("ci/gates.xml")
    assert (suite.name, suite.tests, suite.failures, suite.errors) == ("case", 3, 1, 0)
    assert {case.name: [type(result) for result in case.result] for case in suite} == {
        "report": [],
        "m: accuracy min 0.95": [Failure],
        "m: recall min 0.5": [],
    }


def test_a_config_that_fails_is_in_both_summaries(project):
    assert project.night(0, STORED + "seeed: 1", "--junit", "a.xml", "--markdown", "a.md").status == 2
    ((case,),) = JUnitXml.fromfile("a.xml")
    assert isinstance(case.result[0], Error) and "config is wrong" in case.result[0].text
    assert "| case | **Run failed** |" in Path("a.md").read_text(encoding="utf-8")


def test_the_markdown_summary_renders_as_a_table_and_a_list(project):
    Path("a.md").touch()  # as GitHub leaves its step summary
    project.night(10, STORED + GATES, "--markdown", "a.md")
    page = MarkdownIt("gfm-like", {"linkify": False}).render(Path("a.md").read_text(encoding="utf-8"))
    assert ">0.900 (0.826 to 0.945)</td>" in page
    assert "<li><strong>Gate failed.</strong> m: accuracy is 0.900, below the minimum of 0.95.</li>" in page


@settings(derandomize=True, database=None)
@given(markup)
@example("a_b __c__ [x](y) <img src=x> `z`")
def test_text_stays_text_in_markdown(text):
    tokens = MarkdownIt("gfm-like", {"linkify": False}).parse(f"| a |\n|---|\n| {escape(text)} |")
    _, cell = (token for token in tokens if token.type == "inline")
    assert {child.type for child in cell.children} <= {"text"}
    assert "".join(child.content for child in cell.children) == " ".join(legible(text).split())


@settings(derandomize=True, database=None)
@given(markup)
def test_text_stays_text_in_junit(text):
    failed = outcome.Outcome(Path("a.yaml"), "a", failure=outcome.Failure(2, "", f"({text})"))
    ((case,),) = JUnitXml.fromstring(junit([failed]))
    assert case.result[0].text == f"({legible(text)}) The log has the details."
