import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.datasets import load_breast_cancer
from sklearn.model_selection import KFold, RepeatedStratifiedKFold, StratifiedKFold, TimeSeriesSplit, train_test_split

from evalreport.core.errors import ConfigError
from evalreport.dataset.assembly import load_dataset
from evalreport.training.splitting.splits import make_splits
from evalreport.validation import load_config

LABELS = np.random.default_rng(0).choice(["b10", "b9", "a"], 60)


def splits(y, split=None, seed=3, dataset=None, **columns):
    roles = {role: role for role in ("group", "time") if role in columns}
    config = load_config(
        {"dataset": {"target": "y", **roles, **(dataset or {})}, "model": "lda", "split": split, "seed": seed}
    )
    return make_splits(config, load_dataset(config, {"y": y, "x": np.sin(range(len(y))), **columns}), training=True)


def pairs(split):
    return [(fold.train.tolist(), fold.test.tolist()) for fold in split.folds]


@pytest.mark.parametrize(
    ("split", "splitter"),
    [
        (None, StratifiedKFold(5, shuffle=True, random_state=3)),
        ({"folds": 4, "stratify": False}, KFold(4, shuffle=True, random_state=3)),
        ({"folds": 3, "repeats": 2}, RepeatedStratifiedKFold(n_splits=3, n_repeats=2, random_state=3)),
    ],
)
def test_folds_are_scikit_learns(split, splitter):
    expected = [(train.tolist(), test.tolist()) for train, test in splitter.split(LABELS, LABELS)]
    assert pairs(splits(LABELS, split)[0]) == expected


@pytest.mark.parametrize(
    ("y", "dataset"),
    [(LABELS, {}), (LABELS, {"classes": ["b9", "a", "b10"]}), (np.tile([10, 9, 100], 20), {})],
)
def test_holdout_and_its_folds_are_scikit_learns_however_classes_are_ordered(y, dataset):
    train, test = train_test_split(np.arange(60), test_size=0.25, stratify=y, random_state=3)
    holdout, validation = splits(y, {"test_size": 0.25, "folds": 3}, dataset=dataset)
    assert pairs(holdout) == [(train.tolist(), sorted(test))]
    inner = StratifiedKFold(3, shuffle=True, random_state=3).split(train, y[train])
    assert pairs(validation) == [(train[a].tolist(), sorted(train[b])) for a, b in inner]


@pytest.mark.parametrize("classes", [None, ["benign", "malignant"]])
def test_built_in_data_is_split_by_the_loaders_numbers(predictions, classes):
    y = load_breast_cancer().target
    _, test = train_test_split(np.arange(len(y)), test_size=0.2, stratify=y, random_state=0)
    got = predictions(dataset={"name": "breast_cancer", "classes": classes}, model="lda", split={"test_size": 0.2})
    assert got.rows.tolist() == sorted(test)


def test_distinct_times_give_time_series_split():
    expected = [(train.tolist(), test.tolist()) for train, test in TimeSeriesSplit(4).split(np.arange(63))]
    assert pairs(splits(np.arange(63) % 2, {"folds": 4}, time=np.arange(63))[0]) == expected


@settings(max_examples=30, deadline=None, derandomize=True)
@given(
    seed=st.integers(0, 999),
    split=st.sampled_from([{"folds": 3}, {"test_size": 0.3}, {"test_size": 0.2, "folds": 2}]),
    roles=st.sampled_from([["group"], ["time"], ["group", "time"]]),
)
def test_groups_stay_whole_and_tests_come_later(seed, split, roles):
    rng = np.random.default_rng(seed)
    columns = {"group": rng.integers(0, 150, 300), "time": rng.geometric(0.1, 300)}
    for made in filter(None, splits(rng.integers(0, 2, 300), split, seed, **{role: columns[role] for role in roles})):
        tested = np.concatenate([fold.test for fold in made.folds])
        assert len(set(tested)) == len(tested)
        for fold in made.folds:
            assert "group" not in roles or not set(columns["group"][fold.train]) & set(columns["group"][fold.test])
            assert "time" not in roles or columns["time"][fold.train].max() < columns["time"][fold.test].min()


def test_grouped_folds_share_out_a_rare_class_and_differ_between_repeats():
    group = np.repeat(np.arange(100), 3)
    y = (group < 5).astype(int)
    folds = splits(y, {"folds": 5, "repeats": 2}, group=group)[0].folds
    assert [y[fold.test].sum() for fold in folds] == [3] * 10
    assert len({tuple(fold.test) for fold in folds}) == 10


def test_a_column_decides_the_split():
    part = np.where(np.arange(60) % 4, "train", "test")
    assert splits(LABELS, {"column": "part"}, part=part)[0].folds[0].test.tolist() == list(range(0, 60, 4))


@pytest.mark.parametrize(
    ("y", "split", "columns", "says"),
    [
        (["a"] * 9 + ["b"] * 9 + ["odd"], {"test_size": 0.3}, {}, '"odd" has one row'),
        (["no"] * 19 + ["yes"], None, {}, '"yes" .1 of 20 rows'),
        (["no", "yes"] * 3, None, {}, "5 folds are too many"),
        (["a", "b", "c"] * 4, {"test_size": 0.1}, {}, "too small"),
        ([0, 1] * 9, None, {"group": [1, 2, 3] * 6}, "5 groups"),
        ([0, 1] * 9, None, {"time": [1, 2, 3] * 6}, "6 different times"),
        ([0, 1] * 9, {"test_size": 0.3}, {"time": [1] * 18}, "no test rows"),
        ([0, 1] * 9, {"test_size": 0.3}, {"group": [1] * 18}, "no test rows"),
        ([0, 1] * 9, {"repeats": 2}, {"time": list(range(18))}, "Remove repeats"),
        ([0, 1] * 9, {"column": "part"}, {"part": ["train", "train", "test"] * 6, "group": [1, 2] * 9}, "both"),
        ([0, 1] * 9, {"column": "part"}, {"part": ["train", "train", "test"] * 6, "time": list(range(18))}, "no later"),
    ],
)
def test_impossible_splits_name_their_cause(y, split, columns, says):
    with pytest.raises(ConfigError, match=says):
        splits(y, split, **columns)


def test_rows_that_only_train_are_counted_in_the_description():
    description = splits(np.arange(63) % 2, {"folds": 4}, time=np.arange(63))[0].info.description
    assert description.startswith("48 rows") and "the earliest 15 only train" in description
    assert "earliest" not in splits(LABELS, {"repeats": 2})[0].info.description
