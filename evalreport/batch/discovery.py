"""From the paths on the command line to config files, and the names of their reports."""

import shlex
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path

from evalreport.core.errors import ConfigError

SUFFIXES = (".yaml", ".yml")


def find_configs(paths: Iterable[Path]) -> list[Path]:
    """The files given and the YAML files directly inside the folders given, each once."""
    found: dict[Path, Path] = {}
    for path in paths:
        for config in _configs_in(path) if path.is_dir() else [path]:
            if config.suffix.lower() not in SUFFIXES:
                _check_is_config(config)
            found.setdefault(config.parent.resolve() / config.name, config)
    return list(found.values())


def report_name(path: Path, settings: Sequence[str]) -> str | None:
    """The name of a config's report, if the config is sound enough to tell."""
    from evalreport.config.origin import Origin
    from evalreport.config.parsing import read_values
    from evalreport.config.values import usable_name

    try:
        return usable_name(read_values(path, Origin(path), settings)["name"])
    except Exception:  # it is reported when the config runs, and must not stop the others here
        return None


def name_reports(configs: Iterable[Path], settings: Sequence[str]) -> dict[Path, str | None]:
    """Each config's report name. Two configs with one name are refused, since one would overwrite the other."""
    from evalreport.tracking.output.replacing import folded

    names = {config: report_name(config, settings) for config in configs}
    first: dict[str, Path] = {}
    clashes = [
        f'{other} and {config} would both write the report "{name}". Give one of them another name.'
        for config, name in names.items()
        if name is not None and (other := first.setdefault(folded(name), config)) != config
    ]
    if clashes:
        raise ConfigError("\n".join(clashes))
    return names


def _check_is_config(path: Path) -> None:
    """Name the command for a results file or a table. Any other file may be a config, even one in JSON."""
    from evalreport.sources.formats.catalogue import FORMATS, bare_name

    name, argument = bare_name(path.name), shlex.quote(path.as_posix())
    if name.endswith(".json"):
        with suppress(OSError), path.open("rb") as file:
            if b'"schema_version"' in file.read(100):
                raise ConfigError(
                    f"{path}: these are results, not a config. To draw them: evalreport render {argument}"
                )
    elif name.endswith((".xls", *(suffix for entry in FORMATS.values() for suffix in entry.suffixes))):
        raise ConfigError(f"{path}: this is a table, not a config. To get a config for it: evalreport init {argument}")


def _configs_in(folder: Path) -> list[Path]:
    try:
        entries = sorted(folder.iterdir())
    except OSError as error:
        raise ConfigError(f"{folder}: cannot read the folder: {error.strerror}.") from None
    configs = [
        path for path in entries if path.suffix.lower() in SUFFIXES and path.name[0] != "." and not path.is_dir()
    ]
    if not configs:
        raise ConfigError(f"{folder}: this folder holds no .yaml or .yml file. Folders inside it are not searched.")
    return configs
