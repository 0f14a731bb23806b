import fairlearn.metrics
import numpy as np
import pandas as pd
import pytest
from scipy.special import expit, logit
from sklearn.metrics import recall_score, roc_auc_score

import evalreport
from evalreport.core.rows import Categories
from evalreport.dataset.dataset import Precedent
from evalreport.dataset.partitions import levels_of, partition
from evalreport.results.estimates import Slice
from evalreport.tasks.classification.metrics.disparity import DISPARITIES
from tests.analyses.samples import two_classes


def counts(*columns, precedent=None):
    values = partition([levels_of("x", column, precedent or Precedent()) for column in columns], repeats=1)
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
        "other": 12,
        "(rare values)": 10,
    }


def test_numbers_are_binned_at_round_edges():
    assert counts(np.repeat([1.0, 2.5], 10)) == {"1": 10, "2.5": 10}
    binned = counts(np.arange(1000) + 0.123)
    assert list(binned) == ["under 200", "200 to under 400", "400 to under 600", "600 to under 800", "800 or more"]
    assert set(binned.values()) == {200}
    assert counts(np.concatenate([np.zeros(900), np.arange(1.5, 101)])) == {"under 1": 900, "1 or more": 100}


def test_bins_are_kept_until_an_accepted_run_finds_that_they_no_longer_fit():
    earlier = {"x": [200.0, 500.0]}
    kept = ["under 200", "200 to under 500", "500 or more"]
    assert list(counts(np.arange(800.0), precedent=Precedent(bins=earlier, may_rebin=True))) == kept
    assert list(counts(np.arange(8000.0), precedent=Precedent(bins=earlier))) == kept
    assert len(counts(np.arange(8000.0), precedent=Precedent(bins=earlier, may_rebin=True))) == 5
    assert len(counts(np.arange(13.0).repeat(10), precedent=Precedent(bins={"x": []}))) == 13


def test_crossed_columns_match_a_pivot_table():
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"sex": rng.choice(["f", "m", None], 900), "age": rng.integers(1, 4, 900)})
    truth, predicted = rng.integers(0, 2, (2, 900))
    options = {"features": table, "slices": ["sex", ["sex", "age"]], "metrics": "accuracy"}
    rows = evalreport.evaluate(truth, predicted=predicted, **options).results.metrics
    expected = table.fillna("(missing)").assign(right=truth == predicted).groupby(["sex", "age"]).right.mean()
    assert {
        row.slice.value: row.value for row in rows if row.slice and row.slice.column == "sex × age"
    } == pytest.approx({f"{sex} × {age}": value for (sex, age), value in expected.items()})


def test_fewer_than_ten_rows_show_nothing():
    truth, probability = two_classes(103)
    results = evalreport.evaluate(truth, probability=probability, slices={"g": ["a", "b"] * 50 + ["c"] * 3}).results
    assert {row.value for row in results.metrics if row.slice and row.slice.value == "other"} == {None}
    assert results.slices[0].values[-1].prevalence is None
    assert all("other" not in gap.rates for gap in results.slices[0].gaps)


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


@pytest.mark.parametrize("metric", ["f1", "average_precision", "accuracy", "log_loss"])
@pytest.mark.parametrize("follows", [False, True], ids=["same scores in each class", "calibrated in each slice"])
def test_a_slice_is_not_weak_for_its_prevalence_alone(metric, follows):
    rng = np.random.default_rng(0)
    prevalence = np.repeat([0.08, 0.3, 0.5], 3000)
    truth = rng.random(9000) < prevalence
    probability = expit(1.5 * (rng.normal(size=9000) + 1.5 * (truth - 0.5)) + logit(prevalence if follows else 0.3))
    options = {"slices": {"site": prevalence}, "metrics": metric, "sections": "slices"}
    assert not any(
        it.weak for it in evalreport.evaluate(truth, probability=probability, **options).results.slices[0].values
    )
    probability[:3000] = rng.permutation(probability[:3000])
    options["metrics"] = "f1"
    assert evalreport.evaluate(truth, probability=probability, **options).results.slices[0].values[0].weak


