"""`evalreport list` and `evalreport schema`."""

import json
from collections.abc import Sequence

import click

from evalreport.analyses.checks import all_checks
from evalreport.cli.terminal import aligned, say
from evalreport.config.json_schema import json_schema
from evalreport.protocols.analysis import sections
from evalreport.protocols.task import tasks
from evalreport.sources.formats.catalogue import FORMATS

_TASKS = tasks().values()
ENTRIES = {
    "datasets": {name: entry.description for task in _TASKS for name, entry in task.datasets.items()},
    "formats": {name: entry.description for name, entry in FORMATS.items()},
    "models": {name: entry.description for task in _TASKS for name, entry in task.models.items()},
    "metrics": {
        name: entry.meaning
        for task in _TASKS
        for entries in (task.catalogue.metrics, task.catalogue.disparities)
        for name, entry in entries.items()
    },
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
