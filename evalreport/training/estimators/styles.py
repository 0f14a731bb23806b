"""Which preprocessing suits an estimator, by what it and every part of it accept."""

from collections.abc import Iterator, Sequence
from typing import Any

from sklearn.feature_selection import chi2

from evalreport.dataset.dataset import Dataset
from evalreport.training.estimators.building import BOOSTING_DEFAULTS
from evalreport.training.estimators.inspection import estimators_in, input_tags, is_a, members
from evalreport.training.estimators.trust import library_of
from evalreport.training.preprocessing import Numbers, Style

_PASSING_ON = ("Pipeline", "CalibratedClassifierCV")  # they take whatever the estimators within them take
_DENSIFYING = ("TruncatedSVD", "PCA", "NMF", "LatentDirichletAllocation")


def style_for(variants: Sequence[Any], dataset: Dataset) -> Style:
    """For an estimator, given with each candidate of its search."""
    text = tuple(info.name for info in dataset.info.columns if info.kind == "text" and info.name in dataset.features)
    is_sparse = bool(text) and all(map(_takes_sparse, variants))
    numbers: Numbers = "scaled"
    if any(_needs_positive(part) for each in variants for part in estimators_in(each)):
        numbers = "positive"
    elif not is_sparse and all(_takes_gaps(part) for each in variants for part in _stages(each)):
        numbers = "trees"  # in a sparse matrix forests refuse gaps, and XGBoost takes every zero for one
    return Style(numbers, text, is_sparse)


def _stages(estimator: Any) -> Iterator[Any]:
    if is_a(estimator, *_PASSING_ON) and members(estimator):
        yield from (stage for member in members(estimator).values() for stage in _stages(member))
    else:
        yield estimator


def _is_boosting(estimator: Any) -> bool:
    return library_of(type(estimator)) in BOOSTING_DEFAULTS


def _takes_gaps(stage: Any) -> bool:
    passes_columns_on = getattr(stage, "passthrough", False)
    return _is_boosting(stage) or (input_tags(stage).allow_nan and not passes_columns_on)


def _needs_positive(part: Any) -> bool:
    return (not _is_boosting(part) and input_tags(part).positive_only) or getattr(part, "score_func", None) is chi2


def _takes_sparse(estimator: Any) -> bool:
    for stage in _stages(estimator):
        within = (member for name, member in members(stage).items() if name != "final_estimator")
        if not ((_is_boosting(stage) or input_tags(stage).sparse) and all(map(_takes_sparse, within))):
            return False
        if is_a(stage, *_DENSIFYING):
            break
    return True
