from pathlib import Path

import numpy as np
import pandas as pd
import pytest

CREDIT = {"path": Path(__file__).parents[2] / "configs/data/credit.csv", "target": "Status", "positive": "bad"}
SOUND = ["iris", "wine", "breast_cancer", {"name": "digits", "params": {"n_class": 2}}, CREDIT]


@pytest.mark.parametrize("dataset", SOUND)
@pytest.mark.parametrize("seed", range(3))
def test_sound_data_raises_no_alarm(predictions, dataset, seed):
    got = predictions(dataset=dataset, model="naive_bayes", seed=seed, split={"folds": 2})
    assert got.leaks == []
    assert got.duplicates < 0.005 * got.sample.size


@pytest.mark.parametrize(
    "leak",
    [
        lambda y, rng: np.where(y, 1, -1) * rng.exponential(size=len(y)),
        lambda y, rng: np.where(y, "refunded", rng.choice(["open", "closed"], len(y))),
        lambda y, rng: np.where(y, rng.random(len(y)), np.nan),
        lambda y, rng: y ^ (np.arange(len(y)) % 75 == 0),
    ],
    ids=["sign", "category", "gaps", "copy with errors"],
)
def test_a_column_that_gives_the_target_away_is_found(predictions, table, leak):
    table["later"] = leak(table.y.to_numpy() == 1, np.random.default_rng(0))
    assert predictions(table, model="naive_bayes").leaks == ["later"]


def test_a_leak_of_a_rare_class_is_found(predictions):
    x = np.random.default_rng(0).normal(size=(2, 20_000))
    assert predictions({"a": x[0], "b": x[1], "y": x[0] > 2.6}, model="naive_bayes").leaks == ["a"]


def test_copied_rows_are_counted_and_are_not_taken_for_a_leak(predictions, table):
    data = pd.concat([table, table[:40]]).assign(part=["train"] * 250 + ["test"] * 90)
    got = predictions(data, model="lda", split={"column": "part"})
    assert (got.duplicates, got.leaks) == (40, [])


@pytest.mark.parametrize("copies_of_each_column", [1, 4])
def test_twins_by_chance_are_not_counted(predictions, copies_of_each_column):
    rng = np.random.default_rng(0)
    values = rng.integers(0, 4, (1000, 4))
    data = pd.DataFrame(np.tile(values, copies_of_each_column)).add_prefix("c")
    assert predictions(data.assign(y=values[:, 0] + rng.normal(size=1000) > 2), model="naive_bayes").duplicates == 0
