"""The values that `max_drop` compares with. Each moves down only by `--accept`, and up only on a sure gain."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property

from msgspec.structs import replace

from evalreport.results.envelope import Results, Run
from evalreport.results.estimates import BASELINE, MetricInfo, MetricRow, Slice
from evalreport.results.tracking import ReferenceValues
from evalreport.stats.newcombe import difference_bounds

SURE_GAIN = 3.09 / 1.96  # times the 95% noise: luck gives such a gain in one run of a thousand
MOST_IDLE = 2000  # values that are kept for models, metrics and slices that a run lacks

RowKey = tuple[str, str, str | None, Slice | None]  # the metric's title, the model, the class and the slice


def key_of(row: MetricRow, title: str) -> RowKey:
    """A metric goes by its title, however a config spells it."""
    return title if row.label is None else title.removeprefix("macro "), row.model, row.label, row.slice


def own_values(run: Run, rows: list[MetricRow] | None = None) -> ReferenceValues:
    """Some of a run's metric rows, or all."""
    rows = [row for row in run.metrics if row.model != BASELINE] if rows is None else rows
    titles = {row.metric: run.metric_info[row.metric].title for row in rows if row.metric in run.metric_info}
    return ReferenceValues(created=run.created, rows=run.rows_digest, titles=titles, metrics=rows)


def _indexed(parts: list[ReferenceValues]) -> dict[RowKey, tuple[MetricRow, ReferenceValues]]:
    return {key_of(row, part.titles.get(row.metric, row.metric)): (row, part) for part in parts for row in part.metrics}


@dataclass
class Earlier:
    """An earlier run's values, to look up by this run's rows. With `carried`, those that it held as the reference."""

    results: Results
    run: Run
    carried: bool = False

    @cached_property
    def _own(self) -> dict[RowKey, tuple[MetricRow, ReferenceValues]]:
        return _indexed([own_values(self.run)])

    @cached_property
    def _values(self) -> dict[RowKey, tuple[MetricRow, ReferenceValues]]:
        return self._own | _indexed(self.run.reference) if self.carried else self._own

    @cached_property
    def counterparts(self) -> dict[str, str]:
        """For each model: its namesake, else a departed model that scored the very same, else the best."""
        known, mine = {model for _, model, _, _ in self._values}, list(overall_rows(self.results))

        def is_twin(model: str, other: str) -> bool:
            pairs = [(row, self._own.get(self._key(row, other))) for row in mine if row.model == model]
            shared = [row.value == found[0].value for row, found in pairs if found and row.value is not None]
            return bool(shared) and all(shared)

        past = self.run.leaderboard
        gone = [model for model in past if model not in self.results.leaderboard]
        return {
            model: model if model in known else next((other for other in gone if is_twin(model, other)), past[0])
            for model in self.results.leaderboard
        }

    def find(self, row: MetricRow) -> tuple[MetricRow, ReferenceValues] | None:
        """The earlier value of one of this run's rows, and the run that it is from."""
        return self._values.get(self._key(row, self.counterparts[row.model]))

    def _key(self, row: MetricRow, model: str) -> RowKey:
        return key_of(replace(row, model=model), self.results.metric_info[row.metric].title)


@dataclass(frozen=True)
class Past:
    """What the gates need to know of the runs on file. A run with no history has the defaults."""

    reference: Run | None = None  # the last run that passed `max_drop` or was accepted
    lost: str | None = None  # a clause on why that run cannot be had, although there may have been one
    passed: list[Run] = field(default_factory=list)  # the latest runs that failed no gate, oldest first
    hint: str = ""  # a sentence on where a history under another name may be


def overall_rows(results: Run) -> Iterator[MetricRow]:
    """The listed metrics of the user's models, over all rows."""
    return (row for row in results.metrics if row.model != BASELINE and row.label is None and row.slice is None)


def is_beyond_noise(info: MetricInfo, better: MetricRow, worse: MetricRow, times: float = 1.0) -> bool | None:
    """Whether two estimates on separate rows differ by more than their noise (Newcombe). None without intervals."""
    if better.value is None or worse.value is None or (bounds := difference_bounds(better, worse)) is None:
        return None
    difference = better.value - worse.value
    noise = difference - bounds[0] if difference > 0 else bounds[1] - difference  # on the side towards 0
    return bool(info.merit(better.value) - info.merit(worse.value) > times * noise)


def advanced(results: Results, earlier: Earlier | None) -> list[ReferenceValues]:
    """The reference after a run that passed: its overall and gated values, each the old one unless it has surely risen.

    Even on the same rows a gain must beat the noise of those rows, or retraining would ratchet up to its luckiest seed.
    """
    gated = {(gate.metric, gate.model, gate.label, gate.slice) for gate in results.gates if gate.rule == "max_drop"}
    rows = [*overall_rows(results)]
    rows += [
        it for it in results.metrics if (it.label or it.slice) and (it.metric, it.model, it.label, it.slice) in gated
    ]
    now = own_values(results, rows)
    held: dict[RowKey, tuple[MetricRow, ReferenceValues]] = {}
    for key, (row, _) in _indexed([now]).items():
        old, part = (earlier.find(row) if earlier else None) or (row, now)
        has_risen = row.value is not None and is_beyond_noise(results.metric_info[row.metric], row, old, SURE_GAIN)
        held[key] = (row, now) if old.value is None or has_risen else (replace(old, model=row.model), part)
    idle = [item for item in _indexed(earlier.run.reference if earlier else []).items() if item[0] not in held]
    parts: dict[int, ReferenceValues] = {}
    for row, part in [*held.values(), *(found for _, found in idle[:MOST_IDLE])]:
        kept = parts.setdefault(id(part), replace(part, titles={}, metrics=[]))
        kept.metrics.append(row)
        kept.titles[row.metric] = part.titles[row.metric]
    return sorted(parts.values(), key=lambda part: part.created, reverse=True)
