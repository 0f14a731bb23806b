"""A batch as Markdown, for a pull request or a CI job's summary."""

import html
import re
from collections.abc import Iterator, Sequence

from evalreport.core import display
from evalreport.tracking.headline import describe_change, gate_tally, headline, headline_change, longer_changes
from evalreport.tracking.outcome import GATE_FAILED, Outcome
from evalreport.tracking.output.replacing import SUMMARY_MARK

MOST_GATES = 20  # of one report; comments on pull requests have a size limit

# What starts markup, a formula, an emoji or a bare link. An underscore within a word starts nothing.
_MARKUP = re.compile(r"[\\`*\[\]|#~$!]|(?<![^\W_])_|_(?![^\W_])|:(?=\S)|(?<=www)\.", re.IGNORECASE)
_WORD_JOINER = "\u2060"


def markdown(outcomes: Sequence[Outcome]) -> bytes:
    """The file for `--markdown`, failures first."""
    outcomes = sorted(outcomes, key=lambda outcome: outcome.status or GATE_FAILED + 1)
    failed = sum(outcome.status != 0 for outcome in outcomes)
    lines = [
        SUMMARY_MARK,
        f"## Evaluation: {display.plural(len(outcomes), 'report')}, {failed or 'none'} failed",
        "",
        "| Report | Status | Best model | Metric | Value (95% interval) | Since the last run |",
        "|---|---|---|---|--:|--:|",
        *(f"| {' | '.join(_row(outcome))} |" for outcome in outcomes),
    ]
    for outcome in outcomes:
        if concerns := [f"- {concern}" for concern in _concerns(outcome)]:
            lines += ["", f"### {_name(outcome)}", "", *concerns]
    return "\n".join([*lines, ""]).encode(errors="backslashreplace")


def escape(text: str) -> str:
    """Users' text, so that it shows as it is, on one line, and mentions nobody."""
    text = _MARKUP.sub(r"\\\g<0>", " ".join(display.legible(text).split()))
    return html.escape(text, quote=False).replace("@", f"@{_WORD_JOINER}")


def _name(outcome: Outcome) -> str:
    return escape(outcome.name or outcome.config.name)


def _row(outcome: Outcome) -> list[str]:
    if (results := outcome.results) is None:
        return [_name(outcome), "**Run failed**", "", "", "", ""]
    status = "**Gate failed**" if not results.passed else "Passed" if results.gates else "No gates"
    if results.passed and not all(gate.compared for gate in results.gates):
        status = gate_tally(results)
    best, change = headline(results), headline_change(results)
    figures = [best.model, best.metric, display.with_span(best.value, best), describe_change(change) if change else ""]
    return [_name(outcome), status, *map(escape, figures)]


def _concerns(outcome: Outcome) -> Iterator[str]:
    if outcome.failure:
        yield f"{outcome.failure.cause} The log has the details."  # which may quote a cell
    if results := outcome.results:
        for status in ("failed", "not compared"):
            gates = [gate for gate in results.gates if gate.status == status]
            yield from (f"**Gate {status}.** {escape(gate.message)}" for gate in gates[:MOST_GATES])
            if len(gates) > MOST_GATES:
                yield f"The report lists {display.plural(len(gates) - MOST_GATES, 'more such gate')}."
        serious = [finding for finding in results.findings if finding.severity != "note"]
        yield from (f"**{finding.heading}.** {escape(finding.message)}" for finding in serious)
        yield from (f"**History.** {escape(sentence)}" for sentence in longer_changes(results))
        yield from (f"**History.** {escape(note)}" for note in (results.history.notes if results.history else []))
