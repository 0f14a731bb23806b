"""The cost of an estimator, from the costs of those within it."""

from collections.abc import Mapping
from dataclasses import replace
from math import comb, prod
from typing import Any

from evalreport.training.costs.growth import UNLIMITED, Extent, Parameters, amount
from evalreport.training.costs.rates import LAWS, FitCost, family
from evalreport.training.estimators.inspection import is_a

_ALIKE = {"NuSVC": "SVC", "Perceptron": "SGD", "PassiveAggressive": "SGD", "PCA": "LinearDiscriminantAnalysis"}
_A_CELL = 2e-8  # seconds, for a transformer that has no law of its own


def cost_of(estimator: Any, x: Extent) -> FitCost:
    """One fit on a matrix of this size."""
    kinds = [family(base.__name__) for base in type(estimator).__mro__]
    if not hasattr(estimator, "get_params") or "FrozenEstimator" in kinds:
        return FitCost(is_known=not hasattr(estimator, "predict"))
    params = estimator.get_params(deep=False)
    if "Pipeline" in kinds:
        return _pipeline([step for _, step in estimator.steps], x)
    if name := next((it for it in (_ALIKE.get(kind, kind) for kind in kinds) if it in LAWS), None):
        fits = _folds(params) * amount(params, 10, "Cs") / 2 if "Cs" in params else 1  # each starts from the last
        return LAWS[name].cost(x, params).repeated(fits)
    if "estimators" in params:
        return _committee(params, x)
    if "estimator" in params:
        return _wrapper(kinds, params, x)
    return FitCost(_A_CELL * x.rows * x.filled, _A_CELL * x.filled, is_known=not hasattr(estimator, "predict"))


def _pipeline(steps: list[Any], x: Extent) -> FitCost:
    total = FitCost()
    for step in steps[:-1]:
        cost, x = cost_of(step, x), _after(step, x)
        total += cost + FitCost(fit=cost.apply * x.rows, kept=x.size if hasattr(step, "fit") else 0)
    return total + cost_of(steps[-1], x) if steps else total


def _after(step: Any, x: Extent) -> Extent:
    """What a sampler or a transformer leaves."""
    params = step.get_params(deep=False) if hasattr(step, "get_params") else {}
    if hasattr(step, "fit_resample"):
        if not x.shares or is_a(step, "BaseCleaningSampler"):
            return x
        each = min(filter(None, x.shares)) if is_a(step, "BaseUnderSampler") else max(x.shares)
        return replace(x, rows=max(x.rows * each * x.strata, 1), shares=())
    if type(step).__name__ == "PolynomialFeatures":
        degree = int(min(amount(params, 2, "degree"), 20))
        return replace(x, columns=min(comb(int(x.columns) + degree, degree), UNLIMITED), nonzero=None)
    if made := amount(params, 0, "n_components", "n_clusters", of=x.columns):
        return replace(x, columns=max(made, 1), nonzero=None)
    if hasattr(step, "get_support"):
        share = amount(params, 50 if "estimator" in params else 100, "percentile") / 100
        kept = min(amount(params, share * x.columns, "k", "n_features_to_select", of=x.columns), x.columns)
        return replace(x, columns=max(kept, 1), nonzero=x.nonzero and x.nonzero * (kept / x.columns) ** 0.5)
    return x


def _folds(params: Parameters) -> float:
    cv = params.get("cv")
    count = len(cv) if isinstance(cv, list) else getattr(cv, "n_splits", cv)
    return max(amount({"": count}, 5, ""), 2)


def _cross_validated(estimator: Any, params: Parameters, x: Extent) -> tuple[FitCost, float]:
    """The fit of one fold with its held-out answers, and how many folds there are."""
    folds = _folds(params)
    one = cost_of(estimator, x.with_rows(1 - 1 / folds))
    return one + FitCost(fit=one.apply * x.rows / folds), folds


def _committee(params: Parameters, x: Extent) -> FitCost:
    """Voting, or stacking."""
    members = [member[-1] for member in params["estimators"] or () if isinstance(member, tuple | list) and member]
    total = sum((cost_of(member, x) for member in members), FitCost())
    if "final_estimator" not in params:
        return total
    for one, folds in (_cross_validated(member, params, x) for member in members):
        total += FitCost(one.fit * folds, working=one.peak)  # while the fits on all rows are held
    scores = replace(x, columns=max(len(members), 1) * x.scores, nonzero=None)
    final = params["final_estimator"]
    return total + (LAWS["LogisticRegression"].cost(scores, {}) if final is None else cost_of(final, scores))


def _wrapper(kinds: list[str], params: Parameters, x: Extent) -> FitCost:
    inner, pair = params["estimator"], replace(x, strata=2, shares=())
    if "BaseBagging" in kinds or "AdaBoost" in kinds:
        return _ensemble(params, x, is_bagging="BaseBagging" in kinds)
    if "OneVsRest" in kinds:
        return cost_of(inner, replace(pair, shares=(1 / x.strata, 1 - 1 / x.strata))).copies(x.scores)
    if "OneVsOne" in kinds:
        return cost_of(inner, pair.with_rows(2 / x.strata)).copies(comb(x.strata, 2))
    if "OutputCode" in kinds:
        return cost_of(inner, pair).copies(amount(params, 1.5, "code_size") * x.strata)
    whole, rounds = cost_of(inner, x), 1.0
    if "RFE" in kinds or "SequentialFeatureSelector" in kinds:
        wanted = amount(params, x.columns / 2, "n_features_to_select", "min_features_to_select", of=x.columns)
        dropped = max(x.columns - wanted, 1) / max(amount(params, 1, "step", of=x.columns), 1)
        # In fits on all the columns. Elimination ends with few of them, and forward selection starts so.
        rounds = (dropped + 1) * (1 + wanted / x.columns) / 2 if "RFE" in kinds else wanted**2 / 2
    elif isinstance(grid := params.get("param_grid"), Mapping | list):
        grids = [each for each in ([grid] if isinstance(grid, Mapping) else grid) if isinstance(each, Mapping)]
        rounds = sum(prod(len(it) for it in each.values() if hasattr(it, "__len__")) for each in grids)
    elif "n_iter" in params:
        rounds = amount(params, 10, "n_iter")
    if "cv" not in params:
        return whole.repeated(rounds)
    one, folds = _cross_validated(inner, params, x)
    if params.get("ensemble") in (True, "auto"):  # calibration that keeps the fit of each fold
        return one.copies(folds)
    return whole + FitCost(one.fit * folds * rounds)


def _ensemble(params: Parameters, x: Extent, is_bagging: bool) -> FitCost:
    """Bagging or AdaBoost, whose default member is a tree: fully grown, or a stump."""
    share = amount(params, x.rows, "max_samples", of=x.rows) / x.rows * (0.63 if params.get("bootstrap") else 1)
    columns = max(amount(params, x.columns, "max_features", of=x.columns), 1)
    some, inner = replace(x.with_rows(share), columns=columns), params["estimator"]
    default = LAWS["DecisionTree"].cost(some, {} if is_bagging else {"max_depth": 1})
    return (default if inner is None else cost_of(inner, some)).copies(amount(params, 10, "n_estimators"))
