import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import binomtest

import evalreport
from evalreport.core.errors import ConfigError
from evalreport.tracking.gates.limits import beside
from evalreport.tracking.gates.verdict import apply_gates
from evalreport.tracking.history.reference import Past
from tests.batch.project import columns, evaluated

DROP = {"metric": "accuracy", "max_drop": 0.02}


def gates(data, *written, reference=None, accept=False, **keys):
    config, results = evaluated(data, gates=list(written), **keys)
    results.accepted = accept
    apply_gates(config, results, reference if isinstance(reference, Past) else Past(reference))
    return results.gates


@pytest.mark.parametrize(
    ("rule", "limit", "passed"), [("min", 0.9, True), ("min", 0.901, False), ("max", 0.9, True), ("max", 0.899, False)]
)
def test_a_value_on_its_limit_passes(rule, limit, passed):
    (gate,) = gates(columns(10), {"metric": "accuracy", rule: limit})
    assert (gate.model, gate.passed, gate.value, gate.rule) == ("m", passed, 0.9, rule)


def test_every_model_but_the_baseline_is_gated_unless_one_is_named():
    data = columns(10) | {"q": columns(0)["p"]}
    models = {"weak": {"predicted": "p"}, "strong": {"predicted": "q"}}
    gate = {"metric": "accuracy", "min": 0.95}
    assert {it.model: it.passed for it in gates(data, gate, models=models)} == {"weak": False, "strong": True}
    assert [it.model for it in gates(data, gate | {"model": "strong"}, models=models)] == ["strong"]


def test_an_undefined_metric_fails_even_when_accepted():
    found = gates(columns(), {"metric": "roc_auc", "min": 0, "max_drop": 1}, accept=True)
    assert [(gate.passed, gate.value) for gate in found] == [(False, None)] * 2
    assert "undefined" in found[0].message


def test_a_bound_gate_holds_the_worse_end_of_the_interval():
    wilson = binomtest(90, 100).proportion_ci(method="wilson")
    low, high = gates(columns(10), {"metric": "accuracy", "min": 0.85, "max": 0.92, "bound": True})
    assert (low.value, high.value) == pytest.approx((wilson.low, wilson.high))
    assert not low.passed and not high.passed


def test_a_class_gate_takes_that_class():
    written = [{"metric": "sensitivity", "min": 0.9, "class": label} for label in (0, 1)]
    assert [(it.label, it.value, it.passed) for it in gates(columns(10), *written)] == [
        ("0", 1, True),
        ("1", 0.8, False),
    ]


@pytest.mark.parametrize(
    ("metric", "label", "says"),
    [("recall", "2", "no class is named"), ("accuracy", "1", "no value for one class"), ("f1_macro", "1", "write f1")],
)
def test_a_class_gate_that_cannot_apply_is_a_config_error(metric, label, says):
    with pytest.raises(ConfigError, match=says):
        gates(columns(), {"metric": metric, "min": 0.5, "class": label})


def test_a_slice_gate_takes_every_value():
    data = columns(10) | {"site": ["a"] * 80 + ["b"] * 20}
    found = gates(data, {"metric": "accuracy", "min": 0.8, "slice": "site"}, sections="summary")
    assert {gate.slice.value: (gate.value, gate.passed) for gate in found} == {"a": (1, True), "b": (0.5, False)}


@pytest.mark.parametrize(("wrong", "passed"), [(0, True), (2, True), (3, False)])
def test_a_drop_of_exactly_the_limit_passes(wrong, passed):
    (gate,) = gates(columns(wrong), DROP, reference=evaluated(columns())[1])
    assert (gate.passed, gate.reference) == (passed, 1)


@pytest.mark.parametrize(("wrong", "passed"), [(0, True), (20, False)])
def test_a_drop_in_a_loss_is_a_rise(wrong, passed):
    reference = evaluated(columns(10), metrics="false_negative_rate")[1]
    (gate,) = gates(columns(wrong), {"metric": "false_negative_rate", "max_drop": 0.02}, reference=reference)
    assert gate.passed is passed


def test_renaming_the_model_or_respelling_the_metric_hides_no_drop():
    reference = evaluated(columns(), models={"old": {"predicted": "p"}}, metrics="sensitivity")[1]
    (gate,) = gates(columns(10), {"metric": "recall", "max_drop": 0.02}, reference=reference)
    assert not gate.passed
    assert "for old" in gate.message


def test_max_drop_passes_on_a_first_run_and_never_for_want_of_a_usable_reference():
    unlike = evaluated(columns(), dataset={"target": "y", "positive": 0})[1]
    assert gates(columns(), DROP)[0].passed
    for reference, says in [(unlike, "another positive class"), (Past(lost="a.json cannot be read"), "a.json")]:
        (gate,) = gates(columns(), DROP, reference=reference)
        assert not gate.passed
        assert says in gate.message and "--accept" in gate.message
        assert gates(columns(), DROP, reference=reference, accept=True)[0].passed


@settings(derandomize=True, database=None)
@given(st.floats(0, 1), st.floats(-1e-3, 1e-3).filter(lambda gap: abs(gap) > 1e-10))
def test_a_shown_value_stays_on_its_side_of_the_limit(limit, gap):
    shown = float(beside(limit + gap, limit))
    assert (shown - limit) * gap > 0


