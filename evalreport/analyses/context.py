"""What every analysis starts from."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from msgspec.structs import asdict
from numpy.typing import NDArray

from evalreport.analyses.pairs import Pairs
from evalreport.config import Config
from evalreport.core.rows import Categories
from evalreport.dataset.dataset import Dataset
from evalreport.dataset.partitions import Levels, Partition, levels_of, partition
from evalreport.protocols.task import Task
from evalreport.results.envelope import Results
from evalreport.results.estimates import BASELINE, Estimate, MetricRow, Slice
from evalreport.stats.measure import estimate
from evalreport.stats.metric import Disparity, Metric
from evalreport.stats.scored import Scored
from evalreport.training.predictions import Predictions


@dataclass
class Context:
    """Every model's answers beside the truth, with the config and the data that they came from."""

    config: Config
    dataset: Dataset
    predictions: Predictions
    results: Results = field(init=False)  # so far

    @property
    def task(self) -> Task:
        """What is predicted, and what its tallies provide."""
        return self.dataset.task

    @cached_property
    def scored(self) -> dict[str, Any]:
        """By model, the baseline included. Each is a `Scored` with the tallies that the task provides."""
        sample, runs = self.predictions.sample, self.predictions.models
        return {name: self.task.score(sample, run.output, run.info.kind == "trained") for name, run in runs.items()}

    @cached_property
    def contestants(self) -> dict[str, Any]:
        """The user's models."""
        return {name: scored for name, scored in self.scored.items() if name != BASELINE}

    @cached_property
    def kinds(self) -> set[str]:
        """Which of trained, fitted and stored models there are."""
        return {run.info.kind for run in self.predictions.models.values()}

    @cached_property
    def metrics(self) -> list[Metric]:
        """The listed metrics, then those that only a gate names."""
        metrics = {metric.name: metric for metric in map(self.task.metric, self.predictions.metrics)}
        for gate in self.config.gates:
            if gate.is_on_metric and gate.metric not in metrics and gate.metric not in self.disparities:
                metrics[gate.metric] = self.task.metric(gate.metric)
        return list(metrics.values())

    @cached_property
    def disparities(self) -> dict[str, Disparity]:
        """The measures of disparity that are listed or gated, by the name that the config wrote."""
        names = [*self.config.metrics, *(gate.metric for gate in self.config.gates)]
        return {str(name): disparity for name in names if (disparity := self.task.catalogue.disparity(name))}

    @property
    def leading(self) -> Metric:
        """The metric that ranks the models."""
        return self.metrics[0]

    @cached_property
    def pairs(self) -> Pairs:
        """The paired tests, which share their refits."""
        return Pairs(self.predictions, self.scored)

    @cached_property
    def leaderboard(self) -> list[str]:
        """The user's models, best first. Later metrics break ties."""
        directed = [metric for metric in self.metrics if metric.definition.better != "unknown"]

        def merits(model: str) -> list[float]:
            values = [(metric, estimate(metric, self.scored[model]).value) for metric in directed]
            return [-float("inf") if value is None else metric.merit(value) for metric, value in values]

        return sorted(self.contestants, key=merits, reverse=True)

    def estimate(self, metric: str, model: str) -> Estimate:
        """A metric from the catalogue, whether it is listed or not."""
        return estimate(self.task.metric(metric), self.scored[model])

    def measured(self, analysis: str) -> dict[str, Any]:
        """What an analysis's probe found, by model."""
        runs = self.predictions.models.items()
        return {name: found for name, run in runs if (found := run.measured.get(analysis)) is not None}

    def evaluated(self, values: NDArray[Any]) -> NDArray[Any]:
        """An array of the dataset, on the evaluated rows."""
        return values if self.predictions.rows is None else values[self.predictions.rows]

    @cached_property
    def levels(self) -> dict[str, Levels]:
        """The values of each column that a slicing uses."""
        return {
            name: levels_of(
                name,
                replace(it, codes=self.evaluated(it.codes)) if isinstance(it, Categories) else self.evaluated(it),
                self.dataset.precedent,
            )
            for name, it in self.dataset.slices.items()
        }

    @cached_property
    def partitions(self) -> dict[str, Partition]:
        """The slice of each evaluated row, in each slicing."""
        return {
            name: partition([self.levels[column] for column in columns], self.predictions.sample.repeats)
            for name, columns in self.config.slicings.items()
        }


def metric_row(
    model: str, metric: Metric, scored: Scored, label: str | None = None, where: Slice | None = None
) -> MetricRow:
    """One row of the table of metrics."""
    return MetricRow(model=model, metric=metric.name, label=label, slice=where, **asdict(estimate(metric, scored)))
