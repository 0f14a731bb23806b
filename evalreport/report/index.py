"""The page that lists every report in a folder."""

from datetime import datetime
from typing import Literal

from msgspec import Struct

from evalreport.core.display import plural
from evalreport.results.estimates import Estimate
from evalreport.results.tracking import Change

_WIDTH, _HEIGHT, _MARGIN = 100, 32, 3  # of a sparkline


class IndexEntry(Struct, kw_only=True):
    """A report's row in the index. All but `name` may be missing, for a config that has never run to its end."""

    name: str  # the row links to NAME.html, if `created` is set
    title: str | None = None
    created: str | None = None  # of the page on file: UTC, ISO 8601
    model: str | None = None  # the best model
    metric: str | None = None  # the leading metric's title, such as "ROC AUC"
    estimate: Estimate | None = None
    change: Change | None = None  # of that model and metric, since the run before
    trend: list[float | None] = []  # its values in recent runs, oldest first
    gates: Literal["passed", "failed"] | None = None  # None without gates
    failed_gates: list[str] = []  # the message of each
    idle_gates: str | None = None  # the tally, if none failed but some compared nothing
    longer: tuple[str, Change] | None = None  # since the reference or the start of the trend, and which
    error: str | None = None  # why the last run failed, if it did; without absolute paths or cells
    failed_at: str | None = None  # when it failed: UTC, ISO 8601

    @property
    def failing(self) -> bool:
        """Whether its last run, or a gate, failed."""
        return self.error is not None or self.gates == "failed"


def render_index(entries: list[IndexEntry], now: str) -> str:
    """The index page, failures first. `now` is UTC in ISO 8601."""
    from evalreport.report.templating import builtin_environment  # Jinja is slow to import

    ordered = sorted(entries, key=lambda entry: (entry.error is None, not entry.failing, entry.name.casefold()))
    rows = [(entry, entry.created and _age(entry.created, now), _sparkline(entry)) for entry in ordered]
    failing = sum(entry.failing for entry in entries)
    template = builtin_environment().get_template("index.html.j2")
    return template.render(rows=rows, failing=failing, now=now, width=_WIDTH, height=_HEIGHT, scripts=[])


def _age(created: str, now: str) -> str:
    seconds = (datetime.fromisoformat(now) - datetime.fromisoformat(created)).total_seconds()
    for unit, length in (("day", 86400), ("hour", 3600), ("minute", 60)):
        if seconds >= length:
            return plural(seconds // length, unit)
    return "under a minute"


def _sparkline(entry: IndexEntry) -> list[tuple[float, float]]:
    """The trend in pixels. Its scale is at least as tall as the latest interval, so that noise looks like noise."""
    known = {run: value for run, value in enumerate(entry.trend) if value is not None}
    if len(known) < 2:
        return []
    bounds = (entry.estimate.low, entry.estimate.high) if entry.estimate else ()
    heights = [*known.values(), *(bound for bound in bounds if bound is not None)]
    middle, extent = (max(heights) + min(heights)) / 2, max(heights) - min(heights) or 1
    across = (_WIDTH - 2 * _MARGIN) / (len(entry.trend) - 1)
    up = (_HEIGHT - 2 * _MARGIN) / extent
    return [(round(_MARGIN + run * across, 1), round(_HEIGHT / 2 - (y - middle) * up, 1)) for run, y in known.items()]
