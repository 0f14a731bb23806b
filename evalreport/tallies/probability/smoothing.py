"""A smooth calibration curve: logistic regression on a restricted cubic spline of the log-odds (Harrell, 2015)."""

from dataclasses import replace

import numpy as np

from evalreport.core.rows import Floats
from evalreport.stats.influence import Expansion
from evalreport.stats.intervals import Spread, design_effect
from evalreport.tallies.probability.logistic import expit, finite_logit, fit_logistic, inverse_information, logit
from evalreport.tallies.ranking.formulas import ranking_cells
from evalreport.tallies.ranking.ranking import Ranking
from evalreport.tallies.scored import ClassScored

FEWEST_OUTCOMES = 10  # rows of the rarer outcome
FEWEST_SCORES = 20  # distinct ones; bins show fewer better
ROWS_BEYOND = 10  # each end of the curve has as many rows outside it
# Harrell's quantiles for the knots, by the rows of the rarer outcome that so many knots need.
KNOT_QUANTILES = {
    0: (0.1, 0.5, 0.9),
    30: (0.05, 0.35, 0.65, 0.95),
    100: (0.05, 0.275, 0.5, 0.725, 0.95),
    500: (0.05, 0.23, 0.41, 0.59, 0.77, 0.95),
    2000: (0.025, 0.1833, 0.3417, 0.5, 0.6583, 0.8167, 0.975),
}
FIRTH_ROUNDS = 4
DESIGN_POINTS = 5  # at which the effect of clusters is measured, since each takes a pass over the rows


def supported_range(scored: ClassScored) -> tuple[float, float] | None:
    """The probabilities between which a curve can be drawn; None if there are too few rows, or values."""
    r = scored.ranking
    if scored.stratum_rows.min() < FEWEST_OUTCOMES * scored.sample.repeats or r.size < FEWEST_SCORES:
        return None
    coarse = scored.coarse
    weight, beyond = (coarse.tp + coarse.fp)[1:], ROWS_BEYOND * _row_weight(scored)
    if 2 * beyond >= r.weight:
        return None
    high, low = coarse.typical[weight.searchsorted([beyond, r.weight - beyond])]
    return float(low), float(high)


def smooth_rates(scored: ClassScored, at: Floats) -> tuple[Floats, Floats, Floats]:
    """The observed rate at some probabilities, neither 0 nor 1, with the ends of a pointwise 95% band."""
    r, unit = scored.coarse, _row_weight(scored)
    odds, weight = finite_logit(r.typical), r.positive + r.negative
    knots = _knots(r, odds, scored.rarest / scored.design.pad)
    design, wanted = _spline_basis(odds, knots), _spline_basis(logit(at), knots)
    coefficients, inverse = _firth_fit(design, r.positive / unit, weight / unit)
    fitted, value = expit(design @ coefficients), wanted @ coefficients
    pull = wanted @ inverse @ design.T / unit
    expansion = Expansion(ranking_cells(scored, r), np.hstack([pull * (1 - fitted), -pull * fitted]), value)
    # The sandwich estimate or, where few mistakes leave small residuals, the variance that the fit implies.
    implied = (pull**2 * fitted * (1 - fitted)) @ np.diff(r.tp_square + r.fp_square)
    variance = np.maximum(expansion.variance, implied) * scored.design.repeats
    some = np.unique(np.linspace(0, len(at) - 1, DESIGN_POINTS).astype(int))
    effect, freedom = design_effect(replace(expansion, slope=expansion.slope[some]), scored)
    effect = np.interp(at, at[some], np.broadcast_to(effect, len(some)))
    low, high = Spread(value, variance * effect, None, None, freedom, least_scale=variance).bounds()
    return expit(value), expit(low), expit(high)


def _row_weight(scored: ClassScored) -> float:
    """The weight of one row of Kish's effective sample."""
    r = scored.ranking
    return float(r.tp_square[-1] + r.fp_square[-1]) / r.weight * scored.sample.repeats


def _knots(r: Ranking, odds: Floats, outcomes: float) -> Floats:
    """Rows count by the variance that they promise, so that knots lie where the outcome is open."""
    quantiles = KNOT_QUANTILES[max(fewest for fewest in KNOT_QUANTILES if fewest <= outcomes)]
    promised = expit(odds)
    mass = np.cumsum((r.positive + r.negative) * promised * (1 - promised))
    return np.unique(odds[mass.searchsorted(np.multiply(quantiles, mass[-1]))])


def _spline_basis(x: Floats, knots: Floats) -> Floats:
    """A constant, a line, and cubics that are linear beyond the outer knots."""
    columns = [np.ones_like(x), x - knots[0]]
    if len(knots) > 2:
        cubes = np.maximum(x - knots[:, None], 0) ** 3
        parts = (cubes[:-1] - cubes[-1]) / (knots[-1] - knots[:-1, None])
        columns += list(parts[:-1] - parts[-1])
    return np.column_stack(columns)


def _firth_fit(design: Floats, positive: Floats, rows: Floats) -> tuple[Floats, Floats]:
    """The coefficients and their inverse information, by Firth's (1993) penalty, which is finite under separation.

    It adds half of each cell's leverage to both outcomes (Heinze and Schemper, 2002).
    """
    leverage = design.shape[1] * rows / rows.sum()
    for _ in range(FIRTH_ROUNDS):
        coefficients = fit_logistic(design, positive + leverage / 2, rows + leverage)
        fitted = expit(design @ coefficients)
        inverse = inverse_information(design, variance := rows * fitted * (1 - fitted))
        leverage = np.maximum(variance * (design @ inverse * design).sum(axis=1), 0)
    return coefficients, inverse
