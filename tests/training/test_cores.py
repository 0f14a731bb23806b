import pickle
import threading
import warnings

import numpy as np
import pandas as pd
import pytest
import sklearn
from catboost import CatBoostClassifier
from lightgbm import LGBMClassifier
from sklearn.base import clone
from sklearn.calibration import CalibratedClassifierCV
from sklearn.cluster import KMeans
from sklearn.datasets import make_classification
from sklearn.ensemble import (
    BaggingClassifier,
    ExtraTreesClassifier,
    HistGradientBoostingClassifier,
    RandomForestClassifier,
    StackingClassifier,
)
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeClassifier
from threadpoolctl import threadpool_info, threadpool_limits
from xgboost import XGBClassifier

from evalreport.training import cores, jobs
from evalreport.training.cores import ExactThreads, exact_loops_on, gains_from_cores, spread_over
from evalreport.training.costs import schedule
from evalreport.training.jobs import isolated
from evalreport.workers import Workers

X, Y = make_classification(2500, 8, n_informative=5, n_classes=3, flip_y=0.2, random_state=0)
X[:, 0] = X[:, 1] = X[:, 0].round()  # ties between rows, and between columns
WEIGHT = np.random.default_rng(0).lognormal(0, 4, len(Y))  # sums of these show their order
FOREST = RandomForestClassifier(12, min_samples_leaf=3, random_state=0)
BOOSTING = HistGradientBoostingClassifier(max_iter=5, random_state=0)
SPREADING = {
    "forest": FOREST,
    "own n_jobs": ExtraTreesClassifier(12, min_samples_leaf=3, n_jobs=5, random_state=0),
    "calibrated": CalibratedClassifierCV(FOREST, cv=2, ensemble=False),
    "stack": StackingClassifier([("a", FOREST), ("b", BOOSTING)], cv=2, n_jobs=2),
    "bagged": BaggingClassifier(FOREST, 3, n_jobs=3, random_state=0),
    "boosting": BOOSTING,
    "catboost": CatBoostClassifier(10, thread_count=1, verbose=0, allow_writing_files=False),
}
threads_boost = pytest.mark.skipif(sklearn.__version__.startswith("1.6"), reason="it sums gradients by thread")


@pytest.fixture(autouse=True)
def one_thread(monkeypatch):
    monkeypatch.setenv("OMP_WAIT_POLICY", "passive")
    with threadpool_limits(1):
        yield


@pytest.fixture
def submitted(monkeypatch):
    """The tasks that went to threads."""
    seen, submit = [], ExactThreads.submit
    monkeypatch.setattr(ExactThreads, "submit", lambda *given, **more: seen.append(1) or submit(*given, **more))
    return seen


def threads(api):
    return {pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == api}


@pytest.mark.parametrize("name", SPREADING)
def test_no_bit_and_no_parameter_depends_on_the_cores(name):
    def fitted(count):
        estimator = clone(SPREADING[name])
        with isolated(0, count) as caught:
            with spread_over(estimator):
                estimator.fit(X, Y, sample_weight=WEIGHT)
            answers = pickle.loads(pickle.dumps(estimator)).predict_proba(X)
        parts = [estimator, *getattr(estimator, "estimators_", [])]
        return answers.tobytes(), [str(part.get_params()) for part in parts], {str(it.message) for it in caught}

    assert fitted(1) == fitted(2) == fitted(3)
    assert threads("openmp") == threads("blas") == {1}


def test_a_nested_forest_grows_on_threads_and_predicts_without(submitted):
    estimator = clone(SPREADING["calibrated"])
    with spread_over(estimator, 2):
        estimator.fit(X, Y)
        assert len(submitted) == 3 * 12
        estimator.predict_proba(X)
        BaggingClassifier(n_jobs=2).fit(X, Y).predict(X)
    assert len(submitted) == 3 * 12


@pytest.mark.parametrize(("algorithm", "tasks"), [("kd_tree", 3), ("brute", 0)])
def test_only_a_tree_of_neighbours_is_searched_on_threads(submitted, algorithm, tasks):
    model = KNeighborsClassifier(algorithm=algorithm).fit(X.round(), Y)
    with exact_loops_on(3):
        found = model.kneighbors(X.round())[1]
    assert len(submitted) == tasks and np.array_equal(found, model.kneighbors(X.round())[1])


@threads_boost
@pytest.mark.parametrize(
    ("estimator", "count"),
    [
        (BOOSTING, 3),
        (make_pipeline(StandardScaler(), BOOSTING), 3),
        (make_pipeline(KMeans(), BOOSTING), 1),
        (StackingClassifier([("a", KNeighborsClassifier()), ("b", BOOSTING)]), 1),
        (LGBMClassifier(deterministic=True), 1),
        (XGBClassifier(), 1),
    ],
)
def test_openmp_is_let_loose_only_where_every_part_is_exact(estimator, count):
    with spread_over(estimator, 3):
        assert threads("openmp") == {count} and threads("blas") == {1}
    assert gains_from_cores(estimator, 10**6, 50) == (count > 1)


@threads_boost
@pytest.mark.parametrize(("policy", "count"), [("", 1), ("passive", 3)])
def test_threads_that_would_spin_are_not_used(monkeypatch, policy, count):
    monkeypatch.setenv("OMP_WAIT_POLICY", policy)
    with spread_over(BOOSTING, 3):
        assert threads("openmp") == {count}


def test_catboost_gets_the_threads_unless_its_user_chose_some():
    for given, during in ((1, 3), (2, 2)):
        with spread_over(model := CatBoostClassifier(thread_count=given), 3):
            assert model.get_params()["thread_count"] == during
        assert model.get_params()["thread_count"] == given


def test_a_failure_and_a_warning_come_out_of_the_threads(monkeypatch):
    def fail(*given, **options):
        warnings.warn(f"on the main thread: {threading.current_thread() is threading.main_thread()}", stacklevel=1)
        raise ValueError("no tree")

    monkeypatch.setattr(DecisionTreeClassifier, "_fit", fail)
    with isolated(0, 2) as caught:
        filters = list(warnings.filters)
        with pytest.raises(ValueError, match="no tree"), spread_over(forest := clone(FOREST)):
            forest.fit(X, Y)
        assert warnings.filters == filters
    assert {str(it.message) for it in caught} == {"on the main thread: False"}
    assert cores.JOB_CORES.get() == 1 and not gains_from_cores(GaussianNB(), 10**6, 50)


@pytest.mark.parametrize("model", ["random_forest", "knn", pytest.param("gradient_boosting", marks=threads_boost)])
def test_a_holdout_uses_its_jobs_and_gives_the_same_answers(predictions, monkeypatch, model):
    monkeypatch.setattr(schedule, "WORTH_THREADS", 0)
    monkeypatch.setattr(cores, "FEWEST_CELLS_TO_BOOST", 0)
    given = []
    monkeypatch.setattr(jobs, "isolated", lambda seed, count: given.append(count) or isolated(seed, count))
    data = pd.DataFrame(X).add_prefix("x").assign(y=Y)

    def answers(count):
        run = predictions(data, model=model, split={"test_size": 0.1}, workers=Workers(count), sections=["importance"])
        [(_, own), _] = run.models.items()
        return own.output.score.tobytes(), own.measured["importance"], own.info

    assert answers(1) == answers(2) and given == [1, 2]
