"""One model's answers within each value of a slicing."""

from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from evalreport.dataset.partitions import Partition
from evalreport.protocols.task import Task
from evalreport.scoring.probability.calibration import positive_share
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

    @cached_property
    def observed(self) -> dict[str, Spread]:
        """The share of positives or, above two classes, of right answers. Empty without probabilities."""
        return {
            name: positive_share(part.top_label.sample)
            for name, part in self.scored.items()
            if "probability" in self.task.provides and part.output.is_probability
        }

    def shares_of(self, label: int) -> dict[str, Spread]:
        """The share of one class in each value."""
        return {name: positive_share(part.parts[label].sample) for name, part in self.scored.items()}

    @cached_property
    def aucs_at_equal_priors(self) -> dict[str, Spread]:
        """The one-against-one ROC AUC, once each value's own class shares are divided out of its probabilities."""
        levelled = {}
        for name in self.observed:
            part = self.scored[name]
            ratios = part.score_matrix / np.maximum(part.score_matrix.mean(axis=0), 1e-12)
            levelled[name] = part.of(
                part.sample, replace(part.output, score=ratios / ratios.sum(axis=1, keepdims=True))
            )
        return replace(self, scored=levelled).spreads(self.task.metric("roc_auc_ovo"))

    @cached_property
    def promised(self) -> dict[str, float]:
        """What the probabilities say that share is."""
        tops = {name: self.scored[name].top_label for name in self.observed}
        return {name: float(np.average(top.score, weights=top.sample.weight)) for name, top in tops.items()}

    def residuals(self) -> dict[str, Spread]:
        """Observed less promised (calibration in the large), with the interval of the observed share."""
        return {
            name: replace(own, value=own.value - by, minimum=-by, maximum=1 - by)
            for name, own in self.observed.items()
            for by in [self.promised[name]]
        }
