"""One config, from its file to its written report. Each stage imports its own code, so a config error comes fast."""

import time
from dataclasses import dataclass
from pathlib import Path

from evalreport.batch.folder import Folder
from evalreport.batch.outcome import Failure, Outcome
from evalreport.config import Config
from evalreport.files import remove_abandoned, write_together, writing
from evalreport.report import Renderer
from evalreport.results import Results
from evalreport.validation import load_config
from evalreport.workers import Progress, Workers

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


def run_config(
    path: Path, name: str | None, options: Options, renderer: Renderer, progress: Progress | None = None
) -> Outcome:
    """Evaluate a config and write its report. An error ends up in the outcome."""
    start = time.monotonic()
    try:
        config = load_config(path, options.settings, allow_code=options.allow_code)
        options.folder.check_report(config.name, _inputs(path, config))
        results = _evaluate(config, options, progress)
        if progress:
            progress(DRAWING, 0, 0)
        _publish(config, results, options, renderer)
    except Exception as error:
        return Outcome(path, name, failure=Failure.of(error), seconds=time.monotonic() - start)
    return Outcome(path, config.name, results, seconds=time.monotonic() - start)


def _inputs(path: Path, config: Config) -> list[Path]:
    named = [config.dataset.path, config.split and config.split.test, *(model.path for model in config.models.values())]
    return [path, *(config.resolve(file) for file in named if isinstance(file, Path))]


def _evaluate(config: Config, options: Options, progress: Progress | None) -> Results:
    from evalreport import pipeline

    dataset = pipeline.load(config)
    options.folder.check_writable()
    return pipeline.evaluate(config, dataset, Workers(options.jobs, options.scheduler), progress)


def _publish(config: Config, results: Results, options: Options, renderer: Renderer) -> None:
    """Add gates and history, and write. The lock makes runs of one name see each other, in the order they end."""
    from evalreport.analysis.gates import check_gates
    from evalreport.batch.archive import Archive

    folder, name = options.folder, config.name
    with folder.locked(name):
        with writing(folder.history(name)):
            archive = Archive(folder.history(name))
        has_drop = any(gate.max_drop is not None for gate in config.gates)
        results.accepted = options.accept
        results.gates = check_gates(config, results, archive.reference() if has_drop else None)
        results.history = archive.history(results)
        page = renderer.page(results, config.template and config.resolve(config.template))
        entry, stored = archive.entry(results)
        folder.check_report(name)  # again, since training may have taken hours
        write_together({entry: stored, folder.results(name): results.to_json(), folder.page(name): page.encode()})
        with writing(folder.failure(name)):
            folder.failure(name).unlink(missing_ok=True)
        remove_abandoned(archive.folder)
