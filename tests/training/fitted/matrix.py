"""Kinds of column, kinds of model and ways to a file, and our scores beside a model's own."""

import numpy as np
import pandas as pd
from catboost import CatBoostClassifier
from imblearn.pipeline import make_pipeline as sampled_pipeline
from imblearn.under_sampling import RandomUnderSampler
from lightgbm import LGBMClassifier
from sklearn.calibration import CalibratedClassifierCV
from sklearn.compose import make_column_transformer
from sklearn.ensemble import HistGradientBoostingClassifier, StackingClassifier, VotingClassifier
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import FixedThresholdClassifier, GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, OrdinalEncoder, TargetEncoder
from xgboost import XGBClassifier

from evalreport.core.errors import InputError
from evalreport.dataset.assembly import load_dataset
from evalreport.training.stage import predict
from evalreport.validation import load_config
from evalreport.workers import Workers

# The last value of each is the one that training or the file may lack.
VALUES = {
    "text": ["b", "c", "d", "a"],
    "spaces": ["c ", " b", "c", "a"],
    "na": ["NA", "EU", "null", "AS"],
    "nan": ["b", np.nan, "c", "a"],
    "none": ["b", None, "c", "a"],
    "blank": ["b", "", "c", "a"],
    "zeros": ["007", "010", "123", "001"],
    "digits": ["2", "10", "3", "1"],
    "integers": [20, 3, 100, 1],
    "holed": [2, np.nan, 3, 1],
    "floats": [0.1, 2.5, 3.0, -1.7],
    "booleans": [True, False],
    "ordered": ["low", "mid", "high", "top"],
    "ranks": [3, 1, 2, 5],
}


def make_table(kinds, rows=400, seed=0, values=VALUES):
    """A number and some columns of categories, each of which matters; the truth; and where each has its last value."""
    rng = np.random.default_rng(seed)
    codes = {kind: rng.integers(0, len(values[kind]), rows) for kind in kinds}
    table = pd.DataFrame({"x": rng.normal(size=rows)})
    for kind, drawn in codes.items():
        cells = pd.Series(np.array(values[kind], object)[drawn], dtype=object)
        table[kind] = cells if any(value is None for value in values[kind]) else cells.infer_objects()
        if kind in ("ordered", "ranks"):
            table[kind] = pd.Categorical(table[kind], values[kind], ordered=True)
    signal = table.x + sum(np.array([-1.5, 1.5, 0.5, -0.5, 1])[drawn] for drawn in codes.values())
    is_last = pd.DataFrame({kind: drawn == len(values[kind]) - 1 for kind, drawn in codes.items()})
    return table, (signal + rng.normal(size=rows) > 0).astype(int), is_last


def as_categoricals(table):
    return table.astype({name: "category" for name in table if name != "x"})


def one_hot(columns, *before):
    encoder = make_pipeline(*before, OneHotEncoder(handle_unknown="ignore"))
    return make_pipeline(make_column_transformer((encoder, columns), remainder="passthrough"), LogisticRegression())


def histogram(**params):
    return HistGradientBoostingClassifier(max_iter=6, learning_rate=0.5, min_samples_leaf=5, **params)


def lightgbm():
    return LGBMClassifier(n_estimators=6, min_child_samples=5, min_data_per_group=5, n_jobs=1, verbose=-1)


def xgboost():
    return XGBClassifier(n_estimators=6, enable_categorical=True, n_jobs=1)


def catboost(columns):
    return CatBoostClassifier(12, cat_features=tuple(columns), thread_count=1, verbose=0, allow_writing_files=False)


def encoded(encoder, columns):
    return make_column_transformer((encoder, columns), remainder="passthrough")


def ordinal():
    return OrdinalEncoder(handle_unknown="use_encoded_value", unknown_value=-1, encoded_missing_value=-2)


# By name: the estimator for some columns of categories, and whether it takes them as pandas categoricals.
MODELS = {
    "histogram": (lambda _: histogram(), True),
    "histogram by name": (lambda it: histogram(categorical_features=it), False),
    "one-hot": (one_hot, False),
    "imputed": (lambda it: one_hot(it, SimpleImputer(strategy="most_frequent", add_indicator=True)), False),
    "ordinal": (lambda it: make_pipeline(encoded(ordinal(), it), histogram()), False),
    "target": (lambda it: make_pipeline(encoded(TargetEncoder(), it), LogisticRegression()), False),
    "search": (lambda it: GridSearchCV(one_hot(it), {"logisticregression__C": [1]}, cv=2), False),
    "calibrated": (lambda _: CalibratedClassifierCV(lightgbm(), cv=2), True),
    "threshold": (lambda it: FixedThresholdClassifier(one_hot(it), threshold=0.3), False),
    "voting": (lambda it: VotingClassifier([("a", one_hot(it)), ("b", lightgbm())], voting="soft"), True),
    "stacking": (lambda it: StackingClassifier([("a", one_hot(it)), ("b", histogram())], cv=2), True),
    "sampled": (lambda it: sampled_pipeline(RandomUnderSampler(random_state=0), *one_hot(it)), False),
    "xgboost": (lambda _: xgboost(), True),
    "lightgbm": (lambda _: lightgbm(), True),
    "catboost": (catboost, False),
}


def our_run(model, source, *, data=None, sections=("metrics",), **keys):
    """The run of an estimator or a model's file, on a table's file or on `data`."""
    dataset = {"target": "y", "group": False, "time": False, **({"path": source} if source else {}), **keys}
    model = model if hasattr(model, "predict") else {"path": model}
    config = load_config({"dataset": dataset, "model": model, "sections": list(sections)})
    return predict(config, load_dataset(config, data), Workers(1)).models["model"]


def write(table, truth, path):
    table = table.assign(y=truth)
    table.to_csv(path, index=False) if path.suffix == ".csv" else table.to_parquet(path, index=False)
    return path


def verdict(model, own, source, **keys):
    """Whether our scores are `equal` to a model's own, `stopped`, different but `noted`, or `silently different`."""
    try:
        run = our_run(model, source, **keys)
    except InputError as error:
        return "stopped", str(error)
    if own is not None and np.allclose(run.output.score, own, rtol=0, atol=1e-6):
        return "equal", ""
    return ("noted" if run.info.warnings else "silently different"), " ".join(run.info.warnings)
