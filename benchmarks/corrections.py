"""Each hand-set correction, in a setting that needs it: how often the method is right with it, and without."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from functools import partial
from typing import Any
from unittest.mock import patch

import numpy as np
from scipy.special import ndtri

from benchmarks.coverage import BANDS, holds, true_value
from benchmarks.simulation import Population
from benchmarks.verdicts.worlds import Subjects, coverage, two_classes
from evalreport.stats import intervals, measure, paired
from evalreport.tallies import paired as published
from evalreport.tallies.confusion import formulas as labels
from evalreport.tallies.probability import losses
from evalreport.tallies.ranking import formulas as ranks
from evalreport.tallies.scored import ClassScored
from evalreport.tasks.classification.metrics.catalogue import CATALOGUE


@dataclass(frozen=True)
class Correction:
    """`rate` takes the number of draws."""

    setting: str
    rate: Callable[[int], float]
    removed: Callable[[], AbstractContextManager[Any]]


def _covered(population: Population, rows: int, name: str, draws: int, folds: int = 0) -> float:
    rng, metric = np.random.default_rng(0), BANDS.get(name) or CATALOGUE.find(name)
    truth = true_value(metric, population.draw(600_000 // population.classes, rng)[0])
    tests = [population.draw(rows, rng)[0] for _ in range(draws)]
    if folds:
        tests = [ClassScored(replace(it.sample, fold=np.arange(rows) % folds), it.output) for it in tests]
    return float(np.nanmean(np.array([holds(metric, it, truth(it)) for it in tests], dtype=float), axis=0).min())


def _covered_in(world: Any, name: str, draws: int) -> float:
    return coverage(world, [name], draws, np.random.default_rng(0))[0][0]


def _equals_not_parted(draws: int) -> float:
    rng, truth, kept = np.random.default_rng(0), np.arange(100) < 2, []
    for _ in range(draws):
        pair = (two_classes(truth, rng.normal(size=100) + 0.5 * truth) for _ in range(2))
        kept.append(paired.compare(*(paired.PairedSide(CATALOGUE.find("ks"), it) for it in pair)).p_value >= 0.05)
    return float(np.mean(kept))


def _near_perfect_equals_not_parted(draws: int) -> float:
    """One model is a little off on every positive, and the other has no skill on a few."""
    rng, truth, kept = np.random.default_rng(0), np.arange(540) < 40, []
    for _ in range(draws):
        shifts = np.sqrt(2) * ndtri(0.98), 8 * (rng.random(540) < 0.96)
        pair = (two_classes(truth, rng.normal(size=540) + shift * truth) for shift in shifts)
        kept.append(paired.compare(*(paired.PairedSide(CATALOGUE.find("roc_auc"), it) for it in pair)).p_value >= 0.05)
    return float(np.mean(kept))


def _expansion(**fields: Any) -> Callable[[], AbstractContextManager[Any]]:
    expand = measure.expand
    return lambda: patch.object(measure, "expand", lambda *given, **named: replace(expand(*given, **named), **fields))


def _constant(holder: Any, name: str, value: Any) -> Callable[[], AbstractContextManager[Any]]:
    return lambda: patch.object(holder, name, value)


def _cell(population: Population, rows: int, metric: str, removed: Any, folds: int = 0) -> Correction:
    setting = f"`{metric}`, {rows} rows of {population.classes} classes, a {population.skill} model"
    setting += ", weights" * (population.design == "weights") + f", {folds} folds" * bool(folds)
    return Correction(setting, partial(_covered, population, rows, metric, folds=folds), removed)


_NO_BIAS, _NEAR = _expansion(bias=0.0), "nearly perfect"
CORRECTIONS = {
    "Pseudo-counts of labels": _cell(
        Population(2, 0.02, _NEAR), 200, "balanced_accuracy", _constant(labels, "PADDING", 1e-9)
    ),
    "Pseudo-counts of ranks": Correction(
        "`roc_auc`, 300 rows, a nearly perfect model with heavy tails",
        partial(_covered_in, Subjects(300, 1, skill=4.0), "roc_auc"),
        _constant(ranks, "PADDING", 1e-9),
    ),
    "Pseudo-counts of losses": _cell(Population(2, 0.5, _NEAR), 30, "log_loss", _constant(losses, "PADDING", 0)),
    "Floor of ranks": _cell(Population(10, 0.1, "weak"), 20, "roc_auc", _constant(ranks, "FLOOR", 0)),
    "Floor of kappa": _cell(Population(2, 0.02, _NEAR, "weights"), 30, "kappa", _constant(labels, "KAPPA_FLOOR", 0)),
    "Bias of a macro mean": _cell(Population(60, 1 / 60, "good"), 180, "f1_macro", _NO_BIAS),
    "Bias of average precision": _cell(Population(10, 0.1, "weak"), 100, "average_precision", _NO_BIAS),
    "Bias of KS": _cell(Population(2, 0.5, "weak"), 30, "ks", _NO_BIAS),
    "Bias of gain": _cell(Population(10, 0.1, _NEAR), 100, "gain_at_10", _NO_BIAS),
    "Bias of the calibration error": _cell(Population(2, 0.5, "good"), 100, "ece", _NO_BIAS),
    "Bias over folds": _cell(
        Population(2, 0.5, "weak"), 200, "ks", _constant(measure, "fold_growth", lambda *_: 1), 10
    ),
    "Model-based variance": _cell(Population(2, 0.02, "weak"), 100, "calibration_slope", _expansion(padding=0.0)),
    "Poisson tail": _cell(
        Population(2, 0.5, _NEAR), 100, "ROC band", _constant(intervals.Spread, "_towards", lambda _, end, bound: bound)
    ),
    "Few rows above a cut": _cell(
        Population(2, 0.5, "good"), 100, "ROC band", _constant(ranks, "few_above", np.ones_like)
    ),
    "Prior design effect": Correction(
        "`accuracy`, 20 subjects of 30 rows, a nearly perfect model",
        partial(_covered_in, Subjects(20, 30, shared=0.97, skill=3.5, one_class_each=True), "accuracy"),
        _constant(intervals, "FEW_MISTAKES", 1e-9),
    ),
    "Pseudo-counts of a pair": Correction(
        "`ks` of equal models, 2 positives in 100 rows",
        _equals_not_parted,
        _constant(paired, "PADDING_FADES", 1e-9),
    ),
    "Nearly perfect pair": Correction(
        "`roc_auc` of equal models at 0.98, 40 positives",
        _near_perfect_equals_not_parted,
        _constant(published, "FEWEST_MISRANKED", 0),
    ),
}


def rates(correction: Correction, draws: int) -> tuple[float, float]:
    """With the correction, and without."""
    with correction.removed():
        without = correction.rate(draws)
    return correction.rate(draws), without


if __name__ == "__main__":
    print("| Correction | Setting | With it | Without |\n|---|---|--:|--:|")
    for name, correction in CORRECTIONS.items():
        print(f"| {name} | {correction.setting} |", " | ".join(f"{rate:.0%}" for rate in rates(correction, 1000)), "|")
