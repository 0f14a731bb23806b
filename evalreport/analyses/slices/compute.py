"""The listed metrics within each value of the slicing columns, and what stands out among them."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from evalreport.analyses.context import Context, metric_row
from evalreport.analyses.slices import gaps
from evalreport.analyses.slices.risks import Risks
from evalreport.analyses.slices.subgroups import Subgroups
from evalreport.analyses.slices.weakness import Weakness, skill_within
from evalreport.core.rows import Rows, rows_by_code
from evalreport.dataset.partitions import FEWEST_ROWS
from evalreport.results.estimates import CONFIDENCE, MetricRow, Slice
from evalreport.results.slices import SliceValue, Slicing
from evalreport.stats.distributions import holm
from evalreport.stats.scored import Scored

TOO_FEW = f"There are fewer than {FEWEST_ROWS} rows."


def compute(context: Context) -> None:
    results, slicer = context.results, Slicer(context)
    results.metrics += slicer.rows
    results.slices, results.disparities = slicer.slicings, list(context.disparities)
    results.bins = {name: levels.edges for name, levels in context.levels.items() if levels.edges is not None}


@dataclass
class Slicer:
    """Each slicing with its values, and their rows of the table of metrics.

    A slice is too small to rank fold by fold, so its folds are pooled, as are those of the whole that it is held to.
    """

    context: Context
    slicings: list[Slicing] = field(default_factory=list)
    rows: list[MetricRow] = field(default_factory=list)

    def __post_init__(self) -> None:
        context = self.context
        self._weakness = {
            model: Weakness(
                context.task, context.leading, _pooled(context.scored[model]), context.predictions.models[model]
            )
            for model in (context.contestants if context.config.slices else ())
        }
        self._tests: list[tuple[SliceValue, str, float]] = []
        self.slicings = [self._slice_by(name) for name in context.config.slicings]
        for (value, model, _), adjusted in zip(self._tests, holm([p for *_, p in self._tests]), strict=True):
            if adjusted < 1 - CONFIDENCE:
                value.weak.append(model)

    def _slice_by(self, name: str) -> Slicing:
        context, columns = self.context, self.context.config.slicings[name]
        cut = context.partitions[name]
        dated = any(context.levels[column].dated for column in columns)
        slicing = Slicing(column=name, values=[], note=cut.note, dated=dated)
        scored: dict[str, dict[str, Scored]] = {model: {} for model in context.contestants}
        for label, kind, rows in zip(cut.names, cut.kinds, rows_by_code(cut.codes, len(cut.names)), strict=True):
            sample, where = within(context.predictions.sample.take(rows)), Slice(name, label)
            slicing.values.append(value := SliceValue(value=label, kind=kind, rows=sample.size))
            for model, whole in context.contestants.items():
                if sample.size < FEWEST_ROWS:
                    self.rows += [
                        MetricRow(model=model, metric=metric.name, slice=where, n=sample.size, reason=TOO_FEW)
                        for metric in context.metrics
                    ]
                    continue
                own = scored[model][label] = whole.of(sample, whole.output.take(rows))
                if context.task.positive is not None:
                    value.prevalence = float(np.average(own.is_positive, weights=sample.weight))
                self.rows += [metric_row(model, metric, own, where=where) for metric in context.metrics]
        is_by_target = context.dataset.info.target.casefold() in map(str.casefold, columns)
        for model in context.contestants:
            subgroups = Subgroups(context.task, model, scored[model], cut)
            self.rows += [gaps.disparity_row(subgroups, name, *each) for each in context.disparities.items()]
            p_values = self._weakness[model].p_values(subgroups, risks := Risks(subgroups))
            self._tests += [
                (value, model, p_values[value.value]) for value in slicing.values if value.value in p_values
            ]
            if "confusion" in context.task.provides:
                slicing.gaps += gaps.widest_gaps(subgroups)
                slicing.large_gaps += (
                    [] if is_by_target else gaps.large_gaps(subgroups, risks, len(context.config.slicings))
                )
            if "ranking" in context.task.provides and (skill := skill_within(subgroups, self._weakness[model].whole)):
                slicing.no_skill[model] = skill
        return slicing


def _pooled(scored: Scored) -> Any:
    """A model's answers with its folds ranked together."""
    return scored if scored.sample.fold is None else scored.of(scored.sample, scored.output, is_refitted=False)


def within(sample: Rows) -> Rows:
    """A slice's rows. One that lies within a single group is about that group alone, and is judged on its rows."""
    return replace(sample, group=None) if sample.group is not None and np.ptp(sample.group) == 0 else sample