def test_a_few_stray_rows_do_not_fail_a_slice_gate():
    truth, region = [0, 1] * 10 + [1, 1], ["east"] * 20 + ["typo", None]
    gates = [{"metric": "roc_auc", "min": 0.9, "slice": "region"}]
    results = evalreport.evaluate(truth, probability=truth, slices={"region": region}, gates=gates).results
    assert [(gate.slice.value, gate.passed) for gate in results.gates] == [("east", True)]


def rivals(wins, losses, rows=4000):
    """`new` is right where `old` is wrong in so many rows, and the other way round."""
    truth = np.arange(rows) % 2
    place = np.arange(rows)
    return {
        "y": truth,
        "old": truth ^ (place < wins),
        "new": truth ^ (place >= rows - losses),
        "half": place < rows / 2,
    }


TWO = {"old": {"predicted": "old"}, "new": {"predicted": "new"}}


@pytest.mark.parametrize(
    ("wins", "losses", "rows", "passed", "says"),
    [
        (100, 20, 4000, True, "surely no worse"),
        (20, 22, 4000, True, "within the margin"),
        (5, 5, 100, False, "do not show"),
        (0, 100, 4000, False, "surely worse"),
    ],
)
@pytest.mark.parametrize("metric", ["accuracy", "false_negative_rate"])
def test_a_challenger_must_surely_be_within_the_margin(metric, wins, losses, rows, passed, says):
    (gate,) = gates(rivals(wins, losses, rows), {"metric": metric, "against": "old", "margin": 0.01}, models=TWO)
    assert (gate.model, gate.against, gate.passed) == ("new", "old", passed) and says in gate.message


@pytest.mark.parametrize(("rows", "passed"), [(400, True), (40, False)])
def test_a_challenger_that_ranks_just_as_the_champion_passes(rows, passed):
    old = np.random.default_rng(0).random(rows) * 0.7 + 0.3 * (truth := np.arange(rows) % 2)
    gate = {"metric": "roc_auc", "against": "old"}
    assert evalreport.evaluate(truth, probability={"old": old, "new": old**2}, gates=[gate]).passed == passed


def test_a_challenger_is_held_to_the_champion_in_each_slice():
    found = gates(rivals(100, 100), {"metric": "accuracy", "against": "old", "slice": "half"}, models=TWO)
    assert {gate.slice.value: (gate.passed, gate.reference) for gate in found} == {
        "False": (False, 1),
        "True": (True, 0.95),
    }


def test_gates_on_rows_count_a_class_or_each_slice():
    data = columns() | {"site": ["a"] * 80 + ["b"] * 20}
    found = gates(data, *({"metric": "rows", "min": 50} | more for more in ({}, {"class": 1}, {"slice": "site"})))
    assert [(gate.value, gate.passed) for gate in found] == [(100, True), (50, True), (80, True), (20, False)]


def test_a_gate_on_a_finding():
    data, gate = rivals(600, 0) | {"other": np.arange(4000) % 4 < 2}, {"finding": "subgroup_gap"}
    keys = {"models": {"old": {"predicted": "old"}}, "slices": ["half", "other"]}
    assert gates(data, gate, **keys)[0].status == "failed"
    assert gates(data, gate, **keys, ignore=[{"subgroup_gap": ["other"]}])[0].status == "failed"
    assert gates(data, gate, **keys, ignore=[{"subgroup_gap": "HALF"}])[0].status == "passed"
    assert gates(data, gate, **keys | {"slices": []})[0].status == "not compared"
    crossed = keys | {"slices": [["half", "other"]]}
    assert gates(data, gate, **crossed, ignore=[{"subgroup_gap": "half × other"}])[0].status == "passed"
    named = [gate | {"model": model} for model in TWO]
    assert [it.status for it in gates(data, *named, models=TWO, slices="half")] == ["failed", "passed"]


def test_ignoring_one_leak_hides_no_other():
    truth = np.arange(200) % 2
    features = {"closed": truth, "chased": truth * 7, "x": np.random.default_rng(0).random(200)}
    keys = {"features": features, "model": "naive_bayes", "gates": [{"metric": "accuracy", "min": 0.5}]}
    report = evalreport.evaluate(truth, **keys, ignore=[{"leakage": ["closed"]}])
    assert [(it.columns, it.ignored) for it in report.results.findings] == [(["chased"], False), (["closed"], True)]
    assert not report.passed and evalreport.evaluate(truth, **keys, ignore="leakage").passed


@pytest.mark.parametrize(
    ("keys", "says"),
    [
        ({"gates": [{"metric": "accuracy", "min": 0.5, "sure": True}]}, "sure goes with max_drop"),
        ({"gates": [{"metric": "rows", "max_drop": 5}]}, "takes min or max"),
        ({"gates": [{"metric": "accuracy", "against": "n"}]}, "no model of yours"),
        ({"gates": [{"metric": "accuracy", "against": "m"}]}, "no other model"),
        ({"gates": [{"finding": "leak"}]}, "Did you mean leakage"),
        ({"gates": [{"finding": "leakage", "min": 0}]}, "no other key"),
        ({"gates": [{"metric": "accuracy", "max_drop": 2}]}, "Write 2 points as 0.02"),
        ({"gates": [{"min": 0}]}, "needs a metric or a finding"),
        ({"ignore": [{"overfit": ["a"]}]}, "Did you mean overfitting"),
        ({"metrics": ["demographic_parity_ratio"]}, "under slices"),
        ({"slices": [[]]}, "columns to cross"),
        ({"dataset": {"target": "y", "group": "no"}}, "write false"),
    ],
)
def test_what_cannot_be_meant_is_refused(keys, says):
    with pytest.raises(ConfigError, match=says):
        evaluated(columns(), **keys)
