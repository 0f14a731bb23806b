"""What a fitted estimator recorded of its training rows, and what it is made of."""

from typing import Any

import numpy as np
from sklearn.compose import ColumnTransformer
from sklearn.frozen import FrozenEstimator
from sklearn.model_selection import FixedThresholdClassifier
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import FunctionTransformer

from evalreport.training.estimators.inspection import parts_of


def was_fitted_on(estimator: Any, rows: int) -> bool:
    """Whether some part of a fitted estimator recorded this number of training rows."""
    for part in parts_of(estimator):
        counts = [np.max(getattr(part, name, 0)) for name in ("n_samples_seen_", "n_samples_fit_")]
        counts += [np.sum(getattr(part, "class_count_", 0)), getattr(part, "shape_fit_", [0])[0]]
        first_tree = next(iter(getattr(part, "estimators_", ())), part)
        if hasattr(first_tree, "tree_"):
            counts.append(first_tree.tree_.weighted_n_node_samples[0])
        if rows in counts:
            return True
    return False


def fitted_members(estimator: Any) -> list[tuple[Any, Any]]:
    """The fitted estimators to which a wrapper passes its input, each with the places of its columns or None."""
    own = getattr(estimator, "__dict__", {})  # a frozen estimator lends the attributes of the one that it holds
    if isinstance(estimator, FrozenEstimator):
        return [(estimator.estimator, None)]
    if "calibrated_classifiers_" in own:
        return [(each.estimator, None) for each in own["calibrated_classifiers_"]]
    if "estimators_features_" in own:
        return list(zip(own["estimators_"], own["estimators_features_"], strict=True))
    if "estimators_" in own:  # the trees of a forest all read numbers, as it does itself
        return [(each, None) for each in own["estimators_"] if hasattr(each, "predict") and not hasattr(each, "tree_")]
    if isinstance(estimator, FixedThresholdClassifier):
        return [(own.get("estimator_", estimator.estimator), None)]
    return [(own[name], None) for name in ("best_estimator_", "estimator_") if name in own][:1]


def cleans_its_input(estimator: Any) -> bool:
    """Whether it starts with the step "read" of an exported model, which takes cells in any spelling."""
    if not isinstance(estimator, Pipeline):
        return bool(inner := fitted_members(estimator)) and all(cleans_its_input(each) for each, _ in inner)
    name, step = estimator.steps[0]
    functions = _functions(step) if name == "read" and isinstance(step, ColumnTransformer) else []
    homes = {(getattr(each, "__module__", None) or type(each).__module__).partition(".")[0] for each in functions}
    return bool(homes) and homes <= {"operator", "numpy", "pandas"}  # with none, it only picks columns


def _functions(step: Any) -> list[Any]:
    """Those of its function transformers, and any step of another kind."""
    if isinstance(step, ColumnTransformer | Pipeline):
        parts = step.steps if isinstance(step, Pipeline) else step.transformers_
        return [function for part in parts for function in _functions(part[1])]
    if isinstance(step, FunctionTransformer):
        return [] if step.func is None else [getattr(step.func, "func", step.func)]
    return [] if isinstance(step, str) else [step]
