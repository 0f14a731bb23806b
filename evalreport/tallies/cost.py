"""What a model's mistakes cost, as a mean over rows.

A few large stakes can carry much of the true cost, and a sample whose mistakes happen to spare them looks both cheaper
and surer than it is. So intervals go by the stakes of all rows, those of right answers included, as that of Fay and
Feuer (1997) does for a weighted sum of counts.
"""

import numpy as np

from evalreport.core.display import COST_TITLE
from evalreport.core.rows import Floats
from evalreport.results.estimates import CONFIDENCE
from evalreport.stats.distributions import critical_value
from evalreport.stats.influence import Cells, Expansion, Undefined
from evalreport.stats.metric import Definition
from evalreport.tallies.confusion.formulas import PADDING, confusion_cells
from evalreport.tallies.scored import ClassScored

FEWEST_STAKES = 10  # in a class, as Kish's effective number of rows


class MeanCost:
    """Each row's stake, if its answer is wrong. An answer outside the classes is wrong."""

    def value(self, scored: ClassScored, average: str | None) -> float:
        """The exact value."""
        cells, loss = _losses(scored)
        return float(cells.weight @ loss / cells.weight.sum())

    def expand(self, scored: ClassScored, average: str | None, pad: float) -> Expansion:
        """Each row pulls the mean towards its own cost. Each class is padded with a right answer and a wrong one."""
        (cells, loss), (sums, squares, _), repeats = _losses(scored), _power_sums(scored), scored.sample.repeats
        total = cells.weight.sum()
        unit = cells.square.sum() / total
        extra, size_biased = pad * PADDING * unit, squares / np.maximum(sums, 1e-300) * total / unit
        unseen = np.append(size_biased * _can_err(scored), [0.0, 0.0])
        padded = total + extra * len(unseen)
        centre = (cells.weight @ loss + extra * unseen.sum()) / padded
        slope, padding = (loss - centre) / padded, extra * unit * ((unseen - centre) ** 2).sum() / padded**2
        # The interval takes the variance to grow in proportion to the cost. Uneven stakes make it grow faster.
        errors, variance = _padded(scored, _error_rates(scored)), (slope**2 @ cells.square + padding) * repeats
        faster = max(_growth(scored, errors, errors) - variance / max(centre, 1e-300), 0.0)
        bias = -faster * critical_value(CONFIDENCE) ** 2 / 2 / np.sqrt(repeats)
        return Expansion(cells, slope, centre, padding, padded / total, bias)


def variance_growth(a: ClassScored, b: ClassScored) -> float:
    """Of a difference in cost, from the mistakes that only one of the models makes."""
    first, second, sample = _error_rates(a), _error_rates(b), a.sample
    both = first * second
    if not (a.is_constant or b.is_constant):
        rows = np.flatnonzero((a.predicted != sample.truth) & (b.predicted != sample.truth))
        shared = np.bincount(sample.truth[rows], None if sample.weight is None else sample.weight[rows], 2)
        both = shared / np.maximum(a.stratum_weight, 1e-300)
    ours, theirs = _padded(a, first - both), _padded(b, second - both)
    return _growth(a, ours - theirs, ours + theirs)


def rests_on_few_rows(scored: ClassScored) -> bool:
    """Whether the stakes of a class are so uneven, or so few, that they cannot show the larger ones to come."""
    sums, squares, _ = _power_sums(scored)
    return scored.sample.stake is not None and bool((sums**2 < FEWEST_STAKES * scored.sample.repeats * squares).any())


def _growth(scored: ClassScored, net: Floats, gross: Floats) -> float:
    """The slope of the variance in the mean, which is the third cumulant over the second (exponential tilting).

    The `gross` share of each class's rows add their stakes to a sum or take them off, and `net` is the balance. The
    largest stakes, which rule the cubes, count by the standard deviation of being among those rows: else a model that
    misses one row in a thousand would be taken to miss the largest three times over.
    """
    sums, squares, cubes = _power_sums(scored)
    even = squares**2 / np.maximum(sums, 1e-300)  # the cubes, were every stake the size-biased mean
    third = even + np.sqrt(np.maximum(gross, 0)) * (cubes - even)
    return float(net @ third / max(gross @ squares, 1e-300)) * scored.sample.repeats


def _losses(scored: ClassScored) -> tuple[Cells, Floats]:
    """Cells of rows that cost the same, and what a row of each costs."""
    sample, is_random = scored.sample, scored.output.flagged_at_random is not None
    if sample.stake is not None:
        cells, stake, wrong = Cells.of_rows(sample), sample.stake, scored.predicted != sample.truth
    elif sample.prices is not None:
        cells = confusion_cells(scored)
        stake, wrong = np.array(sample.prices)[cells.strata], np.eye(2, 3).ravel() == 0
    else:
        raise Undefined("The config gives no costs.")
    return cells, stake * (_error_rates(scored)[cells.strata] if is_random else wrong)


def _error_rates(scored: ClassScored) -> Floats:
    """The share of each class that is answered wrongly."""
    if (share := scored.output.flagged_at_random) is not None:
        return np.where(np.arange(2) == scored.sample.positive, 1 - share, share)
    counts = scored.confusion.counts
    return np.asarray(counts.missed / np.maximum(counts.actual, 1e-300))


def _can_err(scored: ClassScored) -> Floats:
    """By class. A constant answer is never wrong on the class that it gives."""
    is_fixed = scored.is_constant and scored.output.flagged_at_random is None
    return np.array([not (is_fixed and scored.predicted[0] == code) for code in range(2)], dtype=float)


def _padded(scored: ClassScored, shares: Floats) -> Floats:
    rows = scored.stratum_rows / scored.sample.repeats
    return np.asarray((shares * rows + PADDING * _can_err(scored)) / (rows + PADDING))


def _power_sums(scored: ClassScored) -> Floats:
    """By class, the sums of the first three powers of what each row's mistake would add to the mean cost.

    A class without rows is given one, if its price is known.
    """

    def compute() -> Floats:
        sample, rows = scored.sample, scored.stratum_rows
        one = (np.array(sample.prices or (0.0, 0.0)) / rows.sum()) ** np.arange(1, 4)[:, None]
        if sample.stake is None and sample.weight is None:
            return np.asarray(np.maximum(rows, 1) * one)
        part = sample.exposure / scored.stratum_weight.sum()
        sums = [np.bincount(sample.truth, power, 2) for power in (part, part * part, part * part * part)]
        return np.where(rows > 0, sums, one)

    return scored.cached(_power_sums, compute)


COST = Definition(
    COST_TITLE,
    "What the false alarms and the misses cost, spread over all rows.",
    "(the cost of every false alarm + the cost of every miss) / all rows",
    MeanCost(),
    needs="labels",
    better="lower",
    maximum=None,
    has_units=True,
    needs_costs=True,
    variance_growth=variance_growth,
)
