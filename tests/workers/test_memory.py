import os
import threading
from math import inf

import pytest

from evalreport.core.errors import CostWarning, WorkerError
from evalreport.workers import memory
from evalreport.workers.memory import Ledger, claimed, free_address_space, free_memory, memory_for_fits
from evalreport.workers.notices import announce, listening
from evalreport.workers.pool import Pool
from tests.batch.project import wait_until

MACHINE = {"proc/meminfo": "MemTotal: 9000 kB\nMemAvailable:    8000 kB\n"}
V1, V2 = "sys/fs/cgroup/memory/", "sys/fs/cgroup/"


@pytest.mark.parametrize(
    ("files", "free"),
    [
        ({}, 8000 * 1024),
        ({"proc/self/cgroup": "0::/\n", V2 + "memory.max": "max\n", V2 + "memory.current": "70\n"}, 8000 * 1024),
        (
            {
                "proc/self/cgroup": "0::/jobs/one\n",
                V2 + "jobs/one/memory.max": "max\n",
                V2 + "jobs/memory.max": "1000\n",
                V2 + "jobs/memory.current": "700\n",
                V2 + "jobs/memory.stat": "anon 500\ninactive_file 150\nactive_file 50\n",
            },
            500,
        ),
        (
            {
                "proc/self/cgroup": "5:cpu:/x\n4:memory:/docker/abc\n",
                V1 + "memory.limit_in_bytes": "1000\n",
                V1 + "memory.usage_in_bytes": "700\n",
                V1 + "memory.stat": "total_inactive_file 100\n",
            },
            400,
        ),
    ],
)
def test_free_memory_allows_for_a_container(write, tmp_path, monkeypatch, files, free):
    for name, text in (MACHINE | files).items():
        write(name, text)
    monkeypatch.setattr(memory, "_ROOT", tmp_path)
    assert (free_memory(), free_address_space()) == (free, inf)


def test_a_limit_on_the_address_space_counts_what_is_mapped(write, tmp_path, monkeypatch):
    monkeypatch.setattr(memory, "_ROOT", tmp_path)
    write("proc/self/status", "VmPeak:\t 9 kB\nVmSize:\t 2 kB\n")
    for soft, free in (("5000", 5000 - 2048), ("unlimited", inf)):
        write("proc/self/limits", f"Max locked memory  8  8  bytes\nMax address space   {soft}   unlimited  bytes\n")
        assert free_address_space() == free
    assert free_memory() > 1e8  # without /proc/meminfo


def test_a_claim_that_does_not_fit_waits_for_the_others(monkeypatch):
    monkeypatch.setattr(memory, "free_memory", lambda: 10)
    ledger, granted = Ledger(), []
    assert ledger.claim([4, 3, 3.5]) == 2
    waiting = threading.Thread(target=lambda: granted.append(ledger.claim([20, 1])), daemon=True)
    waiting.start()
    waiting.join(0.2)
    assert not granted
    ledger.release()
    waiting.join(30)
    assert granted == [1]


def test_workers_share_one_budget_and_a_dead_one_gives_its_part_back(tmp_path, monkeypatch):
    def work(folder, item):
        with claimed([6, 6]) as count:
            (folder / f"in {item}").touch()
            announce(CostWarning(item))
            if item == "dies":
                os._exit(3)
            wait_until((folder / "heard").exists)  # so the notice arrived in mid-work
            beside = {path.name for path in folder.glob("in [ab]")}
            (folder / f"in {item}").unlink()
            return count, memory_for_fits(), beside

    def hear(notice):
        heard.append(str(notice))
        (tmp_path / "heard").touch()

    monkeypatch.setattr(memory, "free_memory", lambda: 10)
    heard = []
    with listening(hear), Pool(work, tmp_path, ["dies", "a", "b"], 2) as pool:
        dead, *others = pool.delegate()
        assert [future.result(60) for future in others] == [(1, 10, {"in a"}), (1, 10, {"in b"})]
        assert isinstance(dead.exception(60), WorkerError)
    assert sorted(heard) == ["a", "b", "dies", "dies"]
