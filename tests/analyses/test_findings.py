"""Each finding raises its alarm when it should, and none does on sound work."""

from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from sklearn.naive_bayes import GaussianNB

import evalreport
from evalreport.analyses.checks import all_checks
from tests.analyses.samples import two_classes

TRUTH, PROBABILITY = two_classes(3000)
NORTH = np.arange(3000) % 4 == 0
QUICK = {"sections": ["summary"]}


def codes(report):
    return [finding.code for finding in report.results.findings]


def table(rows=400, skill=0.7):
    rng = np.random.default_rng(1)
    truth = rng.integers(0, 2, rows)
    return pd.DataFrame(rng.normal(size=(rows, 4)) + skill * truth[:, None], columns=list("abcd")).assign(y=truth)


def train(data, model="logistic_regression", **dataset):
    return evalreport.run({"dataset": {"target": "y", **dataset}, "model": model, **QUICK}, data=data)


def stored(truth=TRUTH, **answers):
    return evalreport.evaluate(truth, **answers, **QUICK)


def reviewed():
    """Only the rows with a high score have a label."""
    with TemporaryDirectory() as folder:
        pd.DataFrame({"y": TRUTH})[PROBABILITY > 0.3].to_csv(labels := f"{folder}/labels.csv", index_label="id")
        return train({"id": np.arange(3000), "p": PROBABILITY}, {"probability": "p"}, id="id", join=labels)


ALARMS = {
    "leakage": lambda: train(table().assign(refund=lambda t: t.y * 50 + t.a)),
    "reversed_score": lambda: stored(score=-PROBABILITY),
    "no_better_than_baseline": lambda: train(table(skill=0)),
    "duplicate_rows": lambda: train(pd.concat([table(), table().head(60)], ignore_index=True)),
    "identifier_feature": lambda: train(table().assign(id=[f"c{n}" for n in range(400)]), features=["a", "b", "id"]),
    "overfitting": lambda: train(table(), "decision_tree"),
    "not_converged": lambda: train(table(), {"type": "logistic_regression", "params": {"max_iter": 1}}),
    "miscalibrated": lambda: stored(probability=PROBABILITY**0.4),
    "seen_in_training": lambda: train(table(), GaussianNB().fit(table().drop(columns="y"), table().y)),
    "ungrouped_rows": lambda: train(table().assign(customer_id=np.arange(400) // 4), features=["a", "customer_id"]),
    "invalid_answers": lambda: stored(predicted=["unsure", *map(str, TRUTH[1:])]),
    "subgroup_gap": lambda: stored(probability=PROBABILITY / (1 + 4 * NORTH), slices={"north": NORTH}),
    "weak_slice": lambda: stored(probability=np.where(NORTH, PROBABILITY[::-1], PROBABILITY), slices={"north": NORTH}),
    "undefined_metric": lambda: stored(score=PROBABILITY, metrics=["log_loss"]),
    "threshold_missed": lambda: stored(score=700 + PROBABILITY, threshold=0.5),
    "selective_labels": reviewed,
    "few_rows": lambda: stored(TRUTH[:30], probability=PROBABILITY[:30]),
    "rows_dropped": lambda: stored([None, *TRUTH[1:]], probability=PROBABILITY),
}


@pytest.mark.parametrize("code", ALARMS)
def test_a_true_alarm(code):
    findings = ALARMS[code]().results.findings
    assert code in [finding.code for finding in findings]
    ranks = [["critical", "warning", "note"].index(finding.severity) for finding in findings]
    assert ranks == sorted(ranks)


@pytest.mark.parametrize("metric", ["f1", "recall", "f1_macro", "ks"])
def test_noise_is_not_excused_by_a_metric_on_which_anything_beats_the_baseline(metric):
    noise = np.random.default_rng(1).random(len(TRUTH)) ** 2
    first = stored(probability=noise, metrics=[metric]).results.findings[0]
    assert (first.code, first.severity) == ("no_better_than_baseline", "critical")


def test_the_baseline_stays_at_chance_when_the_classes_drift():
    data = table().assign(y=np.random.default_rng(0).random(400) < np.linspace(0.9, 0.1, 400), day=np.arange(400))
    rows = train(data, time="day").metrics.query("model == 'baseline'")
    assert rows[rows.metric == "roc_auc"].value.item() == 0.5 and rows[rows.metric == "recall"].value.item() in (0, 1)


def test_thresholds_are_named_only_when_they_miss_their_aim():
    assert "threshold_missed" in codes(stored(probability=(PROBABILITY > 0.4) * 1.0, threshold={"top": 0.05}))
    for rule in ({"top": 0.05}, {"recall": 0.9}, {"precision": 0.8}, 0.3):
        assert codes(stored(probability=PROBABILITY, threshold=rule)) == []


def test_rare_events_can_be_miscalibrated_by_little_in_absolute_terms():
    truth, probability = two_classes(20_000, prevalence=0.01)
    assert "miscalibrated" in codes(stored(truth, probability=np.minimum(3 * probability, 1)))
    assert codes(stored(truth, probability=probability)) == []


def test_a_forest_overfits_only_when_it_has_learnt_nothing():
    forest = {"type": "random_forest", "params": {"n_estimators": 30}}
    assert "overfitting" not in codes(train(table(), forest))
    assert "overfitting" in codes(train(table(skill=0), forest))


@pytest.mark.parametrize("dataset", ["iris", "wine", "breast_cancer"])
def test_silence_on_sound_models(dataset):
    assert codes(evalreport.run({"dataset": dataset, "model": "logistic_regression", **QUICK})) == []


def test_silence_on_sound_scores():
    for seed in range(20):
        truth, probability = two_classes(seed=seed)
        assert codes(stored(truth, probability=probability)) == []


def test_every_finding_is_tried():
    assert ALARMS.keys() == all_checks().keys()


def test_a_slope_far_from_1_is_found_on_a_rare_class():
    rng = np.random.default_rng(0)
    odds = rng.normal(-4, 1, 30_000)
    (finding,) = stored(rng.random(30_000) < expit(odds), probability=expit(2 * odds + 2.7)).results.findings
    assert finding.code == "miscalibrated" and "too extreme" in finding.message


def test_a_model_under_chance_is_not_said_to_have_skill():
    for answers in ({"predicted": PROBABILITY < 0.3}, {"predicted": PROBABILITY < 0.3, "probability": PROBABILITY}):
        (finding,) = stored(**answers).results.findings
        assert finding.severity == "critical" and "worse than chance" in finding.message


@pytest.mark.parametrize("split", ["test", "column"])
def test_rows_dropped_from_the_test_rows_are_counted_against_them(tmp_path, split):
    data = table(4000).assign(part=np.where(np.arange(4000) < 3800, "train", "test"))
    data.loc[3960:, "y"] = np.nan
    data[3800:].to_csv(tmp_path / "t.csv", index=False)
    keys = {"split": {"test": tmp_path / "t.csv"} if split == "test" else {"column": "part"}, "model": "lda"}
    (finding,) = evalreport.run(
        {"dataset": {"target": "y"}, **keys}, data[: 3800 if split == "test" else None]
    ).results.findings
    assert finding.severity == "warning" and "40 of the test rows (20%)" in finding.message


def test_what_was_checked_and_what_could_not_be():
    checks = {check.code: check.skipped for check in stored(score=PROBABILITY).results.checks}
    assert checks["reversed_score"] is None and "threshold_missed" not in checks
    assert all(checks[code] for code in ("leakage", "overfitting", "miscalibrated", "subgroup_gap", "seen_in_training"))
