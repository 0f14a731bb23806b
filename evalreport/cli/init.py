"""`evalreport init`."""

import os
import shlex
from pathlib import Path

import click

from evalreport.cli.terminal import say
from evalreport.core.errors import InputError
from evalreport.core.files import write_atomically
from evalreport.scaffold.command import propose_config


def init_command(data: str, target: str | None, output: Path | None) -> None:
    """Propose a config. It is UTF-8 in any locale, since it is bound for a file."""
    if output is None:
        click.echo(propose_config(data, target, Path()).encode(), nl=False)
        return
    content = propose_config(data, target, output.parent).encode()
    if os.path.lexists(output):
        raise InputError(f"{output}: this file exists, and init never replaces one. Give -o another name.")
    write_atomically(output, content)
    say(f"Wrote {output}. Read it over, then: evalreport run {shlex.quote(output.as_posix())}")
