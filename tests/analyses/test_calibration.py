from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from scipy import optimize, stats
from scipy.interpolate import CubicSpline
from scipy.special import expit, logit
from sklearn.calibration import CalibratedClassifierCV
from sklearn.metrics import brier_score_loss
from sklearn.model_selection import StratifiedKFold, cross_val_predict
from sklearn.naive_bayes import GaussianNB

import evalreport
from benchmarks.calibration import coverage
from evalreport.analyses.calibration import compute, findings, remedy, subsample
from evalreport.tallies.probability import smoothing
from evalreport.tallies.sample import ClassOutput, ClassSample
from evalreport.tallies.scored import ClassScored
from tests.analyses.samples import many_classes, two_classes


def results(truth, probability, sections=("calibration",), **columns):
    wide = {f"p_{at}": column for at, column in enumerate(probability.T)} if probability.ndim == 2 else {}
    config = {
        "dataset": {"target": "y", **{name: name for name in columns}},
        "model": {"probability": "p_*" if wide else "p"},
        "sections": list(sections),
    }
    return evalreport.run(config, {"y": truth, **(wide or {"p": probability}), **columns}).results


def fit_of(*arguments, **columns):
    return results(*arguments, **columns).calibration["model"]


def advice(found):
    return next(finding.advice for finding in found.findings if finding.code == "miscalibrated")


def test_the_curve_is_firths_fit_of_a_natural_spline():
    truth, probability = two_classes(250)
    odds, line = logit(probability), fit_of(truth, probability).smooth
    ranking = ClassScored(ClassSample(truth, 2, 1), ClassOutput(None, probability, True)).ranking
    knots = smoothing._knots(ranking, logit(ranking.typical), truth.sum())
    spline = CubicSpline(knots, np.eye(len(knots)), bc_type="natural")

    def basis(x):
        inside = x.clip(knots[0], knots[-1])
        return spline(inside) + spline(inside, 1) * (x - inside)[:, None]

    def penalised(coefficients):
        X = basis(odds)
        rate = expit(X @ coefficients)
        information = X.T @ (X * (rate * (1 - rate))[:, None])
        return -stats.bernoulli.logpmf(truth, rate).sum() - np.linalg.slogdet(information)[1] / 2

    best = optimize.minimize(penalised, knots).x
    assert len(knots) == 4
    assert line.y == pytest.approx(expit(basis(logit(np.array(line.x))) @ best), abs=3e-4)
    assert (np.array(line.low) < line.y).all() and (np.array(line.high) > line.y).all()


@pytest.mark.parametrize("design", ["", "weights", "groups"])
def test_the_band_and_the_ratio_cover_the_truth(design):
    band, ratio = coverage("Too high", (2000, -0.5, design), 200)
    assert 0.91 < band < 0.98 and 0.9 < ratio < 0.99


def test_the_curve_holds_no_row():
    truth, probability = two_classes(300)
    line, ordered = fit_of(truth, probability).smooth, np.sort(probability)
    assert line.x == np.round(line.x, 2).tolist() and ordered[9] <= line.x[0] < line.x[-1] <= ordered[-10]


@pytest.mark.parametrize("case", ["few rows", "few values"])
def test_bins_stand_in_where_a_curve_has_too_little_to_go_on(case):
    truth, probability = two_classes(20 if case == "few rows" else 600)
    fit = fit_of(truth, probability if case == "few rows" else probability.round(1))
    assert fit.smooth is None and fit.bins


def test_a_curve_of_separated_outcomes_is_finite():
    probability = np.linspace(0, 1, 200)
    line = fit_of(probability > 0.5, probability).smooth
    assert line.y[0] < 0.05 and line.y[-1] > 0.95 and np.isfinite([line.low, line.high]).all()


def test_the_ratio_is_observed_over_expected():
    truth, probability = two_classes(3000)
    rng = np.random.default_rng(1)
    weight = rng.gamma(2, size=3000)
    ratio = fit_of(truth, probability / 2, weight=weight).observed_to_expected
    assert ratio.value == pytest.approx(weight @ truth / (weight @ probability / 2))
    draws = rng.poisson(1, (2000, 3000)) * weight
    resampled = np.quantile(draws @ truth / (draws @ probability / 2), [0.025, 0.975])
    assert [ratio.low, ratio.high] == pytest.approx(resampled, abs=0.015)
    truth, probability = many_classes()
    right = probability.argmax(axis=1) == truth
    assert fit_of(truth, probability).observed_to_expected.value == pytest.approx(
        right.sum() / probability.max(1).sum()
    )


def test_a_ratio_without_positives():
    data = {"dataset": {"target": "y", "classes": [0, 1]}, "model": {"probability": "p"}, "sections": ["calibration"]}
    found = evalreport.run(data, {"y": [0] * 1000, "p": np.linspace(0.005, 0.015, 1000)}).results
    ratio = found.calibration["model"].observed_to_expected
    assert (ratio.value, ratio.low) == (0, 0) and ratio.high == pytest.approx(stats.chi2.ppf(0.975, 2) / 20, rel=0.1)
    assert "promise no positives" in fit_of(np.arange(50) % 2, np.zeros(50)).observed_to_expected.reason


def test_a_sound_model_is_not_recalibrated(monkeypatch):
    monkeypatch.setattr(remedy, "recalibrated", None)
    assert fit_of(*two_classes(3000)).remedy is None


