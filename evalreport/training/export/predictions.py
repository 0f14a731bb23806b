"""The held-out predictions as a long table: a row for each model and scored row."""

from typing import Any

import numpy as np
import pyarrow as pa

from evalreport.core.rows import Categories
from evalreport.dataset.dataset import Dataset
from evalreport.results.estimates import BASELINE
from evalreport.training.predictions import Predictions

_DESIGN_ONLY = ("strata", "period", "fold")  # of a sample's arrays, those that are given in another form


def predictions_table(dataset: Dataset, predictions: Predictions, id_column: str | None) -> pa.Table:
    """With the weights, groups, times and slices that it takes to get the report's figures from it again."""
    sample, folds = predictions.sample, predictions.split.folds
    rows = np.arange(sample.size) if predictions.rows is None else predictions.rows
    fold = np.zeros(len(rows), np.int32) if sample.fold is None else sample.fold.astype(np.int32)
    runs = {name: run.output for name, run in predictions.models.items() if name != BASELINE}
    numbers = {"repeat": fold // folds + 1} if sample.repeats > 1 else {}
    numbers["fold"] = fold % folds + 1
    design: dict[str, Any] = {name: values for name, values in sample.arrays.items() if name not in _DESIGN_ONLY}
    design |= {} if dataset.time is None else {"time": dataset.time[rows]}
    keys: dict[str, Any] = {"row": rows + 1 if dataset.row_number is None else dataset.row_number[rows]}
    answers = dataset.task.answer_columns(sample, list(runs.values()))
    taken = {"model", *keys, *numbers, *design, *(name for columns in answers for name in columns)}

    def unused(name: str) -> str:
        return unused(f"{name}_") if name.casefold() in taken else name

    if id_column is not None and dataset.ids is not None:
        keys[unused(id_column)] = dataset.ids.take(rows)
    for name, column in dataset.slices.items():
        if name not in (dataset.info.target, id_column):
            design[unused(name)] = _texts(column, rows) if isinstance(column, Categories) else column[rows]
    tables = [
        pa.table(keys | {"model": pa.repeat(name, len(rows))} | numbers | columns | design)
        for name, columns in zip(runs, answers, strict=True)
    ]
    return pa.concat_tables(tables, promote_options="default").select(
        [*dict.fromkeys([*keys, "model", *numbers, *(name for columns in answers for name in columns), *design])]
    )


def _texts(column: Categories, rows: Any) -> pa.Array:
    codes = column.codes[rows]
    return pa.array(column.names, pa.string()).take(pa.array(codes, mask=codes < 0))
