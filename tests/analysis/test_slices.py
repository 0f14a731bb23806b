import numpy as np
import pytest
from sklearn.metrics import recall_score, roc_auc_score

import evalreport
from evalreport.analysis.slice_values import slice_values
from evalreport.dataset import Categories
from tests.analysis.samples import two_classes


def counts(column):
    values, _ = slice_values(column, repeats=1)
    return dict(zip(values.names, np.bincount(values.codes).tolist(), strict=True))


def test_each_slice_is_scored_on_its_own_rows():
    truth, probability = two_classes()
    region, weight = np.resize(["east", "north", "west"], 600), np.arange(1, 601)
    results = evalreport.evaluate(
        truth, probability=probability, weight=weight, slices={"region": region}, metrics=["roc_auc"]
    ).results
    rows = [row for row in results.metrics if row.slice]
    recalls = {}
    for row in rows:
        here = region == row.slice.value
        assert row.value == pytest.approx(roc_auc_score(truth[here], probability[here], sample_weight=weight[here]))
        assert row.low < row.value < row.high and row.n == 200
        recalls[row.slice.value] = recall_score(truth[here], probability[here] >= 0.5, sample_weight=weight[here])
    (gap,) = [gap for gap in results.slices[0].gaps if gap.metric == "false_negative_rate"]
    assert (len(rows), gap.highest) == (3, min(recalls, key=recalls.get))
    assert gap.gap.value == pytest.approx(np.ptp(list(recalls.values())))


def test_rare_values_are_never_named():
    codes = np.repeat([0, 1, 2, 3, -1], [10, 9, 1, 12, 11])
    assert counts(Categories(codes, ["common", "rare", "secret", "other"])) == {
        "common": 10,
        "(missing)": 11,
        "other": 22,
    }


def test_numbers_are_binned_at_round_edges():
    assert counts(np.repeat([1.0, 2.5], 10)) == {"1": 10, "2.5": 10}
    binned = counts(np.arange(1000) + 0.123)
    assert list(binned) == ["under 200", "200 to under 400", "400 to under 600", "600 to under 800", "800 or more"]
    assert set(binned.values()) == {200}
    assert counts(np.concatenate([np.zeros(900), np.arange(1.5, 101)])) == {"under 1": 900, "1 or more": 100}


@pytest.mark.parametrize(
    ("days", "first"),
    [(3, "2024-01-01"), (70, "week of 2024-01-01"), (366, "2024-01"), (1000, "2024 Q1"), (4000, "2024")],
)
def test_dates_are_grouped_by_period(days, first):
    dates = (np.datetime64("2024-01-01") + np.arange(days).repeat(10)).astype("datetime64[us]")
    assert next(iter(counts(dates))) == first


def test_a_weak_slice_is_named_and_chance_is_not():
    alarms = 0
    store = np.resize([f"store {n}" for n in range(20)], 2000)
    options = {"slices": {"store": store}, "metrics": ["roc_auc"], "sections": ["slices"]}
    for seed in range(20):
        truth, probability = two_classes(2000, seed=seed)
        values = evalreport.evaluate(truth, probability=probability, **options).results.slices[0].values
        alarms += any(value.weak for value in values)
    assert alarms <= 2
    probability[store == "store 7"] = np.random.default_rng(0).random(100)
    results = evalreport.evaluate(truth, probability=probability, **options).results
    assert [value.value for value in results.slices[0].values if value.weak] == ["store 7"]
    assert any(finding.code == "weak_slice" and "store 7" in finding.message for finding in results.findings)


def test_a_column_that_helps_to_predict_makes_no_slice_weak():
    truth, score = two_classes(2000, 1, prevalence=0.1)
    again = np.repeat(np.arange(2000), 1 + 19 * truth)  # the same ranking, where the class is far more common
    kind = np.repeat(["a", "b"], [2000, len(again)])
    scores = np.append(score, score[again] + 0.3)
    results = evalreport.evaluate(np.append(truth, truth[again]), score=scores, slices={"kind": kind}).results
    overall, *within = [
        row.value for row in results.metrics if row.metric == "roc_auc" and row.model == "model" and not row.label
    ]
    assert max(within) < overall - 0.05
    assert [value.weak for value in results.slices[0].values] == [[], []]


@pytest.mark.parametrize("grouped", [False, True])
def test_a_weak_slice_is_found_when_it_holds_most_rows_or_is_one_group(grouped):
    truth, site = np.arange(5000) % 2, np.where(np.arange(5000) < 4600, "large", "small")
    wrong = np.random.default_rng(0).random(5000) < np.where(site == "large", 0.25, 0.04)
    options = {"slices": {"site": site}, "group": site if grouped else None}
    results = evalreport.evaluate(truth, predicted=truth ^ wrong, **options).results
    assert [value.weak for value in results.slices[0].values] == [["model"], []]
