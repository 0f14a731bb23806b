import re
import warnings
from math import inf, isfinite
from pkgutil import resolve_name

import numpy as np
import pandas as pd
import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st
from imblearn.over_sampling import SMOTE
from imblearn.pipeline import make_pipeline as make_resampling
from imblearn.under_sampling import RandomUnderSampler
from sklearn.calibration import CalibratedClassifierCV
from sklearn.ensemble import BaggingClassifier, RandomForestClassifier, StackingClassifier, VotingClassifier
from sklearn.feature_selection import RFE, SelectKBest
from sklearn.model_selection import GridSearchCV
from sklearn.multiclass import OneVsOneClassifier, OneVsRestClassifier
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import NearestCentroid
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC

import evalreport
from evalreport import pipeline
from evalreport.core.errors import CostWarning, MemoryWarning
from evalreport.tasks.classification.estimators.catalogue import MODELS
from evalreport.training import dispatch
from evalreport.training.costs import advice, parts, schedule
from evalreport.training.costs.figures import duration, memory_size
from evalreport.training.costs.forecast import JobCost
from evalreport.training.costs.growth import Extent
from evalreport.training.costs.parts import cost_of
from evalreport.training.costs.rates import LAWS, FitCost
from evalreport.training.costs.schedule import Resources, Wave, plan_waves
from evalreport.training.fitting import TrainingSet
from evalreport.training.jobs import Job
from evalreport.validation import load_config
from evalreport.workers import Workers, memory
from evalreport.workers.notices import listening


def noise(rows, classes=2, columns=4):
    rng = np.random.default_rng(0)
    return pd.DataFrame(rng.normal(size=(rows, columns))).add_prefix("x").assign(y=np.arange(rows) % classes)


@pytest.fixture
def machine(monkeypatch):
    def machine(free=16e9, cores=2):
        monkeypatch.setattr(memory, "free_memory", lambda: free)
        monkeypatch.setattr(schedule, "free_address_space", lambda: inf)
        monkeypatch.setattr("evalreport.workers.pool.usable_cores", lambda: cores)

    machine()
    return machine


def notices(data, **keys):
    with listening((heard := []).append):
        pipeline.check(load_config({"dataset": {"target": "y"}, "sections": ["metrics"]} | keys), data)
    return heard


@pytest.mark.parametrize(
    "path",
    [
        *(entry.path for entry in MODELS.values()),
        *("xgboost.XGBClassifier", "lightgbm.LGBMClassifier", "catboost.CatBoostClassifier", "sklearn.svm.NuSVC"),
    ],
)
def test_every_usual_model_has_a_cost_that_grows_with_its_input(path):
    def seconds(rows=100_000, columns=20, strata=4):
        cost = cost_of(resolve_name(path)(), Extent(rows, columns, strata))
        assert cost.is_known
        return cost.fit + cost.apply * rows

    assert 0 < seconds() < min(seconds(rows=10**6), seconds(columns=200)) and seconds() <= seconds(strata=400)


ODD = (
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=2) | st.lists(st.integers(), max_size=2)
)
NAMES = ["n_estimators", "max_depth", "min_samples_leaf", "max_samples", "max_features", "max_iter", "C", "subsample"]
NAMES += ["hidden_layer_sizes", "learning_rate", "n_neighbors", "num_leaves", "batch_size", "min_samples_split"]


@given(st.dictionaries(st.sampled_from(NAMES), ODD), st.integers(1, 10**8), st.integers(1, 10**5), st.integers(2, 1000))
def test_no_parameter_breaks_an_estimate(params, rows, columns, strata):
    for law in LAWS.values():
        for x in (Extent(rows, columns, strata), Extent(rows, columns, 2, 3, (1.0,))):
            terms, cost = law.terms(x, params), law.cost(x, params)
            assert (len(terms.fit), len(terms.apply)) == (len(law.fit), len(law.apply))
            assert all(isfinite(it) and it >= 0 for it in (cost.fit, cost.apply, cost.peak, cost.scratch))
            assert duration(cost.fit) and memory_size(cost.peak)


@pytest.mark.parametrize("params", [{}, {"min_samples_leaf": 10}, {"max_depth": 5}, {"max_samples": 0.2}])
@pytest.mark.parametrize("classes", [2, 100])
def test_a_forest_of_noise_is_about_as_large_as_estimated(params, classes):
    data = noise(4000, classes)
    forest = RandomForestClassifier(3, random_state=0, **params).fit(data.drop(columns="y"), data.y)
    size = sum(it.nbytes for tree in forest for it in map(tree.tree_.__getstate__().get, ("nodes", "values")))
    assert 0.6 < cost_of(forest, Extent(4000, 4, classes)).kept / size < 2.5


