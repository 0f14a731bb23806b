"""Savings, operating points, slices, gates and history in money."""

import numpy as np
import pytest

import evalreport
from evalreport.tracking.gates.verdict import apply_gates
from evalreport.tracking.history.changes import describe_history
from evalreport.tracking.history.reference import Past
from evalreport.validation import load_config
from tests.tasks.classification.test_costs import COSTS, customers, losses, run

TWO = {"m": {"probability": "p"}, "other": {"score": "x"}}


def test_the_saving_is_one_figure_whether_the_cost_is_listed_or_not():
    data = customers()
    listed, unlisted = run(data, models=TWO), run(data, models=TWO, metrics=["roc_auc"])
    pair = listed.threshold_study.against_baseline["m"]
    assert pair in listed.comparisons and pair == unlisted.threshold_study.against_baseline["m"]
    assert pair.difference == pytest.approx(losses(data, data.p >= 0.5).mean() - 40 * (data.y == 0).mean())


@pytest.mark.parametrize(
    ("threshold", "says"),
    [
        ({"value": 0.3}, "Against that, the model <strong>saves"),
        ({"value": 0.99}, "<strong>loses"),
        ({"value": 0.0}, "<strong>is not shown to save anything"),
        ({"top": 60}, "spending the budget at random beats flagging none"),
    ],
)
@pytest.mark.parametrize("metrics", [[], ["roc_auc"]])
def test_the_summary_says_what_is_saved(threshold, says, metrics, tmp_path):
    data = customers()
    threshold = threshold | {"costs": {"false_positive": 25, "false_negative": data.worth}}
    report = evalreport.evaluate(data.y, probability=data.p, threshold=threshold, metrics=metrics, sections=["summary"])
    assert says in " ".join(report.html(static=True).split())


def test_decisions_that_surely_lose_are_a_finding():
    findings = run(customers(), threshold={"value": 0.95, "costs": COSTS | {"false_positive": 10}}).findings
    assert any("The decisions of m cost more than they save" in finding.message for finding in findings)


@pytest.mark.parametrize("weight", [None, "w"])
def test_operating_points_are_exact_and_give_no_rows_cost_away(weight):
    data = customers()
    points = run(data, {"weight": weight}).threshold_study.points["m"]
    missed = (data.p.to_numpy() < np.array(points.cutoffs)[:, None]) & (data.y.to_numpy() == 1)
    assert points.miss_costs == pytest.approx(missed @ (data.worth * (data.w if weight else 1)).to_numpy())
    assert points.cutoffs[points.current] == 0.5
    steps = np.diff(missed.sum(axis=1))
    assert steps[steps > 0].min() >= 10 and np.count_nonzero(steps) > 8


@pytest.mark.parametrize("is_blind", [False, True])
def test_a_slice_is_weak_for_its_mistakes_and_not_for_its_stakes(is_blind):
    data = customers(rows=4000).assign(size=lambda it: np.where(it.shop < 10, "large", "small"))
    large = data["size"] == "large"
    data.loc[large, "worth"] *= 10
    data["said"] = (np.where(large & is_blind, data.p[::-1], data.p) > 0.3).astype(int)
    results = run(data, models={"m": {"predicted": "said"}}, threshold={"costs": COSTS}, slices=["size"])
    assert [value.value for value in results.slices[0].values if value.weak] == ["large"] * is_blind


def test_gates_are_in_money():
    data = customers().assign(worth=lambda it: it.worth * 1e5, worse=lambda it: it.p - 0.3)
    models, cost = {"m": {"probability": "p"}, "worse": {"score": "worse"}}, losses(data, data.p >= 0.5).mean()
    gates = [{"metric": "cost", "model": "m", "max": limit} for limit in (cost, 1000)]
    gates += [{"metric": "cost", "against": champion} for champion in ("worse", "m")]
    found = run(data, models=models, gates=gates).gates
    assert [gate.passed for gate in found] == [True, False, True, False]
    assert f"is {cost:,.0f}, above the maximum of 1,000." in found[1].message


def test_history_compares_only_costs_at_the_same_prices():
    data = customers().assign(worth=lambda it: it.worth * 1e6)
    first, dearer = run(data), run(data, threshold={"value": 0.5, "costs": COSTS | {"false_positive": 50}})
    change = describe_history(run(data[::-1]), [first], 1).changes[0]
    assert (change.metric, change.verdict) == ("cost", "same")
    assert "had other costs" in describe_history(dearer, [first], 1).notes[0]

    keys = {"threshold": {"costs": COSTS}, "gates": [{"metric": "cost", "max_drop": 1e5}]}
    config = load_config({"dataset": {"target": "y"}, "model": {"probability": "p"}} | keys)
    for results, says in [(run(data.assign(p=data.p / 2)), "allowed drop of 100,000"), (dearer, "had other costs")]:
        apply_gates(config, results, Past(reference=first))
        assert not results.passed and says in results.gates[0].message
