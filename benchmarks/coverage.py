"""Do the 95% intervals hold the truth, and are equal models rarely called different? Seeded; prints Markdown.

python -m benchmarks.coverage [intervals] [comparisons] [cross-validation] [--draws N]
"""

import argparse
import itertools
import sys
from collections.abc import Callable, Iterator
from dataclasses import asdict
from typing import Any

import numpy as np
import pandas as pd
from joblib import Parallel, delayed

from benchmarks.cross_validation import cross_validation_table
from benchmarks.simulation import SKILLS, Population
from evalreport.analyses.curves.compute import BAND_POINTS, GAIN_HEIGHTS, ROC_HEIGHTS
from evalreport.stats.influence import Undefined
from evalreport.stats.measure import exact_value, spread
from evalreport.stats.metric import Metric
from evalreport.stats.paired import PairedSide, compare
from evalreport.tallies.scored import ClassScored
from evalreport.tasks.classification.metrics.catalogue import CATALOGUE

SIZES = [30, 100, 1_000, 10_000]
POPULATIONS = [
    Population(classes, prevalence, skill, design)
    for classes, prevalence in [(2, 0.5), (2, 0.1), (2, 0.02), (3, 1 / 3), (5, 0.02), (10, 0.1)]
    for skill in SKILLS
    for design in ("plain", "weights", "groups")
]
METRICS = [
    *("accuracy", "balanced_accuracy", "precision", "recall", "specificity", "f1", "f1_weighted", "mcc", "kappa"),
    *("roc_auc", "average_precision", "ks", "gain_at_10", "log_loss", "brier"),
    *("ece", "calibration_slope", "calibration_intercept"),
]
COMPARED = ["accuracy", "f1", "mcc", "roc_auc", "average_precision", "gain_at_10", "log_loss"]
BANDS = {"ROC band": ROC_HEIGHTS, "gain band": GAIN_HEIGHTS}
TRUTH_SCORES = 8_000_000  # rows × classes of the draw that stands for the population
Row = dict[str, Any]


def _metrics(population: Population) -> dict[str, Metric]:
    return {name: CATALOGUE.find(name) for name in METRICS} | (BANDS if population.classes == 2 else {})


def true_value(metric: Metric, everyone: ClassScored) -> Callable[[ClassScored], Any]:
    """A macro mean skips the classes that a test set lacks, so it is held to the true mean of the others."""
    metric = CATALOGUE.find("recall_macro") if metric.name == "balanced_accuracy" else metric
    if metric.average(everyone.default_average) != "macro":
        value = exact_value(metric, everyone)
        return lambda _: value
    values = np.array([exact_value(metric.bare(), side) for side in everyone.parts])
    return lambda scored: values[scored.stratum_rows > 0].mean()


def holds(metric: Metric, scored: ClassScored, truth: Any) -> Any:
    try:
        low, high = spread(metric, scored).bounds()
    except Undefined:  # the report shows no interval either
        return np.full(np.shape(truth), np.nan)
    return (low - 1e-9 <= truth) & (truth <= high + 1e-9)


def _interval_cells(seed: int, population: Population, most_draws: int) -> Iterator[Row]:
    rng, metrics = np.random.default_rng(seed), _metrics(population)
    (everyone,) = population.draw(TRUTH_SCORES // population.classes, rng)
    truths = {name: true_value(metric, everyone) for name, metric in metrics.items()}
    for rows in SIZES:
        draws = most_draws if rows < 10_000 else most_draws // 2
        held: dict[str, list[Any]] = {name: [] for name in metrics}
        for _ in range(draws):
            (scored,) = population.draw(rows, rng)
            for name, metric in metrics.items():
                held[name].append(holds(metric, scored, truths[name](scored)))
        for name, outcomes in held.items():
            table = np.array(outcomes, dtype=float).reshape(draws, -1)
            if len(table := table[~np.isnan(table[:, 0])]) >= draws / 4:
                points = BAND_POINTS if name in BANDS else [None]
                for point, share in zip(points, table.mean(axis=0), strict=True):
                    yield {**asdict(population), "rows": rows, "metric": name, "point": point, "share": share}


def _comparison_cells(seed: int, population: Population, draws: int) -> Iterator[Row]:
    rng = np.random.default_rng(seed)
    for rows in SIZES[:3]:
        p_values: dict[str, list[float]] = {name: [] for name in COMPARED}
        for _ in range(draws):
            pair = population.draw(rows, rng, models=2)
            for name in COMPARED:
                try:
                    p_values[name].append(
                        compare(*(PairedSide(CATALOGUE.find(name), scored) for scored in pair)).p_value
                    )
                except Undefined:
                    p_values[name].append(1.0)
        for name, values in p_values.items():
            yield {**asdict(population), "rows": rows, "metric": name, "share": np.mean(np.array(values) < 0.05)}


def _simulate(cells: Any, draws: int) -> pd.DataFrame:
    run = delayed(lambda seed, population: list(cells(seed, population, draws)))
    return pd.DataFrame(itertools.chain(*Parallel(-1)(run(*job) for job in enumerate(POPULATIONS))))


def _print_table(cells: pd.DataFrame, worst: str) -> None:
    sizes = sorted(cells.rows.unique())
    print("| Metric |", " | ".join(f"{rows:,} rows" for rows in sizes), "| Mean | Worst cell |")
    print("|---|" + "---:|" * (len(sizes) + 2))
    for name, part in [*cells.groupby("metric", sort=False), ("**All metrics**", cells[~cells.metric.isin(BANDS)])]:
        shares = [*part.groupby("rows").share.mean().reindex(sizes), part.share.mean(), part.share.agg(worst)]
        print(f"| {name} |", " | ".join(f"{share:.1%}" for share in shares), "|")
    print(f"\n{len(cells):,} cells. The worst:\n", file=sys.stderr)
    print(cells.sort_values("share", ascending=worst == "min").head(40).to_string(index=False), file=sys.stderr)


def main() -> None:
    """Run the parts named on the command line, or all."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=["intervals", "comparisons", "cross-validation"])
    parser.add_argument("--draws", type=int, default=1000, help="test sets for each cell")
    options = parser.parse_args()
    if "intervals" in options.parts:
        _print_table(_simulate(_interval_cells, options.draws), "min")
    if "comparisons" in options.parts:
        _print_table(_simulate(_comparison_cells, options.draws), "max")
    if "cross-validation" in options.parts:
        print(cross_validation_table(options.draws // 2))


if __name__ == "__main__":
    main()
