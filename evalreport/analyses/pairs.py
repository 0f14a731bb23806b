"""The paired test of two models, with the extra fits that some metrics need under cross-validation."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

import numpy as np

from evalreport.core.rows import Codes, Output
from evalreport.results.estimates import BASELINE
from evalreport.stats.influence import Undefined
from evalreport.stats.measure import exact_value
from evalreport.stats.metric import Metric
from evalreport.stats.paired import Difference, PairedSide, compare, with_refits
from evalreport.stats.scored import Scored
from evalreport.training.predictions import Predictions
from evalreport.training.refits import refit

# Some of a model's answers, from those answers and the places in the sample of the rows that they are for.
Selection = Callable[[Scored, Codes], Scored]


@dataclass
class Pairs:
    """Tests on the evaluated rows. Models are refitted only on demand, and once."""

    predictions: Predictions
    scored: dict[str, Scored]
    _places: list[Codes] = field(default_factory=list)
    _refitted: dict[str, list[Output] | None] = field(default_factory=dict)
    _blocks: dict[str, list[Scored]] = field(default_factory=dict)

    def test(self, a: str, b: str, sides: dict[str, PairedSide]) -> Difference:
        """The test that needs no further fit. Raises `Undefined`."""
        split = self.predictions.split
        return compare(sides[a], sides[b], split.test_rows / split.train_rows if self.trained(a, b) else None)

    def needs_refits(self, metric: Metric, a: str, b: str) -> bool:
        """Whether that test can mistake the luck of the training rows for a difference between the learners."""
        return metric.definition.depends_on_fit and BASELINE not in (a, b) and bool(self.trained(a, b))

    def refit(self, models: Iterable[str]) -> None:
        """Spend the extra fits on some models."""
        missing = [name for name in self.trained(*models) if name not in self._refitted]
        if missing and self.predictions.trainer:
            refits = refit(self.predictions.trainer, missing)
            self._places = refits.places
            self._refitted |= {name: refits.outputs.get(name) for name in missing}

    def is_refitted(self, a: str, b: str) -> bool:
        """Whether the extra fits have been spent on a pair."""
        return all(name in self._refitted for name in self.trained(a, b))

    def confirmed(
        self, found: Difference, metric: Metric, a: str, b: str, select: Selection | None = None
    ) -> Difference:
        """A test of refitted models, held to the spread of their refits too. Raises `Undefined`."""

        def values(model: str) -> list[float]:
            blocks = zip(self._without_each_block(model), self._places, strict=True)
            return [float(exact_value(metric, select(scored, rows) if select else scored)) for scored, rows in blocks]

        return with_refits(found, np.subtract(values(a), values(b)).tolist())

    def trained(self, *models: str) -> list[str]:
        """Those of some models that are fitted anew in each fold."""
        predictions = self.predictions
        is_cross_validated = predictions.split.kind == "cross_validation"
        return [
            name
            for name in dict.fromkeys(models)
            if is_cross_validated and predictions.models[name].info.kind == "trained"
        ]

    def _without_each_block(self, model: str) -> list[Scored]:
        if model not in self._blocks:
            whole = self.scored[model]
            outputs = self._refitted[model] if model in self._refitted else [*map(whole.output.take, self._places)]
            if outputs is None:
                raise Undefined("A model could not be fitted to fewer rows, which it takes to confirm this difference.")
            self._blocks[model] = [
                whole.of(whole.sample.take(rows), output) for rows, output in zip(self._places, outputs, strict=True)
            ]
        return self._blocks[model]
