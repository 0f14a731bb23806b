"""Every feature, through the command and through Python, at a usual size and at ten times that. Prints Markdown.

python -m benchmarks.features [WORD...]   only the rows whose title holds a word; "100M" runs only when it is named
"""

import shutil
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa
from pyarrow import parquet

from benchmarks.inputs import RNG, config_for, many_classes, mixed, save, two_classes
from benchmarks.timing import EVALREPORT, ROOT, Command, peak_megabytes, seconds

Build = Callable[[Path, int], Path]  # a config, from a folder and a number of rows
STORED = {"model": {"probability": "score"}}
COSTS = {"costs": {"false_positive": 1, "false_negative": 5}}
COLUMN_COSTS = {"costs": {"false_positive": 5, "false_negative": "c"}}
PIPELINE = {
    "steps": ["imblearn.over_sampling.SMOTE", "sklearn.feature_selection.SelectKBest"],
    "type": "logistic_regression",
    "calibrate": "sigmoid",
}
IRIS = ROOT / "configs/iris.yaml"


def case(table: Callable[[int], pd.DataFrame], suffix: str = ".csv", **keys: Any) -> Build:
    return lambda folder, rows: config_for(save(table(rows), folder / f"data{suffix}"), **keys)


def _with_slices(rows: int) -> pd.DataFrame:
    return two_classes(rows).join(pd.DataFrame(RNG.integers(0, 50, (rows, 20))).add_prefix("s").map("v{}".format))


def _with_time(rows: int) -> pd.DataFrame:
    return two_classes(rows).assign(day=pd.Timestamp("2024-01-01") + pd.to_timedelta(RNG.integers(0, 365, rows), "D"))


