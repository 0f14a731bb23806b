"""Thresholds that are sure of a recall or a precision."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from benchmarks.decisions import DESIGNS, Market, rate_trial
from evalreport.config import ThresholdConfig
from evalreport.core.errors import ConfigError
from evalreport.tasks.classification.decisions.choice import choose_threshold
from tests.stats.cases import scored
from tests.tasks.classification.test_costs import customers, run


def choose(truth, score, design=None, **rule):
    case = scored(truth, score, **design or {})
    return choose_threshold(ThresholdConfig(**rule, sure=True), case.sample, case.score)


@settings(max_examples=40)
@given(st.integers(0, 999), st.sampled_from([0.5, 0.8, 0.9]))
def test_recall_is_held_by_the_umbrella_algorithms_order_statistic(seed, aim):
    data = customers(seed, 200 + 5 * seed)
    scores = data.p[data.y == 1]
    caught = next(k for k in range(len(scores) + 1) if stats.binom.sf(k - 1, len(scores), aim) <= 0.05)
    assert (scores >= choose(data.y, data.p, recall=aim)).sum() == caught


@settings(max_examples=25)
@given(st.integers(0, 999))
def test_a_sure_precision_passes_the_exact_test(seed):
    data = customers(seed, 1500)
    flagged = data.y[data.p >= choose(data.y, data.p, precision=0.7)]
    assert stats.binomtest(flagged.sum(), len(flagged), 0.7, alternative="greater").pvalue <= 0.05
    assert flagged.mean() < 0.8


@pytest.mark.parametrize("design", DESIGNS)
@pytest.mark.parametrize(("name", "aim"), [("recall", 0.9), ("precision", 0.8)])
def test_the_true_rate_holds_only_when_it_is_sure(design, name, aim):
    rng = np.random.default_rng(0)
    plain, sure = np.array([rate_trial(Market(0.3, 2.0, design), 1500, name, aim, rng) for _ in range(200)]).T
    assert np.mean(sure >= aim) > 0.92 and np.mean(plain >= aim) < 0.6


def test_copies_of_a_row_add_no_confidence():
    data = customers()
    once, truth, score = choose(data.y, data.p, recall=0.8), np.tile(data.y, 4), np.tile(data.p, 4)
    assert choose(truth, score, {"repeats": 4}, recall=0.8) == once < choose(truth, score, recall=0.8)
    assert choose(truth, score, {"group": np.tile(np.arange(400), 4)}, recall=0.8) <= once


def test_too_few_rows_are_refused_or_named():
    def rows(positives):
        return {"y": [1] * positives + [0] * 60, "p": np.linspace(0.99, 0.01, positives + 60)}

    def said(data, **rule):
        results = run(data, threshold=rule | {"sure": True})
        return " ".join([results.models["m"].decision, *(finding.message for finding in results.findings)])

    with pytest.raises(ConfigError, match='at least 29 rows of class "1", and there are 28'):
        said(rows(28), recall=0.9)
    assert "its figures are those of flagging every row" in said(rows(30), recall=0.9)
    assert "In 1 part no cut-off was sure" in said(rows(36), recall=0.9)
    assert "too few" not in said(rows(60), recall=0.9) + said(rows(60), precision=0.9)
    assert "so its threshold flags no row" in said(rows(60) | {"y": [0, 1] * 60}, precision=0.9)
