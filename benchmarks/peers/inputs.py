"""What every peer's script starts from. Each is run as `SCRIPT iris|PREDICTIONS.csv OUT.html`."""

import sys
from pathlib import Path

import numpy as np

SOURCE, OUT = sys.argv[1], Path(sys.argv[2])


def iris_split() -> list[np.ndarray]:
    """Training and test features, then training and test labels. One holdout is a fifth of evalreport's fitting."""
    from sklearn.datasets import load_iris
    from sklearn.model_selection import train_test_split

    features, truth = load_iris(return_X_y=True)
    return train_test_split(features, truth, test_size=0.3, stratify=truth, random_state=0)


def truth_and_probabilities() -> tuple[np.ndarray, np.ndarray]:
    """Class numbers, and a column of probabilities for each class."""
    if SOURCE == "iris":
        from sklearn.linear_model import LogisticRegression

        train, test, train_truth, truth = iris_split()
        return truth, LogisticRegression(max_iter=1000).fit(train, train_truth).predict_proba(test)
    import pandas as pd

    table = pd.read_csv(SOURCE)
    truth, columns = table.pop("label").to_numpy(), table.to_numpy()
    return truth, np.hstack([1 - columns, columns]) if columns.shape[1] == 1 else columns
