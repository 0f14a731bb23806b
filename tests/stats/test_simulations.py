"""The simulations behind the tables of `docs/statistics.md`, on a few draws."""

import numpy as np
import pytest

from benchmarks import coverage, cross_validation
from benchmarks.simulation import Population


@pytest.mark.parametrize("classes", [2, 3])
def test_the_coverage_simulation_scores_every_metric(classes, monkeypatch):
    monkeypatch.setattr(coverage, "TRUTH_SCORES", 200_000)
    monkeypatch.setattr(coverage, "SIZES", [300])
    cells = list(coverage._interval_cells(0, Population(classes, 0.3, "good"), 10))
    assert {"accuracy", "f1", "roc_auc", "log_loss"} <= {cell["metric"] for cell in cells}
    assert np.mean([cell["share"] for cell in cells]) > 0.9


def test_the_cross_validation_simulation_gives_intervals_about_the_true_scores():
    low, high, true_scores, p_values = cross_validation._trial("logistic regression", 1_000, 0)
    assert np.mean((low <= true_scores) & (true_scores <= high)) >= 0.8
    assert ((p_values > 0) & (p_values <= 1)).all()
