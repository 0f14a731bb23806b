"""Folders, joins and PostgreSQL, each beside what it is held to. Prints Markdown.

python -m benchmarks.sources [PART...]   of folders, joins and postgresql; the last needs the server's programs
"""

import io
import os
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from statistics import median
from typing import Any

import numpy as np
import pandas as pd
import yaml

from benchmarks.inputs import RNG, save, two_classes
from benchmarks.timing import EVALREPORT, in_turn
from evalreport.dataset.gathering import open_source
from evalreport.sources.opening import read_parts
from evalreport.sources.request import request_for
from evalreport.validation import load_config

ROUNDS = 5


def _config(folder: Path, name: str, **dataset: Any) -> Path:
    values = {"dataset": {"target": "label"} | dataset, "model": {"probability": "score"}}
    (path := folder / f"{name}.yaml").write_text(yaml.safe_dump(values))
    return path


def _reading(config: Path) -> Callable[[], object]:
    """From the config to the one table, in this process."""
    return lambda: open_source(load_config(config), None, {}, None)


def _calls(*calls: Callable[[], object]) -> list[float]:
    def seconds(call: Callable[[], object]) -> float:
        start = time.perf_counter()
        call()
        return time.perf_counter() - start

    return [median(times) for times in zip(*([seconds(call) for call in calls] for _ in range(ROUNDS)), strict=True)]


def _commands(*configs: Path) -> list[float]:
    commands = {str(it): [EVALREPORT, "run", it, "--out", it.parent / "reports"] for it in configs}
    return list(in_turn(commands, ROUNDS).values())


def _row(title: str, what: str, ours: float, other: float) -> None:
    print(f"| {title} | {what} | {ours:.2f} s | {other:.2f} s | {ours / other:.2f} |", flush=True)


def folders(folder: Path) -> None:
    for rows in (1_000_000, 10_000_000):
        table, size = two_classes(rows), rows // 1000
        (folder / "parts").mkdir(exist_ok=True)
        for part in range(1000):
            save(table[part * size : (part + 1) * size], folder / f"parts/{part}.parquet")
        save(table, folder / "one.parquet")
        many, one = _config(folder, "many", path="parts"), _config(folder, "one", path="one.parquet")
        title = f"{rows:,} rows in 1,000 Parquet files, against one"
        _row(title, "command", *_commands(many, one))
        _row(title, "reading alone", *_calls(_reading(many), _reading(one)))


def joins(folder: Path) -> None:
    rows = 10_000_000
    kinds: dict[str, Callable[[], Any]] = {
        "serial": lambda: RNG.permutation(rows) + 10**9,
        "random 63-bit": lambda: RNG.integers(0, 2**63, rows),
        "text": lambda: "L-" + pd.Series(RNG.permutation(rows)).astype(str),
    }
    for kind, ids in kinds.items():
        table = two_classes(rows).assign(id=ids())
        for ending in ("parquet", "csv"):
            save(table[["id", "score"]], folder / f"scores.{ending}")
            save(table[["id", "label"]].iloc[RNG.permutation(rows)], folder / f"labels.{ending}")
            save(table, folder / f"whole.{ending}")
            joined = _config(folder, "joined", path=f"scores.{ending}", id="id", join=f"labels.{ending}")
            whole = _config(folder, "whole", path=f"whole.{ending}", id="id")
            title = f"10M rows joined to 10M shuffled labels, {kind} ids, {ending}"
            _row(title, "command, against one file of both", *_commands(joined, whole))
            _row(title, "reading and joining, against reading both", *_calls(_reading(joined), _both(joined)))


def _both(path: Path) -> Callable[[], object]:
    config = load_config(path)
    sides = [config, config.model_copy(update={"dataset": config.dataset.reading(config.dataset.join)})]
    return lambda: [read_parts(request_for(side, None), config.resolve) for side in sides]


def postgresql(folder: Path) -> None:
    import psycopg
    import sqlalchemy

    from tests.servers import postgresql_server, postgresql_url

    with postgresql_server() as port:
        os.environ["BENCHMARK_DATABASE"] = url = postgresql_url(port)
        engine = sqlalchemy.create_engine(url.replace("://", "+psycopg://"))
        for rows in (10_000, 100_000, 2_000_000):
            table = two_classes(rows)[["label", "score"]].assign(id=np.arange(rows), shop=RNG.choice(list("abc"), rows))
            table.to_csv(text := io.StringIO(), index=False, header=False)
            with psycopg.connect(url) as connection, connection.cursor() as cursor:
                cursor.execute("drop table if exists scores")
                cursor.execute("create table scores (label text, score float8, id bigint, shop text)")
                with cursor.copy("copy scores from stdin (format csv)") as copy:
                    copy.write(text.getvalue())
            config = _config(folder, "table", database="BENCHMARK_DATABASE", table="scores", id="id", group="shop")

            def with_pandas() -> object:
                engine.dispose()  # both sides log in
                return pd.read_sql("select label, score, id, shop from scores", engine)

            _row(
                f"{rows:,} rows of PostgreSQL",
                "reading, against `pandas.read_sql`",
                *_calls(_reading(config), with_pandas),
            )
        engine.dispose()


if __name__ == "__main__":
    print("| Work | Timed | Ours | Against | Ratio |\n|---|---|--:|--:|--:|")
    for part in (folders, joins, postgresql):
        if part.__name__ in sys.argv[1:] or not sys.argv[1:]:
            with tempfile.TemporaryDirectory() as scratch:
                part(Path(scratch))