class Counting(GaussianNB):
    """Adds up the cells that it is fitted on."""

    cells = 0

    def fit(self, X, y):
        Counting.cells += X.size
        self.coef_ = np.ones((1, X.shape[1]))
        return super().fit(X, y)


@pytest.mark.parametrize(
    "estimator",
    [
        CalibratedClassifierCV(Counting(), ensemble=False),
        CalibratedClassifierCV(make_pipeline(SelectKBest(k=3), Counting()), cv=3, ensemble=True),
        VotingClassifier([("a", Counting()), ("b", "drop"), ("c", Counting())]),
        StackingClassifier([("a", Counting()), ("b", OneVsRestClassifier(Counting()))], Counting(), cv=4),
        BaggingClassifier(Counting(), 7, max_samples=0.5, max_features=5, bootstrap=False),
        OneVsOneClassifier(Counting()),
        GridSearchCV(Counting(), {"var_smoothing": [0.1, 0.2, 0.3]}, cv=2),
        make_pipeline(RFE(Counting(), n_features_to_select=2), "passthrough", Counting()),
        make_resampling(SMOTE(), Counting()),
        make_resampling(RandomUnderSampler(), Counting()),
    ],
    ids=lambda estimator: type(estimator).__name__,
)
def test_the_parts_are_counted_as_often_as_they_are_fitted(monkeypatch, estimator):
    class ByCell:
        def cost(self, x, params):
            return FitCost(fit=x.rows * x.columns)

    monkeypatch.setitem(parts.LAWS, "Counting", ByCell())
    monkeypatch.setattr(Counting, "cells", 0)
    estimator.fit(np.random.default_rng(0).normal(size=(400, 10)), np.repeat([0, 1, 2, 3], [200, 100, 60, 40]))
    estimate = cost_of(estimator, Extent(400, 10, 4, shares=(0.5, 0.25, 0.15, 0.1)))
    assert estimate.is_known and estimate.fit == pytest.approx(Counting.cells, rel=0.1)


@pytest.mark.parametrize("model", ["logistic_regression", "decision_tree"])
@pytest.mark.parametrize("classes", [2, 5, 20])
def test_the_width_is_that_of_the_preprocessed_matrix(predictions, model, classes):
    rng = np.random.default_rng(0)
    data = noise(1000, classes).assign(
        gaps=np.where(rng.random(1000) < 0.1, np.nan, rng.random(1000)),
        few=rng.choice([*"abcdefg", None], 1000),
        many=rng.choice([f"town {letter}{other}" for letter in "abcdefghi" for other in "abcdefghi"], 1000),
        day=pd.Timestamp("2024-01-01") + pd.to_timedelta(rng.integers(0, 700, 1000), "D"),
    )
    trainer = predictions(data, models={"m": model}, split={"test_size": 0.2}).trainer
    forecaster, prepared = trainer.dispatcher.forecaster, trainer.models["m"]
    assert len(prepared.columns) == 8
    matrix = TrainingSet(trainer.work, prepared, trainer.work.rows).matrix
    assert forecaster.extent(prepared, 1000).columns == matrix.shape[1]


def test_an_svm_on_many_rows_is_announced_with_a_quicker_model(machine):
    data = noise(200_000)
    [notice] = notices(data, models={"slow": "svm", "quick": "lda"})
    assert type(notice) is CostWarning and str(notice).startswith("config: models.slow: fitting may take roughly")
    assert "5 fits on 160,000 rows, with 2 cores" in str(notice) and "gradient_boosting should take" in str(notice)
    assert len(notices(data.assign(y=data.x0 > 0.85), model="svm", split={"test_size": 0.2})) == 1
    wrapped = CalibratedClassifierCV(make_pipeline(SelectKBest(k=3), SVC()))
    assert len(notices(data, model=wrapped, split={"test_size": 0.2})) == 1
    assert not notices(data, model="gradient_boosting") and not notices(data[:5000], model="svm")
    assert not notices(data, model=NearestCentroid())


def test_searches_and_repeats_multiply_the_time(machine):
    data, search = noise(35_000), {"C": [0.5, 1], "gamma": [0.1 * at for at in range(1, 21)]}
    assert not notices(data, model="svm")
    assert "and a search of 40" in str(notices(data, model={"type": "svm", "search": search})[0])
    assert "500 fits" in str(notices(data, model="svm", split={"folds": 5, "repeats": 100})[0])


