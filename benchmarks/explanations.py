"""The figures of docs/explanations.md: `python -m benchmarks.explanations`."""

import time
import warnings
from typing import Any

import numpy as np
import pandas as pd
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.inspection import partial_dependence

import evalreport
from benchmarks.calibration import row

EFFECTS = np.array([1, -0.5, 0.25, 0, 0, 0])
SETTINGS = {  # rows, folds, and the rows of a group
    "150 rows, 5 folds": (150, 5, 1),
    "1,000 rows, 5 folds": (1000, 5, 1),
    "1,000 rows, 10 folds": (1000, 10, 1),
    "1,000 rows in 200 groups, 5 folds": (1000, 5, 5),
}


def results(data: pd.DataFrame, model: Any, section: str, **keys: Any) -> Any:
    config = {"dataset": {"target": "y"}, "models": {"m": model}, "metrics": ["roc_auc"], "sections": [section]}
    return evalreport.run(config | keys, data, jobs=1).results


def table(rng: np.random.Generator, rows: int, columns: int) -> pd.DataFrame:
    X = rng.normal(size=(rows, columns))
    return pd.DataFrame(X).add_prefix("x").assign(y=X[:, :6] @ EFFECTS + rng.logistic(size=rows) > 0)


def intervals(draws: int = 120) -> None:
    """How often a coefficient's interval, and its plain range over the folds, hold the truth."""
    row("Setting", "Interval: true effects", "Interval: noise", "Range over the folds")
    for name, (rows, folds, size) in SETTINGS.items():
        rng, by_margin, by_range = np.random.default_rng([rows, folds, size]), [], []
        for _ in range(draws):
            data, dataset = table(rng, rows // size, 6), {"target": "y"}
            if size > 1:  # the rows of a group are near copies
                data, dataset = data.loc[data.index.repeat(size)].reset_index(names="g"), dataset | {"group": "g"}
                data["x5"] += rng.normal(0, 0.1, len(data))
            found = results(data, "logistic_regression", "coefficients", split={"folds": folds}, dataset=dataset)
            terms = sorted(found.coefficients["m"].terms, key=lambda term: term.column)
            pairs = [(it.coefficients[0], true * it.deviation) for it, true in zip(terms, EFFECTS, strict=True)]
            by_margin.append([abs(one.mean - true) <= one.margin for one, true in pairs])
            by_range.append([one.low <= true <= one.high for one, true in pairs])
        effects, noise = np.mean(by_margin, axis=0).reshape(2, 3).mean(axis=1)
        row(name, f"{effects:.0%}", f"{noise:.0%}", f"{np.mean(by_range):.0%}")


def sampling() -> None:
    """What the bound on rows costs in accuracy, against scikit-learn on every row, and what it takes in time."""
    row("Columns", "Rows averaged", "Largest error", "Largest error in shape", "Seconds")
    for columns in (10, 100):
        rng = np.random.default_rng(columns)
        train, test = table(rng, 5000, columns), table(rng, 10_000, columns)
        model = HistGradientBoostingClassifier(max_iter=50).fit(train.drop(columns="y"), train.y)
        start = time.process_time()
        results(test, model, "importance")
        middle = time.process_time()
        found = results(test, model, "dependence").dependence["m"]
        seconds, errors = time.process_time() - 2 * middle + start, []
        for one in found.columns:
            tried = {one.column: one.positions}
            whole = partial_dependence(model, test.drop(columns="y"), [*tried], custom_values=tried, method="brute")
            errors.append(one.answers[0].mean - whole["average"][0])
        level, shape = (max(np.abs(it - centred * it.mean()).max() for it in errors) for centred in (0, 1))
        row(str(columns), f"{found.rows:,}", f"{level:.3f}", f"{shape:.3f}", f"{seconds:.1f}")


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    intervals()
    sampling()
