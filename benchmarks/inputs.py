"""Fresh data for the benchmarks, and configs that name it."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import yaml
from pyarrow import csv, parquet
from scipy.special import expit, softmax

RNG = np.random.default_rng()  # unseeded: nothing can be tuned to these rows


def two_classes(rows: int, models: int = 1) -> pd.DataFrame:
    """`label` and `score`, then `score1` and so on. Almost every score is distinct."""
    label = (RNG.random(rows) < 0.2).astype(np.int8)
    scores = {f"score{model or ''}": expit(RNG.normal(1.3 * label - 1.8)) for model in range(models)}
    return pd.DataFrame({"label": label, **scores})


def many_classes(rows: int, classes: int) -> pd.DataFrame:
    """`label`, and `p0`, `p1` and so on."""
    label = RNG.permutation(np.arange(rows) % classes)
    evidence = RNG.normal(size=(rows, classes))
    evidence[np.arange(rows), label] += 2.5
    columns = {f"p{number}": column for number, column in enumerate(softmax(2 * evidence, axis=1).T)}
    return pd.DataFrame({"label": label, **columns})


def mixed(rows: int, numbers: int = 15, categories: int = 5) -> pd.DataFrame:
    """`label`, with number and text features that have gaps."""
    values, codes = RNG.normal(size=(rows, numbers)), RNG.integers(0, 8, (rows, categories))
    odds = values[:, :5].sum(axis=1) / 2 + values[:, 0] * values[:, 1] + (codes[:, :2] < 3).sum(axis=1) - 1.5
    table = (
        pd.DataFrame(values.round(4)).add_prefix("x").join(pd.DataFrame(codes).add_prefix("c").map("kind {}".format))
    )
    return table.mask(RNG.random(table.shape) < 0.02).assign(label=(RNG.random(rows) < expit(odds)).astype(int))


def save(table: pd.DataFrame, path: Path) -> Path:
    """In the format that the name asks for."""
    if path.suffix == ".xlsx":
        table.to_excel(path, index=False)
    elif path.suffix == ".jsonl":
        table.to_json(path, orient="records", lines=True, double_precision=15)
    elif path.suffix == ".parquet":
        parquet.write_table(pa.Table.from_pandas(table, preserve_index=False), path)
    else:
        with pa.output_stream(path) as file:  # compressed if the name ends in .gz
            csv.write_csv(pa.Table.from_pandas(table, preserve_index=False), file)
    return path


def config_for(data: Path, dataset: dict[str, Any] | None = None, **keys: Any) -> Path:
    """A config beside a file of data."""
    path = data.with_name(data.name.partition(".")[0] + ".yaml")
    config = {"dataset": {"path": data.name, "target": "label", **(dataset or {})}, **keys}
    path.write_text(yaml.safe_dump(config), encoding="utf-8")
    return path
