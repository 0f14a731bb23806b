"""Large tables, as `init` proposes to train on them, and what idle cores gain. Prints Markdown.

python -m benchmarks.large init [ROWS,COLUMNS,CLASSES...]   CPU time and peak memory with one job; needs Linux
python -m benchmarks.large cores [NAME...]                  wall time with one job and with all; needs a quiet machine
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
import yaml

from benchmarks.costs import PREDICTED, clusters
from benchmarks.timing import in_turn
from evalreport.scaffold.command import propose_config
from evalreport.training.costs.growth import Extent

SHAPES = ["100,10,2", "5000,10,1000", "5000,1000,50", "50000,5,200", "50000,10,1000", "100000,20,20"]
SHAPES += ["1000000,10,2", "1000000,10,20", "1000000,10,1000", "3000000,10,2"]
# Rows, columns, and the models of one holdout.
LONE = {
    "forest": (50_000, 20, ["random_forest"]),
    "forest beside a linear model": (50_000, 20, ["random_forest", "logistic_regression"]),
    "boosting": (1_000_000, 30, ["gradient_boosting"]),
    "catboost": (100_000, 20, ["catboost.CatBoostClassifier"]),
    "knn": (200_000, 12, ["knn"]),
}


def table(folder, rows, columns, classes):
    matrix, truth = clusters(Extent(rows - PREDICTED, columns, classes), np.random.default_rng(0))
    pd.DataFrame(matrix.round(3)).add_prefix("x").assign(y=truth).to_parquet(path := folder / "table.parquet")
    return path


def proposals(folder, shapes):
    print("| Rows | Columns | Classes | Models | Split | CPU time | Memory |\n|--:|--:|--:|---|---|--:|--:|")
    for shape in shapes or SHAPES:
        sizes = [int(size) for size in shape.split(",")]
        (config := folder / "c.yaml").write_text(text := propose_config(table(folder, *sizes), "y", folder))
        code = "import evalreport, sys; evalreport.run(sys.argv[1], jobs=1); print(open('/proc/self/status').read())"
        before = os.times()
        status = subprocess.run([sys.executable, "-c", code, config], stdout=subprocess.PIPE, text=True, check=True)
        seconds, peak = sum(os.times()[2:4]) - sum(before[2:4]), int(status.stdout.split("VmHWM:")[1].split()[0])
        values = yaml.safe_load(text)
        cells = [*(f"{size:,}" for size in sizes), list(values["models"].values()), values["split"]]
        print("|", *(f"{cell} |" for cell in cells), f"{seconds:.0f} s | {peak * 1024 / 1e9:.1f} GB |", flush=True)


def cores(folder, names):
    print(f"| Holdout | Rows | 1 core | {os.cpu_count()} cores |\n|---|--:|--:|--:|")
    for name in names or LONE:
        rows, columns, models = LONE[name]
        dataset = {"path": table(folder, rows, columns, 2).name, "target": "y"}
        values = {"dataset": dataset, "models": {kind: kind for kind in models}, "split": {"test_size": 0.2}}
        (config := folder / "c.yaml").write_text(yaml.safe_dump(values))
        command = [sys.executable, "-m", "evalreport", "run", config, "--out", folder / "reports"]
        times = in_turn({"one": [*command, "--jobs", "1"], "all": command}, 3)
        print(f"| {name} | {rows:,} | {times['one']:.1f} s | {times['all']:.1f} s |", flush=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        {"init": proposals, "cores": cores}[sys.argv[1]](Path(scratch), sys.argv[2:])
