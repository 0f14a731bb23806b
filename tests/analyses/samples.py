"""Stored predictions to analyse."""

import numpy as np
from scipy.special import expit, softmax


def two_classes(rows=600, skill=1.5, seed=0, prevalence=0.3):
    """The truth, and calibrated probabilities."""
    rng = np.random.default_rng(seed)
    truth = (rng.random(rows) < prevalence).astype(int)
    evidence = rng.normal(size=rows) + skill * (truth - 0.5)
    return truth, expit(skill * evidence + np.log(prevalence / (1 - prevalence)))


def many_classes(rows=600, n_classes=4, seed=0):
    rng = np.random.default_rng(seed)
    truth = rng.permutation(np.arange(rows) % n_classes)
    evidence = rng.normal(size=(rows, n_classes)) + 1.5 * np.eye(n_classes)[truth]
    return truth, softmax(1.5 * evidence, axis=1)