@pytest.mark.parametrize("answers", ["probability", "predicted"])
def test_no_skill_within_any_slice(answers):
    rng = np.random.default_rng(0)
    rate = rng.choice([0.1, 0.3, 0.7], 4000)
    truth, probability = rng.random(4000) < rate, rate + rng.normal(0, 0.01, 4000)
    given = {answers: probability if answers == "probability" else probability > 0.5}
    results = evalreport.evaluate(truth, slices={"band": rate, "other": rng.integers(0, 3, 4000)}, **given).results
    assert [bool(slicing.no_skill) for slicing in results.slices] == [True, False]
    assert any(
        it.code == "weak_slice" and it.columns == ["band"] and "no skill" in it.message for it in results.findings
    )


def test_a_slice_of_many_classes_is_not_weak_for_its_class_shares_alone():
    rng, part = np.random.default_rng(0), np.arange(3000) % 3
    priors = np.array([[0.9, 0.05, 0.05], [0.34, 0.33, 0.33], [0.1, 0.8, 0.1]])[part]
    truth, noise = (rng.random((3000, 1)) > priors.cumsum(axis=1)).sum(axis=1), rng.normal(size=(3000, 3))
    for skill, is_weak in ((1.5, False), (np.where(part == 0, 0.4, 1.5)[:, None], True)):
        odds = np.exp(skill * (noise + skill * np.eye(3)[truth])) * priors
        exact = odds / odds.sum(axis=1, keepdims=True)
        report = evalreport.evaluate(truth, probability=exact, slices={"s": part}, metrics="balanced_accuracy")
        assert any(it.code == "weak_slice" for it in report.results.findings) == is_weak


def test_rare_values_take_no_part_in_a_disparity():
    values, flagged = ["a", "b"] * 100 + list("cdef") * 3, [1, 1, 0, 0] * 50 + [1] * 12
    metrics = ["accuracy", "demographic_parity_ratio"]
    results = evalreport.evaluate([0, 1, 1, 0] * 53, predicted=flagged, slices={"s": values}, metrics=metrics).results
    assert [row.value for row in results.metrics if row.metric == metrics[1]] == [1]


def test_a_sure_gap_is_not_hidden_by_a_wider_one_in_a_tiny_slice():
    sizes, alarms = [2000, 300, 10], [150, 72, 3]
    predicted = np.concatenate(
        [np.arange(size) < count for size, count in zip(sizes, alarms, strict=True)] + [[True] * 300]
    )
    race = [*np.repeat(["a", "b", "c"], sizes), *["a", "b"] * 150]
    results = evalreport.evaluate(np.arange(2610) >= 2310, predicted=predicted, slices={"race": race}).results
    (finding,) = (it for it in results.findings if it.code == "subgroup_gap")
    assert (finding.severity, finding.columns) == ("warning", ["race"])
    assert "24% of the “false” rows where race is “b”, against 7.5% where it is “a”" in finding.message.lower()


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("seed", range(5))
def test_disparities_are_fairlearns(seed, weighted):
    rng = np.random.default_rng(seed)
    group, truth = rng.integers(0, 2 + seed, 900), rng.integers(0, 2, 900)
    predicted = (rng.random(900) < 0.2 + 0.4 * truth + 0.04 * group).astype(int)
    weight = rng.lognormal(size=900) if weighted else None
    report = evalreport.evaluate(
        truth, predicted=predicted, slices={"g": group}, weight=weight, metrics=list(DISPARITIES)
    )
    rows = {row.metric: row for row in report.results.metrics if row.slice == Slice("g", None)}
    assert list(rows) == list(DISPARITIES) and report.results.listed[0] == "accuracy"
    for name, row in rows.items():
        expected = getattr(fairlearn.metrics, name)(truth, predicted, sensitive_features=group, sample_weight=weight)
        assert 0 <= row.low <= row.value == pytest.approx(expected) and row.value <= row.high <= 1
