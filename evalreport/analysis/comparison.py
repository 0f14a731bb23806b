"""Every pair of models, by every listed metric."""

from itertools import combinations

from evalreport.analysis.study import Study
from evalreport.metrics import Metric, Undefined
from evalreport.metrics.distributions import holm
from evalreport.metrics.paired import Contender, compare
from evalreport.results import BASELINE, CONFIDENCE, Comparison


def comparisons(study: Study) -> list[Comparison]:
    """Two questions, each adjusted for its number of tests: which model is best, and which beat the baseline."""
    families = [list(combinations(study.leaderboard, 2)), [(model, BASELINE) for model in study.leaderboard]]
    found = []
    for metric in study.metrics:
        contenders = {model: Contender(metric, scored) for model, scored in study.scored.items()}
        for pairs in families:
            family = [_compare(study, metric, contenders, a, b) for a, b in pairs]
            _adjust(study, metric, contenders, [pair for pair in family if pair.p_value is not None])
            found += family
    return found


def _compare(study: Study, metric: Metric, contenders: dict[str, Contender], a: str, b: str) -> Comparison:
    split, models = study.predictions.split, study.predictions.models
    refitted = split.kind == "cross_validation" and "trained" in (models[a].info.kind, models[b].info.kind)
    try:
        result = compare(contenders[a], contenders[b], split.test_rows / split.train_rows if refitted else None)
    except Undefined as why:
        return Comparison(a=a, b=b, metric=metric.name, reason=str(why))
    return Comparison(
        a=a,
        b=b,
        metric=metric.name,
        difference=result.value,
        low=float(result.low),
        high=float(result.high),
        test=result.test,
        p_value=result.p_value,
    )


def _adjust(study: Study, metric: Metric, contenders: dict[str, Contender], family: list[Comparison]) -> None:
    for pair, adjusted in zip(family, holm([pair.p_value or 0.0 for pair in family]), strict=True):
        pair.p_adjusted = adjusted
        values = {model: contenders[model].value for model in (pair.a, pair.b)}
        info = metric.info(len(study.classes))
        # Two values on either side of an ideal may differ for certain, and yet be equally good.
        straddle = info.better == "nearer" and min(values.values()) < (info.ideal or 0) < max(values.values())
        if adjusted < 1 - CONFIDENCE and not straddle:
            pair.ahead = pair.a if info.merit(values[pair.a]) > info.merit(values[pair.b]) else pair.b
