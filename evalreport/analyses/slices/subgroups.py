"""One model's answers within each value of a slicing."""

from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from evalreport.dataset.partitions import Partition
from evalreport.protocols.task import Task
from evalreport.stats.influence import Undefined
from evalreport.stats.intervals import Spread
from evalreport.stats.measure import spread
from evalreport.stats.metric import Metric


@dataclass
class Subgroups:
    """Only the values that have enough rows to be measured."""

    task: Task
    model: str
    scored: dict[str, Any]  # each a `Scored` with the tallies that the task provides
    partition: Partition

    def without_pool(self) -> "Subgroups":
        """Less the pool of rare values, which is no subgroup."""
        kinds = dict(zip(self.partition.names, self.partition.kinds, strict=True))
        return replace(self, scored={name: part for name, part in self.scored.items() if kinds[name] != "pooled"})

    def spreads(self, metric: Metric) -> dict[str, Spread]:
        """Of the values for which a metric is defined."""
        found = {}
        for name, part in self.scored.items():
            with suppress(Undefined):
                found[name] = spread(metric, part)
        return found

    def others(self, spreads: dict[str, Spread]) -> dict[str, tuple[float, float]]:
        """For each value, the mean of the others by their rows, and its variance."""
        rows = np.array([self.scored[name].size for name in spreads], dtype=float)
        values, variances = np.array([(own.value, own.variance_at(own.value)) for own in spreads.values()]).T
        shares = (1 - np.eye(len(rows))) * rows / (rows.sum() - rows)[:, None]
        return dict(
            zip(spreads, zip((shares @ values).tolist(), (shares**2 @ variances).tolist(), strict=True), strict=True)
        )
