"""From a file to the config that the task of its target proposes."""

import os
from pathlib import Path

from evalreport.columns.kinds.inference import Columns
from evalreport.core.errors import DataError, InputError
from evalreport.core.spelling import fold, natural_order, quoted, quoted_list
from evalreport.protocols.task import tasks
from evalreport.scaffold.proposal import dataset_options
from evalreport.scaffold.survey import likely_targets
from evalreport.sources.formats.catalogue import read_file
from evalreport.sources.request import column_problem
from evalreport.sources.table import Request


def propose_config(path: Path, target: str | None, folder: Path) -> str:
    """YAML that runs from `folder`, with comments that say what was guessed."""
    named = frozenset([fold(target)] if target is not None else [])
    options = dataset_options(target or "")
    table = read_file(path, Request(options, named, named), if_absent="Check its name and folder.")
    if not table.size:
        raise DataError(f"{path}: the table has no rows.")
    if target is None:
        raise InputError(_ask_for_target(Columns(table, options)))
    if problem := column_problem(table, target):
        raise InputError(problem)
    proposals = (
        task.propose(table, table.name(target), _relative(path, folder)) for task in reversed(tasks().values())
    )
    return "\n".join(next(filter(None, proposals))) + "\n"  # the default task is asked last, and never declines


def _ask_for_target(columns: Columns) -> str:
    likely = list(likely_targets(columns).items())[:8]
    ask = f"{columns.table.source}: say which column holds the true class, with --target."
    if not likely:
        return f"{ask} None has few enough values to look like one: {quoted_list(columns.table.header.names, 20)}."
    lines = [f"  --target {quoted(name, 200)}  ({quoted_list(natural_order(values), 4)})" for name, values in likely]
    return "\n".join([f"{ask} The likeliest:", *lines])


def _relative(path: Path, folder: Path) -> str:
    try:
        return Path(os.path.relpath(path.absolute().parent.resolve() / path.name, folder.resolve())).as_posix()
    except ValueError:  # another drive
        return path.resolve().as_posix()
