"""How the rows' weights reach every part of an estimator.

Keywords of `fit` come first: scikit-learn's metadata routing leaves some parts out without a word (the fits within
`RFE`), and others refuse it. Routing serves the ensembles that pass no keyword on. If neither reaches every model
within the estimator, its rows are drawn in proportion to their weights.
"""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
import sklearn
from sklearn.utils.validation import has_fit_parameter

from evalreport.core.rows import Codes, Floats
from evalreport.training.estimators.inspection import estimators_in, is_a, is_sampler, members
from evalreport.training.estimators.trust import library_of

WEIGHT = "sample_weight"
RESAMPLED = "It takes no weights, so its training rows were drawn in proportion to theirs."

_ENSEMBLES = ("_BaseVoting", "_BaseStacking")  # which give each member the one keyword
_FORWARDING = ("BaseSearchCV", "RFE", "SelectFromModel")  # which give their estimator every keyword
_ROUTERS = (
    *_ENSEMBLES,
    "Pipeline",
    "CalibratedClassifierCV",
    "BaseBagging",
    "BaseThresholdClassifier",
    "OneVsRestClassifier",
    "OneVsOneClassifier",
    "OutputCodeClassifier",
)


def weight_options(estimator: Any, weight: Floats) -> dict[str, Floats] | None:
    """The arguments of `fit` that carry the weights, or None if some model within the estimator would go without."""
    keywords = _keywords(estimator) or [WEIGHT] * _can_be_routed(estimator)
    return dict.fromkeys(keywords, weight) or None


@contextmanager
def routed(estimator: Any, options: dict[str, Floats] | None) -> Iterator[None]:
    """The setting in which `fit` takes those arguments."""
    needs_routing = bool(options) and not _keywords(estimator)
    with sklearn.config_context(enable_metadata_routing=needs_routing), warnings.catch_warnings():
        warnings.filterwarnings("ignore", ".* does not appear to accept sample_weight")  # it has its own keywords
        for part in estimators_in(estimator) if needs_routing else ():
            if has_fit_parameter(part, WEIGHT):
                part.set_fit_request(sample_weight=True)
        yield


def _keywords(estimator: Any) -> list[str]:
    within = members(estimator)
    if is_a(estimator, "Pipeline"):
        by_step = [[f"{name}__{keyword}" for keyword in _keywords(step)] for name, step in within.items()]
        # Selectors that fit a model of their own need the weights. Scalers and the like take them if they can.
        needed = [found for found, step in zip(by_step, within.values(), strict=True) if _is_supervised(step)]
        is_whole = all(needed) and all(by_step[-1:]) and not any(map(is_sampler, within.values()))
        return [keyword for found in by_step for keyword in found] if is_whole else []
    if is_a(estimator, "KBinsDiscretizer"):  # it refuses weights under most of its settings
        return []
    if is_a(estimator, *_FORWARDING) and not is_a(estimator, "RFECV"):
        return _keywords(estimator.estimator)
    if is_a(estimator, "CalibratedClassifierCV") and within:
        inner = _keywords(estimator.estimator)
        return list(dict.fromkeys([WEIGHT, *inner])) if inner else []
    takes_it = is_a(estimator, *_ENSEMBLES) or (hasattr(estimator, "fit") and has_fit_parameter(estimator, WEIGHT))
    return [WEIGHT] if takes_it and all(_keywords(member) == [WEIGHT] for member in within.values()) else []


def _is_supervised(step: Any) -> bool:
    return is_a(step, "SelectorMixin") and bool(members(step))


def _can_be_routed(estimator: Any) -> bool:
    if not (within := members(estimator)):
        is_model = hasattr(estimator, "predict")
        can_ask = hasattr(estimator, "set_fit_request") and not is_a(estimator, "BaseWeightBoosting")
        return is_model and can_ask and has_fit_parameter(estimator, WEIGHT)
    if library_of(type(estimator)) != "sklearn" or not is_a(estimator, *_ROUTERS):
        return False
    parts = list(within.values())
    if is_a(estimator, "Pipeline"):
        return not any(map(members, parts[:-1])) and _can_be_routed(parts[-1])
    return all(map(_can_be_routed, parts))


def relative(weight: Floats | None) -> Floats | None:
    """Weights with a mean of 1, rounded so that their scale cannot reach a fit even through the last bit."""
    if weight is None or weight.min() == weight.max():
        return None
    return np.array(weight / weight.mean(), dtype=np.float32).astype(float)


def drawn_by_weight(strata: Codes, weight: Floats, seed: int) -> Codes:
    """Each row repeated as often as its weight says, rounded at random. No stratum is lost."""
    rng = np.random.default_rng(seed)
    order = strata.argsort(kind="stable")
    copies = np.empty(len(strata), dtype=int)
    copies[order] = np.diff(np.floor(np.cumsum(weight[order]) + rng.random()), prepend=0)
    for lost in np.setdiff1d(strata, strata[copies > 0]):
        copies[np.where(strata == lost, weight, 0).argmax()] = 1
    return np.repeat(np.arange(len(strata)), copies)
