import os
import threading
from pathlib import Path

import numpy as np
import psutil
import pytest
from threadpoolctl import threadpool_info

from evalreport.core.errors import ModelError, WorkerError
from evalreport.workers import Workers
from evalreport.workers.pool import Pool
from tests.batch.project import wait_until


def meet(folder, item):
    """Finish only once two processes are at work."""
    print("noise on standard output")
    Path(folder, str(os.getpid())).touch()
    wait_until(lambda: len(list(Path(folder).iterdir())) >= 2)
    return item, os.getpid(), {pool["num_threads"] for pool in threadpool_info()}


def test_heavy_work_is_shared_with_this_process_in_order_on_one_thread_each(tmp_path):
    assert np.ones(2) @ np.ones(2) == 2  # BLAS is loaded
    before = psutil.Process().children()
    items, pids, threads = zip(*Workers(2).map(meet, tmp_path, range(6), heavy=True), strict=True)
    assert items == tuple(range(6))
    assert len(set(pids)) == 2 and os.getpid() in pids
    assert set().union(*threads) == {1}
    assert set(psutil.Process().children()) <= set(before)


@pytest.mark.parametrize(("jobs", "heavy", "shared"), [(2, False, None), (1, True, None), (2, True, threading.Lock())])
def test_light_or_unsendable_work_starts_no_process(monkeypatch, jobs, heavy, shared):
    started = []
    monkeypatch.setattr("subprocess.Popen", lambda *given, **options: started.append(given))
    assert list(Workers(jobs).map(lambda _, item: item * 2, shared, [1, 2, 3], heavy=heavy)) == [2, 4, 6]
    assert not started


def test_what_is_shared_reaches_a_process_once():
    def count(seen, item):
        seen.append(item)
        return len(seen)

    with Pool(count, [], "abc", 1) as pool:
        assert [future.result(60) for future in pool.delegate()] == [1, 2, 3]


def test_an_error_or_a_death_costs_only_its_item(tmp_path):
    def work(once, item):
        if item == "raise":
            raise ModelError("no good")
        if item == "die" or (item == "die once" and not once.exists()):
            once.touch()
            os._exit(7)
        return item

    with Pool(work, tmp_path / "once", ["die once", "raise", "die", "fine"], 1) as pool:
        unlucky, raised, died, fine = pool.delegate()
        assert (unlucky.result(60), fine.result(60)) == ("die once", "fine")
        assert isinstance(raised.exception(), ModelError)
        assert isinstance(died.exception(), WorkerError) and "exit status 7" in str(died.exception())
