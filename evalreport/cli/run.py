"""`evalreport run`."""

import threading
import time
from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import Any

from evalreport.batch.discovery import name_reports
from evalreport.batch.single import DRAWING, Options, run_config
from evalreport.cli.interrupts import Interrupted
from evalreport.cli.messages import tell_in_brief, tell_in_full, tell_quietly
from evalreport.cli.progress import ProgressDisplay
from evalreport.cli.terminal import complain, open_in_browser, say
from evalreport.core.display import plural
from evalreport.core.errors import EvalReportError
from evalreport.report import Renderer
from evalreport.tracking.ci.summaries import plan_summaries
from evalreport.tracking.outcome import GATE_FAILED, Failure, Outcome, exit_status
from evalreport.tracking.output.failures import record_outcome
from evalreport.tracking.output.index import prepare_index, write_index
from evalreport.tracking.output.paths import Folder

INDEX_EVERY_SECONDS = 10  # during a batch, so that a long one that is killed leaves a recent index

Names = Mapping[Path, str | None]


def run_command(
    configs: Sequence[Path],
    renderer: Renderer | None,
    *,
    out: Path,
    junit: Path | None,
    markdown: Path | None,
    open_after: bool,
    quiet: bool,
    **per_config: Any,
) -> int:
    """Run the configs, and give the exit status. `renderer` is given when there is only one."""
    folder = Folder(out)
    options = Options(folder, **per_config)
    names = name_reports(configs, options.settings)
    folder.check_index()
    summaries = plan_summaries(junit, markdown, folder, filter(None, names.values()))
    if failure := _reach_cluster(options.scheduler):
        outcomes = [Outcome(config, name, failure=failure) for config, name in names.items()]
    elif renderer:
        outcomes = [_run_one(configs[0], names[configs[0]], options, renderer, quiet)]
    else:
        outcomes = _run_many(names, options, quiet)
    writes = [partial(_update_index, folder, outcomes), *(partial(summary.write, outcomes) for summary in summaries)]
    statuses = [_attempt(write) for write in writes]
    if any(outcome.results for outcome in outcomes):
        if not renderer and not quiet:
            say(f"{_tally(outcomes)}. Index: {folder.index}", bold=True)
        if open_after:
            open_in_browser(folder.page(str(outcomes[0].name)) if renderer else folder.index)
    return exit_status([*statuses, *(outcome.status for outcome in outcomes)])


def _reach_cluster(scheduler: str | None) -> Failure | None:
    """Say once, and before any data is read, what would otherwise fail every config."""
    if scheduler is None:
        return None
    from evalreport.workers.cluster import connect

    try:
        connect(scheduler).close()
    except EvalReportError as error:
        complain(str(error))
        return Failure.of(error)
    return None


def _run_one(config: Path, name: str | None, options: Options, renderer: Renderer, quiet: bool) -> Outcome:
    with ProgressDisplay("Evaluating", quiet=quiet) as display:

        def progress(doing: str, finished: int, total: int) -> None:
            display(doing, finished, total)
            if doing == DRAWING:  # this process is about to wait, and can load the index's template meanwhile
                threading.Thread(target=prepare_index, daemon=True).start()

        outcome = run_config(config, name, options, renderer, progress)
    _tell(outcome, options.folder, quiet, alone=True)
    return outcome


def _run_many(names: Names, options: Options, quiet: bool) -> list[Outcome]:
    from evalreport.batch.many import run_configs

    ended: dict[Path, Outcome] = {}
    update_index = partial(_update_index, options.folder, ended.values())
    progress = ProgressDisplay("Reports", len(names), quiet=quiet)
    indexed = time.monotonic()
    try:
        with progress, closing(run_configs(names, options)) as batch:
            for outcome in batch:
                ended[outcome.config] = outcome
                progress("Reports", len(ended), len(names))
                with progress.paused():
                    _tell(outcome, options.folder, quiet, alone=False)
                    if time.monotonic() - indexed > INDEX_EVERY_SECONDS:
                        _attempt(update_index)
                        indexed = time.monotonic()
    except Interrupted:
        _attempt(update_index)
        raise
    return [ended[config] for config in names]


def _tell(outcome: Outcome, folder: Folder, quiet: bool, alone: bool) -> None:
    if outcome.results and quiet:
        tell_quietly(outcome.results)
    elif outcome.results:
        (tell_in_full if alone else tell_in_brief)(outcome.results, folder.page(outcome.results.name))
        for line in outcome.exported:
            say(line if alone else f"  {line}")
    if outcome.failure:
        complain(outcome.failure.message, about=None if alone else outcome.config)


def _update_index(folder: Folder, outcomes: Collection[Outcome]) -> None:
    """A command that only fails starts no output folder."""
    if folder.index.is_file() or any(outcome.results for outcome in outcomes):
        for outcome in outcomes:
            record_outcome(folder, outcome)
        write_index(folder)


def _attempt(write: Callable[[], None]) -> int:
    """One file that cannot be written does not keep the others from being."""
    try:
        write()
    except EvalReportError as error:
        complain(str(error))
        return error.exit_status
    return 0


def _tally(outcomes: Sequence[Outcome]) -> str:
    gated = sum(outcome.status == GATE_FAILED for outcome in outcomes)
    failed = sum(outcome.failure is not None for outcome in outcomes)
    parts = [
        f"{plural(sum(outcome.results is not None for outcome in outcomes), 'report')} written",
        f", {gated} with a failed gate" if gated else "",
        f"; {plural(failed, 'config')} failed" if failed else "",
    ]
    return "".join(parts)
