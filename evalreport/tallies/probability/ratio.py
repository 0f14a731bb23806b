"""Calibration in the large, as the ratio of observed to expected positives."""

import numpy as np

from evalreport.stats.influence import Expansion, Undefined
from evalreport.stats.intervals import Spread
from evalreport.tallies.probability.calibration import expected_positives
from evalreport.tallies.ranking.formulas import ranking_cells
from evalreport.tallies.scored import ClassScored


def promised_positives(scored: ClassScored) -> float:
    """The weight of positives that the probabilities of two classes promise."""
    return scored.cached(promised_positives, lambda: expected_positives(scored.ranking))


def observed_to_expected(scored: ClassScored) -> Spread:
    """The ratio, with a variance that grows with it as a Poisson count's does. Raises `Undefined`.

    One unforeseen row pads it, so that rows without a surprise still leave a spread.
    """
    r, expected = scored.coarse, promised_positives(scored)
    if expected < 1e-12 * r.weight:
        raise Undefined("The probabilities promise no positives.")
    unit = (r.tp_square[-1] + r.fp_square[-1]) / r.weight
    ratio = r.positives / expected
    slope = np.concatenate([1 - ratio * r.typical, -ratio * r.typical]) / expected
    centre = (r.positives + unit * scored.design.repeats) / expected
    expansion = Expansion(ranking_cells(scored, r), slope, centre, scored.design.repeats * (unit / expected) ** 2)
    return Spread.of(ratio, expansion, scored, 0.0, None)
