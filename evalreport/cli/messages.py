"""What the terminal says of a run."""

import shutil
from collections.abc import Iterator
from pathlib import Path

from evalreport.cli.terminal import aligned, say
from evalreport.core import display
from evalreport.results.envelope import Results
from evalreport.results.estimates import BASELINE
from evalreport.results.inputs import DataInfo
from evalreport.results.tracking import GateResult
from evalreport.tracking.headline import describe_change, gate_tally, headline, headline_change, longer_changes

MOST_GATES = 20
LONGEST_NAME = 30
_COLOURS = {"critical": "red", "warning": "yellow", "note": None}


def data_notes(info: DataInfo) -> Iterator[str]:
    """Whatever was assumed or left out in reading the data."""
    yield from info.notes
    yield from [info.join.sentence] if info.join else []
    yield from info.found_notes
    yield from (f"Left out {display.plural(rows, 'row')}: {reason}." for reason, rows in info.dropped.items() if rows)
    for reason in dict.fromkeys(column.left_out for column in info.columns if column.left_out):
        names = [display.shorten(column.name) for column in info.columns if column.left_out == reason]
        yield f"Left out {display.plural(len(names), 'column')} ({reason}): {display.listing(names)}."


def tell_in_full(results: Results, page: Path) -> None:
    """The only report of a command: its table, what to know about it, and its path."""
    say(results.title, bold=True)
    say(f"Scored on {results.split.description}, with 95% intervals.")
    say()
    for line in _table(results):
        say(f"  {line}")
    say()
    if results.leaderboard[1:]:
        ahead = f"{display.shorten(results.winner)} is" if results.winner else "No model is"
        say(f"{ahead} shown to beat every other on {results.listed[0]}.")
    for row in (row for row in results.metrics if row.metric in results.disparities and row.slice):
        across = f"{display.shorten(row.model)}: {row.metric} across {row.slice and display.shorten(row.slice.column)}"
        say(f"{across} is {display.with_span(row.value, row)}.")
    _tell_remarks(results, "")
    if change := headline_change(results):
        say(f"Since the last run: {change.metric}, {describe_change(change)}.")
    _tell_overtaken(results, "")
    if results.gates and results.passed:
        say(f"{gate_tally(results)}.", fg="green" if all(gate.compared for gate in results.gates) else "yellow")
    _tell_gates(results, [gate for gate in results.gates if gate.status != "passed"])
    say(f"Report: {page}")


def tell_in_brief(results: Results, page: Path) -> None:
    """One report of a batch."""
    best, change = headline(results), headline_change(results)
    figure = f"{display.shorten(best.model)} {best.metric} {display.with_span(best.value, best)}"
    say(f"{page}: {figure}{f', {describe_change(change)}' if change else ''}")
    _tell_remarks(results, "  ")
    _tell_overtaken(results, "  ")
    _tell_gates(results, [gate for gate in results.gates if gate.status != "passed"])


def tell_quietly(results: Results) -> None:
    """What `--quiet` keeps. A new value of a slice compares nothing, but is no news while its gate compares others."""
    told = " ".join(gate.message for gate in results.gates if not gate.passed)
    for finding in results.findings:
        if finding.severity == "critical" and not finding.ignored and finding.message not in told:
            say(f"{results.name}: critical finding. {finding.message}", err=True, fg="red")
    working = {(gate.metric, gate.rule, gate.slice and gate.slice.column) for gate in results.gates if gate.compared}

    def is_idle(gate: GateResult) -> bool:
        return not results.accepted and (gate.metric, gate.rule, gate.slice and gate.slice.column) not in working

    _tell_gates(results, [gate for gate in results.gates if not gate.passed or is_idle(gate)])


def _tell_gates(results: Results, gates: list[GateResult]) -> None:
    for gate in sorted(gates, key=lambda gate: gate.passed)[:MOST_GATES]:
        verdict, colour = ("compared nothing", "yellow") if gate.passed else ("failed", "red")
        say(f"{results.name}: gate on {gate.metric} {verdict}. {gate.message}", err=not gate.passed, fg=colour)
    if len(gates) > MOST_GATES:
        say(f"{results.name}: the report lists {len(gates) - MOST_GATES:,} more.", err=not results.passed)


def _tell_remarks(results: Results, indent: str) -> None:
    for note in [*data_notes(results.data), *(results.history.notes if results.history else [])]:
        say(f"{indent}{note}")
    for finding in results.findings:
        say(f"{indent}{finding.heading}: {finding.message}", fg=None if finding.ignored else _COLOURS[finding.severity])
    if results.accepted:
        say(f"{indent}Accepted: max_drop gates now compare with this run.")


def _tell_overtaken(results: Results, indent: str) -> None:
    """A model that got worse may no longer be the best, and then the headline does not show it."""
    for change in results.history.changes if results.history else []:
        if change.verdict == "worse" and change.metric == results.listed[0] and change.model != results.leaderboard[0]:
            words = f"{display.shorten(change.model)} since the last run: {change.metric}, {describe_change(change)}."
            say(f"{indent}{words}", fg="yellow")
    for sentence in longer_changes(results):
        say(f"{indent}{sentence}")


def _table(results: Results) -> list[str]:
    """A line for each metric, and a column for as many of the best models as fit."""
    width = shutil.get_terminal_size((120, 0)).columns
    for shown in range(len(results.leaderboard), 0, -1):
        models = results.leaderboard[:shown]
        rows = [["", *(display.shorten(model, LONGEST_NAME) for model in models), BASELINE]]
        for metric in results.listed:
            figures = [display.with_span(row.value, row) for row in (results.overall(it, metric) for it in models)]
            baseline = display.number((row := results.overall(BASELINE, metric)).value, row)
            rows.append([display.shorten(metric, LONGEST_NAME), *figures, baseline])
        if max(map(len, lines := aligned(rows))) + 2 <= width:
            break
    others = [display.shorten(model, LONGEST_NAME) for model in results.leaderboard[shown:]]
    return lines + ([f"Also in the report: {display.listing(others)}."] if others else [])
