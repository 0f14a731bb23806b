"""How many jobs run at once, and on how many cores each."""

import heapq
from collections.abc import Sequence
from dataclasses import dataclass
from math import inf
from typing import NamedTuple

from evalreport.training.costs.forecast import JobCost
from evalreport.workers import Workers
from evalreport.workers.memory import free_address_space, how_many_fit, memory_for_fits

WORTH_PROCESSES = 1.5  # seconds of work
WORTH_THREADS = 1.0  # seconds of one job
SERIAL_SHARE = 0.25  # of a job that spreads, in Amdahl's law
WORKER_BYTES = 250e6  # Python and the libraries
THREAD_BYTES, THREAD_BYTES_A_ROW = 75e6, 80  # its stack and its heap; a tree in the making
MARGIN = 1.3  # on estimates of memory, when they decide how many run at once


@dataclass(frozen=True)
class Resources:
    """What there is to work with. A cluster is taken to have a core for each job, and memory enough."""

    cores: int
    free: float = inf  # bytes, for all jobs together
    for_one_job: float = inf
    shared: float = 0  # bytes of the data, which each worker receives and unpacks
    is_cluster: bool = False

    @classmethod
    def of(cls, workers: Workers, shared: float) -> "Resources":
        """As they are now."""
        if workers.scheduler is not None:
            return cls(1, is_cluster=True)
        return cls(workers.cores, free := memory_for_fits(), min(free, free_address_space()), shared)

    def needs(self, costs: Sequence[JobCost]) -> list[float]:
        """The bytes for each of the largest jobs that could run at once. The first runs in this process."""
        largest = sorted((cost.memory for cost in costs), reverse=True)[: self.cores]
        return [MARGIN * size + (WORKER_BYTES + 3 * self.shared) * (at > 0) for at, size in enumerate(largest)]

    def threads(self, cost: JobCost, rows: int, wave: "Wave") -> int:
        """A job's cores. Each further thread of a forest takes memory for its own draw of the rows."""
        if not cost.spreads or cost.seconds < WORTH_THREADS:
            return 1
        spare = max(min(self.free / wave.processes, self.for_one_job) - cost.memory, 0)
        return int(min(wave.cores, 1 + spare / (THREAD_BYTES_A_ROW * rows + THREAD_BYTES)))

    def at_once(self, costs: Sequence[JobCost]) -> int:
        """How many of the jobs the cores and the memory allow side by side."""
        return how_many_fit(self.needs(costs), self.free)


class Wave(NamedTuple):
    """Jobs that start when the wave before them has ended."""

    places: list[int]  # among all the jobs, the longest first
    processes: int
    cores: int  # for each job that is long enough to gain from them


def plan_waves(costs: Sequence[JobCost], cores: int, at_once: int) -> list[Wave]:
    """Side by side. A job that would be left running alone goes first instead, on every core, if it can use them."""
    order = sorted(range(len(costs)), key=lambda at: -costs[at].seconds)
    spreading = [at for at in order if costs[at].spreads and costs[at].seconds >= WORTH_THREADS]

    def with_first(lone: list[int]) -> list[Wave]:
        rest = sorted(set(order) - set(lone), key=lambda at: (-costs[at].seconds, at))
        processes = min(at_once, len(rest))
        return [Wave(lone, 1, cores)] * bool(lone) + [Wave(rest, processes, cores // processes)]

    plans = (with_first(spreading[:count]) for count in range(min(cores - 1, len(spreading), len(order) - 1) + 1))
    # The estimates are rough, so a plan of two waves must be clearly quicker.
    return min(plans, key=lambda plan: sum(_length(wave, costs) for wave in plan) * 1.05 ** len(plan) + len(plan))


def wall_seconds(costs: Sequence[JobCost], resources: Resources) -> float:
    """From the start of some jobs to the end of the last."""
    if resources.is_cluster:
        return max(cost.seconds for cost in costs)
    return sum(_length(wave, costs) for wave in plan_waves(costs, resources.cores, resources.at_once(costs)))


def _length(wave: Wave, costs: Sequence[JobCost]) -> float:
    ends, spread = [0.0] * wave.processes, SERIAL_SHARE + (1 - SERIAL_SHARE) / wave.cores
    for cost in (costs[at] for at in wave.places):
        heapq.heapreplace(ends, ends[0] + cost.seconds * (spread if cost.spreads else 1))
    return max(ends)
