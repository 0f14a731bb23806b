"""Every pair of models by every listed metric."""

import math
from contextlib import suppress
from dataclasses import dataclass
from itertools import combinations

from evalreport.analyses.comparison.selection import optimism
from evalreport.analyses.context import Context
from evalreport.analyses.pairs import Pairs
from evalreport.results.estimates import BASELINE, CONFIDENCE, Comparison
from evalreport.stats.distributions import critical_value, holm
from evalreport.stats.influence import Undefined
from evalreport.stats.metric import Metric
from evalreport.stats.paired import Difference, PairedSide

ALPHA = 1 - CONFIDENCE
OVERWHELMING = 3  # times its interval's half-width: a difference that the luck of the training rows does not explain
_POWER = critical_value(0.6)  # the 80th percentile of the normal distribution
_UNCONFIRMED = (
    "The folds show a difference, but they share their training rows, which move this metric too. "
    "The extra fits that would confirm it are spent only on a winner by the leading metric, or on a gate with against."
)
_UNSKILLED = "Neither is shown to beat the baseline, and folds often part two learners that have no skill."


@dataclass
class _Pair:
    """A comparison in the making."""

    result: Comparison
    found: Difference | None = None
    doubt: str | None = None  # why a rejection would not count

    @property
    def p_value(self) -> float:
        return self.found.p_value if self.found else 1.0


def compute(context: Context) -> None:
    results = context.results
    results.comparisons = _comparisons(context, context.pairs)
    results.winner, results.optimism = results.ahead_of_all(context.leading.name), optimism(context)


def against_baseline(context: Context, metric: Metric) -> list[Comparison]:
    """Each model against the baseline by a metric that is not listed, just as it would be if it were."""
    sides = {model: PairedSide(metric, scored) for model, scored in context.scored.items()}
    pairs = [_test(context.pairs, sides, metric, model, BASELINE) for model in context.leaderboard]
    _judge_by_holm([pair for pair in pairs if pair.found], sides)
    return [pair.result for pair in pairs]


def _comparisons(context: Context, tests: Pairs) -> list[Comparison]:
    """Two questions, each adjusted for its number of tests: which model is best, and which beat the baseline."""
    found = []
    for metric in context.metrics:
        sides = {model: PairedSide(metric, scored) for model, scored in context.scored.items()}
        among = [_test(tests, sides, metric, *pair) for pair in combinations(context.leaderboard, 2)]
        with_baseline = [_test(tests, sides, metric, model, BASELINE) for model in context.leaderboard]
        if metric.definition.by_fold:
            _doubt_the_unskilled(tests, among, with_baseline)
        leader = _leader(context, metric, sides)
        with_leader = [pair for pair in among if leader in (pair.result.a, pair.result.b)]
        if metric is context.leading and all(pair.p_value < ALPHA for pair in with_leader):
            doubted = [pair.result for pair in with_leader if pair.doubt == _UNCONFIRMED]
            tests.refit(name for pair in doubted for name in (pair.a, pair.b))
        for pair in among:
            _confirm(tests, metric, pair)
        # The intersection-union test: a leader that beats each rival unadjusted is the best at the same level.
        if with_leader and all(pair.p_value < ALPHA and not pair.doubt for pair in with_leader):
            for pair in with_leader:
                _judge(pair, sides, max(each.p_value for each in with_leader), ALPHA)
        for family in (among, with_baseline):
            _judge_by_holm([pair for pair in family if pair.found and pair.result.p_adjusted is None], sides)
            found += [pair.result for pair in family]
    return found


def _leader(context: Context, metric: Metric, sides: dict[str, PairedSide]) -> str | None:
    merits = {}
    for model in context.leaderboard:
        with suppress(Undefined):
            merits[model] = metric.merit(sides[model].value)
    return max(merits, key=merits.__getitem__, default=None)


def _test(tests: Pairs, sides: dict[str, PairedSide], metric: Metric, a: str, b: str) -> _Pair:
    pair = _Pair(Comparison(a=a, b=b, metric=metric.name))
    try:
        pair.result.difference = sides[a].value - sides[b].value
        pair.found = found = tests.test(a, b, sides)
    except Undefined as why:
        pair.result.reason = str(why)
        return pair
    if tests.needs_refits(metric, a, b) and abs(found.value) < OVERWHELMING * _half_width(found, CONFIDENCE):
        pair.doubt = _UNCONFIRMED
    return pair


def _doubt_the_unskilled(tests: Pairs, among: list[_Pair], with_baseline: list[_Pair]) -> None:
    """A learner of noise fits the luck of the rows, which every fold shares: the folds' test then rejects too often."""
    skilled = {pair.result.a for pair in with_baseline if pair.p_value < ALPHA and (pair.result.difference or 0) > 0}
    tested = {pair.result.a for pair in with_baseline if pair.found}
    for pair in among:
        both = {pair.result.a, pair.result.b}
        if tests.trained(*both) and both <= tested - skilled:
            pair.doubt = _UNSKILLED


def _half_width(found: Difference, confidence: float) -> float:
    """On the side towards 0."""
    low, high = found.bounds(confidence)
    return found.value - low if found.value > 0 else high - found.value


def _confirm(tests: Pairs, metric: Metric, pair: _Pair) -> None:
    a, b = pair.result.a, pair.result.b
    if pair.found and pair.doubt == _UNCONFIRMED and tests.is_refitted(a, b):
        try:
            pair.found, pair.doubt = tests.confirmed(pair.found, metric, a, b), None
        except Undefined as why:
            pair.doubt = str(why)


def _judge_by_holm(family: list[_Pair], sides: dict[str, PairedSide]) -> None:
    """Each interval is at the level of the step that decided its pair, so that it excludes 0 just when that rejects."""
    family = sorted(family, key=lambda pair: pair.p_value)
    adjusted = holm([pair.p_value for pair in family])
    rejected = sum(p < ALPHA for p in adjusted)
    for rank, (pair, p_adjusted) in enumerate(zip(family, adjusted, strict=True)):
        _judge(pair, sides, p_adjusted, ALPHA / (len(family) - min(rank, rejected)))


def _judge(pair: _Pair, sides: dict[str, PairedSide], p_adjusted: float, alpha: float) -> None:
    result, found, side = pair.result, pair.found, sides[pair.result.a]
    assert found is not None
    if p_adjusted < ALPHA and pair.doubt:
        result.reason, pair.found = pair.doubt, None
        return
    result.test, result.p_value, result.p_adjusted, result.confidence = found.test, found.p_value, p_adjusted, 1 - alpha
    result.low, result.high = map(float, found.bounds(result.confidence))
    info, values = side.metric.info(), {name: sides[name].value for name in (result.a, result.b)}
    if p_adjusted >= ALPHA:
        result.detectable = _half_width(found, result.confidence) * (1 + _POWER / critical_value(result.confidence))
        if abs(found.value) > 1e-12:
            rows = side.scored.size * (result.detectable / found.value) ** 2
            result.rows_needed = int(round(rows, 1 - math.floor(math.log10(rows))))
    elif info.better == "unknown":
        result.reason = "They differ, but the metric does not say which way is better."
    elif info.better == "nearer" and min(values.values()) < (info.ideal or 0) < max(values.values()):
        result.reason = "They differ, but lie on either side of the ideal, and may be as far from it."
    else:
        result.ahead = max(values, key=lambda name: info.merit(values[name]))
