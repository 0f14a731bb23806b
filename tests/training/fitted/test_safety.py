import io
import json
import os
import pickle
import re
from copy import deepcopy
from functools import cache, partial
from operator import attrgetter, itemgetter, methodcaller
from zipfile import ZipFile

import numpy as np
import pandas as pd
import pytest
import skops.io
from scipy import sparse, stats
from sklearn.calibration import CalibratedClassifierCV
from sklearn.cluster import KMeans
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.ensemble import GradientBoostingClassifier, RandomForestClassifier
from sklearn.linear_model import LogisticRegression, SGDClassifier
from sklearn.model_selection import RandomizedSearchCV
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import FunctionTransformer, SplineTransformer, StandardScaler
from sklearn.svm import SVC

from evalreport.core.errors import ModelError
from evalreport.training.fitted.loading import load_model
from evalreport.training.fitted.safety import catboost_trial
from tests.training.fitted import matrix

TABLE, Y, _ = matrix.make_table(["integers"], rows=200)
CATEGORICAL = matrix.as_categoricals(TABLE)
BUILDERS = {
    "forest": lambda: RandomForestClassifier(2, random_state=0).fit(TABLE, Y),
    "boosting": lambda: GradientBoostingClassifier(n_estimators=2).fit(TABLE, Y),
    "histogram": lambda: matrix.histogram().fit(CATEGORICAL, Y),
    "neighbours": lambda: KNeighborsClassifier().fit(TABLE, Y),
    "sparse": lambda: KNeighborsClassifier().fit(sparse.csr_matrix(TABLE), Y),
    "svm": lambda: SVC().fit(TABLE, Y),
    "clusters": lambda: make_pipeline(KMeans(2, n_init=1), SGDClassifier()).fit(TABLE, Y),
    "splines": lambda: make_pipeline(
        make_column_transformer((SplineTransformer(), make_column_selector(dtype_include=np.number))),
        CalibratedClassifierCV(LogisticRegression(), method="isotonic", cv=2),
    ).fit(TABLE, Y),
    "search": lambda: RandomizedSearchCV(LogisticRegression(), {"C": stats.loguniform(1, 9)}, n_iter=1, cv=2).fit(
        TABLE, Y
    ),
    "xgboost": lambda: matrix.xgboost().fit(CATEGORICAL, Y),
    "lightgbm": lambda: matrix.lightgbm().fit(CATEGORICAL, Y),
    "catboost": lambda: matrix.catboost(["integers"]).fit(CATEGORICAL, Y),
}


@cache
def fitted(name):
    return BUILDERS[name]()


@pytest.fixture
def load(tmp_path):
    """Save an object, with edits to the file's members, and load it without permission to run code."""

    def saved_and_loaded(model, edit=None):
        with ZipFile(io.BytesIO(skops.io.dumps(model))) as source, ZipFile(tmp_path / "m.skops", "w") as target:
            for name in source.namelist():
                target.writestr(name, edit(name, source.read(name)) if edit else source.read(name))
        return load_model(tmp_path / "m.skops", allow_code=False)

    return saved_and_loaded


def in_schema(change):
    def edit(name, content):
        if name != "schema.json":
            return content
        change(schema := json.loads(content))
        return json.dumps(schema)

    return edit


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("name", BUILDERS)
def test_ordinary_models_need_no_permission(load, name):
    table = CATEGORICAL if name in ("histogram", "xgboost", "lightgbm", "catboost") else TABLE
    np.testing.assert_array_equal(load(fitted(name)).predict(table), fitted(name).predict(table))


@pytest.mark.parametrize(
    ("name", "field", "value", "says"),
    [
        ("forest", "left_child", 10**6, "points outside"),
        ("forest", "right_child", 0, "back up"),
        ("forest", "right_child", -1, "points outside"),
        ("forest", "feature", 2, "column that its input does not have"),
        ("boosting", "feature", -5, "column that its input does not have"),
        ("histogram", "left", 0, "back up"),
        ("histogram", "feature_idx", 2, "column that its input does not have"),
        ("histogram", "bitset_idx", 99, "bitsets"),
        ("neighbours", "idx_end", 201, "search tree"),
        ("neighbours", "is_leaf", 0, "search tree"),
    ],
)
def test_damaged_nodes_are_refused(load, name, field, value, says):
    def edit(member, content):
        if not member.endswith(".npy") or field not in ((nodes := np.load(io.BytesIO(content))).dtype.names or ()):
            return content
        nodes[field] = value
        np.save(file := io.BytesIO(), nodes)
        return file.getvalue()

    with pytest.raises(ModelError, match=f"m.skops is damaged: .*{says}"):
        load(make_pipeline(StandardScaler(), CalibratedClassifierCV(fitted(name))), edit)


DAMAGE = {
    "a narrower forest": ("forest", lambda it: vars(it).update(n_features_in_=1)),
    "a forest of any width": ("forest", lambda it: vars(it).pop("n_features_in_")),
    "no check of the input": ("forest", lambda it: vars(it).update(_validate_X_predict=np.asarray)),
    "a bare tree": ("clusters", lambda it: it.steps.append(("tree", fitted("forest")[0].tree_))),
    "more trees than classes": ("boosting", lambda it: vars(it).update(estimators_=it.estimators_.reshape(1, 2))),
    "a gap among the stages": ("boosting", lambda it: it.estimators_.__setitem__((1, 0), None)),
    "a narrower encoding": ("histogram", lambda it: it._preprocessor.transformers_[1][2].fill(False)),
    "a category past 255": ("histogram", lambda it: it._bin_mapper.bin_thresholds_[0].fill(999)),
    "labels past the classes": ("sparse", lambda it: it._y.fill(7)),
    "cells past the columns": ("sparse", lambda it: it._fit_X.indices.fill(10**6)),
    "too few weights": ("svm", lambda it: vars(it).update(_dual_coef_=it._dual_coef_[:, :3])),
    "a negative count": ("svm", lambda it: it._n_support.__iadd__(np.int32([999, -999]))),
    "narrower centres": ("clusters", lambda it: vars(it[0]).update(cluster_centers_=np.ones((2, 1)))),
}


