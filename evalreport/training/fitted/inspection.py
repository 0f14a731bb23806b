"""What a fitted estimator recorded of its training rows."""

from collections.abc import Iterator
from typing import Any

import numpy as np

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


def text_columns(estimator: Any) -> Iterator[str]:
    """The columns in which the encoders of a fitted estimator saw text."""
    steps = [step for _, step in getattr(estimator, "steps", [("", estimator)])]
    names = getattr(steps[0], "feature_names_in_", ())
    for step in steps:
        if len(categories := getattr(step, "categories_", ())) == len(names):
            yield from (name for name, seen in zip(names, categories, strict=True) if isinstance(seen[0], str))
    inner = [transformer for _, transformer, _ in getattr(steps[0], "transformers_", ())]
    inner += [getattr(estimator, name) for name in ("best_estimator_", "estimator_") if hasattr(estimator, name)]
    for part in inner:
        yield from text_columns(part)
