"""Gaps in rates between the values of a slicing. Each interval allows for every pair of values (Bonferroni)."""

import math
from dataclasses import dataclass

import numpy as np

from evalreport.analyses.slices.risks import Risks
from evalreport.analyses.slices.subgroups import Subgroups
from evalreport.core.rows import Floats
from evalreport.results.estimates import CONFIDENCE, Estimate, MetricRow, Slice
from evalreport.results.slices import SliceGap
from evalreport.stats.intervals import Spread
from evalreport.stats.measure import as_estimate, method_for
from evalreport.stats.metric import Disparity, Metric
from evalreport.stats.newcombe import square_and_add

ERROR_RATES = ["false_positive_rate", "false_negative_rate"]
GAP_METRICS = ["selection_rate", *ERROR_RATES]
CALIBRATION = "calibration"
LARGE, LEAST = 0.1, 0.03  # a large gap is ten points, or doubles a rate by at least three


@dataclass(frozen=True)
class _Gaps:
    """Every difference of one value's rate (the row) from another's (the column), with Newcombe's interval."""

    names: list[str]
    rates: Floats  # a row each for the values, their lower bounds and their upper bounds
    value: Floats
    low: Floats
    high: Floats

    @classmethod
    def of(cls, spreads: dict[str, Spread], families: int = 1) -> "_Gaps | None":
        if len(spreads) < 2:
            return None
        confidence = 1 - (1 - CONFIDENCE) / math.comb(len(spreads), 2) / families
        rate, low, high = rates = np.array([(own.value, *own.bounds(confidence)) for own in spreads.values()]).T
        bounds = square_and_add((rate[:, None], low[:, None], high[:, None]), (rate, low, high))
        return cls(list(spreads), rates, rate[:, None] - rate, *bounds)

    def between(
        self, higher: int, lower: int, subgroups: Subgroups, metric: str, rates: dict[str, Estimate]
    ) -> SliceGap:
        highest, lowest = self.names[higher], self.names[lower]
        value, low, high = (float(part[higher, lower]) for part in (self.value, self.low, self.high))
        rows = subgroups.scored[highest].size + subgroups.scored[lowest].size
        gap = Estimate(value=value, low=low, high=high, method="newcombe", n=rows)
        return SliceGap(model=subgroups.model, metric=metric, highest=highest, lowest=lowest, rates=rates, gap=gap)


def _estimates(subgroups: Subgroups, spreads: dict[str, Spread], names: list[str]) -> dict[str, Estimate]:
    scored = subgroups.scored
    return {name: as_estimate(spreads[name], scored[name].size, method_for("wilson", scored[name])) for name in names}


def _is_binary(subgroups: Subgroups) -> bool:
    return all(part.is_binary for part in subgroups.scored.values())


def widest_gaps(subgroups: Subgroups) -> list[SliceGap]:
    """For two classes, between the highest and the lowest of each rate."""
    found = []
    for name in GAP_METRICS if _is_binary(subgroups) else ():
        if gaps := _Gaps.of(spreads := subgroups.spreads(subgroups.task.metric(name))):
            lowest, *_, highest = np.argsort(gaps.rates[0], kind="stable")
            found.append(gaps.between(highest, lowest, subgroups, name, _estimates(subgroups, spreads, gaps.names)))
    return found


def large_gaps(subgroups: Subgroups, risks: Risks, slicings: int) -> list[SliceGap]:
    """For each error rate and for calibration, the surest gap that is large, if any is sure. The surest come first."""
    rates = {
        name: subgroups.spreads(subgroups.task.metric(name))
        for name in (ERROR_RATES if _is_binary(subgroups) else ["accuracy"])
    }
    found = []
    for name, spreads in (rates | {CALIBRATION: risks.residuals()}).items():
        if not (gaps := _Gaps.of(spreads, slicings * (len(rates) + 1))):
            continue
        if name == CALIBRATION:  # of a rare class, being off by half of its share is large
            share = np.average(
                [own.value for own in risks.observed.values()], weights=[p.size for p in subgroups.scored.values()]
            )
            large = min(LARGE, min(share, 1 - share) / 2) if _is_binary(subgroups) else LARGE
        else:
            large = np.clip(1 - gaps.rates[0][:, None] if name == "accuracy" else gaps.rates[0], LEAST, LARGE)
        sureness = np.where((gaps.value >= large) & (gaps.low > large / 10), gaps.low, 0.0)
        if sureness.any():
            higher, lower = map(int, np.unravel_index(sureness.argmax(), sureness.shape))
            ends = [gaps.names[higher], gaps.names[lower]]
            shown = _estimates(subgroups, risks.observed if name == CALIBRATION else spreads, ends)
            found.append(gap := gaps.between(higher, lower, subgroups, name, shown))
            gap.promised = {end: risks.predicted[end] for end in ends} if name == CALIBRATION else {}
    return sorted(found, key=lambda gap: -(gap.gap.low or 0))


def disparity_row(subgroups: Subgroups, slicing: str, name: str, disparity: Disparity) -> MetricRow:
    """A measure over the values for which its rates are defined. Its interval is that of the extreme over all pairs."""
    subgroups = subgroups.without_pool()
    rows = sum(part.size for part in subgroups.scored.values())
    row = MetricRow(model=subgroups.model, metric=name, slice=Slice(slicing, None), n=rows)
    metrics: list[Metric] = [subgroups.task.metric(rate) for rate in disparity.rates]
    found = [gaps for metric in metrics if (gaps := _Gaps.of(subgroups.spreads(metric), len(metrics)))]
    if len(found) < len(metrics):
        has_labels = all(part.output.predicted is not None for part in subgroups.scored.values())
        row.reason = "Fewer than two values have the rows to compare." if has_labels else "The model gives no labels."
    elif not disparity.is_ratio:
        row.value, row.low, row.high = (
            float(np.clip(max(part.max() for part in parts_), 0, 1))
            for parts_ in zip(
                *((gaps.value, gaps.low, gaps.high - np.eye(len(gaps.names))) for gaps in found), strict=True
            )
        )
    elif found[0].rates[0].any():
        row.value, row.low, row.high = _least_ratio(*found[0].rates)
    else:
        row.reason = "No row is flagged."
    row.method = None if row.value is None else "newcombe"
    return row


def _least_ratio(rate: Floats, low: Floats, high: Floats) -> tuple[float, float, float]:
    """The same square-and-add, on the logarithms. A rate of 0 has only its upper bound to go by."""
    with np.errstate(divide="ignore", invalid="ignore"):
        ratio, (below, above) = rate[:, None] / rate, np.log([rate / low, high / rate])
        lower = np.where(rate[:, None] > 0, ratio / np.exp(np.hypot(below[:, None], above)), 0.0)
        upper = np.where(rate[:, None] > 0, ratio * np.exp(np.hypot(above[:, None], below)), high[:, None] / low)
    pairs = ~np.eye(len(rate), dtype=bool) & (rate > 0)
    value, least, most = (float(min(part[pairs].min(), 1)) for part in (ratio, lower, upper))
    return value, least, most
