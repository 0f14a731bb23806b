from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from evalreport.analyses.leakage.columns import Leak, find_leaks
from evalreport.analyses.leakage.duplicates import count_duplicates

CREDIT = {"path": Path(__file__).parents[2] / "configs/data/credit.csv", "target": "Status", "positive": "bad"}
SOUND = ["iris", "wine", "breast_cancer", "make_classification", CREDIT]
SOUND += [{"name": "digits", "params": {"n_class": classes}} for classes in (2, 3, 5, 10)]


def leaks(got):
    trainer = got.trainer
    return find_leaks(trainer.frame, trainer.dataset.sample, trainer.strengths, trainer.config.seed)


def duplicates(got):
    return count_duplicates(got.trainer.frame, got.trainer.dataset.sample.strata, got.trainer.layout.split.first_repeat)


@pytest.mark.parametrize("dataset", SOUND)
@pytest.mark.parametrize("seed", range(3))
def test_sound_data_raises_no_alarm(predictions, dataset, seed):
    got = predictions(dataset=dataset, model="naive_bayes", seed=seed, split={"folds": 2})
    assert leaks(got) == []
    assert duplicates(got) < 0.005 * got.sample.size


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
    assert leaks(predictions(table, model="naive_bayes")) == [Leak("whole", ["later"])]


def test_a_leak_of_a_rare_class_is_found(predictions):
    x = np.random.default_rng(0).normal(size=(2, 20_000))
    assert leaks(predictions({"a": x[0], "b": x[1], "y": x[0] > 2.6}, model="naive_bayes")) == [Leak("whole", ["a"])]


def marked(y, rng, share=0.8):
    return y & (rng.random(len(y)) < share)


@pytest.mark.parametrize(
    "leak",
    [
        lambda y, rng: marked(y, rng) * 1,
        lambda y, rng: marked(y, rng) | (rng.random(len(y)) < 0.004),
        lambda y, rng: marked(y, rng) * rng.lognormal(3, 1, len(y)),
        lambda y, rng: np.where(marked(y, rng), np.nan, rng.normal(size=len(y))),
        lambda y, rng: np.where(marked(y, rng), rng.choice(["sued", "sold"], len(y)), rng.choice(list("abc"), len(y))),
        lambda y, rng: rng.exponential(size=len(y)) + 30 * marked(y, rng),
    ],
    ids=["flag", "flag with errors", "amount", "gaps", "categories", "tail"],
)
@pytest.mark.parametrize("copies", [1, 2])
def test_leaks_that_mark_part_of_a_class(predictions, leak, copies):
    rng = np.random.default_rng(0)
    y = rng.random(3000) < 0.15
    data = {"x": rng.normal(size=3000) + 2 * y, "y": y} | {f"later{n}": leak(y, rng) for n in range(copies)}
    found = leaks(predictions(data, model="naive_bayes", split={"folds": 2}))
    assert sorted((leak.kind, *leak.columns, leak.label) for leak in found) == [
        ("partial", f"later{n}", 1) for n in range(copies)
    ]
    assert all(leak.share == pytest.approx(0.8, abs=0.05) for leak in found)


def test_two_columns_that_give_the_target_away_together(predictions):
    rng = np.random.default_rng(0)
    y, due = rng.random(1000) < 0.3, rng.lognormal(5, 1, 1000)
    data = {"due": due, "paid": np.where(y, due * rng.uniform(0.5, 1, 1000), due), "x": rng.normal(size=1000), "y": y}
    (leak,) = leaks(predictions(data, model="naive_bayes"))
    assert (leak.kind, sorted(leak.columns)) == ("joint", ["due", "paid"])


@pytest.mark.parametrize(("kind", "shift"), [("partial", 1.6), ("joint", 1.6), ("noisy", 0.4)])
def test_flags_and_pairs_are_found_beside_honest_columns(predictions, kind, shift):
    rng, y = np.random.default_rng(0), np.arange(3000) % 5 == 0
    due, chance = rng.lognormal(5, 1, 3000), rng.random(3000)
    leak = {
        "partial": {"flag": y & (chance < 0.7)},
        "joint": {"due": due, "paid": due * np.where(y, 0.5 + chance / 2, 1)},
        "noisy": {"copy": y ^ (chance < 0.04)},
    }[kind]
    honest = {name: rng.normal(size=3000) + shift * y for name in "abc"}
    (found,) = leaks(predictions({"y": y, **honest, **leak}, model="naive_bayes"))
    assert (found.kind, set(found.columns)) == (kind, set(leak))


def test_noisy_copies_of_the_target_do_not_hide_each_other(predictions):
    rng = np.random.default_rng(0)
    y = rng.integers(0, 2, 2000)
    data = {name: y + rng.normal(0, noise, 2000) for name, noise in {"a": 0.21, "b": 0.31, "x": 2}.items()}
    assert sorted(leak.columns for leak in leaks(predictions(data | {"y": y}, model="naive_bayes"))) == [["a"], ["b"]]


def test_copied_rows_are_counted_and_are_not_taken_for_a_leak(predictions, table):
    data = pd.concat([table, table[:40]]).assign(part=["train"] * 250 + ["test"] * 90)
    got = predictions(data, model="lda", split={"column": "part"})
    assert (duplicates(got), leaks(got)) == (40, [])


@pytest.mark.parametrize("copies_of_each_column", [1, 4])
def test_twins_by_chance_are_not_counted(predictions, copies_of_each_column):
    rng = np.random.default_rng(0)
    values = rng.integers(0, 4, (1000, 4))
    data = pd.DataFrame(np.tile(values, copies_of_each_column)).add_prefix("c")
    assert duplicates(predictions(data.assign(y=values[:, 0] + rng.normal(size=1000) > 2), model="naive_bayes")) == 0
