"""The memory that is free, and its division among the work in flight."""

import os
import re
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import accumulate
from math import inf
from pathlib import Path

from evalreport.workers.upstream import in_first_process

_ROOT = Path("/")
# For each version of control groups: its line in /proc/self/cgroup, its folder, and what it calls the limit, the use,
# and the cache of files that the use includes.
_CONTROL_GROUPS = (
    (r"^0::/(.*)", "sys/fs/cgroup", "memory.max", "memory.current", ""),
    (r"\bmemory\b.*?:/(.*)", "sys/fs/cgroup/memory", "memory.limit_in_bytes", "memory.usage_in_bytes", "total_"),
)


def free_memory() -> float:
    """Bytes for all processes together, allowing for a container's limit. On macOS, all that is installed."""
    machine = _figure("proc/meminfo", "MemAvailable:", inf) * 1024
    if machine == inf:
        with suppress(AttributeError, ValueError, OSError):  # Windows does not say
            machine = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    return max(min([machine, *_control_groups()]), 0)


def free_address_space() -> float:
    """Bytes that `ulimit -v` leaves to this process. Each worker has a limit of its own."""
    return max(_figure("proc/self/limits", "Max address space", inf) - _figure("proc/self/status", "VmSize:") * 1024, 0)


def _control_groups() -> Iterator[float]:
    """What is free in this process's group, and in each above it."""
    for line, base, limit, used, prefix in _CONTROL_GROUPS:
        if found := re.search(line, _read("proc/self/cgroup"), re.MULTILINE):
            for group in (Path(base, it) for it in (found[1], *Path(found[1]).parents)):
                cache = sum(_figure(group / "memory.stat", f"{prefix}{it}_file") for it in ("active", "inactive"))
                yield _figure(group / limit, "", inf) - _figure(group / used, "") + cache


def _read(path: str | Path) -> str:
    try:
        return (_ROOT / path).read_text(errors="replace")
    except OSError:
        return ""


def _figure(path: str | Path, label: str, default: float = 0) -> float:
    found = re.search(rf"^{label}[ \t]*(\d+)", _read(path), re.MULTILINE)
    return int(found[1]) if found else default


class Ledger:
    """The memory that each thread's work was promised. A worker's claims are those of the thread that feeds it."""

    def __init__(self) -> None:
        self._changed = threading.Condition()
        self._claims: dict[int, float] = {}
        self._budget = inf

    def budget(self) -> float:
        """What was free before the work in flight began, which has since taken an unknown part of its claims."""
        with self._changed:
            return self._budget if self._claims else free_memory()

    def claim(self, needs: Sequence[float]) -> int:
        """How many of the needs, largest first, can be met at once. The first waits for others' work, if need be."""
        with self._changed:
            self._changed.wait_for(lambda: not self._claims or needs[0] <= self._left())
            self._budget = self.budget()
            count = how_many_fit(needs, self._left())
            self._claims[threading.get_ident()] = sum(needs[:count])
            return count

    def release(self) -> None:
        """Give back this thread's claim, if it has one."""
        with self._changed:
            self._claims.pop(threading.get_ident(), None)
            self._changed.notify_all()

    def _left(self) -> float:
        return self._budget - sum(self._claims.values())


_LEDGER = Ledger()


def how_many_fit(needs: Sequence[float], free: float) -> int:
    """Never none: an estimate is no reason to refuse work."""
    return max(sum(total <= free for total in accumulate(needs)), 1)


def memory_for_fits() -> float:
    """Bytes that are free, or will be once the fits of a batch's other configs have ended."""
    return float(in_first_process(_budget))


@contextmanager
def claimed(needs: Sequence[float]) -> Iterator[int]:
    """Hold memory for as many of the needs as fit, beside the other configs of a batch."""
    count = in_first_process(_claim, needs)
    try:
        yield count
    finally:
        in_first_process(release_claim)


def _budget() -> float:
    return _LEDGER.budget()


def _claim(needs: Sequence[float]) -> int:
    release_claim()  # a thread must never wait for itself
    return _LEDGER.claim(needs)


def release_claim() -> None:
    """Give back what this thread, or the worker that it feeds, has claimed."""
    _LEDGER.release()
