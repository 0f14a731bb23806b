"""Many configs at once. Each runs in a worker process, so that even a crash spares the others."""

import gc
from collections.abc import Generator, Mapping
from concurrent.futures import as_completed
from dataclasses import replace
from functools import cache
from pathlib import Path

from evalreport.batch.single import Options, run_config
from evalreport.report import Renderer
from evalreport.tracking.outcome import Failure, Outcome
from evalreport.workers.pool import Pool, usable_cores

FEWEST_IN_FLIGHT = 4  # with a cluster, where a local process mostly waits


def run_configs(names: Mapping[Path, str | None], options: Options) -> Generator[Outcome, None, None]:
    """The outcomes, in the order in which they end. The jobs go to configs first, and what is left to their folds."""
    jobs = options.jobs or max(usable_cores(), FEWEST_IN_FLIGHT if options.scheduler else 1)
    processes = min(jobs, len(names))
    items = list(names.items())
    with Pool(_run_in_worker, replace(options, jobs=jobs // processes), items, processes) as pool:
        waiting = dict(zip(pool.delegate(), items, strict=True))
        for future in as_completed(waiting):
            try:
                yield future.result()
            except Exception as error:
                yield Outcome(*waiting[future], failure=Failure.of(error))


@cache
def _renderer(static: bool) -> Renderer:
    """One for all of a worker's configs. It ends when the worker does, as its pipe closes."""
    return Renderer(static)


def _run_in_worker(options: Options, item: tuple[Path, str | None]) -> Outcome:
    gc.collect(0)  # the last config's tables, which may be large and too few to set off a collection
    return run_config(*item, options, _renderer(options.static))
