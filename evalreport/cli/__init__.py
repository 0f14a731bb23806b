"""The `evalreport` command. Each subcommand imports what it needs as it runs, so that `--help` is instant."""

import atexit
import gc
import io
import os
import sys
from collections.abc import Sequence
from contextlib import suppress
from typing import NoReturn

import click

from evalreport.cli.commands import commands
from evalreport.cli.interrupts import INTERRUPTED, Interrupted, stop_on_signals
from evalreport.workers import BLAS_VARIABLES, COLLECT_AFTER


def main() -> NoReturn:
    """Run the command line, as the only business of this process."""
    gc.set_threshold(COLLECT_AFTER)
    os.environ.update(dict.fromkeys(BLAS_VARIABLES, "1"))  # a threaded sum is rounded by the number of threads
    os.environ.setdefault("OMP_WAIT_POLICY", "passive")  # threads that spin are slow on a busy machine
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    status = 1
    atexit.register(lambda: _leave(status))  # registered first, so it runs after the libraries' own handlers
    stop_on_signals()
    status = invoke(sys.argv[1:])
    sys.exit(status)


def invoke(arguments: Sequence[str]) -> int:
    """Run a command, and give its exit status. No exception gets past."""
    try:
        return int(commands.main(arguments, prog_name="evalreport", standalone_mode=False) or 0)
    except click.ClickException as error:
        error.show()
        return error.exit_code
    except (click.Abort, Interrupted):
        click.echo("Interrupted. Every file is either as it was or complete.", err=True)
        return INTERRUPTED
    except Exception as error:
        from evalreport.cli.terminal import complain
        from evalreport.tracking.outcome import Failure

        failure = Failure.of(error)
        complain(failure.message)
        return failure.status


def _leave(status: int) -> None:
    """End without taking the interpreter apart, which is slow once scikit-learn and pandas are loaded."""
    for stream in (sys.stdout, sys.stderr):
        with suppress(OSError, ValueError, AttributeError):
            stream.flush()
    os._exit(status)
