"""One config, from its file to its written report. Each stage imports its own code, so a config error comes fast."""

import time
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from evalreport.batch.export import Export
from evalreport.config import Config
from evalreport.config.places import listed
from evalreport.core.files import check_writable, remove_abandoned, write_together, writing
from evalreport.report import Renderer
from evalreport.results.envelope import Results
from evalreport.results.reading import owner_of
from evalreport.tracking.history.archive import Archive
from evalreport.tracking.outcome import Failure, Outcome
from evalreport.tracking.output.owners import check_owner, former_history, owner_record
from evalreport.tracking.output.paths import Folder
from evalreport.validation import load_config
from evalreport.workers import Progress, Workers

if TYPE_CHECKING:
    from evalreport.pipeline import Evaluation

DRAWING = "Drawing the page"


@dataclass(frozen=True)
class Options:
    """What the command line says of every config."""

    folder: Folder
    settings: tuple[str, ...] = ()
    allow_code: bool = False
    static: bool = False
    accept: bool = False
    jobs: int | None = None
    scheduler: str | None = None
    export: Path | None = None


def run_config(
    path: Path, name: str | None, options: Options, renderer: Renderer, progress: Progress | None = None
) -> Outcome:
    """Evaluate a config and write its report. An error ends up in the outcome."""
    start, written, exported, failure = time.monotonic(), None, [], None
    try:
        config = load_config(path, options.settings, allow_code=options.allow_code)
        options.folder.check_report(config.name, _inputs(path, config))
        check_owner(options.folder, config.name, path)
        export = Export(options.export, config.name) if options.export else None
        if export:
            export.check(_inputs(path, config), trains=config.trains)
        evaluation = _evaluate(config, options, export, progress)
        if progress:
            progress(DRAWING, 0, 0)
        _publish(path, config, evaluation.results, options, renderer)
        written, name = evaluation.results, config.name
        if export:  # last, so that a model which cannot be saved does not cost the report
            exported = export.write(evaluation, progress)
    except Exception as error:
        failure = Failure.of(error)
    return Outcome(path, name, written, failure, time.monotonic() - start, exported)


def _inputs(path: Path, config: Config) -> list[Path]:
    dataset = config.dataset
    places = [dataset.path, dataset.join.path if dataset.join else None, config.split.test if config.split else None]
    named = [*(place for each in places for place in listed(each)), *(model.path for model in config.models.values())]
    return [path, *(config.resolve(file) for file in named if isinstance(file, Path))]


def _evaluate(config: Config, options: Options, export: Export | None, progress: Progress | None) -> "Evaluation":
    from evalreport import pipeline
    from evalreport.dataset.dataset import Precedent

    with writing(options.folder.history(config.name)):
        roles, bins = Archive(options.folder.history(config.name)).precedent(sliced=bool(config.slices))
    dataset = pipeline.load(config, precedent=Precedent(roles.get("group"), roles.get("time"), bins, options.accept))
    check_writable(options.folder.path)
    if export:
        check_writable(export.folder)
    return pipeline.evaluate(config, dataset, Workers(options.jobs, options.scheduler), progress)


def _publish(path: Path, config: Config, results: Results, options: Options, renderer: Renderer) -> None:
    """Add gates and history, and write. The lock makes runs of one name see each other, in the order they end."""
    from evalreport import pipeline

    folder, name = options.folder, config.name
    with folder.locked(name):
        with writing(folder.history(name)):
            archive = Archive(folder.history(name), folder.known_runs(name))
        hint = "" if archive.names or archive.known_runs else former_history(folder, results, path)
        pipeline.finish(config, results, archive, options.accept, hint)
        page = renderer.page(results, config.template and config.resolve(config.template))
        entry, stored = archive.entry(results)
        folder.check_report(name)  # again, since training may have taken hours
        check_owner(folder, name, path)
        files = {entry: stored, folder.results(name): results.to_json(), folder.page(name): page.encode()}
        write_together(_damaged_copy(folder, name) | files | {folder.owner(name): owner_record(folder, path)})
        with writing(folder.failure(name)):
            folder.failure(name).unlink(missing_ok=True)
        remove_abandoned(archive.folder)


def _damaged_copy(folder: Folder, name: str) -> dict[Path, bytes]:
    """A results file that cannot be read is set aside, not lost."""
    path = folder.results(name)
    with writing(path):
        return {folder.state / f"{name}.damaged": path.read_bytes()} if path.is_file() and not owner_of(path) else {}
