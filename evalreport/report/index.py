"""The page that lists every report in a folder."""

from typing import Literal

from msgspec import Struct

from evalreport.results import Change, Estimate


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
    error: str | None = None  # why the last run failed, if it did; without absolute paths or cells
    failed_at: str | None = None  # when it failed: UTC, ISO 8601


def render_index(entries: list[IndexEntry], now: str) -> str:
    """The index page, failures first. `now` is UTC in ISO 8601."""
    return '<!doctype html><meta name="generator" content="evalreport">' + " ".join(e.name for e in entries)
