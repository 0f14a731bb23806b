"""Logistic regression on cells of rows. SciPy's optimisers take longer to import than these fits take to run."""

import numpy as np

from evalreport.core.rows import Floats
from evalreport.tallies.probability.losses import EPSILON


def expit(odds: Floats) -> Floats:
    """Probabilities from log-odds."""
    return np.asarray(1 / (1 + np.exp(np.clip(-odds, -700, 700))))


def logit(probability: Floats) -> Floats:
    """The log-odds of probabilities that are neither 0 nor 1."""
    return np.asarray(np.log(probability / (1 - probability)))


def finite_logit(probability: Floats) -> Floats:
    """Log-odds, with 0 and 1 taken half way to the nearest other value, so that they do not dominate a fit."""
    low = probability.min(where=probability > 0, initial=0.5) / 2
    high = (1 + probability.max(where=probability < 1, initial=0.5)) / 2
    return logit(probability.clip(max(low, EPSILON), min(high, 1 - EPSILON)))


def fit_logistic(design: Floats, positive: Floats, weight: Floats) -> Floats:
    """The maximum likelihood coefficients, by Newton's method with step halving. The first column is the constant.

    Each cell must hold some of both outcomes, as it does after padding, so that the maximum is finite.
    """
    coefficients, step, best = np.zeros(design.shape[1]), np.zeros(design.shape[1]), np.inf
    coefficients[0] = np.log(positive.sum() / (weight - positive).sum())
    for _ in range(200):
        odds = design @ (coefficients + step)
        loss = float(weight @ np.logaddexp(0, odds) - positive @ odds)
        if loss > best * (1 + 1e-12):
            step = step / 2
            continue
        coefficients, best, fitted = coefficients + step, loss, expit(odds)
        gradient = (positive - weight * fitted) @ design
        step = inverse_information(design, weight * fitted * (1 - fitted)) @ gradient
        if step @ gradient < 1e-13 * weight.sum():  # Newton's decrement
            return np.asarray(coefficients + step)
    return coefficients


def inverse_information(design: Floats, variance: Floats) -> Floats:
    """The inverse of Fisher's information, given the binomial variance of each cell."""
    information = design.T @ (design * variance[:, None])
    scale = np.sqrt(np.maximum(information.diagonal(), 1e-150))  # else `pinv` takes a column of small values for none
    return np.asarray(np.linalg.pinv(information / np.outer(scale, scale), hermitian=True) / np.outer(scale, scale))
