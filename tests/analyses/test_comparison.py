import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.special import expit
from sklearn.compose import make_column_transformer
from sklearn.metrics import f1_score
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline

import evalreport
from evalreport.analyses.comparison.compute import OVERWHELMING
from evalreport.training.fitting import TrainingSet
from evalreport.training.trainer import Trainer

QUICK = {"sections": "summary"}


def field(noises, rows=400, seed=0):
    """Models that see the same evidence through more or less noise."""
    rng = np.random.default_rng(seed)
    truth = rng.integers(0, 2, rows)
    evidence = rng.normal(size=rows) + 1.5 * (truth - 0.5)
    return truth, {f"m{at}": expit(evidence + noise * rng.normal(size=rows)) for at, noise in enumerate(noises)}


def results_of(noises, rows=400, seed=0, **keys):
    truth, models = field(noises, rows, seed)
    return evalreport.evaluate(truth, probability=models, **QUICK, **keys).results


@settings(max_examples=25, derandomize=True, deadline=None)
@given(st.lists(st.floats(0, 1.5), min_size=1, max_size=6), st.integers(30, 600), st.booleans())
def test_an_interval_and_its_verdict_agree(noises, rows, grouped):
    keys = {"metrics": ["roc_auc", "accuracy", "f1", "log_loss"], "group": np.arange(rows) // 3 if grouped else None}
    results = results_of(noises, rows, rows, **keys)
    for pair in (pair for pair in results.comparisons if pair.low is not None):
        assert (pair.ahead is not None) == (pair.low > 0 or pair.high < 0) == (pair.p_adjusted < 0.05)
        assert (pair.ahead is None) == (pair.detectable is not None)
    best = results.leaderboard[0]
    beaten = [pair.b for pair in results.comparisons if (pair.metric, pair.ahead) == ("roc_auc", best)]
    assert (results.winner == best) == (len(noises) > 1 and set(results.leaderboard[1:]) <= set(beaten))


def test_a_leader_that_beats_each_of_many_rivals_wins_without_adjustment():
    results = results_of([0] + [0.7] * 14, metrics="roc_auc", seed=5)
    p_values = [pair.p_value for pair in results.comparisons if pair.a == "m0" and pair.b != "baseline"]
    assert 0.05 / 14 < max(p_values) < 0.05
    assert results.winner == "m0"


def test_the_best_of_equals_is_no_winner_and_is_said_to_be_flattered():
    flattered, said = [], []
    for seed in range(25):
        results = results_of([1] * 10, 300, seed, metrics="roc_auc")
        values = [row.value for row in results.metrics if row.model != "baseline" and row.label is None]
        flattered.append(max(values) - np.mean(values))
        said.append(results.optimism or 0)
        assert results.winner is None
    assert np.mean(said) == pytest.approx(np.mean(flattered), abs=0.005)


def test_what_would_settle_a_pair_follows_the_usual_power_formula():
    (pair, *_) = results_of([0.4, 0.45], 300, metrics="roc_auc").comparisons
    assert pair.ahead is None
    assert pair.detectable == pytest.approx((pair.high - pair.low) / 2 * 2.8016 / 1.96, rel=1e-3)
    assert pair.rows_needed == pytest.approx(300 * (pair.detectable / pair.difference) ** 2, rel=0.05)


def test_a_baseline_that_is_fixed_by_construction_has_no_interval():
    names = ["roc_auc", "balanced_accuracy", "mcc", "recall", "lift_at_10", "accuracy", "average_precision", "brier"]
    rows = [row for row in results_of([0], metrics=names).metrics if row.model == "baseline"]
    assert [row.metric for row in rows if row.low is not None] == ["accuracy", "average_precision", "brier"]


def test_a_custom_metric_without_a_direction_neither_leads_nor_gives_a_verdict():
    def misses(truth, predicted):
        return np.mean(truth != predicted)

    results = results_of([3, 0], metrics=[misses, "roc_auc"])
    assert (results.listed, results.leaderboard) == (["roc_auc", "misses"], ["m1", "m0"])
    assert {pair.ahead for pair in results.comparisons if pair.metric == "misses"} == {None}
    assert any("greater_is_better" in finding.advice for finding in results.findings)
    with pytest.raises(evalreport.ConfigError, match="greater_is_better"):
        results_of([0], metrics=[misses], gates=[{"metric": "misses", "max_drop": 0.1}])
    assert results_of([0], metrics=[f1_score]).listed == ["f1_score"]


class Half(GaussianNB):
    """Naive Bayes on one of two sets of columns."""

    def __init__(self, half=0):
        super().__init__()
        self.half = half

    def fit(self, x, y):
        return super().fit(x[:, self.half :: 2], y)

    def _check_X(self, x):
        return x[:, self.half :: 2]


@pytest.fixture
def learners(monkeypatch):
    """Evaluates two learners, and counts the fits."""

    def run(shifts, rows=600, seed=0, **keys):
        fits = []
        fit = TrainingSet.fit
        monkeypatch.setattr(TrainingSet, "fit", lambda *given: fits.append(1) or fit(*given))
        rng = np.random.default_rng(seed)
        truth = rng.random(rows) < 0.3
        features = pd.DataFrame(rng.normal(size=(rows, 6)) + np.tile(shifts, 3) * truth[:, None]).add_prefix("x")
        models = {name: {"type": Half(half), "preprocess": False} for half, name in enumerate("ab")}
        results = evalreport.evaluate(truth, features=features, models=models, jobs=1, **QUICK, **keys).results
        return results, {pair.metric: pair for pair in results.comparisons if pair.b != "baseline"}, len(fits)

    return run


def test_extra_fits_are_spent_only_on_naming_a_winner_by_a_metric_that_needs_them(learners):
    results, pairs, fits = learners([1.0, 0.5], seed=1, metrics=["roc_auc", "f1"])
    assert (results.winner, pairs["roc_auc"].test, fits) == ("a", "corrected_t", 10)
    assert (pairs["f1"].ahead, pairs["f1"].low) == (None, None) and "extra fits" in pairs["f1"].reason

    results, pairs, fits = learners([1.0, 0.5], seed=1, metrics=["f1"])
    assert (results.winner, pairs["f1"].test, fits) == ("a", "refit_jackknife", 10 + 2 * 10)
    assert learners([0.6, 0.6], metrics=["f1"])[2] == 10

    results, pairs, fits = learners([2.5, 0.0], metrics=["f1"])
    assert (results.winner, fits) == ("a", 10)
    assert pairs["f1"].difference > OVERWHELMING * (pairs["f1"].difference - pairs["f1"].low)


def test_refits_never_test_on_a_row_or_a_group_that_they_learnt_from(learners, monkeypatch):
    seen, try_folds = [], Trainer.try_folds
    monkeypatch.setattr(
        Trainer, "try_folds", lambda self, fits, *rest: seen.extend(fits) or try_folds(self, fits, *rest)
    )
    group = np.arange(600) // 4
    results, _, _ = learners(
        [1.0, 0.45], group=group, gates=[{"metric": "recall", "class": True, "model": "a", "against": "b"}]
    )
    assert results.passed and len(seen) == 20
    assert not any(np.isin(group[fold.test], group[fold.train]).any() for _, fold in seen)


def test_a_custom_metric_honours_groups_and_time_as_a_built_in_one_does():
    def share_right(truth, predicted):
        return np.mean(truth == predicted)

    rng, group, day = np.random.default_rng(0), np.arange(1200) % 15, np.arange(1200) // 15
    truth = rng.integers(0, 2, 1200)
    answers = {name: truth ^ (rng.normal(size=15)[group] + rng.normal(size=1200) < -1) for name in "ab"}
    metrics = ["accuracy", share_right]
    results = evalreport.evaluate(truth, predicted=answers, group=group, time=day, metrics=metrics).results
    built_in, custom = (it for it in results.comparisons if it.b != "baseline")
    assert (custom.low, custom.high) == pytest.approx((built_in.low, built_in.high), abs=0.003)
    built_in, custom = (it.high - it.low for it in results.metrics if it.model == "a" and it.label is None)
    assert custom == pytest.approx(built_in, rel=0.1)


def test_a_close_call_in_groups_asks_for_more_groups():
    truth, scores = field([1, 1])
    page = evalreport.evaluate(truth, probability=scores, group=np.arange(400) % 20, sections="summary").html()
    assert "rows, from more groups in proportion" in page


def test_noise_is_no_reason_to_put_the_baseline_ahead_on_calibration_error():
    (pair,) = results_of([0], metrics="ece").comparisons
    assert pair.ahead is None and "perfect probabilities" in pair.reason


def test_two_learners_of_noise_have_no_winner_although_the_folds_part_them():
    models = {name: make_pipeline(make_column_transformer(("passthrough", [name])), GaussianNB()) for name in "ab"}
    features = dict(zip(models, np.random.default_rng(1).normal(size=(2, 200)), strict=True))
    keys = {"metrics": "roc_auc", "split": {"folds": 10, "repeats": 3}, "sections": "metrics", "jobs": 1}
    results = evalreport.evaluate(np.arange(200) % 2, features=features, models=models, **keys).results
    assert results.winner is None and "no skill" in results.comparisons[0].reason


def test_a_coin_that_beats_the_baseline_on_f1_is_found_out():
    rng, truth = np.random.default_rng(0), np.arange(2000) % 3 == 0
    scores, coin = rng.normal(size=2000) + 2 * truth, rng.random(2000) < 0.5
    (finding,) = evalreport.evaluate(truth, score=scores, predicted=coin, metrics="f1").results.findings
    assert finding.code == "no_better_than_baseline" and "MCC" in finding.message
