"""What each model's decisions cost and save, and what each cut-off would cost where rows have their own costs."""

import numpy as np

from evalreport.analyses.comparison.compute import against_baseline
from evalreport.analyses.context import Context
from evalreport.analyses.threshold import ThresholdStudy
from evalreport.config import ThresholdConfig
from evalreport.core.rows import Codes, Floats
from evalreport.dataset.partitions import FEWEST_ROWS
from evalreport.results.estimates import BASELINE
from evalreport.stats.measure import estimate
from evalreport.tallies.cost import rests_on_few_rows
from evalreport.tallies.ranking.ranking import Ranking
from evalreport.tallies.scored import ClassScored


def add_costs(study: ThresholdStudy, context: Context, rule: ThresholdConfig) -> None:
    """The figures are those of the metric and of its paired test, whether it is listed or not."""
    assert rule.costs is not None
    listed = next((metric for metric in context.metrics if metric.definition.needs_costs), None)
    metric, baseline = listed or context.task.metric("cost"), context.scored[BASELINE]
    pairs = context.results.comparisons if listed else against_baseline(context, metric)
    study.costs_given, study.columns, study.metric = True, rule.columns, listed.name if listed else None
    study.false_positive_cost, study.false_negative_cost = (
        1.0 if isinstance(cost, str) else cost for cost in (rule.costs.false_positive, rule.costs.false_negative)
    )
    study.cost = {model: estimate(metric, scored) for model, scored in context.scored.items()}
    study.against_baseline = {pair.a: pair for pair in pairs if (pair.b, pair.metric) == (BASELINE, metric.name)}
    study.budget, study.rests_on_few_rows = rule.share(context.results.rows), rests_on_few_rows(baseline)
    if baseline.output.flagged_at_random is not None:
        study.baseline_flags = "random"
    else:
        study.baseline_flags = "all" if baseline.predicted[0] == baseline.sample.positive else "none"


def summed_stakes(scored: ClassScored, cutoffs: Floats) -> tuple[Floats, Floats]:
    """At each cut-off, the total cost of the false alarms and that of the misses."""
    r, repeats = Ranking.of(scored.score, scored.is_positive, scored.sample.exposure), scored.sample.repeats
    flagged = r.flagged_by(cutoffs)
    return r.fp[flagged] / repeats, (r.positives - r.tp[flagged]) / repeats


def discreet_cutoffs(scored: ClassScored, cutoffs: Floats, threshold: float, columns: dict[str, str]) -> Floats:
    """Cut-offs so far apart that the step from one to the next gives no row's own cost away.

    Of each class whose costs are a column, a step holds no row or as many as a slice must. The threshold stays.
    """
    r = scored.ranking if scored.sample.weight is None else Ranking.of(scored.score, scored.is_positive, None)
    sides = {"false_positive": r.fp, "false_negative": r.tp}
    rows = np.column_stack([sides[kind][r.flagged_by(cutoffs)] for kind in columns]) / scored.sample.repeats
    current = int(cutoffs.searchsorted(threshold))
    upwards, downwards = np.arange(current, len(cutoffs)), np.arange(current, -1, -1)
    return cutoffs[sorted({*_spaced(rows, upwards), *_spaced(rows, downwards)})]


def _spaced(rows: Floats, places: Codes) -> list[int]:
    """The first place, the last, and those between that are far enough from the one before and from the last."""

    def is_safe(one: int, other: int) -> bool:
        step = np.abs(rows[one] - rows[other])
        return bool(((step == 0) | (step >= FEWEST_ROWS)).all())

    kept, last = [int(places[0])], int(places[-1])
    for place in places[1:].tolist():
        if is_safe(place, kept[-1]) and is_safe(place, last):
            kept.append(place)
    return [*kept, last]