@pytest.mark.parametrize("name", DAMAGE)
def test_parts_that_do_not_fit_together_are_refused(load, name):
    kind, damage = DAMAGE[name]
    damage(model := deepcopy(fitted(kind)))
    with pytest.raises(ModelError, match=r"m\.skops is damaged|cannot load m\.skops .* indices"):
        load(model)


@pytest.mark.parametrize(
    ("name", "pattern", "replacement"),
    [
        ("lightgbm", rb"left_child=\d", b"left_child=0"),
        ("lightgbm", rb"split_feature=\d", b"split_feature=9"),
        ("lightgbm", rb"tree_sizes=\d", b"tree_sizes=0"),
        ("lightgbm", rb"num_tree_per_iteration=1", b"num_tree_per_iteration=2"),
        ("xgboost", rb"(left_children\[\$l#L.{8}).{4}", b"\\1\0\0\0\0"),
        ("xgboost", rb"(split_indices\[\$l#L.{8}).{4}", b"\\1\0\1\0\0"),
        ("xgboost", rb"(tree_info\[#L.{8}i).", b"\\1\x07"),
    ],
)
def test_damaged_boosters_are_refused_before_they_are_parsed(load, name, pattern, replacement):
    with pytest.raises(ModelError, match=r"m\.skops is damaged"):
        load(fitted(name), lambda _, content: re.sub(pattern, replacement, content, flags=re.DOTALL))


def test_a_crash_in_catboost_costs_only_the_process_that_tries_it(load, monkeypatch):
    monkeypatch.setattr(catboost_trial, "_apply", lambda _: os._exit(139))
    with pytest.raises(ModelError, match="damaged: CatBoost crashes"):
        load(fitted("catboost"))


def test_a_pipelines_memory_is_never_written(predictions, table, tmp_path):
    model = make_pipeline(StandardScaler(), LogisticRegression()).fit(table[["x"]], table.y)
    skops.io.dump(Pipeline(model.steps, memory=str(tmp_path / "cache")), tmp_path / "m.skops")
    predictions(table, model={"path": tmp_path / "m.skops"}, sections=["importance", "learning_curve"])
    assert [path.name for path in tmp_path.iterdir()] == ["m.skops"]


@pytest.mark.parametrize(
    "function",
    [
        attrgetter("dt.month"),
        methodcaller("astype", object),
        methodcaller("astype", np.dtype("datetime64[s]")),
        methodcaller("replace", {"a": np.nan, 1: "x"}),
        methodcaller("replace", ["a", np.inf], None),
        methodcaller("fillna", ""),
        methodcaller("sub", np.datetime64(0, "s")),
        methodcaller("div", np.timedelta64(1, "D")),
        methodcaller("apply", attrgetter("dt.hour")),
        methodcaller("apply", pd.to_datetime),
        methodcaller("apply", partial(pd.to_datetime, errors="coerce", utc=True)),
        np.asarray,
        np.ravel,
        pd.to_datetime,
    ],
    ids=lambda function: re.sub(" at 0x[0-9a-f]+", "", repr(function)),
)
def test_the_operators_of_exported_models_load(load, function):
    loaded = load([FunctionTransformer(function), function])
    assert repr(loaded[0].func) == repr(function)


@pytest.mark.parametrize(
    "function",
    [
        attrgetter("dt.year"),
        attrgetter("dt.month", "__class__"),
        itemgetter(0),
        methodcaller("to_csv", "out.csv"),
        methodcaller("apply", "to_csv"),
        methodcaller("apply", np.ravel),
        methodcaller("apply", pd.to_datetime, "to_csv"),
        methodcaller("apply", partial(pd.to_datetime, format=np.ravel)),
        methodcaller("replace", [{"a": np.ravel}]),
        methodcaller("fillna", StandardScaler()),
        partial(methodcaller, "to_csv"),
        partial(type(fitted("lightgbm").booster_)),
        StandardScaler().fit,
        pickle.loads,
        stats.uniform(),
    ],
)
def test_other_callables_need_permission(load, function):
    with pytest.raises(ModelError, match="--allow-code"):
        load([methodcaller("fillna", 0), FunctionTransformer(function)])


def test_an_operator_cannot_borrow_a_name_through_an_id(load):
    def alias(schema):
        other, caller = schema["content"]
        caller["attrs"]["content"][0]["__id__"] = other["__id__"]

    with pytest.raises(ModelError, match="two different objects have one id"):
        load(["to_csv", methodcaller("fillna", "out.csv")], in_schema(alias))


@pytest.mark.parametrize("loader", ["ConstructorFromReduceNode", "ListNode"])
def test_a_trusted_class_is_never_called(load, loader):
    def call(schema):
        content = dict(schema) if loader != "ListNode" else []
        schema.update(__module__="xgboost.core", __class__="Booster", __loader__=loader, content=content, __id__=1)

    with pytest.raises(ModelError, match="--allow-code"):
        load((), in_schema(call))
