import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.integrate import trapezoid
from sklearn import metrics as sk
from sklearn.calibration import calibration_curve

import evalreport
from evalreport.analyses.curves.lines import TOLERANCE, corners
from evalreport.core.round_numbers import even_edges, roundest_between
from tests.analyses.samples import many_classes, two_classes


def area(line):
    return trapezoid(line.y, line.x)


@pytest.mark.parametrize(
    "results",
    [
        lambda: evalreport.run({"dataset": "wine", "model": {"type": "knn", "preprocess": False}}),
        lambda: evalreport.evaluate(two_classes(20_000)[0], probability=two_classes(20_000)[1]),
        lambda: evalreport.evaluate(many_classes()[0], probability=many_classes()[1], weight=np.arange(1, 601)),
    ],
    ids=["cross-validated with ties", "thinned", "weighted"],
)
def test_curves_agree_with_the_numbers_beside_them(results):
    results = results().results
    assert len(results.curves) == (1 if results.positive else len(results.classes))
    for curves in results.curves:
        assert area(curves.roc) == pytest.approx(curves.roc_auc.value, abs=TOLERANCE)
        assert area(curves.precision_recall) == pytest.approx(curves.average_precision.value, abs=TOLERANCE)
        for decile in curves.deciles:
            assert np.interp(decile.share, curves.gain.x, curves.gain.y) == pytest.approx(
                decile.gain.value, abs=TOLERANCE
            )
            assert decile.lift.value == pytest.approx(decile.gain.value / decile.share, abs=1e-4)
        for line in (curves.roc, curves.gain):
            low, y, high = np.array([line.low, line.y, line.high])
            assert (low >= 0).all() and (low <= y + 1e-3).all() and (y <= high + 1e-3).all() and (high <= 1).all()
            assert (high - low).max() > 0.01
    assert [mean.average for mean in results.mean_roc] == ([] if results.positive else ["macro", "micro"])
    for mean in results.mean_roc:
        assert area(mean.roc) == pytest.approx(mean.roc_auc.value, abs=TOLERANCE)


def test_of_very_many_classes_the_weakest_are_drawn_and_all_are_scored():
    truth, probability = many_classes(2000, 40)
    results = evalreport.evaluate(truth, probability=probability).results
    aucs = sk.roc_auc_score(truth, probability, multi_class="ovr", average=None)
    assert [curves.label for curves in results.curves] == [str(label) for label in np.argsort(aucs)[:12]]
    assert [row.value for row in results.metrics if row.metric == "roc_auc" and row.label] == pytest.approx(aucs)


def test_reliability_and_net_benefit():
    truth, probability = two_classes()
    probability = probability.round(1)  # on the edges of the bins
    found = evalreport.evaluate(truth, probability=probability).results.calibration["model"]
    observed, predicted = calibration_curve(truth, probability, n_bins=10)
    assert [b.observed.value for b in found.bins] == pytest.approx(observed)
    assert [b.predicted for b in found.bins] == pytest.approx(predicted)
    assert sum(b.observed.n for b in found.bins) == len(truth)
    assert found.baseline_brier == pytest.approx(truth.var())
    for threshold, benefit in zip(found.net_benefit.x, found.net_benefit.y, strict=True):
        gains = np.where(truth == 1, 1, -threshold / (1 - threshold))
        assert benefit == pytest.approx(np.mean(gains * (probability >= threshold)), rel=1e-4, abs=1e-9)


@pytest.mark.parametrize("kind", ["probability", "score"])
def test_operating_points_are_exact_counts(kind):
    truth, score = two_classes()
    score = score if kind == "probability" else 700 + 1e-3 * score
    results = evalreport.evaluate(truth, **{kind: score}).results
    points = results.threshold_study.points["model"]
    flagged = score >= np.array(points.cutoffs)[:, None]
    assert points.true_positives == (flagged @ truth).tolist()
    assert points.false_positives == (flagged @ (1 - truth)).tolist()
    assert flagged[0].all() and not flagged[-1].any() and len(points.cutoffs) > 80
    assert not set(points.cutoffs) & set(score)
    histogram = results.histograms["model"]
    expected = np.histogram(score[truth == 1], histogram.edges)[0] / truth.sum()
    assert histogram.positive == pytest.approx(expected, abs=1e-4)


def test_thinning_keeps_within_its_tolerance():
    x = np.linspace(0, 1, 5000)
    kept = corners(x, x**2)
    assert len(kept) < 40
    assert np.abs(np.interp(x, x[kept], x[kept] ** 2) - x**2).max() < TOLERANCE * np.sqrt(5)


@given(st.lists(st.floats(-1e300, 1e300), min_size=2, max_size=2, unique=True).map(sorted))
def test_round_numbers_lie_where_they_should(ends):
    low, high = ends
    assert low < roundest_between(low, high) <= high
    edges = even_edges(low, high, 20)
    assert 2 <= len(edges) <= 23 and edges == sorted(edges)
    assert (roundest_between(0.2841, 0.31), roundest_between(1234, 5678)) == (0.3, 3000)


def test_the_bands_of_a_nearly_perfect_model_stay_near_its_curves():
    for curves in evalreport.run({"dataset": "iris", "model": "logistic_regression"}).results.curves:
        assert np.interp(0.1, curves.roc.x, curves.roc.low) > 0.85
        assert np.interp(0.5, curves.gain.x, curves.gain.low) > 0.85
