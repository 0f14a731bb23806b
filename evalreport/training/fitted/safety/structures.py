"""The arrays of a loaded model that native code reads without checking, wherever in the model they sit."""

from collections.abc import Callable
from typing import Any

import numpy as np
from scipy import sparse

from evalreport.core.versions import ESTIMATOR_LIBRARIES
from evalreport.training.estimators.inspection import is_a
from evalreport.training.estimators.trust import library_of
from evalreport.training.fitted.graph import objects_in
from evalreport.training.fitted.safety import trees
from evalreport.training.fitted.safety.schema import require
from evalreport.training.fitted.safety.trees import width_of

# The only places for what is checked as a part of its owner. Elsewhere, as a pipeline's step, it could get any input.
_HOMES = {
    "Tree": ("BaseDecisionTree", "tree_"),
    "TreePredictor": ("BaseHistGradientBoosting", "_predictors"),
    "_BinMapper": ("BaseHistGradientBoosting", "_bin_mapper"),
}


def check_structures(model: Any) -> None:
    """Raises `DamageError` for a model that could make native code leave its arrays, or never return."""
    checked = set()
    for holder, attribute, part in objects_in(model):
        if sparse.issparse(part) and hasattr(part, "check_format"):
            part.check_format(full_check=True)
        if type(part).__name__ in _HOMES and (holder is None or library_of(type(holder)) in ESTIMATOR_LIBRARIES):
            owner, place = _HOMES[type(part).__name__]
            require(is_a(holder, owner) and attribute == place, f"a {type(part).__name__} is out of its place")
        if id(part) in checked or library_of(type(part)) not in (*ESTIMATOR_LIBRARIES, "scipy"):
            continue
        checked.add(id(part))
        own = getattr(part, "__dict__", {})
        for name in (name for name in own if callable(getattr(type(part), name, None))):
            require(isinstance(getattr(type(part), name), type), f"a {type(part).__name__} replaces its method {name}")
        for fitted, check in (_CHECKS[it.__name__] for it in type(part).__mro__ if it.__name__ in _CHECKS):
            if fitted is None or fitted in own:  # ensembles also keep an unfitted template
                check(part)


def _check_search_tree(tree: Any) -> None:
    """A KD tree or a ball tree: a complete binary tree over ranges of a list of rows."""
    data, order, nodes, bounds, *_, metric, weights = tree.__getstate__()
    (rows, width), size = data.shape, tree.__getstate__()[6]
    problem = "a neighbour search tree does not match its rows"
    require(rows and order.shape == (rows,) and ((order >= 0) & (order < rows)).all(), problem)
    require(size > 0 and len(nodes) == size and (weights is None or len(weights) == rows), problem)
    require(bounds.shape == (2 if is_a(tree, "KDTree") else 1, size, width), problem)
    starts, ends = nodes["idx_start"], nodes["idx_end"]
    require(((starts >= 0) & (starts <= ends) & (ends <= rows)).all(), problem)
    require((2 * np.flatnonzero(nodes["is_leaf"] == 0) + 2 < size).all(), problem)
    require(metric is not None, problem)
    _check_metric(metric, width)


def _check_metric(metric: Any, width: int) -> None:
    _, vector, matrix = metric.__getstate__()[:3]
    name, problem = type(metric).__name__, "a distance's weights do not match its columns"
    is_weighted = name.startswith("SEuclidean") or (name.startswith("Minkowski") and len(vector))
    require(not is_weighted or len(vector) == width, problem)
    require(not name.startswith("Mahalanobis") or matrix.shape == (width, width), problem)
    require(not name.startswith("Haversine") or width == 2, problem)


def _check_neighbours(model: Any) -> None:
    (rows, width), problem = model._fit_X.shape, "its neighbours do not match their labels or its columns"
    require(rows == model.n_samples_fit_ and width == width_of(model), problem)
    if model._tree is not None:
        require(model._tree.get_arrays()[0].shape == (rows, width), problem)
    if hasattr(model, "classes_") and not model.outputs_2d_:
        require(model._y.shape == (rows,) and ((model._y >= 0) & (model._y < len(model.classes_))).all(), problem)


def _check_libsvm(model: Any) -> None:
    """libsvm takes the number of classes from `_n_support`, and the sizes of the other arrays from that."""
    counts, vectors, problem = (
        model._n_support,
        model.support_vectors_,
        "its support vectors do not match their weights",
    )
    classes, size = len(counts), len(model.support_)
    pairs = classes * (classes - 1) // 2
    require(counts.ndim == 1 and classes > 1 and (counts >= 0).all(), problem)
    require(model._impl not in ("c_svc", "nu_svc") or counts.sum(dtype=np.int64) == size, problem)
    require(model._dual_coef_.shape == (classes - 1, size) and model._intercept_.shape == (pairs,), problem)
    require(not sparse.issparse(model._dual_coef_) or model._dual_coef_.nnz == (classes - 1) * size, problem)
    require(model._probA.shape == model._probB.shape and model._probA.shape in ((0,), (pairs,)), problem)
    if model.kernel == "precomputed" or callable(model.kernel):
        require(((model.support_ >= 0) & (model.support_ < model.shape_fit_[0])).all(), problem)
    else:
        require(vectors.shape == (size, width_of(model)), problem)


def _check_centres(model: Any) -> None:
    centres = model.cluster_centers_
    require(len(centres) and centres.shape[1:] == (width_of(model),), "its cluster centres do not match its columns")


def _check_spline(spline: Any) -> None:
    type(spline)(spline.t, spline.c, spline.k)  # the constructor checks the knots


# By the name of a class or of its base: the attribute that fitting gives it, and its check.
_CHECKS: dict[str, tuple[str | None, Callable[[Any], None]]] = {
    "BaseDecisionTree": ("tree_", trees.check_tree),
    "BaseForest": ("estimators_", trees.check_forest),
    "IsolationForest": ("estimators_", trees.check_isolation_forest),
    "BaseGradientBoosting": ("estimators_", trees.check_gradient_boosting),
    "BaseHistGradientBoosting": ("_predictors", trees.check_histogram_boosting),
    "KDTree": (None, _check_search_tree),
    "BallTree": (None, _check_search_tree),
    "NeighborsBase": ("_fit_X", _check_neighbours),
    "BaseLibSVM": ("support_", _check_libsvm),
    "_BaseKMeans": ("cluster_centers_", _check_centres),
    "BSpline": (None, _check_spline),
}
