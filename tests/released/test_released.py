import json
import shutil
import tarfile
from pathlib import Path

import msgspec
import pytest

from evalreport.report.page import draw_page
from evalreport.results.envelope import Results
from evalreport.results.reading import read_results
from tests.batch.project import ROOT

CONFIGS = sorted(Path(__file__).parent.glob("*/*.yaml"))
each_config = pytest.mark.parametrize("config", CONFIGS, ids=lambda path: f"{path.parent.name}-{path.stem}")


def unpack(config, project):
    with tarfile.open(config.with_name("reports.tar.xz")) as archive:
        archive.extractall(project.path, filter="data")
    shutil.copytree(ROOT / "configs/data", project.path, dirs_exist_ok=True)
    shutil.copy(config, project.path)
    return project.history(config.stem)


def holds(whole, part):
    if isinstance(part, dict):
        return all(holds(whole[key], value) for key, value in part.items())
    if isinstance(part, list):
        return all(holds(*pair) for pair in zip(whole, part, strict=True))
    return whole == part


@each_config
def test_it_opens_whole_and_is_drawn(config, project):
    for path in [*unpack(config, project), project.reports / f"{config.stem}.json"]:
        results, written = read_results(path, Results), json.loads(path.read_bytes())
        del written["schema_version"]
        assert holds(msgspec.json.decode(results.to_json()), written)
    page = draw_page(results, static=True)
    assert all(f'id="{name}"' in page for name in ("summary", "history", "data")) and "<svg" in page


@each_config
def test_it_feeds_the_trend_and_is_the_reference_and_stays_as_it_is(config, project):
    before = {path: path.read_bytes() for path in unpack(config, project)}
    assert project.command("run", config.name).status == 0
    results = project.results(config.stem)
    assert len(results["history"]["trend"]) == len(before) + 1
    drops = [gate for gate in results["gates"] if gate["rule"] == "max_drop"]
    assert drops and all(gate["reference"] == pytest.approx(gate["value"], abs=0.005) for gate in drops)
    assert before == {path: path.read_bytes() for path in before}


def test_a_drop_from_a_released_reference_fails(project):
    unpack(Path(__file__).parent / "0.1.0/examples.yaml", project)
    done = project.command("run", "examples.yaml", "--set", "model={score: {good: boosted}}")
    assert done.status == 3 and "worse than 0.843" in done.err