@pytest.mark.parametrize("method", ["sigmoid", "isotonic"])
def test_the_gain_is_what_the_true_chances_would_bring(method):
    truth, chance = two_classes(8000)
    stated = expit(2 * logit(chance) + 1) if method == "sigmoid" else 0.45 + 0.5 * chance**4
    found = results(truth, stated)
    mended = found.calibration["model"].remedy
    assert mended.method == method and mended.helps
    assert mended.brier[0] == pytest.approx(brier_score_loss(truth, stated))
    assert mended.brier[1] == pytest.approx(brier_score_loss(truth, chance), abs=0.002)
    assert mended.ece[0] == pytest.approx(found.calibration["model"].ece.value) and mended.ece[1] < 0.02
    assert f"calibrate: {method}" in advice(found) and f"{mended.brier[1]:.3f}" in advice(found)
    assert advice(results(truth, stated, ["metrics"])) == advice(found)


def test_no_gain_is_promised_from_a_groups_own_rows(monkeypatch):
    """Each group has a probability and a rate of its own, which a map of other groups cannot know."""
    for module in (compute, findings):
        monkeypatch.setattr(module, "calibration_fault", lambda *_: "off")
    rng = np.random.default_rng(0)
    group = np.arange(6000) // 300
    stated = np.linspace(0.3, 0.7, 20)[group]
    truth = rng.random(6000) < (stated + np.tile([0.25, -0.25], 10)[group])
    found = results(truth, stated, group=group)
    assert not found.calibration["model"].remedy.helps and "do not show" in advice(found)
    assert fit_of(truth, stated).remedy.gain.value > found.calibration["model"].remedy.gain.value


@pytest.mark.parametrize("most", [500, 50_000])
@pytest.mark.parametrize("design", ["plain", "weight", "group", "many classes"])
def test_the_gain_does_not_depend_on_the_order_of_rows(design, most, monkeypatch):
    monkeypatch.setattr(subsample, "MOST_ROWS", most)
    truth, probability = (many_classes if design == "many classes" else two_classes)(3000)
    stated = (probability**0.3).round(1)
    stated = stated / stated.sum(axis=1, keepdims=True) if stated.ndim == 2 else stated
    rng = np.random.default_rng(0)
    columns = {design: rng.integers(1, 60, 3000)} if design in ("weight", "group") else {}
    order = rng.permutation(3000)
    fit = fit_of(truth, stated, **columns)
    other = fit_of(truth[order], stated[order], **{name: cells[order] for name, cells in columns.items()}).remedy
    assert [*other.brier, *other.ece] == pytest.approx([*fit.remedy.brier, *fit.remedy.ece], abs=1e-9)
    assert other.gain.n == pytest.approx(min(most, 3000), abs=4)
    assert other.brier[0] == pytest.approx(fit.brier.value, abs=0.004)


def twice_told(rows=3000):
    """Naive Bayes counts the same evidence six times."""
    truth, probability = two_classes(rows)
    return pd.DataFrame(logit(probability)[:, None] + np.random.default_rng(2).normal(0, 0.1, (rows, 6))), truth


@pytest.mark.parametrize("repeats", [1, 2])
def test_a_trained_model_is_promised_what_scikit_learn_gives(repeats):
    X, y = twice_told()
    config = {"dataset": {"target": "y"}, "model": GaussianNB(), "split": {"folds": 5, "repeats": repeats}}
    report = evalreport.run(config | {"sections": ["calibration"]}, X.add_prefix("x").assign(y=y), jobs=1)
    mended = report.results.calibration["model"].remedy
    model = CalibratedClassifierCV(GaussianNB(), method=mended.method, ensemble=False)
    real = cross_val_predict(model, X, y, cv=StratifiedKFold(shuffle=True, random_state=1), method="predict_proba")
    assert mended.gain.n == 3000 and mended.brier[1] == pytest.approx(brier_score_loss(y, real[:, 1]), abs=0.002)


def test_a_model_that_is_calibrated_already_is_not_told_to_be():
    X, y = twice_told()
    lopsided = [(np.arange(1000), np.r_[np.flatnonzero(y[:2000])[:400], np.arange(1000, 1100)])]
    config = {"dataset": {"target": "y"}, "model": CalibratedClassifierCV(GaussianNB(), cv=lopsided)}
    data = X.add_prefix("x").assign(y=y, part=np.where(np.arange(3000) < 2000, "train", "test"))
    split = {"split": {"column": "part"}, "sections": ["calibration"]}
    found = evalreport.run(config | split, data, jobs=1).results
    assert found.calibration["model"].remedy is None and "calibrated already" in advice(found)
    by_config = SimpleNamespace(dataset=SimpleNamespace(models={"m": SimpleNamespace(calibrate="sigmoid")}))
    assert remedy.is_recalibrated(by_config, "m")


def test_the_page_gives_the_ratio_and_the_gain():
    truth, chance = two_classes(3000)
    report = evalreport.evaluate(truth, probability=chance**0.4, sections="calibration")
    fit, page = report.results.calibration["model"], " ".join(report.html().split())
    assert f"there are {truth.sum() / (chance**0.4).sum():.3f} (" in page
    assert f"<code>calibrate: {fit.remedy.method}</code> it would be about {fit.remedy.brier[1]:.3f}." in page
