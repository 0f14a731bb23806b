"""`evalreport check`."""

from collections.abc import Sequence
from pathlib import Path

from evalreport import pipeline
from evalreport.batch.discovery import find_configs, name_reports
from evalreport.cli.messages import data_notes
from evalreport.cli.terminal import complain, say
from evalreport.core.display import plural
from evalreport.tracking.outcome import Failure, exit_status
from evalreport.validation import load_config
from evalreport.workers.notices import listening


def check_command(paths: Sequence[Path], settings: Sequence[str], allow_code: bool) -> int:
    """Check every config, and give the exit status."""
    configs = name_reports(find_configs(paths), settings)
    return exit_status([_check(path, settings, allow_code) for path in configs])


def _check(path: Path, settings: Sequence[str], allow_code: bool) -> int:
    try:
        config = load_config(path, settings, allow_code=allow_code)
        with listening(lambda notice: say(str(notice), fg="yellow")):
            dataset = pipeline.check(config)
    except Exception as error:
        failure = Failure.of(error)
        complain(failure.message, about=path)
        return failure.status
    sizes = [plural(dataset.info.rows, "row")]
    sizes += [plural(len(dataset.task.classes), "class", "classes")] if dataset.task.classes else []
    say(f"{path}: ok. {', '.join(sizes)}, {plural(len(dataset.models), 'model')}.")
    for note in data_notes(dataset.info):
        say(f"  {note}")
    return 0
