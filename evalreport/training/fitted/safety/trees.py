"""scikit-learn's trees, whose native code follows indices without checking them."""

from typing import Any

import numpy as np
from sklearn.compose import ColumnTransformer
from sklearn.preprocessing import FunctionTransformer, OrdinalEncoder
from sklearn.tree import BaseDecisionTree
from sklearn.tree._tree import Tree
from sklearn.utils.validation import check_array

from evalreport.training.fitted.safety.schema import require

_BITSET_WORDS = 8  # of 32 bits, for 256 categories


def width_of(estimator: Any) -> int:
    """The number of columns that an estimator insists on. Without the attribute it would take any."""
    width = vars(estimator).get("n_features_in_")
    require(isinstance(width, int | np.integer) and width > 0, f"a {type(estimator).__name__} lacks its column count")
    return int(width or 0)


def check_splits(size: int, splits: Any, left: Any, right: Any, features: Any, width: int) -> None:
    """The inner nodes of one tree. Children follow their parents, so there can be no cycle."""
    require(size > 0, "a tree has no nodes")
    for children in (left, right):
        require(((children > splits) & (children < size)).all(), "a tree's node points outside it, or back up it")
    require(((features >= 0) & (features < width)).all(), "a tree splits on a column that its input does not have")


def check_tree(estimator: Any, width: int | None = None) -> None:
    """A decision tree. An ensemble skips the tree's own check of its input, and so gives its `width`."""
    require(isinstance(estimator, BaseDecisionTree) and type(estimator.tree_) is Tree, "an ensemble holds no trees")
    tree = estimator.tree_
    require(0 < tree.node_count == tree.capacity, "a tree miscounts its nodes")  # before any array is viewed
    require(tree.n_outputs > 0 and tree.max_n_classes > 0, "a tree's leaves hold no values")
    splits = np.flatnonzero(tree.children_left != -1)
    left, right = tree.children_left[splits], tree.children_right[splits]
    check_splits(tree.node_count, splits, left, right, tree.feature[splits], width or width_of(estimator))


def check_forest(forest: Any) -> None:
    """A random forest or its kin, whose trees all get its whole input."""
    for tree in forest.estimators_:
        check_tree(tree, width_of(forest))


def check_isolation_forest(forest: Any) -> None:
    """Its trees get all columns or each its own choice."""
    for tree, columns in zip(forest.estimators_, forest.estimators_features_, strict=True):
        require(np.ndim(columns) == 1 and np.asarray(columns).dtype.kind == "i" and len(columns), "a tree has no input")
        check_tree(tree, min(len(columns), width_of(forest)))


def check_gradient_boosting(model: Any) -> None:
    """`predict_stages` adds each column of trees to a column of the first guess, unseen."""
    stages, width = model.estimators_, width_of(model)
    require(isinstance(stages, np.ndarray) and stages.ndim == 2 and stages.size, "its stages are not a table of trees")
    for tree in stages.ravel():
        check_tree(tree, width)
    shapes = [model._raw_predict_init(np.zeros((rows, width), np.float32)).shape for rows in (1, 3)]
    require(shapes == [(1, stages.shape[1]), (3, stages.shape[1])], "its stages do not match its classes")


def check_histogram_boosting(model: Any) -> None:
    """Its predictors, and the step that makes their input."""
    width, is_categorical = width_of(model), np.asarray(model._bin_mapper.is_categorical_)
    require(not getattr(model, "_in_fit", False), "it was saved in the middle of a fit")
    require(is_categorical.shape == (width,), "its bins do not match its columns")
    if model._preprocessor is not None:
        _check_keeps_width(model._preprocessor, width)
    for place in np.flatnonzero(is_categorical):
        known = np.asarray(model._bin_mapper.bin_thresholds_[place])
        require(((known >= 0) & (known < 32 * _BITSET_WORDS)).all(), "a category lies outside its bitset")
    for predictor in (each for stage in model._predictors for each in stage):
        require(type(predictor).__name__ == "TreePredictor" and predictor.nodes.ndim == 1, "its stages hold no trees")
        splits, bitsets = np.flatnonzero(predictor.nodes["is_leaf"] == 0), predictor.raw_left_cat_bitsets
        nodes = predictor.nodes[splits]
        check_splits(len(predictor.nodes), splits, nodes["left"], nodes["right"], nodes["feature_idx"], width)
        nodes = nodes[nodes["is_categorical"] != 0]
        require(is_categorical[nodes["feature_idx"]].all(), "a tree splits a column of numbers by category")
        is_within = bitsets.shape[1:] == (_BITSET_WORDS,) and (nodes["bitset_idx"] < len(bitsets)).all()
        require(is_within or not len(nodes), "a tree's node points outside its bitsets")


def _check_keeps_width(step: Any, width: int) -> None:
    problem = "its encoding of categories does not give the columns that its trees read"
    require(type(step) is ColumnTransformer, problem)
    (_, encoder, encoded), (_, checker, others) = (each for each in step.transformers_ if each[1] != "drop")
    require(type(encoder) is OrdinalEncoder and type(checker) is FunctionTransformer, problem)
    require(getattr(checker.func, "func", None) is check_array and not checker.func.args, problem)
    masks = np.array([encoded, others])
    require(masks.dtype == np.bool_ and masks.shape == (2, width) and (masks.sum(axis=0) == 1).all(), problem)
