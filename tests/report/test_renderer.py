import subprocess
import sys

import msgspec
import psutil
import pytest

from evalreport.core.errors import OutputError
from evalreport.report import Renderer, render_page


def drawing_processes():
    return {child for child in psutil.Process().children() if "evalreport.report.warm_up:warm_up" in child.cmdline()}


def test_importing_is_light():
    heavy = "{'altair', 'jinja2', 'vl_convert', 'numpy'}"
    code = f"import sys, evalreport.report; print({heavy} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


def test_a_dead_process_is_replaced_and_a_closed_one_is_gone(results_of):
    before = drawing_processes()
    with Renderer(static=True) as renderer:
        page = renderer.page(results_of("labels"))
        (process,) = drawing_processes() - before
        process.kill()
        process.wait()
        assert renderer.page(results_of("labels")) == page
    assert drawing_processes() == before


def test_a_crash_is_an_error_of_ours_and_spares_the_next_page(results_of):
    with Renderer(static=True) as renderer:
        with pytest.raises(OutputError, match="could not be drawn: IndexError"):
            renderer.page(msgspec.structs.replace(results_of("labels"), leaderboard=[]))
        assert "<h1>" in renderer.page(results_of("labels"))


def test_the_process_ends_with_its_parent():
    code = "from evalreport.report import Renderer; renderer = Renderer(); print(flush=True); input()"
    with subprocess.Popen([sys.executable, "-c", code], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as parent:
        parent.stdout.readline()
        (child,) = psutil.Process(parent.pid).children()
        parent.kill()
    _, alive = psutil.wait_procs([child], timeout=5)
    assert all(process.status() == psutil.STATUS_ZOMBIE for process in alive)


@pytest.mark.skipif(sys.platform != "linux", reason="XDG_CACHE_HOME moves the cache on Linux")
def test_the_cache_is_only_a_help(results_of, page_of, tmp_path, monkeypatch):
    expected = page_of("labels")
    (tmp_path / "a file").touch()
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "a file"))
    assert render_page(results_of("labels")) == expected
