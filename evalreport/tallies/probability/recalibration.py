"""Scores mapped to probabilities by Platt scaling or isotonic regression, never by a map that saw the row itself."""

from collections.abc import Callable

import numpy as np

from evalreport.config.values import CalibrationMethod
from evalreport.core.rows import Codes, Floats, rows_by_code
from evalreport.tallies.probability.logistic import expit, finite_logit, fit_logistic
from evalreport.tallies.sample import ClassOutput, ClassSample

Calibrator = Callable[[Floats], Floats]

MOST_CELLS = 4096  # of more distinct scores, close neighbours are fitted as one


def recalibrated(sample: ClassSample, output: ClassOutput, method: CalibrationMethod, fold: Codes) -> ClassOutput:
    """Cross-fitted probabilities: the rows of each fold, numbered from 0, are mapped by a calibrator of the others.

    The sigmoid takes a probability's log-odds, so the identity is among its maps. Above two classes, each is
    calibrated against the rest and the results are normalised (Zadrozny and Elkan, 2002).
    """
    assert output.score is not None
    score, folds = output.score, [rows for rows in rows_by_code(fold) if len(rows)]
    if len(folds) < 2:  # there is nothing to learn from
        same = score if output.is_probability else np.full(score.shape, 1 / sample.n_classes)
        return ClassOutput(score=same, is_probability=True)
    weight = None if sample.weight is None else sample.weight / sample.weight.mean()

    def against_rest(values: Floats, label: int | None) -> Floats:
        values = finite_logit(values) if output.is_probability and method == "sigmoid" else values
        centres, cell = _cells(values, output.is_probability and method == "isotonic")
        cell += len(centres) * (sample.truth == label)
        counts = np.array(
            [np.bincount(cell[rows], None if weight is None else weight[rows], 2 * len(centres)) for rows in folds]
        )
        mapped = np.empty(len(values))
        for number, rows in enumerate(folds):
            negative, positive = np.delete(counts, number, axis=0).sum(axis=0).reshape(2, -1)
            seen = negative + positive > 0
            mapped[rows] = _FITS[method](centres[seen], positive[seen], negative[seen])(values[rows])
        return mapped

    if score.ndim == 1:
        return ClassOutput(score=against_rest(score, sample.positive), is_probability=True)
    each = np.column_stack([against_rest(np.array(column), label) for label, column in enumerate(score.T)])
    each += np.finfo(float).tiny  # a row in which every sigmoid underflows is uniform
    return ClassOutput(score=each / each.sum(axis=1, keepdims=True), is_probability=True)


def _cells(values: Floats, is_probability: bool) -> tuple[Floats, Codes]:
    """The mean value of each cell, rising, and each row's cell. The truth has no part in them."""
    ordered = np.sort(values)
    distinct = ordered[np.append(True, ordered[1:] != ordered[:-1])]
    if len(distinct) <= MOST_CELLS:
        return distinct, distinct.searchsorted(values)
    # Even steps of arsinh are fine in the bulk of the values, and still reach any outlier.
    stretched = finite_logit(values) if is_probability else values
    quartiles = distinct[len(distinct) * np.arange(1, 4) // 4]
    low, middle, high = finite_logit(quartiles) if is_probability else quartiles
    place = np.arcsinh((stretched - middle) / (high - low or 1))
    place -= place.min()
    place *= (MOST_CELLS - 1) / (place.max() or 1)
    cell = place.astype(np.intp)
    return np.bincount(cell, values) / np.maximum(np.bincount(cell), 1), cell


def _platt_targets(positive: Floats, negative: Floats) -> tuple[float, float]:
    """What a negative and a positive row count as, by Laplace's rule of succession (Platt, 2000)."""
    return 1 / (negative.sum() + 2), (positive.sum() + 1) / (positive.sum() + 2)


def _sigmoid(values: Floats, positive: Floats, negative: Floats) -> Calibrator:
    """Platt scaling. The slope is never negative, since a score is never flipped."""
    low, high = _platt_targets(positive, negative)
    weight, target = positive + negative, high * positive + low * negative
    centre = values[weight.cumsum().searchsorted(weight.sum() / 2)]
    if scale := np.average(np.abs(values - centre), weights=weight):
        design = np.column_stack([np.ones(len(values)), (values - centre) / scale])
        intercept, slope = fit_logistic(design, target, weight)
        if slope > 0:
            return lambda new: expit(intercept + slope / scale * (new - centre))
    return lambda new: np.full(len(new), target.sum() / weight.sum())


def _isotonic(values: Floats, positive: Floats, negative: Floats) -> Calibrator:
    """Linear between its steps, as scikit-learn's is. Platt's targets bound it, so that it promises no certainty."""
    from scipy.optimize import isotonic_regression

    low, high = _platt_targets(positive, negative)
    weight = positive + negative
    fit = isotonic_regression(positive / weight, weights=weight)
    ends = np.union1d(fit.blocks[:-1], fit.blocks[1:] - 1)
    return lambda new: np.interp(new, values[ends], fit.x[ends].clip(low, high))


_FITS = {"sigmoid": _sigmoid, "isotonic": _isotonic}
