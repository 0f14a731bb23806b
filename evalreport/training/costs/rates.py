"""Seconds for each term of `growth.py`, on one core. `python -m benchmarks.costs fit` measures them."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from operator import mul
from typing import NamedTuple

from evalreport.training.costs import growth


@dataclass(frozen=True)
class FitCost:
    """Of one fit, in seconds on one core and in bytes."""

    fit: float = 0
    apply: float = 0  # for each row predicted
    working: float = 0  # held during the fit alone
    kept: float = 0  # by the fitted estimator
    scratch: float = 0  # for each row predicted
    is_known: bool = True  # false if some model within has no law, and so counts for too little

    @property
    def peak(self) -> float:
        """Bytes, as the fit ends."""
        return self.working + self.kept

    def __add__(self, other: "FitCost") -> "FitCost":
        """One after the other, with both kept."""
        working, scratch = max(self.working, other.working), max(self.scratch, other.scratch)
        is_known = self.is_known and other.is_known
        return FitCost(
            self.fit + other.fit, self.apply + other.apply, working, self.kept + other.kept, scratch, is_known
        )

    def repeated(self, times: float) -> "FitCost":
        """Many fits, of which one is kept."""
        return replace(self, fit=self.fit * times)

    def copies(self, count: float) -> "FitCost":
        """Many fits, which are all kept and all answer."""
        return replace(self, fit=self.fit * count, apply=self.apply * count, kept=self.kept * count)


class Law(NamedTuple):
    """The cost of one family of estimators."""

    terms: Callable[[growth.Extent, growth.Parameters], growth.Terms]
    fit: tuple[float, ...]
    apply: tuple[float, ...]

    def cost(self, x: growth.Extent, params: growth.Parameters) -> FitCost:
        """For a matrix of this size."""
        terms = self.terms(x, params)
        fit, apply = sum(map(mul, self.fit, terms.fit)), sum(map(mul, self.apply, terms.apply))
        return FitCost(fit, apply, terms.working, terms.kept, terms.scratch)


def family(kind: str) -> str:
    """The key of `LAWS` for a class's name or import path."""
    return kind.rpartition(".")[2].removesuffix("Classifier").removesuffix("Regressor")


LAWS = {
    "DecisionTree": Law(growth.tree, (1.2e-2, 4.0e-7, 4.3e-9, 8.3e-10, 6.8e-8, 6.5e-9), (2.8e-8, 3.0e-9)),
    "RandomForest": Law(growth.forest, (2.1e-3, 6.3e-8, 4.2e-9, 8.0e-10, 3.3e-8, 2.0e-8), (3.4e-8, 2.1e-9)),
    "ExtraTrees": Law(growth.random_cuts, (1.8e-3, 6.5e-8, 6.5e-9, 0, 5.0e-8, 1.9e-8), (3.7e-8, 3.7e-9)),
    "GradientBoosting": Law(growth.exact_boosting, (1.5e-3, 2.1e-7, 3.6e-9), (1.4e-8,)),
    "HistGradientBoosting": Law(growth.histogram_boosting, (1.8e-5, 1.1e-6, 3.8e-9, 5.3e-10, 1.3e-7), (1.8e-8,)),
    "LGBM": Law(growth.lightgbm, (1.5e-5, 2.5e-7, 1.9e-9, 1.1e-9, 1.5e-7), (2.2e-8,)),
    "XGB": Law(growth.xgboost, (1.4e-5, 1.4e-6, 3.4e-9, 1.1e-10, 1.6e-7), (4.9e-9,)),
    "CatBoost": Law(growth.catboost, (1.5e-6, 1.4e-6, 8.2e-9, 9.2e-11, 1.1e-7, 2.3e-9, 8.2e-10), (2.7e-9,)),
    "LogisticRegression": Law(growth.logistic, (2.2e-4, 2.2e-9, 7.6e-10, 1.2e-10, 2.0e-8), (2.2e-10, 4.0e-9)),
    "SGD": Law(growth.stochastic, (6.7e-5, 9.9e-9, 2.0e-9, 3.6e-10, 2.1e-9), (6.3e-11, 1.2e-8)),
    "LinearSVC": Law(growth.liblinear, (1.1e-4, 3.7e-8, 5.9e-9, 8.8e-12, 9.1e-10), (1.0e-10, 6.7e-9)),
    "Ridge": Law(growth.ridge, (9.2e-3, 2.0e-8, 2.3e-11, 4.4e-8), (8.9e-11, 1.6e-9)),
    "LinearDiscriminantAnalysis": Law(growth.discriminant, (8.7e-3, 5.2e-8, 1.4e-10, 9.4e-10), (1.0e-10, 3.9e-9)),
    "QuadraticDiscriminantAnalysis": Law(
        growth.quadratic, (3.3e-4, 1.3e-8, 1.8e-11, 6.2e-10, 2.0e-10), (7.4e-11, 2.4e-9, 6.7e-8)
    ),
    "GaussianNB": Law(growth.bayes, (1.2e-5, 9.6e-9, 9.3e-10), (2.2e-9, 7.0e-8)),
    "SVC": Law(
        growth.kernel_machine, (1.2e-3, 1.5e-8, 8.1e-11, 1.1e-8, 2.5e-9), (2.7e-8, 3.7e-10, 1.8e-8, 1.1e-9, 1.6e-6)
    ),
    "KNeighbors": Law(growth.neighbours, (1.2e-7, 7.2e-9), (1.9e-9, 4.5e-9, 8.6e-11, 3.0e-8)),
    "MLP": Law(growth.network, (5.4e-5, 3.8e-9, 1.9e-11, 8.3e-9), (7.2e-11, 6.1e-9)),
    "GaussianProcess": Law(growth.gaussian_process, (1.8e-7, 5.6e-11), (8.0e-11, 4.2e-10)),
}
