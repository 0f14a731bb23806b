"""What every part of the analysis starts from."""

from dataclasses import dataclass, replace
from functools import cached_property

from evalreport.config import Config
from evalreport.dataset import Categories, Column, Dataset
from evalreport.metrics import Metric, Scored, estimate, find_metric
from evalreport.predictions import Predictions
from evalreport.results import BASELINE, Estimate


@dataclass
class Study:
    """Every model's answers beside the truth, with the config and the data that they came from."""

    config: Config
    dataset: Dataset
    predictions: Predictions

    @cached_property
    def scored(self) -> dict[str, Scored]:
        """By model, the baseline included."""
        sample, runs = self.predictions.sample, self.predictions.models
        return {name: Scored(sample, run.output, run.info.kind == "trained") for name, run in runs.items()}

    @cached_property
    def contestants(self) -> dict[str, Scored]:
        """The user's models."""
        return {name: scored for name, scored in self.scored.items() if name != BASELINE}

    @cached_property
    def metrics(self) -> list[Metric]:
        """The listed metrics, then those that only a gate names."""
        metrics = {metric.name: metric for metric in map(find_metric, self.predictions.metrics)}
        for gate in self.config.gates:
            if gate.metric not in metrics:
                metrics[gate.metric] = find_metric(gate.metric)
        return list(metrics.values())

    @property
    def leading(self) -> Metric:
        """The metric that ranks the models."""
        return self.metrics[0]

    @property
    def classes(self) -> list[str]:
        """The classes' names."""
        return self.dataset.classes

    @property
    def positive(self) -> int | None:
        """The positive class of two."""
        return self.predictions.sample.positive

    @cached_property
    def leaderboard(self) -> list[str]:
        """The user's models, best first. Later metrics break ties."""

        def merits(model: str) -> list[float]:
            values = [(metric, estimate(metric, self.scored[model]).value) for metric in self.metrics]
            return [-float("inf") if value is None else self.merit(metric, value) for metric, value in values]

        return sorted(self.contestants, key=merits, reverse=True)

    def merit(self, metric: Metric, value: float) -> float:
        """A number that is larger the better the value is."""
        return metric.info(len(self.classes)).merit(value)

    def estimate(self, metric: str, model: str) -> Estimate:
        """A metric from the catalogue, whether it is listed or not."""
        return estimate(find_metric(metric), self.scored[model])

    def wants(self, section: str) -> bool:
        """Whether the page has a section."""
        return section in self.config.sections

    def evaluated(self, column: Column) -> Column:
        """A column of the dataset, on the evaluated rows."""
        if (rows := self.predictions.rows) is None:
            return column
        return replace(column, codes=column.codes[rows]) if isinstance(column, Categories) else column[rows]
