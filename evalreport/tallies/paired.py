"""The published paired tests, where they hold: McNemar's of accuracy, and DeLong's of ROC AUC."""

from evalreport.stats.mcnemar import McNemar
from evalreport.stats.paired import NO_VARIANCE, Difference, PairedSide, Variance, delta_test, row_variance, t_test
from evalreport.tallies.ranking.formulas import ROC_AUC

FEWEST_FOR_DELONG = 8  # rows of the rarer class; with fewer, the published test exceeds its level
FEWEST_MISRANKED = 1.0  # of those rows, as their number times 1 − AUC; the same holds


def mcnemar_test(a: PairedSide, b: PairedSide) -> Difference:
    """On independent, unweighted rows."""
    if a.scored.sample.weight is not None or not a.scored.design.is_simple:
        return delta_test(a, b)
    return McNemar.of(*(side.scored.predicted == side.scored.sample.truth for side in (a, b)))


def delong_test(a: PairedSide, b: PairedSide) -> Difference:
    """Of the positive class, on independent rows, unless it has a handful or a model is nearly perfect."""
    if a.metric.average(a.scored.default_average) != "positive":
        return delta_test(a, b)
    misranked = min(side.scored.rarest * (1 - float(ROC_AUC.value(side.scored, "positive"))) for side in (a, b))
    is_regular = misranked >= FEWEST_MISRANKED and a.scored.rarest >= FEWEST_FOR_DELONG and a.scored.design.is_simple
    if not is_regular or (variance := row_variance(a, b).value) <= NO_VARIANCE:
        return delta_test(a, b, is_near_perfect=misranked < FEWEST_MISRANKED)
    is_exact = all(side.scored.ranking_to_expand(0) is side.scored.ranking for side in (a, b))
    return t_test(a, b, "delong" if is_exact else "paired_delta", [Variance(variance)])
