"""How a threshold decides, in words."""

from collections.abc import Sequence

from evalreport.config import ThresholdConfig
from evalreport.core.display import plural, price
from evalreport.core.rows import Floats


def describe(rule: ThresholdConfig, where: str = "") -> str:
    """A sentence on how a threshold decides. `where` says which rows chose it."""
    if rule.value is not None:
        return f"A row is called positive when its score is at least {rule.value:g}."
    if rule.costs is not None and rule.aim == "costs":
        miss, alarm = price(rule.costs.false_negative), price(rule.costs.false_positive)
        aim = f"minimise cost (a miss costs {miss}, a false alarm {alarm})"
    elif rule.count is not None:
        aim = f"flag at most {rule.count:,} rows"
    elif rule.maximize is not None:
        aim = f"maximise {rule.maximize}"
    elif rule.top is not None:
        aim = f"flag the top {rule.top * 100:g}% of rows"
    else:
        rate = f"a {rule.aim} of {getattr(rule, rule.aim) * 100:g}%"
        aim = f"hold {rate} with 95% confidence" if rule.sure else f"reach {rate}"
    return f"The threshold is chosen to {aim}{where}."


def where_unsure(rule: ThresholdConfig, thresholds: Sequence[float | None], score: Floats, noun: str) -> str:
    """A further sentence, if some fits or parts found no sure cut-off. Their thresholds lie beyond every score."""
    if not rule.sure:
        return ""
    is_recall, low, high = rule.aim == "recall", score.min(), score.max()
    unsure = sum(it is not None and (it <= low if is_recall else it > high) for it in thresholds)
    flagged = "every row" if is_recall else "no row"
    return f" In {plural(unsure, noun)} no cut-off was sure, so {flagged} is flagged there." if unsure else ""
