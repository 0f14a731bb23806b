"""Where independent pieces of work run: in this process, in local ones beside it, or on a Dask cluster."""

from collections.abc import Callable, Iterator, Sequence
from copy import copy
from typing import Self, TypeVar

Shared = TypeVar("Shared")
Item = TypeVar("Item")
Result = TypeVar("Result")

Progress = Callable[[str, int, int], None]  # what is being done, steps finished, steps in all

BLAS_VARIABLES = ("OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "BLIS_NUM_THREADS", "VECLIB_MAXIMUM_THREADS")
COLLECT_AFTER = 200_000  # new objects. At Python's default, the garbage collector walks the libraries as they load.


class Workers:
    """Runs pieces of work, each with one thread for BLAS and OpenMP, so that no number depends on where it ran."""

    def __init__(self, jobs: int | None = None, scheduler: str | None = None) -> None:
        self.jobs, self.scheduler = jobs, scheduler

    @property
    def cores(self) -> int:
        """How many it may use on this machine."""
        from evalreport.workers.pool import usable_cores

        return self.jobs or usable_cores()

    def at_most(self, processes: int) -> Self:
        """The same, with no more than this many local processes at work."""
        fewer = copy(self)
        fewer.jobs = min(processes, self.cores)
        return fewer

    def map(
        self, function: Callable[[Shared, Item], Result], shared: Shared, items: Sequence[Item], *, heavy: bool
    ) -> Iterator[Result]:
        """`function(shared, item)` for each item, in order. `heavy` says that the work repays starting processes.

        `shared` is sent to each process once. A cluster takes all the work, heavy or not.
        """
        from threadpoolctl import threadpool_limits

        from evalreport.workers.cluster import map_on_cluster
        from evalreport.workers.pool import Pool

        if self.scheduler is not None:
            yield from map_on_cluster(self.scheduler, function, shared, items)
            return
        # This process is one of the jobs. It has its libraries loaded, so it works while the others start.
        others = min(self.cores, len(items)) - 1 if heavy else 0
        with threadpool_limits(1), Pool(function, shared, items, others) as pool:
            yield from pool.help_out()
