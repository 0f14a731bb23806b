"""A run in brief, as the terminal, the index and the Markdown summary give it."""

from evalreport import formats
from evalreport.analysis.history import Run
from evalreport.results import Change, MetricRow

_VERDICTS = {"better": "better", "worse": "worse", "noise": "could be noise"}


def overall(run: Run, model: str, metric: str) -> MetricRow:
    """A model's value of a metric over all rows."""
    rows = (row for row in run.metrics if (row.model, row.metric, row.label, row.slice) == (model, metric, None, None))
    return next(rows, MetricRow(model=model, metric=metric))


def headline(run: Run) -> MetricRow:
    """The best model's value of the leading metric."""
    return overall(run, run.leaderboard[0], run.listed[0])


def headline_change(run: Run) -> Change | None:
    """How the headline moved since the last run."""
    changes = run.history.changes if run.history else []
    return next((it for it in changes if (it.model, it.metric) == (run.leaderboard[0], run.listed[0])), None)


def describe_change(change: Change) -> str:
    """Such as "+0.012 (could be noise)"."""
    if change.verdict == "same":
        return "no change"
    return f"{formats.signed(change.difference)} ({_VERDICTS[change.verdict]})"