def test_a_forest_of_many_classes_is_announced_with_one_that_fits(machine):
    data, split = noise(50_000, 200), {"test_size": 0.2}
    machine(free=3e9)
    [notice] = notices(data, model="random_forest", split=split)
    assert type(notice) is MemoryWarning and "and 3 GB is free" in str(notice)
    named = yaml.safe_load(re.search(r"\{.*\}", str(notice))[0])
    assert named["type"] == "random_forest" and not notices(data, model=named, split=split)
    machine(free=16e9, cores=8)
    [notice] = notices(data, model="random_forest")
    assert "5 fits side by side" in str(notice) and "run 2 at a time" in str(notice)


def test_python_warns_at_the_users_line_before_any_fit(machine, monkeypatch):
    monkeypatch.setattr(dispatch, "perform", lambda *_: pytest.fail("it was fitted"))
    with warnings.catch_warnings(), pytest.raises(CostWarning, match="may take roughly"):
        warnings.filterwarnings("error", category=CostWarning, module=__name__)
        evalreport.run({"dataset": {"target": "y"}, "model": "svm"}, noise(200_000), jobs=1)


def test_short_memory_runs_fewer_at_once_and_changes_no_number(predictions, machine, monkeypatch):
    processes = []

    class Watched(Workers):
        def map(self, function, shared, items, *, heavy):
            processes.append(self.jobs)
            return super().map(function, shared, items, heavy=False)

    def run(free):
        machine(free)
        with listening((heard := []).append):
            run = predictions(noise(300), models={"m": "decision_tree"}, workers=Watched(4))
            run.trainer.perform([Job("m", fold) for fold in run.trainer.layout.split.folds], "Again")
        return (run.models["m"].output.score.tolist(), run.models["m"].info), [type(it) for it in heard]

    monkeypatch.setattr(dispatch, "WORTH_PROCESSES", 0)
    ample, tight, none = run(1e10), run(4e8), run(1)
    assert processes == [4, 4, 2, 2, 1, 1] and ample[0] == tight[0] == none[0]
    assert (ample[1], tight[1], none[1]) == ([], [CostWarning], [MemoryWarning])


def job(seconds, spreads=True):
    return JobCost(seconds, 0, spreads, True)


@pytest.mark.parametrize(
    ("costs", "cores", "at_once", "waves"),
    [
        ([job(60)], 8, 1, [Wave([0], 1, 8)]),
        ([job(1, False), job(60)], 2, 2, [Wave([1], 1, 2), Wave([0], 1, 2)]),
        ([job(60), job(60)], 8, 2, [Wave([0, 1], 2, 4)]),
        ([job(60, False), job(5)], 2, 2, [Wave([0, 1], 2, 1)]),
        ([job(60)] * 5, 4, 4, [Wave([0], 1, 4), Wave([1, 2, 3, 4], 4, 1)]),
        ([job(60)] * 3, 4, 1, [Wave([0, 1, 2], 1, 4)]),
    ],
)
def test_cores_that_would_be_idle_go_to_the_longest_job(costs, cores, at_once, waves):
    assert plan_waves(costs, cores, at_once) == waves


@given(
    st.lists(st.builds(job, st.floats(0.01, 1e4), st.booleans()), min_size=1), st.integers(1, 16), st.integers(1, 16)
)
def test_every_job_runs_once_within_the_cores(costs, cores, at_once):
    waves = plan_waves(costs, cores, at_once := min(at_once, cores))
    assert sorted(at for wave in waves for at in wave.places) == list(range(len(costs)))
    assert all(1 <= wave.processes * wave.cores <= cores and wave.processes <= at_once for wave in waves)


def test_threads_keep_within_the_memory_and_a_cluster_gets_none():
    cost, wave = JobCost(100, 1e9, True, True), Wave([0], 1, 64)
    assert [Resources(64, free, free).threads(cost, 10**7, wave) for free in (1e8, 3e9, 1e12)] == [1, 3, 64]
    cluster = Resources.of(Workers(8, "tcp://127.0.0.1:1"), 0)
    assert plan_waves([cost], cluster.cores, 1) == [Wave([0], 1, 1)]
    assert schedule.wall_seconds([cost] * 50, cluster) < advice.LONG_SECONDS


def test_figures_are_round():
    assert [duration(it) for it in (0.01, 47, 1700, 9000, 4e5)] == [
        *("1 second", "50 seconds", "30 minutes", "2 hours", "5 days")
    ]
    assert [memory_size(it) for it in (5, 4.81e8, 9.99e8, 2.74e9, 3e15)] == [
        *("1 MB", "480 MB", "1 GB", "2.7 GB", "3,000 TB")
    ]
