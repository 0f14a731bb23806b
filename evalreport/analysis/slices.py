"""The listed metrics within each value of the slicing columns."""

import math
from contextlib import suppress
from dataclasses import replace

import numpy as np

from evalreport.analysis.differences import difference_bounds
from evalreport.analysis.scores import metric_row
from evalreport.analysis.slice_values import slice_values
from evalreport.analysis.study import Study
from evalreport.metrics import Metric, Scored, Undefined, estimate, find_metric
from evalreport.metrics.distributions import holm, two_sided_p
from evalreport.metrics.intervals import Spread
from evalreport.metrics.measure import exact_value, spread
from evalreport.metrics.scored import rows_by_code
from evalreport.results import CONFIDENCE, Estimate, MetricRow, Slice, SliceGap, SliceValue, Slicing

GAP_METRICS = ["selection_rate", "false_positive_rate", "false_negative_rate"]
SMALLEST_GAP = 0.02  # with enough rows every slice differs a little; weak takes this, or half as many errors again


def slices(study: Study) -> tuple[list[Slicing], list[MetricRow]]:
    """Each column with its values, and their rows of the table of metrics."""
    slicer = _Slicer(study)
    slicings = [slicer.slice_by(column) for column in study.dataset.slices]
    for (value, model, _), adjusted in zip(slicer.tests, holm([p for *_, p in slicer.tests]), strict=True):
        if adjusted < 1 - CONFIDENCE:
            value.weak.append(model)
    return slicings, slicer.rows


class _Slicer:
    """A slice is too small to rank fold by fold, so its folds are pooled, as are those of the whole it is held to."""

    def __init__(self, study: Study) -> None:
        self.study, self.sample = study, study.predictions.sample
        self.rows: list[MetricRow] = []
        self.tests: list[tuple[SliceValue, str, float]] = []
        self.overall: dict[str, float] = {}
        for model, scored in study.contestants.items() if study.dataset.slices else ():
            pooled = scored if self.sample.fold is None else Scored(self.sample, scored.output, is_refitted=False)
            with suppress(Undefined):
                self.overall[model] = float(exact_value(study.leading, pooled))

    def slice_by(self, column: str) -> Slicing:
        values, note = slice_values(self.study.evaluated(self.study.dataset.slices[column]), self.sample.repeats)
        slicing = Slicing(column=column, values=[], note=note)
        parts: dict[str, dict[str, Scored]] = {model: {} for model in self.study.contestants}
        for name, rows in zip(values.names, rows_by_code(values.codes, len(values.names)), strict=True):
            sample = self.sample.take(rows)
            if sample.group is not None and np.ptp(sample.group) == 0:  # the slice is about that group alone
                sample = replace(sample, group=None)
            value = SliceValue(value=name, rows=sample.size)
            if sample.positive is not None:
                value.prevalence = float(np.average(sample.truth == sample.positive, weights=sample.weight))
            slicing.values.append(value)
            for model, whole in self.study.contestants.items():
                part = parts[model][name] = Scored(sample, whole.output.take(rows))
                self.rows += [
                    metric_row(model, metric, part, part=Slice(column, name)) for metric in self.study.metrics
                ]
        for model in self.overall:
            p_values = self._p_values(parts[model], self.overall[model])
            self.tests += [(value, model, p_values[value.value]) for value in slicing.values if value.value in p_values]
        if self.sample.positive is not None:
            gaps = (_gap(model, metric, parts[model]) for model in parts for metric in GAP_METRICS)
            slicing.gaps = [gap for gap in gaps if gap is not None]
        return slicing

    def _p_values(self, parts: dict[str, Scored], overall: float) -> dict[str, float]:
        """Of each value's shortfall, one-sided.

        A value is held to the mean of the others, and not to the whole: if the column itself helps to predict, the
        ranking is worse within every one of its values than overall.
        """
        info = self.study.leading.info(self.sample.n_classes)
        spreads = _spreads(self.study.leading, parts)
        rows = np.array([parts[name].size for name in spreads], dtype=float)
        values, variances = (
            np.array([[own.value, own.variance_at(own.value)] for own in spreads.values()]).reshape(-1, 2).T
        )
        p_values = {}
        for place, (name, own) in enumerate(spreads.items() if len(spreads) > 1 else ()):
            shares = np.where(np.arange(len(rows)) == place, 0, rows) / (rows.sum() - rows[place])
            others = float(shares @ values)
            shortfall = info.merit(others) - info.merit(own.value)
            least = SMALLEST_GAP if info.ideal is None else min(SMALLEST_GAP, abs(info.ideal - others) / 2)
            # A small slice is skewed, so the larger of its variances at the two values is taken.
            variance = max(own.variance_at(others), variances[place]) + shares**2 @ variances
            is_short = shortfall > max(least, abs(own.bias)) and info.merit(own.value) < info.merit(overall)
            statistic = (shortfall - abs(own.bias)) / math.sqrt(variance) if is_short and variance > 0 else 0.0
            p_values[name] = two_sided_p(statistic, own.freedom) / 2
        return p_values


def _spreads(metric: Metric, parts: dict[str, Scored]) -> dict[str, Spread]:
    """Of the values for which the metric is defined."""
    spreads = {}
    for name, part in parts.items():
        with suppress(Undefined):
            spreads[name] = spread(metric, part)
    return spreads


def _gap(model: str, name: str, parts: dict[str, Scored]) -> SliceGap | None:
    metric = find_metric(name)
    spreads = _spreads(metric, parts)
    if len(spreads) < 2:
        return None
    lowest, *_, highest = sorted(spreads, key=lambda value: spreads[value].value)
    confidence = 1 - (1 - CONFIDENCE) / math.comb(len(spreads), 2)
    low, high = difference_bounds(
        *((spreads[end].value, *spreads[end].bounds(confidence)) for end in (highest, lowest))
    )
    gap = Estimate(
        value=float(spreads[highest].value - spreads[lowest].value),
        low=float(low),
        high=float(high),
        method="newcombe",
        n=parts[highest].size + parts[lowest].size,
    )
    rates = {value: estimate(metric, part) for value, part in parts.items()}
    return SliceGap(model=model, metric=name, highest=highest, lowest=lowest, rates=rates, gap=gap)
