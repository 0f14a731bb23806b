"""The least that a task can be: a numeric target, with two metrics and one model."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from evalreport.core.rows import Output, Rows
from evalreport.protocols.estimator import Adapter, ModelEntry
from evalreport.protocols.task import Target, Task
from evalreport.results.inputs import ModelInfo
from evalreport.stats.catalogue import Catalogue
from evalreport.stats.influence import Cells, Expansion
from evalreport.stats.metric import Definition
from evalreport.stats.scored import Scored


@dataclass(frozen=True)
class Quantities(Rows):
    truth: np.ndarray


@dataclass(frozen=True)
class Estimates(Output):
    predicted: np.ndarray


class Residuals(Scored):
    @property
    def residual(self):
        return self.output.predicted - self.sample.truth

    def arguments(self, need, parameters):
        return (self.sample.truth, self.output.predicted), {}


class AbsoluteError:
    def value(self, scored, average):
        return np.average(abs(scored.residual), weights=scored.sample.weight)

    def expand(self, scored, average, pad):
        cells, mean = Cells.of_rows(scored.sample), self.value(scored, average)
        return Expansion(cells, (abs(scored.residual) - mean) / cells.weight.sum(), mean)


class Explained:
    def value(self, scored, average):
        return 1 - np.mean(scored.residual**2) / scored.sample.truth.var()

    def expand(self, scored, average, pad):
        truth, value = scored.sample.truth, self.value(scored, average)
        slope = ((1 - value) * (truth - truth.mean()) ** 2 - scored.residual**2) / truth.var() / len(truth)
        return Expansion(Cells.of_rows(scored.sample), slope, value)


class Regressor(Adapter):
    abilities = frozenset({"values"})

    def for_fit(self, estimator, sample):
        return self, sample.truth

    def answer(self, estimator, matrix, need=None):
        return Estimates(estimator.predict(matrix))

    def without_features(self):
        raise NotImplementedError


class Quantity(Task):
    name = "quantity"
    provides = frozenset({"residual"})
    catalogue = Catalogue(
        {
            "mae": Definition(
                "MAE", "The usual miss.", "", AbsoluteError(), "values", "lower", maximum=None, has_units=True
            ),
            "r2": Definition("R²", "The share explained.", "", Explained(), "values", minimum=None),
        },
        {"predicted": "values"},
    )
    models: ClassVar = {"ridge": ModelEntry("Ridge regression", "sklearn.linear_model.Ridge")}
    estimator_type = "regressor"
    chance: ClassVar = {"r2": 0.0}
    robust_metrics = stand_ins = ("r2",)
    stratum_names = ("low", "middle", "high")

    @classmethod
    def screen(cls, source, columns):
        return columns, {"no target": np.isnan(columns.numbers(source.target))}

    @classmethod
    def read(cls, source, columns, unscored):
        truth = columns.numbers(source.target)
        named = {name: model.predicted for name, model in source.config.models.items() if model.is_stored}
        stored = {name: Estimates(columns.numbers(column)) for name, column in named.items()}
        sample = Quantities(np.quantile(truth, [1 / 3, 2 / 3]).searchsorted(truth), 3, truth)
        return Target(cls(), sample, stored, set(named.values()), [truth])

    def score(self, sample, output, is_refitted=True):
        return Residuals(sample, output, is_refitted)

    def default_metrics(self):
        return ["mae", "r2"]

    def baseline(self, known, rows, whose):
        return ModelInfo(kind="baseline", description="The mean"), Estimates(np.broadcast_to(known.truth.mean(), rows))

    def adapt(self, variants):
        return Regressor()

    def adapt_fitted(self, estimator, settings):
        return Regressor()

    def stored_abilities(self, output):
        return {"values"}

    def canonical_truth(self, sample):
        return sample.truth


TASK = Quantity
