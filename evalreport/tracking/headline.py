"""A run in brief, as the terminal, the index and the Markdown summary give it."""

from evalreport.core import display
from evalreport.results.envelope import Run
from evalreport.results.estimates import MetricRow
from evalreport.results.tracking import Change

_VERDICTS = {"better": "better", "worse": "worse", "noise": "could be noise", "changed": "not tested"}


def headline(run: Run) -> MetricRow:
    """The best model's value of the leading metric."""
    return run.overall(run.leaderboard[0], run.listed[0])


def headline_change(run: Run) -> Change | None:
    """How the headline moved since the last run."""
    changes = run.history.changes if run.history else []
    return next((it for it in changes if (it.model, it.metric) == (run.leaderboard[0], run.listed[0])), None)


def describe_change(change: Change) -> str:
    """Such as "+0.012 (could be noise)"."""
    if change.verdict == "same":
        return "no change"
    return f"{display.signed(change.difference)} ({_VERDICTS[change.verdict]}{', on the same rows' * change.same_rows})"


def longer_changes(run: Run) -> list[str]:
    """A sentence for each change since the reference or over the trend that is worth telling."""
    return [
        f"{display.shorten(change.model)} since {since} ({display.day(change.since or run.created)}): "
        f"{change.metric}, {describe_change(change)}."
        for since, change in (run.history.longer_view(run.leaderboard[0], run.listed[0]) if run.history else [])
    ]


def gate_tally(run: Run) -> str:
    """Such as "2 gates passed, 1 compared nothing", for a run that failed none."""
    idle = sum(not gate.compared for gate in run.gates)
    if not (passed := len(run.gates) - idle):
        return f"{display.plural(idle, 'gate')} compared nothing"
    return f"{display.plural(passed, 'gate')} passed" + (f", {idle:,} compared nothing" if idle else "")
