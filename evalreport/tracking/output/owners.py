"""Which config file each report belongs to, so that two never share one and a renamed one finds its history."""

import os
from contextlib import suppress
from pathlib import Path

from evalreport.core.errors import ConfigError, DataError
from evalreport.results.envelope import Results, Run
from evalreport.results.reading import read_results
from evalreport.tracking.history.changes import unlikeness
from evalreport.tracking.output.paths import Folder


def owner_record(folder: Folder, config: Path) -> bytes:
    """The config's path from the output folder or, if that would spell out a user's name, from the home folder."""
    config, home = config.resolve(), Path.home().resolve()
    if config.is_relative_to(home) and not folder.path.resolve().is_relative_to(home):
        return os.fsencode(Path("~", config.relative_to(home)))
    try:
        return os.fsencode(os.path.relpath(config, folder.path.resolve()))
    except ValueError:  # another drive
        return os.fsencode(config)


def rival(folder: Folder, name: str, config: Path) -> Path | None:
    """The config that wrote the report last, if it is another file and still exists."""
    with suppress(OSError, ValueError):
        if folder.results(name).exists() or folder.history(name).exists():
            other = folder.path.resolve() / os.path.expanduser(os.fsdecode(folder.owner(name).read_bytes()))  # noqa: PTH111
            if other.is_file() and not other.samefile(config):
                return other.resolve()
    return None


def check_owner(folder: Folder, name: str, config: Path) -> None:
    """Refuse to write another config's report."""
    if other := rival(folder, name, config):
        raise ConfigError(
            f'{config}: the report "{name}" in {folder.path} belongs to {other}. Give this config another name, or '
            f"another --out folder. If it takes the other's place, delete {folder.owner(name)}."
        )


def former_history(folder: Folder, results: Results, config: Path) -> str:
    """For a report without a history: a sentence on the one that its config may have written under another name."""
    found = {}
    for path in sorted(folder.path.glob("*.json")):
        if path.stem != results.name and folder.history(path.stem).is_dir() and not rival(folder, path.stem, config):
            with suppress(DataError):
                run = read_results(path, Run)
                is_same_config = run.provenance.config_fingerprint == results.provenance.config_fingerprint
                is_orphan = folder.owner(path.stem).is_file() and run.data.source == results.data.source
                if (is_same_config or is_orphan) and not unlikeness(results, run):
                    found[path.stem] = is_same_config, run.created
    if not found:
        return ""
    old = max(found, key=found.__getitem__)
    return f'If this report was called "{old}", replace history/{results.name}/ with history/{old}/ to carry on.'
