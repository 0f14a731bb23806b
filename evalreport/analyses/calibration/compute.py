"""Reliability curves, decision curves, and the distribution of scores."""

import numpy as np

from evalreport.analyses.calibration import Calibration, Calibrations, Histogram, ReliabilityBin
from evalreport.analyses.calibration.faults import calibration_fault
from evalreport.analyses.calibration.remedy import is_recalibrated, remedy_for
from evalreport.analyses.context import Context
from evalreport.core.round_numbers import even_edges, rounded
from evalreport.core.rows import Codes
from evalreport.results.estimates import BASELINE, Estimate, Line
from evalreport.stats.influence import Undefined
from evalreport.stats.measure import as_estimate, method_for
from evalreport.tallies.probability.calibration import BIN_EDGES, expected_positives, observed_rates, probability_bins
from evalreport.tallies.probability.ratio import observed_to_expected
from evalreport.tallies.probability.smoothing import smooth_rates, supported_range
from evalreport.tallies.ranking.ranking import Ranking
from evalreport.tallies.scored import ClassScored

CALIBRATION_METRICS = ["ece", "calibration_slope", "calibration_intercept", "brier"]
_THRESHOLDS = np.array([1, 2, 3, 4, 5, *range(6, 100, 2)]) / 100
_HISTOGRAM_BINS = 20
_CURVE_STEPS = 60
_FEWEST_POINTS = 5


def compute(context: Context) -> Calibrations:
    """A calibration for each model with probabilities, and a histogram for each with scores."""
    scoring = {model: scored for model, scored in context.contestants.items() if scored.output.meets("scores")}
    return Calibrations(
        {model: _calibration(context, model) for model, scored in scoring.items() if scored.output.is_probability},
        {model: _histogram(scored.top_label) for model, scored in scoring.items()},
    )


def _calibration(context: Context, model: str) -> Calibration:
    scored = context.scored[model]
    ece, slope, intercept, brier = (context.estimate(name, model) for name in CALIBRATION_METRICS)
    found = Calibration(
        bins=reliability_bins(scored.top_label),
        ece=ece,
        slope=slope,
        intercept=intercept,
        brier=brier,
        discerning=(context.estimate("roc_auc", model).low or 0) > 0.5,
        baseline_brier=context.estimate("brier", BASELINE).value,
        smooth=smooth_curve(scored.top_label),
        observed_to_expected=ratio_estimate(scored.top_label),
    )
    if calibration_fault(context, model) and not is_recalibrated(context, model):
        found.remedy = remedy_for(context, model)
    if scored.is_binary:
        r = scored.ranking
        found.net_benefit = _net_benefit(r, r.flagged_by(_THRESHOLDS))
        found.net_benefit_of_all = _net_benefit(r, np.full(len(_THRESHOLDS), r.size))
    return found


def smooth_curve(scored: ClassScored) -> Line | None:
    """The smooth curve at round probabilities, so that it holds no row's own."""
    if (ends := supported_range(scored)) is None:
        return None
    at = np.array([x for x in even_edges(*ends, _CURVE_STEPS) if ends[0] <= x <= ends[1] and 0 < x < 1])
    if len(at) < _FEWEST_POINTS:
        return None
    rate, low, high = map(rounded, smooth_rates(scored, at))
    return Line(x=at.tolist(), y=rate, low=low, high=high)


def ratio_estimate(scored: ClassScored) -> Estimate:
    """Observed over expected positives."""
    try:
        return as_estimate(observed_to_expected(scored), scored.size, "delta")
    except Undefined as why:
        return Estimate(n=scored.size, reason=str(why))


def reliability_bins(scored: ClassScored) -> list[ReliabilityBin]:
    """The tenths of the probability scale that hold any rows."""
    cells = probability_bins(scored.ranking)
    return [
        ReliabilityBin(
            start=float(BIN_EDGES[place]),
            end=float(BIN_EDGES[place + 1]),
            predicted=_mean_probability(cells[place]),
            observed=as_estimate(rate, rows, method_for("wilson", scored)),
        )
        for place, rows, rate in observed_rates(scored)
    ]


def _mean_probability(r: Ranking) -> float:
    """Rows too light to register in a running sum leave a bin without weight."""
    return expected_positives(r) / r.span if r.span else float(r.score.mean())


def _net_benefit(r: Ranking, flagged: Codes) -> Line:
    benefit = (r.tp[flagged] - r.fp[flagged] * _THRESHOLDS / (1 - _THRESHOLDS)) / r.weight
    return Line(x=_THRESHOLDS.tolist(), y=rounded(benefit, 5))


def _histogram(scored: ClassScored) -> Histogram:
    r = scored.ranking
    low, high = (0.0, 1.0) if scored.output.is_probability else (float(r.score[-1]), float(r.score[0]))
    edges = even_edges(low, high, _HISTOGRAM_BINS)
    ends = [r.size, *r.flagged_by(edges[1:-1]), 0]
    positive, negative = (rounded(np.abs(np.diff(side[ends])) / (side[-1] or 1)) for side in (r.tp, r.fp))
    return Histogram(edges=edges, positive=positive, negative=negative)
