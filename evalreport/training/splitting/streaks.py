"""Autocorrelation of the outcome along a date ("streaks" on the page), and the optimism it gives shuffled folds."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from sklearn.isotonic import IsotonicRegression
from sklearn.metrics import roc_auc_score

from evalreport.config import Config
from evalreport.core.rows import Codes, Dates, Floats, Mask, Output, Rows
from evalreport.dataset.dataset import Dataset
from evalreport.protocols.estimator import DecisionRule
from evalreport.protocols.task import Task
from evalreport.stats.distributions import critical_value
from evalreport.training.estimators.preparation import prepare
from evalreport.training.splitting.folds import Fold, Subset
from evalreport.training.trainer import Trainer
from evalreport.workers import Progress, Workers

MOST_ROWS = 20_000
FOLDS = 5
WINDOWS = (5, 25, 125)  # rows on either side
LEAST_SIGNAL = 0.58  # the ROC AUC of neighbours' outcomes; under it, no model could gain much from them
LEAST_OPTIMISM = 0.1  # in the task's first robust metric


@dataclass(frozen=True)
class Autocorrelation:
    """What the outcomes of a row's neighbours in time say about its own. It costs no fit."""

    is_present: bool
    is_trend: bool  # a steady rise or fall explains it

    @classmethod
    def along(cls, time: Dates, strata: Codes, seed: int) -> "Autocorrelation":
        """Of the largest strata, each against the rest."""
        rows = np.random.default_rng(seed).permutation(len(time))[: 5 * MOST_ROWS]
        ordered = strata[rows[time[rows].argsort(kind="stable")]]
        counts = np.bincount(ordered)
        found = [
            _autocorrelation(ordered == label) for label in np.argsort(-counts)[: min(np.count_nonzero(counts) - 1, 5)]
        ]
        return cls(any(each.is_present for each in found), all(each.is_trend for each in found if each.is_present))


def _autocorrelation(is_member: Mask) -> Autocorrelation:
    outcome = is_member - is_member.mean()
    windows = [window for window in WINDOWS if 8 * window < len(outcome)]
    telling = [
        window
        for window in windows
        if _is_sure(outcome, window) and roc_auc_score(is_member, _around(outcome, window)) >= LEAST_SIGNAL
    ]
    if not telling:
        return Autocorrelation(False, False)
    place = np.linspace(-1, 1, len(outcome))
    trends = [IsotonicRegression(increasing=rising).fit_transform(place, outcome) for rising in (True, False)]
    trends.append(np.polyval(np.polyfit(place, outcome, 2), place))
    residual = min((outcome - trend for trend in trends), key=lambda rest: float(rest @ rest))
    return Autocorrelation(True, not any(_is_sure(residual, window) for window in windows))


def _around(values: Floats, window: int) -> Floats:
    """The sum over each row's neighbours."""
    return np.convolve(values, np.ones(2 * window + 1), "same") - values


def _is_sure(values: Floats, window: int) -> bool:
    """Whether the autocorrelations up to a lag add up to four of their standard errors."""
    return bool(values @ _around(values, window) / 2 > 4 * (values @ values) * np.sqrt(window / len(values)))


def shuffled_and_later(
    config: Config, dataset: Dataset, models: list[str], time: Dates, workers: Workers, progress: Progress | None
) -> tuple[float, float] | None:
    """A model's score on shuffled rows and on later rows, if for any the first is surely and greatly higher.

    Both come from folds of the same sizes, so that having fewer rows to learn from explains nothing.
    """
    rng = np.random.default_rng(config.seed)
    index = np.sort(rng.permutation(len(time))[:MOST_ROWS])
    if len(np.unique(time[index])) <= FOLDS:
        return None
    arms = [_folds(dataset.sample, index, moments) for moments in (rng.permutation(time[index]), time[index])]
    prepared = {name: prepare(name, config, dataset) for name in models}
    untuned = {name: replace(model, candidates=model.candidates[:1]) for name, model in prepared.items()}
    task = dataset.task
    trainer = Trainer(config, dataset, untuned, task.robust_metrics[0], DecisionRule(), workers, progress)
    for name in sorted(models, key=lambda name: prepared[name].entry.effort):
        outputs = trainer.try_folds([(name, fold) for arm in arms for fold in arm], "Testing for streaks")
        samples = [dataset.sample.take(fold.test) for arm in arms for fold in arm]
        shuffled, later = np.reshape(list(map(partial(_skill, task), samples, outputs)), (2, FOLDS))
        shuffled = shuffled[~np.isnan(shuffled)]
        if len(shuffled) < 2:
            continue
        if len(later := later[~np.isnan(later)]) < 2:  # streaks so long that a block of later rows holds one stratum
            later = np.full(2, _pooled_skill(dataset, arms[1], outputs[FOLDS:]))
        error = np.sqrt(shuffled.var(ddof=1) / len(shuffled) + later.var(ddof=1) / len(later))
        if shuffled.mean() - later.mean() > max(LEAST_OPTIMISM, critical_value(0.9, len(later) - 1) * error):
            return float(shuffled.mean()), float(later.mean())
    return None


def _folds(sample: Rows, index: Codes, time: Dates) -> list[Fold]:
    """Forward folds. With groups, a third of them are tested in each, so that only time differs between the arms."""
    folds = Subset(index, replace(sample.take(index), group=None), time).forward_folds(FOLDS)
    if (group := sample.group) is None:
        return folds
    return [
        Fold(fold.train[group[fold.train] % 3 != number % 3], fold.test[group[fold.test] % 3 == number % 3])
        for number, fold in enumerate(folds)
    ]


def _skill(task: Task, sample: Rows, output: Output | None) -> float:
    if output is None:
        return np.nan
    return task.value(task.first_usable(task.robust_metrics, output.meets), sample, output)


def _pooled_skill(dataset: Dataset, folds: list[Fold], outputs: list[Output | None]) -> float:
    done = [(fold.test, output) for fold, output in zip(folds, outputs, strict=True) if output is not None]
    if not done:
        return np.nan
    return _skill(
        dataset.task,
        dataset.sample.take(np.concatenate([rows for rows, _ in done])),
        Output.join([output for _, output in done]),
    )
