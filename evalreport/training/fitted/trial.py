"""Predictions on a few rows, made before the run."""

import warnings
from dataclasses import dataclass
from typing import Any

import joblib
import numpy as np
import pandas as pd

from evalreport.core.errors import EvalReportError
from evalreport.core.rows import Codes, Mask
from evalreport.training.fitting import Fit

_SPREAD_ROWS = 200
_MOST_ODD_ROWS = 800
_FEW_VALUES = 50


class TrialError(Exception):
    """What an estimator raised. It may quote cells."""

    def __init__(self, error: Exception, inputs: pd.DataFrame) -> None:
        super().__init__(f"{type(error).__name__}: {error}")
        self.inputs = inputs


@dataclass(frozen=True)
class TrialRun:
    """A fitted model, applied as the run will apply it."""

    fit: Fit
    is_scored: Mask | None  # None if any row may be

    def scores(self, inputs: pd.DataFrame) -> Any:
        """All its answers, as numbers with a row for each row. Its warnings are left for the run."""
        try:
            with warnings.catch_warnings(action="ignore"), joblib.parallel_config("sequential"):
                output = self.fit.answer(inputs.reset_index(drop=True))
        except (EvalReportError, MemoryError):
            raise
        except Exception as error:
            raise TrialError(error, inputs) from None
        return np.column_stack(list(output.arrays.values()))

    def rows(self, columns: list[pd.Series]) -> Codes:
        """Rows from all over the table, and the first with each gap, extreme and category, which may be refused."""
        rows = np.arange(len(columns[0])) if self.is_scored is None else np.flatnonzero(self.is_scored)
        odd: list[Any] = []
        categories: list[Codes] = []
        for cells in (column if self.is_scored is None else column.take(rows) for column in columns):
            if cells.dtype.kind in "iuf":
                values = cells.to_numpy(float, na_value=np.nan)
                gaps = np.isnan(values)
                odd += [int(gaps.argmax()), *([] if gaps.all() else [np.nanargmin(values), np.nanargmax(values)])]
                if len(pd.unique(values[:10_000])) > _FEW_VALUES:
                    continue
            categories.append(np.flatnonzero(~cells.duplicated()))
        chosen = pd.unique(np.concatenate([odd, *sorted(categories, key=len)]).astype(int))[:_MOST_ODD_ROWS]
        return np.take(rows, np.union1d(chosen, np.linspace(0, len(rows) - 1, _SPREAD_ROWS).astype(int)))
