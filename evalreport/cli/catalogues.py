"""`evalreport list` and `evalreport schema`."""

import json
from collections.abc import Callable, Sequence

import click

from evalreport.analyses.checks import all_checks
from evalreport.cli.terminal import aligned, say
from evalreport.config.json_schema import json_schema
from evalreport.protocols.analysis import sections
from evalreport.protocols.task import Task, tasks
from evalreport.sources.formats.catalogue import FORMATS


def _of_tasks(entries: Callable[[type[Task]], dict[str, str]]) -> dict[str, str]:
    """A name that means something else in another task gets both descriptions."""
    found = [entries(task) for task in tasks().values()]
    return {name: " / ".join(dict.fromkeys(it[name] for it in found if name in it)) for each in found for name in each}


ENTRIES = {
    "datasets": _of_tasks(lambda task: {name: entry.description for name, entry in task.datasets.items()}),
    "formats": {name: entry.description for name, entry in FORMATS.items()},
    "models": _of_tasks(lambda task: {name: entry.description for name, entry in task.models.items()}),
    "metrics": _of_tasks(lambda task: task.catalogue.meanings()),
    "sections": sections(),
    "findings": {code: entry.meaning for code, entry in all_checks().items()},
}


def list_command(wanted: Sequence[str]) -> None:
    """Print each entry of the catalogues with a line about it."""
    for place, catalogue in enumerate(wanted):
        if place:
            say()
        say(catalogue.capitalize(), bold=True)
        for line in aligned(list(ENTRIES[catalogue].items())):
            say(f"  {line}")


def schema_command() -> None:
    """Print the schema, which offers the catalogues' names."""
    click.echo(json.dumps(json_schema({name: list(entries) for name, entries in ENTRIES.items()}), indent=2))
