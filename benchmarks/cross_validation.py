"""What the intervals and the corrected t-test do under cross-validation, with models that are really fitted."""

from collections.abc import Callable

import numpy as np
from joblib import Parallel, delayed
from sklearn import config_context
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold
from sklearn.tree import DecisionTreeClassifier

from evalreport.stats.measure import estimate, point_value
from evalreport.stats.paired import PairedSide, compare
from evalreport.tallies.sample import ClassOutput, ClassSample
from evalreport.tallies.scored import ClassScored
from evalreport.tasks.classification.metrics.catalogue import CATALOGUE

FOLDS, FEATURES, FRESH_ROWS = 5, 5, 5_000
METRICS = [CATALOGUE.find(name) for name in ("accuracy", "f1", "roc_auc", "average_precision", "brier")]
LEARNERS: dict[str, Callable] = {
    "logistic regression": LogisticRegression,
    "tree of depth 4": lambda: DecisionTreeClassifier(max_depth=4, random_state=0),
}


def _draw(rows: int, rng: np.random.Generator) -> tuple[list[np.ndarray], np.ndarray]:
    """Two sets of features that are equally informative."""
    truth = (rng.random(rows) < 0.3).astype(int)
    return list(rng.normal(size=(2, rows, FEATURES)) + 0.6 * truth[:, None]), truth


def _output(probability: np.ndarray) -> ClassOutput:
    return ClassOutput((probability >= 0.5).astype(int), probability, True)


def _trial(learner: str, rows: int, seed: int) -> np.ndarray:
    """For each metric: the interval, the true score of the five fitted models, and the p-value between equals."""
    rng = np.random.default_rng([rows, seed])
    (views, truth), ((fresh, _), fresh_truth) = _draw(rows, rng), _draw(FRESH_ROWS, rng)
    fold, probabilities, true_scores = np.zeros(rows, int), np.zeros((2, rows)), []
    with config_context(assume_finite=True, skip_parameter_validation=True):
        for number, (train, test) in enumerate(StratifiedKFold(FOLDS).split(truth, truth)):
            fold[test] = number
            models = [LEARNERS[learner]().fit(view[train], truth[train]) for view in views]
            probabilities[:, test] = [m.predict_proba(view[test])[:, 1] for m, view in zip(models, views, strict=True)]
            on_fresh = ClassScored(ClassSample(fresh_truth, 2, 1), _output(models[0].predict_proba(fresh)[:, 1]))
            true_scores.append([point_value(metric, on_fresh) for metric in METRICS])
    pair = [ClassScored(ClassSample(truth, 2, 1, fold=fold), _output(probability)) for probability in probabilities]
    found = [estimate(metric, pair[0]) for metric in METRICS]
    tests = [compare(*(PairedSide(metric, scored) for scored in pair), 1 / (FOLDS - 1)) for metric in METRICS]
    return np.array(
        [[e.low for e in found], [e.high for e in found], np.mean(true_scores, 0), [t.p_value for t in tests]]
    )


def cross_validation_table(draws: int) -> str:
    """Shares averaged over the metrics, with the worst metric in brackets."""
    lines = [
        "| Learner | Rows | Holds the fitted models' score | Holds the learner's mean | Equals called different |",
        "|---|---:|---:|---:|---:|",
    ]
    for learner in LEARNERS:
        for rows in (100, 1_000):
            trials = Parallel(-1)(delayed(_trial)(learner, rows, seed) for seed in range(draws))
            low, high, fitted, p_values = np.stack(trials, axis=1)
            held = [((low <= truth) & (truth <= high)).mean(axis=0) for truth in (fitted, fitted.mean(axis=0))]
            alarms = (p_values < 0.05).mean(axis=0)
            cells = [f"{share.mean():.1%} ({share.min():.1%})" for share in held]
            lines.append(f"| {learner} | {rows:,} | {' | '.join(cells)} | {alarms.mean():.1%} ({alarms.max():.1%}) |")
    return "\n".join(lines)
