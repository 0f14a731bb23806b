"""Threads for a lone fit, only where no bit of its result depends on how many there are.

- A forest seeds each tree before it grows any. It sums their predictions in the order in which threads end.
- A k-d tree or ball tree answers each row by itself. Brute force breaks ties by thread.
- Histogram boosting gives each column's histogram to one thread. Before scikit-learn 1.7 it summed gradients by thread.
- CatBoost documents that `thread_count` does not affect results.
- LightGBM rounds by thread on columns that are mostly zero, even with `deterministic`. XGBoost promises nothing.
"""

import os
import sys
import warnings
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar
from traceback import walk_stack
from typing import Any

import joblib
import sklearn
from sklearn.utils.fixes import parse_version
from threadpoolctl import ThreadpoolController

from evalreport.training.costs.growth import MOST_COLUMNS_IN_A_TREE
from evalreport.training.estimators.inspection import last_step, parts_of
from evalreport.training.estimators.trust import library_of

JOB_CORES: ContextVar[int] = ContextVar("cores", default=1)

FEWEST_ROWS = 2000
FEWEST_CELLS_TO_BOOST = 2_000_000  # its threads meet several times for each leaf

_FORESTS, _NEIGHBOURS = "sklearn.ensemble._forest", "sklearn.neighbors._base"
_EXACT_LOOPS = {(_FORESTS, "fit"), (_NEIGHBOURS, "kneighbors")}
_JOBLIB = ("joblib", "sklearn.utils.parallel", __name__)
# The parts of scikit-learn in which nothing but histogram boosting uses OpenMP for a sum or a choice.
_WITHOUT_OPENMP = {"calibration", "compose", "decomposition", "discriminant_analysis", "dummy", "ensemble", "impute"}
_WITHOUT_OPENMP |= {"feature_extraction", "feature_selection", "linear_model", "model_selection", "multiclass"}
_WITHOUT_OPENMP |= {"naive_bayes", "pipeline", "preprocessing", "svm", "tree"}
_RACE = "`sklearn.utils.parallel.delayed` should be used"  # a false alarm, when threads reset the filters at once


def gains_from_cores(estimator: Any, rows: float, columns: float) -> bool:
    """Whether some part of it would use them. On few rows, threads mostly wait for each other."""
    modules = {base.__module__ for part in parts_of(estimator) for base in type(part).__mro__}
    has_loop = _FORESTS in modules or (_NEIGHBOURS in modules and columns <= MOST_COLUMNS_IN_A_TREE)
    if has_loop or _is_lone_catboost(estimator):
        return rows >= FEWEST_ROWS
    return _boosts_exactly(estimator) and rows * columns >= FEWEST_CELLS_TO_BOOST


@contextmanager
def spread_over(estimator: Any, cores: int | None = None) -> Iterator[None]:
    """Within the block, the estimator fits on some cores: by default, those of the job. Its parameters end as given."""
    cores = JOB_CORES.get() if cores is None else cores
    with ExitStack() as stack:
        if cores > 1:
            stack.enter_context(exact_loops_on(cores))
            if _boosts_exactly(estimator):
                stack.enter_context(
                    _openmp_on(cores, is_alone=not any(hasattr(it, "fit") for it in parts_of(estimator)[1:]))
                )
            if _is_lone_catboost(estimator):
                stack.enter_context(_catboost_on(cores, last_step(estimator)))
        yield


@contextmanager
def exact_loops_on(cores: int) -> Iterator[None]:
    """Within the block, forests grow and trees of neighbours are searched on threads. All else stays sequential."""
    if cores < 2:
        yield
        return
    threads = ThreadPoolExecutor(cores)
    try:
        with joblib.parallel_config(ExactThreads(threads, cores)), _warnings_kept():
            yield
    finally:
        threads.shutdown(wait=False, cancel_futures=True)


class ExactThreads(joblib.ParallelBackendBase):  # type: ignore[misc]
    """A joblib backend that goes by its caller. Nested clones would keep an `n_jobs`, and predict with it."""

    supports_retrieve_callback = supports_sharedmem = uses_threads = True

    def __init__(self, threads: ThreadPoolExecutor, cores: int) -> None:
        super().__init__()
        self._threads, self._cores = threads, cores

    def effective_n_jobs(self, n_jobs: int | None) -> int:
        callers = ((it.f_globals.get("__name__", ""), it.f_code.co_name) for it, _ in walk_stack(sys._getframe()))
        caller = next((it for it in callers if not it[0].startswith(_JOBLIB)), None)
        return self._cores if caller in _EXACT_LOOPS else 1

    def submit(self, func: Callable[[], Any], callback: Any = None) -> Future[Any]:
        future = self._threads.submit(func)
        future.add_done_callback(callback)
        return future

    def retrieve_result_callback(self, out: Future[Any]) -> Any:
        return out.result()


@contextmanager
def _warnings_kept() -> Iterator[None]:
    """scikit-learn's threads swap the process's filters without a lock, so they get a copy to spoil."""
    caught: list[warnings.WarningMessage] = []
    try:
        with warnings.catch_warnings(record=True) as caught:
            yield
    finally:
        for each in (each for each in caught if _RACE not in str(each.message)):
            warnings.warn_explicit(each.message, each.category, each.filename, each.lineno)


def _boosts_exactly(estimator: Any) -> bool:
    """Only if OpenMP's threads sleep while they wait. If they spin, two can be twenty times slower than one."""
    parts = [part for part in parts_of(estimator) if hasattr(part, "fit") or hasattr(part, "fit_resample")]
    modules = [type(part).__module__.split(".") for part in parts]
    return (
        any("_hist_gradient_boosting" in module for module in modules)
        and all(module[0] == "sklearn" and module[1] in _WITHOUT_OPENMP for module in modules)
        and parse_version(sklearn.__version__) >= parse_version("1.7")
        and os.environ.get("OMP_WAIT_POLICY", "").lower() == "passive"
    )


@contextmanager
def _openmp_on(cores: int, is_alone: bool) -> Iterator[None]:
    pools = ThreadpoolController()
    if not is_alone and pools.select(threading_layer="openmp").info():  # this BLAS would follow, in the other parts
        cores = 1
    with pools.limit(limits=cores, user_api="openmp"):
        yield


def _is_lone_catboost(estimator: Any) -> bool:
    """One that is fitted in place, and on the single thread that it gets by default."""
    last = last_step(estimator)
    return library_of(type(last)) == "catboost" and getattr(last, "_init_params", {}).get("thread_count") == 1


@contextmanager
def _catboost_on(cores: int, model: Any) -> Iterator[None]:
    model.set_params(thread_count=cores)
    try:
        yield
    finally:
        model._init_params["thread_count"] = 1  # `set_params` refuses once it is fitted
