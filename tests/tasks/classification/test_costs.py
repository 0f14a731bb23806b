"""Costs from the config to the results, against sums worked out here."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats
from sklearn.linear_model import LogisticRegression

import evalreport
from benchmarks.decisions import Market, cost_trial
from evalreport.config.record import recorded_values
from evalreport.core.errors import ConfigError, DataError
from evalreport.stats.measure import expand
from evalreport.stats.paired import PairedSide, compare
from evalreport.tallies.cost import rests_on_few_rows
from evalreport.tasks.classification.metrics.catalogue import CATALOGUE
from evalreport.validation import load_config
from tests.stats.cases import measure, scored

COSTS = {"false_positive": 40, "false_negative": "worth"}
PRICED = {"config": {"threshold": {"value": 0.5, "costs": COSTS}}}
COST = CATALOGUE.find("cost")
seeds = given(st.integers(0, 999))


def customers(seed=0, rows=400):
    rng = np.random.default_rng(seed)
    x = rng.normal(size=rows)
    p = 1 / (1 + np.exp(1 - 2 * x))
    columns = {"y": (rng.random(rows) < p).astype(int), "x": x, "p": p, "worth": rng.lognormal(4.5, 0.8, rows)}
    return pd.DataFrame(columns | {"w": rng.lognormal(0, 0.5, rows), "shop": rng.integers(0, 40, rows)})


def losses(data, flagged):
    return np.where(data.y == 1, data.worth * ~flagged, 40 * flagged)


def run(data, dataset=None, **keys):
    keys = {"models": {"m": {"probability": "p"}}, "threshold": {"value": 0.5, "costs": COSTS}} | keys
    return evalreport.run({"dataset": {"target": "y"} | (dataset or {})} | keys, data, jobs=1).results


@pytest.mark.parametrize("positive", [0, 1])
@pytest.mark.parametrize("weight", [None, "w"])
def test_the_cost_leads_and_is_the_mean_of_the_rows_own(positive, weight):
    data = customers().assign(side=lambda it: it.shop % 2)
    stored = data.assign(y=data.y if positive else 1 - data.y)
    results = run(stored, {"positive": positive, "weight": weight}, slices=["side"])
    loss, weights = losses(data, data.p >= 0.5), data[weight] if weight else np.ones(len(data))
    assert results.listed[0] == "cost"
    assert results.overall("m", "cost").value == pytest.approx(np.average(loss, weights=weights))
    within = [row.value for row in results.metrics if row.slice and row.metric == "cost"]
    assert within == pytest.approx([np.average(loss, weights=weights * (data.side == side)) for side in (0, 1)])
    blind = min(np.average(losses(data, np.full(len(data), flag)), weights=weights) for flag in (False, True))
    assert results.overall("baseline", "cost").value == pytest.approx(blind)


@settings(max_examples=15)
@seeds
def test_the_threshold_is_the_cheapest_of_every_cutoff(predictions, seed):
    data = customers(seed, 60).round({"p": 1})
    got = predictions(data, dataset={"weight": "w"}, model={"probability": "p"}, threshold={"costs": COSTS})
    totals = [data.w @ losses(data, data.p >= cut) for cut in (got.models["model"].threshold, 2, *data.p)]
    assert totals[0] == pytest.approx(min(totals))


@pytest.mark.parametrize(
    ("dataset", "split"),
    [
        ({"group": "shop", "weight": "w"}, {"folds": 3, "repeats": 2}),
        ({"time": "shop"}, {"folds": 3}),
        ({}, {"test_size": 0.3, "folds": 2}),
    ],
)
def test_trained_fitted_and_stored_models_are_priced_on_the_same_rows(predictions, dataset, split):
    data = customers()
    models = {
        "trained": {"type": "logistic_regression", "search": {"C": [1e-6, 1]}},
        "fitted": LogisticRegression().fit(data[["x"]], data.y),
        "stored": {"probability": "p"},
    }
    keys = {"models": models, "split": split, "threshold": {"costs": COSTS}}
    dataset = dataset | {"features": ["x", "worth"]}
    got, results = predictions(data, dataset=dataset, **keys), run(data, dataset, **keys)
    rows = data.iloc[got.rows]
    for model in models:
        loss = losses(rows, got.models[model].output.predicted == 1)
        assert results.overall(model, "cost").value == pytest.approx(np.average(loss, weights=got.sample.weight))
    importance = results.importance["trained"]
    assert (importance.metric, importance.columns[0].column) == ("cost", "x")


def test_costs_come_through_a_join_a_long_table_and_a_test_file(write):
    data = customers().rename_axis("id").reset_index()
    expected = losses(data, data.p >= 0.5)
    long = pd.concat([data.assign(by="a"), data.assign(by="b", p=1 - data.p)[::-1]])
    dataset = {"path": write("long.csv", long[["id", "by", "p"]]), "id": "id"}
    dataset["join"] = write("outcomes.csv", data[["id", "y", "worth"]].sample(frac=1, random_state=0))
    results = run(None, dataset, models={"m": {"probability": "p", "by": "by"}})
    assert results.overall("a", "cost").value == pytest.approx(expected.mean())
    results = run(None, {"path": write("train.csv", data[:300])}, split={"test": write("test.parquet", data[300:])})
    assert results.overall("m", "cost").value == pytest.approx(expected[300:].mean())


@pytest.mark.parametrize(
    ("cell", "says"),
    [("", 'd.csv:3: column "worth" has no cost'), ("-5", "holds -5"), ("inf", "infinite"), ("dear", "not a number")],
)
def test_a_bad_cost_is_named(refusal, cell, says):
    assert says in refusal(f"y,p,worth\n0,.1,3\n1,.2,{cell}\n1,.9,4\n", **PRICED)


def test_only_costs_that_can_be_incurred_count(load):
    def fingerprint(negative, positive):
        return load(f"y,p,worth\n0,.1,{negative}\n1,.2,{positive}\n1,.9,4\n", **PRICED).info.fingerprint

    assert fingerprint("", 0) == fingerprint(-7, 0) != fingerprint("", 1)


def test_stakes_that_are_all_zero_cost_nothing():
    results = run(customers().assign(worth=0.0), threshold={"costs": COSTS | {"false_positive": "worth"}})
    assert results.overall("m", "cost").value == results.overall("baseline", "cost").value == 0


@pytest.mark.parametrize(
    ("keys", "says"),
    [
        ({"metrics": ["cost"]}, "needs to know what each mistake costs"),
        ({"gates": [{"metric": "cost", "max": 1}], "threshold": 0.5}, "gates.0.metric: cost needs to know"),
        ({"threshold": {"maximize": "cost", "costs": COSTS}}, "remove maximize"),
        ({"threshold": {"costs": COSTS | {"false_positive": -1}}}, 'above 0, or the name of a column, not "-1"'),
        ({"threshold": {"costs": COSTS | {"false_positive": "nan"}}}, "a finite number"),
        ({"threshold": {"costs": COSTS | {"false_positive": [1, 2]}}}, "a number, or the name of a column"),
        ({"threshold": {"top": 2.5}}, "must be whole"),
        ({"threshold": {"top": 0.1, "sure": True}}, "sure goes with recall or precision"),
        ({"threshold": {"recall": 1, "sure": True}}, "Aim lower"),
    ],
)
def test_bad_configs(keys, says):
    with pytest.raises(ConfigError, match=says):
        load_config({"dataset": "breast_cancer", "model": "lda"} | keys)


@pytest.mark.parametrize(
    ("before", "setting", "after"),
    [
        ({"costs": COSTS}, "top=70", {"costs": COSTS, "top": 70}),
        ({"costs": COSTS, "top": 70}, "value=0.3", {"costs": COSTS, "value": 0.3}),
        ({"costs": COSTS, "top": 70}, "top=", {"costs": COSTS}),
        (0.3, "costs={false_positive: 40, false_negative: worth}", {"costs": COSTS, "value": 0.3}),
        ({"recall": 0.9}, "sure=true", {"recall": 0.9, "sure": True}),
        ({"recall": 0.9, "sure": True}, "precision=0.8", {"precision": 0.8, "sure": True}),
        ({"recall": 0.9, "sure": True}, "top=0.1", {"top": 0.1}),
    ],
)
def test_set_replaces_the_rule_and_keeps_the_costs(before, setting, after):
    config = load_config({"dataset": "breast_cancer", "model": "lda", "threshold": before}, [f"threshold.{setting}"])
    assert recorded_values(config)["threshold"] == after


def test_labels_are_priced_as_they_are_and_no_answer_is_a_mistake():
    data = {"y": ["no"] * 9 + ["yes"], "said": ["no"] * 7 + ["yes", "unsure", "no"], "worth": [None] * 9 + [120]}
    results = run(data, models={"m": {"predicted": "said"}}, threshold={"costs": COSTS})
    assert results.overall("m", "cost").value == pytest.approx((40 + 40 + 120) / 10)
    with pytest.raises(ConfigError, match="remove value, so that the costs price the labels"):
        run(data, models={"m": {"predicted": "said"}})


def test_python_takes_arrays_and_they_are_no_features():
    data = customers()
    threshold = {"value": 0.5, "costs": {"false_positive": np.float64(40), "false_negative": data.worth.to_numpy()}}
    results = evalreport.evaluate(data.y, probability=data.p, threshold=threshold).results
    assert results.overall("model", "cost").value == pytest.approx(losses(data, data.p >= 0.5).mean())
    trained = evalreport.evaluate(data.y, features=data[["x"]], model="lda", threshold=threshold, jobs=1).results
    assert [column.name for column in trained.data.columns] == ["x"]
    with pytest.raises(DataError, match="false_negative cost has 3 rows"):
        evalreport.evaluate(data.y, probability=data.p, threshold={"costs": COSTS | {"false_negative": [1, 2, 3]}})


def _case(data, flagged, scale=1.0, **design):
    stake = np.where(data.y == 1, data.worth, 40.0) * scale
    return scored(data.y, predicted=np.asarray(flagged, int), stake=stake, **design)


def test_slopes_are_the_derivatives_by_each_rows_weight():
    data = customers(rows=30)
    weight, loss = data.w.to_numpy(), losses(data, data.p > 0.5)
    nudged = [np.average(loss, weights=weight + step) - np.average(loss, weights=weight) for step in 1e-6 * np.eye(30)]
    slopes = expand(COST, _case(data, data.p > 0.5, weight=weight), pad=0).row_slopes()
    assert slopes == pytest.approx(np.array(nudged) / 1e-6, rel=1e-4)


def test_many_rows_agree_with_the_t_tests():
    data = customers(rows=100_000)
    one, other = data.p > 0.3, data.p > 0.32
    found, (low, high) = (
        measure("cost", _case(data, one)),
        stats.ttest_1samp(losses(data, one), 0).confidence_interval(),
    )
    assert (found.low, found.high) == pytest.approx((low, high), abs=0.05 * (high - low))
    low, high = stats.ttest_rel(losses(data, one), losses(data, other)).confidence_interval()
    paired = compare(*(PairedSide(COST, _case(data, it)) for it in (one, other)))
    assert paired.bounds() == pytest.approx((low, high), abs=0.15 * (high - low))


@settings(max_examples=30)
@seeds
def test_neither_the_unit_nor_the_form_of_the_costs_changes_a_verdict(seed):
    data = customers(seed, 80)
    flags, weight = (data.p > 0.2, data.p > 0.7), data.w.to_numpy() if seed % 2 else None

    def figures(cases, scale=1.0):
        found, pair = measure("cost", cases[0]), compare(*(PairedSide(COST, case) for case in cases))
        low, high = pair.bounds()
        assert (pair.p_value < 0.05) == (not low <= 0 <= high)
        return [*np.divide([found.value, found.low, found.high, low, high], scale), pair.p_value]

    usual = figures([_case(data, it, weight=weight) for it in flags])
    for scale in (1e-6, 1e7):
        assert figures([_case(data, it, scale, weight=weight) for it in flags], scale) == pytest.approx(usual)
    by_class = [scored(data.y, predicted=it.astype(int), prices=(40.0, 90.0), weight=weight) for it in flags]
    assert figures([_case(data.assign(worth=90.0), it, weight=weight) for it in flags]) == pytest.approx(
        figures(by_class)
    )


def test_heavy_tails_keep_the_level():
    rng = np.random.default_rng(1)
    holds, *saving, like, unlike, _ = np.mean(
        [cost_trial(Market(0.3, 2.5, tail=1.5), 1000, rng) for _ in range(300)], 0
    )
    assert min(holds, *saving) > 0.91 and max(like, unlike) < 0.08


def test_one_outsize_row_is_noticed():
    data = customers()
    assert not rests_on_few_rows(_case(data, data.p > 0.5))
    data.loc[data.y.idxmax(), "worth"] = 1e5
    assert rests_on_few_rows(_case(data, data.p > 0.5))
