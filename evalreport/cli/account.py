"""What the terminal says of a run."""

import shutil
from collections.abc import Iterator
from pathlib import Path

from evalreport import formats
from evalreport.batch.digest import describe_change, headline, headline_change, overall
from evalreport.cli.terminal import aligned, say
from evalreport.results import BASELINE, DataInfo, Results

MOST_GATES = 20
LONGEST_NAME = 30
_COLOURS = {"critical": "red", "warning": "yellow", "note": None}


def data_notes(info: DataInfo) -> Iterator[str]:
    """Whatever was assumed or left out in reading the data."""
    yield from info.notes
    yield from (f"Left out {formats.plural(rows, 'row')}: {reason}." for reason, rows in info.dropped.items() if rows)
    for reason in dict.fromkeys(column.left_out for column in info.columns if column.left_out):
        names = [formats.shorten(column.name) for column in info.columns if column.left_out == reason]
        yield f"Left out {formats.plural(len(names), 'column')} ({reason}): {formats.listing(names)}."


def tell_in_full(results: Results, page: Path) -> None:
    """The only report of a command: its table, what to know about it, and its path."""
    say(results.title, bold=True)
    say(f"Scored on {results.split.description}, with 95% intervals.")
    say()
    for line in _table(results):
        say(f"  {line}")
    say()
    _tell_remarks(results, "")
    if change := headline_change(results):
        say(f"Since the last run: {change.metric}, {describe_change(change)}.")
    _tell_overtaken(results, "")
    if results.gates and results.passed:
        say(f"{formats.plural(len(results.gates), 'gate')} passed.", fg="green")
    tell_failed_gates(results)
    say(f"Report: {page}")


def tell_in_brief(results: Results, page: Path) -> None:
    """One report of a batch."""
    best, change = headline(results), headline_change(results)
    figure = f"{formats.shorten(best.model)} {best.metric} {formats.with_span(best.value, best)}"
    say(f"{page}: {figure}{f', {describe_change(change)}' if change else ''}")
    _tell_remarks(results, "  ")
    _tell_overtaken(results, "  ")
    tell_failed_gates(results)


def tell_failed_gates(results: Results) -> None:
    """These are errors, which `--quiet` keeps."""
    failed = [gate for gate in results.gates if not gate.passed]
    for gate in failed[:MOST_GATES]:
        say(f"{results.name}: gate on {gate.metric} failed. {gate.message}", err=True, fg="red")
    if len(failed) > MOST_GATES:
        say(f"{results.name}: the report lists {len(failed) - MOST_GATES:,} more failed gates.", err=True, fg="red")


def _tell_remarks(results: Results, indent: str) -> None:
    for note in [*data_notes(results.data), *(results.history.notes if results.history else [])]:
        say(f"{indent}{note}")
    for finding in results.findings:
        say(f"{indent}{finding.severity.capitalize()}: {finding.message}", fg=_COLOURS[finding.severity])
    if results.accepted:
        say(f"{indent}Accepted: max_drop gates now compare with this run.")


def _tell_overtaken(results: Results, indent: str) -> None:
    """A model that got worse may no longer be the best, and then the headline does not show it."""
    for change in results.history.changes if results.history else []:
        if change.verdict == "worse" and change.metric == results.listed[0] and change.model != results.leaderboard[0]:
            words = f"{formats.shorten(change.model)} since the last run: {change.metric}, {describe_change(change)}."
            say(f"{indent}{words}", fg="yellow")


def _table(results: Results) -> list[str]:
    """A line for each metric, and a column for as many of the best models as fit."""
    width = shutil.get_terminal_size((120, 0)).columns
    for shown in range(len(results.leaderboard), 0, -1):
        models = results.leaderboard[:shown]
        rows = [["", *(formats.shorten(model, LONGEST_NAME) for model in models), BASELINE]]
        for metric in results.listed:
            figures = [formats.with_span(row.value, row) for row in (overall(results, it, metric) for it in models)]
            baseline = formats.number(overall(results, BASELINE, metric).value)
            rows.append([formats.shorten(metric, LONGEST_NAME), *figures, baseline])
        if max(map(len, lines := aligned(rows))) + 2 <= width:
            break
    others = [formats.shorten(model, LONGEST_NAME) for model in results.leaderboard[shown:]]
    return lines + ([f"Also in the report: {formats.listing(others)}."] if others else [])