def _with_unused_columns(rows: int) -> pd.DataFrame:
    email = pd.Series(RNG.integers(0, rows // 5, rows)).map("u{}@example.com".format)
    return two_classes(rows).join(mixed(rows).drop(columns="label")).assign(contact=email)


def _with_text(rows: int) -> pd.DataFrame:
    table = two_classes(rows)
    words = RNG.zipf(1.2, (rows, 20)) % 20_000 + (table.score > RNG.random(rows)).to_numpy()[:, None]
    return table.drop(columns="score").assign(note=[" ".join(map("w{}".format, row)) for row in words.tolist()])


CASES: dict[str, tuple[int, Build]] = {
    "CSV": (100_000, case(two_classes, **STORED)),
    "CSV, gzip": (100_000, case(two_classes, ".csv.gz", **STORED)),
    "Parquet": (100_000, case(two_classes, ".parquet", **STORED)),
    "JSON Lines": (100_000, case(two_classes, ".jsonl", **STORED)),
    "Excel": (20_000, case(two_classes, ".xlsx", **STORED)),
    "Weights": (100_000, case(lambda n: two_classes(n).assign(w=RNG.random(n)), dataset={"weight": "w"}, **STORED)),
    "Groups": (
        100_000,
        case(lambda n: two_classes(n).assign(g=RNG.integers(0, n // 5, n)), dataset={"group": "g"}, **STORED),
    ),
    "Time": (100_000, case(_with_time, dataset={"time": "day"}, **STORED)),
    "A group to find among 21 unused columns": (100_000, case(_with_unused_columns, **STORED)),
    "Threshold from costs": (100_000, case(two_classes, threshold=COSTS, **STORED)),
    "10 stored models": (
        100_000,
        case(lambda n: two_classes(n, 10), models={f"m{m}": {"probability": f"score{m or ''}"} for m in range(10)}),
    ),
    "20 slices of 50 values": (100_000, case(_with_slices, slices=[f"s{n}" for n in range(20)], **STORED)),
    "100 classes": (10_000, case(lambda n: many_classes(n, 100), ".parquet", model={"probability": "p*"})),
    "1,000 classes": (5_000, case(lambda n: many_classes(n, 1000), ".parquet", model={"probability": "p*"})),
    "Training, with importance": (10_000, case(mixed, model="gradient_boosting")),
    "Training, threshold from costs": (10_000, case(mixed, model="logistic_regression", threshold=COSTS)),
    "Costs from a column": (
        100_000,
        case(lambda n: two_classes(n).assign(c=RNG.lognormal(3, 1, n)), threshold=COLUMN_COSTS, **STORED),
    ),
    "Stored scores, calibrated": (100_000, case(two_classes, model={"probability": "score", "calibrate": "isotonic"})),
    "Pipeline of SMOTE, selection and calibration": (10_000, case(mixed, model=PIPELINE)),
    "Text of 20 words": (10_000, case(_with_text, dataset={"text": "note"}, model="logistic_regression")),
    "Explanations": (
        10_000,
        case(mixed, model="logistic_regression", sections=["default", "dependence", "coefficients"]),
    ),
    "Training on 2,000 columns": (1_000, case(lambda n: mixed(n, 1995), ".parquet", model="logistic_regression")),
}


def _run(config: Path, folder: Path, *options: str) -> Command:
    return [EVALREPORT, "run", config, "--out", folder / "reports", *options]


def _features(title: str, folder: Path) -> None:
    usual, build = CASES[title]
    for rows in (usual, 10 * usual):
        config = build(folder, rows)
        command = seconds(_run(config, folder))
        python = seconds([sys.executable, "-c", "import evalreport, sys; evalreport.run(sys.argv[1]).metrics", config])
        page = (folder / "reports/data.html").stat().st_size / 1e6
        print(f"| {title} | {rows:,} | {command:.2f} s | {python:.2f} s | {page:.1f} MB |", flush=True)


def _row(title: str, time: float, rows: str = "") -> None:
    print(f"| {title} | {rows} | {time:.2f} s | | |", flush=True)


def _other_commands(folder: Path) -> None:
    for rows in (100_000, 1_000_000):
        config = config_for(data := save(mixed(rows), folder / "data.csv"), model="lda")
        _row("`init`", seconds([EVALREPORT, "init", data, "--target", "label"]), f"{rows:,}")
        _row("`check`", seconds([EVALREPORT, "check", config]), f"{rows:,}")
    for rows in (10_000, 100_000):
        config = config_for(save(mixed(rows), folder / "data.csv"), model="gradient_boosting")
        _row("Training, with `--export`", seconds(_run(config, folder, "--export", str(folder / "out"))), f"{rows:,}")
    seconds(_run(ROOT / "configs/credit.yaml", folder))
    _row(
        "`render` of the credit report",
        seconds([EVALREPORT, "render", folder / "reports/credit.json", "--out", folder]),
    )


def _iris_settings(folder: Path) -> None:
    _row("Iris, cold cache", seconds(_run(IRIS, folder), XDG_CACHE_HOME=str(folder / "cache")))
    _row("Iris", min(seconds(_run(IRIS, folder)) for _ in range(3)))
    if taskset := shutil.which("taskset"):
        _row("Iris, one core", seconds([taskset, "--cpu-list", "0", *_run(IRIS, folder)]))
    first = min((folder / "reports/history/iris").iterdir())
    for number in range(1000):
        shutil.copy(first, first.with_stem(f"{first.stem}-{number}"))
    _row("Iris, after 1,000 runs", min(seconds(_run(IRIS, folder)) for _ in range(3)))
    for count in (20, 100):
        (batch := folder / f"batch{count}").mkdir()
        for number in range(count):
            (batch / f"iris{number}.yaml").write_text(f"{IRIS.read_text()}seed: {number}\n")
        _row(f"A batch of {count} Iris configs", seconds(_run(batch, batch)))


def _hundred_million(folder: Path) -> None:
    parts = (pa.Table.from_pandas(two_classes(10**6)) for _ in range(100))
    parquet.write_table(pa.concat_tables(parts), folder / "data.parquet")
    command = _run(config_for(folder / "data.parquet", **STORED), folder)
    _row(f"Parquet, {peak_megabytes(command) / 1000:.1f} GB at peak", seconds(command), "100,000,000")


if __name__ == "__main__":
    parts: dict[str, Callable[[Path], None]] = {title: lambda folder, t=title: _features(t, folder) for title in CASES}
    parts |= {"init check render": _other_commands, "Iris batch history": _iris_settings, "100M": _hundred_million}
    print("| Work | Rows | Command | Python, no page | Page |\n|---|---:|---:|---:|---:|")
    for title, part in parts.items():
        if any(word in title for word in sys.argv[1:]) or (len(sys.argv) == 1 and title != "100M"):
            with tempfile.TemporaryDirectory() as scratch:
                part(Path(scratch))
