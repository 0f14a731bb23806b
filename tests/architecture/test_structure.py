"""What the import contracts cannot say."""

import ast
import re
from collections import Counter

import pytest

from evalreport.protocols.analysis import analyses, sections
from evalreport.protocols.task import tasks
from evalreport.results.envelope import Results
from tests.batch.project import ROOT

PACKAGE = ROOT / "evalreport"


def nodes(folder):
    return [(path, node) for path in folder.rglob("*.py") for node in ast.walk(ast.parse(path.read_bytes()))]


def test_a_class_name_means_one_thing():
    names = Counter()
    for path in PACKAGE.rglob("*.py"):
        for node in ast.parse(path.read_bytes()).body:
            name = node.name if isinstance(node, ast.ClassDef) else ast.unparse(node).partition(" ")[0].rstrip(":")
            names.update(re.findall(r"^_?([A-Z][a-z]\w*)$", name))
    assert [name for name, count in names.items() if count > 1] == []


def test_the_statistics_know_strata_and_not_classes():
    used = {getattr(node, key, "") for _, node in nodes(PACKAGE / "stats") for key in ("id", "attr", "arg")}
    assert not [
        name for name in used if name and re.search("(?<!data)class(?!method)|positive|binary|label|truth", name)
    ]
    texts = [
        node.value
        for path, node in nodes(PACKAGE / "stats")
        if isinstance(node, ast.Constant) and path.stem != "__init__"
    ]
    assert not [text for text in texts if re.search(r"\bclass(es)?\b", str(text))]


def test_no_code_outside_the_tasks_names_one():
    naming = {
        path.relative_to(PACKAGE).as_posix()
        for path, node in nodes(PACKAGE)
        if isinstance(node, ast.Constant) and node.value in tasks() and PACKAGE / "tasks" not in path.parents
    }
    assert naming == {"protocols/task.py", "results/envelope.py"}  # the default of a config, and of older results


@pytest.mark.parametrize("name", analyses())
def test_an_analysis_reads_only_the_analyses_that_it_declares(name):
    modules = [node.module for _, node in nodes(PACKAGE / "analyses" / name) if isinstance(node, ast.ImportFrom)]
    read = {module.split(".")[2] for module in modules if module.startswith("evalreport.analyses.")}
    template = ROOT / f"templates/sections/{name}.html.j2"
    assert template.is_file() == (name in sections()) == bool(analyses()[name].module("view"))
    shown = set(re.findall(r"results\.(\w+)", template.read_text(encoding="utf-8") if template.is_file() else ""))
    read |= {other for other, it in analyses().items() if it.result and shown & set(it.result.__struct_fields__)}
    assert read & analyses().keys() <= {name, *analyses()[name].requires}


def test_declarations_fit_together():
    provided = {tally for task in tasks().values() for tally in task.provides}
    assert all(task.name == name for name, task in tasks().items())
    fields = Counter(Results.__struct_fields__)
    for each in analyses().values():
        assert set(each.needs) <= provided and set(each.requires) <= analyses().keys()
        fields.update(each.result().__struct_fields__ if each.result else ())  # each field has a default
    assert [name for name, count in fields.items() if count > 1] == []
