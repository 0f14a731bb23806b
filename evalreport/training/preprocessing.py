"""Gaps, categories, dates, text and scales, as a `ColumnTransformer` that is learnt from the training rows of each fit.

It holds only classes and functions of scikit-learn, NumPy and the standard library, so it works without evalreport.
"""

import warnings
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial, reduce
from operator import attrgetter, methodcaller
from typing import Any, Literal

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.compose import ColumnTransformer
from sklearn.impute import MissingIndicator, SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import (
    FunctionTransformer,
    MinMaxScaler,
    OneHotEncoder,
    OrdinalEncoder,
    StandardScaler,
    TargetEncoder,
)

from evalreport.core.rows import Codes, Floats
from evalreport.training.estimators.by_column import Derived
from evalreport.training.text import text_steps
from evalreport.training.widths import MOST_DENSE_TERMS, MOST_LEVELS, MOST_ONE_HOT_CELLS, MOST_TARGETS

_DATE_FIELDS = ("elapsed", "month", "day_of_week", "hour")

Numbers = Literal["trees", "scaled", "positive"]
_DESCRIPTIONS: dict[Numbers, str] = {
    "trees": "Numbers and gaps as they are; categories numbered",
    "scaled": "Gaps filled with the median and marked; numbers standardised; categories one-hot encoded",
    "positive": "Gaps filled with the median and marked; numbers scaled from 0 to 1; categories one-hot encoded",
}


@dataclass(frozen=True)
class Style:
    """The preprocessing of one model."""

    numbers: Numbers
    text: tuple[str, ...] = ()  # the columns of free text
    is_sparse: bool = False

    @property
    def description(self) -> str:
        """For the page."""
        text = "; text as TF-IDF" + f", of the {MOST_DENSE_TERMS} most telling terms" * (not self.is_sparse)
        return _DESCRIPTIONS[self.numbers] + text * bool(self.text)


def fit_preprocessing(
    frame: pd.DataFrame, style: Style, strata: Codes, weight: Floats | None
) -> tuple[ColumnTransformer, Any]:
    """The transformer of some training rows, and those rows transformed. Columns that never vary are dropped."""
    steps, plain = _steps(style.numbers), frame.drop(columns=list(style.text)) if style.text else frame
    parts: list[tuple[str, list[Any], Any]] = [
        (kind, steps[kind], names) for kind, names in _treatments(plain, style.numbers).items()
    ]
    dates = plain.select_dtypes("datetime")
    for name in _DATE_FIELDS if len(dates.columns) else ():
        values: Any = reduce(lambda cells, function: function(cells), _date_field(name, dates), dates)
        for kind, names in _treatments(values if name == "elapsed" else values.astype(object), style.numbers).items():
            parts.append((name, [*map(FunctionTransformer, _date_field(name, dates[names])), *steps[kind]], names))
    parts += [("text", each, name) for name in style.text if (each := text_steps(frame[name], style.is_sparse))]
    transformer = ColumnTransformer(
        [(f"{name} {at}", make_pipeline(*each), columns) for at, (name, each, columns) in enumerate(parts)],
        sparse_threshold=float(style.is_sparse),
    )
    by_frequency = (-np.bincount(strata)).argsort(kind="stable").argsort()
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "The least populated class")  # in the target encoder's own folds
        warnings.filterwarnings("ignore", "k=.* is greater than n_features")  # a text of few terms
        matrix = transformer.fit_transform(frame, np.minimum(by_frequency[strata], MOST_TARGETS - 1))
    return transformer, matrix if weight is None else _with_weighted_scalers(transformer, matrix, weight)


def derivations(transformer: ColumnTransformer) -> list[Derived]:
    """Where each column of a fitted transformer's output came from."""
    derived = []
    for name, steps, columns in transformer.transformers_:
        if name != "remainder":
            columns, places = np.ravel(columns).tolist(), transformer.output_indices_[name]
            widths = [(places.stop - places.start) // len(columns)] * len(columns)
            if isinstance(steps[-1], OneHotEncoder):
                widths = [len(categories) for categories in steps[-1].categories_]
            for column, width in zip(columns, widths, strict=True):
                derived += [Derived(column, name.partition(" ")[0])] * width
    return derived


def _with_weighted_scalers(transformer: ColumnTransformer, matrix: Any, weight: Floats) -> Any:
    """Fit them again with the weights. Metadata routing would do it, but `TargetEncoder` fails under it."""
    for name, columns in transformer.output_indices_.items():
        if columns.stop and isinstance(scaler := transformer.named_transformers_[name][-1], StandardScaler):
            block = matrix[:, columns].toarray() if sparse.issparse(matrix) else matrix[:, columns]
            block = scaler.fit_transform(scaler.inverse_transform(block), sample_weight=weight)
            if sparse.issparse(matrix):
                matrix = sparse.hstack([matrix[:, : columns.start], block, matrix[:, columns.stop :]], "csr")
            else:
                matrix[:, columns] = block
    return matrix


def _treatments(frame: pd.DataFrame, style: Numbers) -> dict[str, list[str]]:
    """The columns that each of `_steps` is for. A gap counts as a category."""
    numbers = frame.select_dtypes(["number", "bool"])
    values = numbers.to_numpy(dtype=float)
    gaps = np.isnan(values)
    has_gaps = gaps.any(axis=0) & ~gaps.all(axis=0)
    varies = has_gaps | (np.fmin.reduce(values) < np.fmax.reduce(values))
    texts = frame.select_dtypes(exclude=["number", "bool", "datetime"])
    levels = {str(name): count for name, cells in texts.items() if (count := cells.nunique(dropna=False)) > 1}
    few = {name: count for name, count in levels.items() if count <= MOST_LEVELS}
    for name in sorted(few, key=lambda name: -levels[name]) if style != "trees" else ():
        if few[name] > MOST_TARGETS and len(frame) * sum(few.values()) > MOST_ONE_HOT_CELLS:
            del few[name]
    treatments = {
        "numbers": list(numbers.columns[varies]),
        "crowded": [name for name in levels if name not in few],
        "gaps": list(numbers.columns[has_gaps & (style != "trees")]),
        "categories": list(few),
    }
    return {name: columns for name, columns in treatments.items() if columns}


def _steps(style: Numbers) -> dict[str, list[Any]]:
    """A category that training did not see belongs to none of those that it did."""
    # scikit-learn checks an array several times faster than a frame, column by column.
    floats, objects = (partial(FunctionTransformer, np.asarray, kw_args={"dtype": it}) for it in ("float64", "object"))
    if style == "trees":
        numbered = OrdinalEncoder(handle_unknown="use_encoded_value", unknown_value=np.nan, encoded_missing_value=-1)
        return {"numbers": [floats()], "crowded": [objects(), TargetEncoder()], "categories": [objects(), numbered]}
    scaler = MinMaxScaler(clip=True) if style == "positive" else StandardScaler()
    return {
        "numbers": [floats(), SimpleImputer(strategy="median"), scaler],
        "crowded": [objects(), TargetEncoder(), scaler],
        "gaps": [floats(), MissingIndicator(features="all"), floats()],
        "categories": [objects(), OneHotEncoder(handle_unknown="ignore", sparse_output=False)],
    }


def _date_field(name: str, dates: pd.DataFrame) -> list[Callable[..., Any]]:
    """The functions from columns of dates to a field of them. Time elapses from each one's first date in training."""
    if name == "elapsed":
        return [methodcaller("sub", dates.min().to_numpy()), methodcaller("div", np.timedelta64(1, "s"))]
    return [methodcaller("apply", attrgetter(f"dt.{name}")), methodcaller("astype", "float64")]
