"""The cost of whole jobs: preprocessing, tuning, the fit and its answers."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from math import ceil
from typing import Any, NamedTuple

import pandas as pd

from evalreport.dataset.dataset import Dataset
from evalreport.protocols.estimator import DecisionRule
from evalreport.training.cores import gains_from_cores
from evalreport.training.costs.columns import Census
from evalreport.training.costs.growth import FLOAT, Extent
from evalreport.training.costs.parts import cost_of
from evalreport.training.costs.rates import FitCost
from evalreport.training.estimators.inspection import is_a, parts_of
from evalreport.training.estimators.prepared import PreparedModel
from evalreport.training.jobs import Job
from evalreport.training.splitting.folds import INNER_FOLDS
from evalreport.training.tuning import ENOUGH_OF_EACH_STRATUM

OVERHEAD = 0.03  # seconds for any fit, however few its rows
PROBE_BYTES = 40e6
PROBED_ROWS = 20_000  # that a model predicts for its probes, over all folds
_COPIES_OF_SCORES = 3


class JobCost(NamedTuple):
    """What one job is expected to take."""

    seconds: float  # on one core
    memory: float  # bytes at its peak
    spreads: bool  # it would gain from more cores
    is_known: bool  # else the figures are good only for ordering the work


@dataclass
class Forecaster:
    """For the models of one dataset. `frame` holds their columns, with text as categories."""

    dataset: Dataset
    frame: pd.DataFrame
    decisions: DecisionRule
    _censuses: dict[tuple[str, ...], Census] = field(default_factory=dict)

    def __post_init__(self) -> None:
        counts = self.dataset.sample.stratum_rows()
        self._shares = tuple((counts[counts > 0] / counts.sum()).tolist())

    def costs(self, model: PreparedModel, jobs: Sequence[Job]) -> list[JobCost]:
        """For jobs of one model. Folds that differ by a few rows are worked out once."""
        probed = PROBED_ROWS // max(sum(bool(job.probes) for job in jobs), 1)
        sizes = [(_rounded(job.fold.train), _rounded(job.fold.test), probed * bool(job.probes)) for job in jobs]
        variants = [model.variant(candidate) for candidate in model.candidates] or [model.estimator]
        found = {size: self._cost(model, variants, *size) for size in set(sizes)}
        return [found[size] for size in sizes]

    def _cost(self, model: PreparedModel, variants: list[Any], rows: float, tested: float, probed: float) -> JobCost:
        encoding = self._census(model).encoding(x := self.extent(model, rows))
        own = [cost_of(each, x) if model.is_trained else FitCost(is_known=False) for each in variants]
        probed = min(probed, tested * 5 * len(model.columns))
        seconds = OVERHEAD + encoding.fit + encoding.apply * (tested + probed)
        seconds += sum(each.fit + each.apply * (tested + probed) for each in own) / len(own)
        answered, held = max(tested, probed), PROBE_BYTES * bool(probed)
        if model.is_trained and (len(variants) > 1 or self.decisions.learns(model.adapter.abilities)):
            held_out = rows / INNER_FOLDS
            folds = min(ceil(ENOUGH_OF_EACH_STRATUM / max(held_out * min(self._shares), 1)), INNER_FOLDS)
            inner = [cost_of(each, x.with_rows(1 - 1 / INNER_FOLDS)) for each in variants]
            seconds += folds * (encoding.fit + sum(OVERHEAD + it.fit + it.apply * held_out for it in inner))
            answered = max(answered, held_out)
            held += FLOAT * x.scores * held_out * folds * len(variants)
        is_known = all(each.is_known for each in own)
        if not is_known:
            seconds += len(own) * (rows + 500) * (len(model.columns) + 15) * model.entry.effort * 1e-6
        answering = encoding.scratch + _COPIES_OF_SCORES * FLOAT * x.strata
        wholes = (encoding + each for each in own)
        memory = held + max(it.kept + max(it.working, answered * (it.scratch + answering)) for it in wholes)
        spreads = model.is_trained and gains_from_cores(variants[0], x.rows, x.columns)
        return JobCost(seconds, memory, spreads, is_known)

    def extent(self, model: PreparedModel, rows: float) -> Extent:
        """The size of its matrix. A model that is not preprocessed may hold encoders of its own."""
        parts = parts_of(model.estimator)
        one_hot = any(is_a(it, "OneHotEncoder") for it in parts) or bool(model.style and model.style.numbers != "trees")
        sparse = any(is_a(it, "_VectorizerMixin") for it in parts) or bool(model.style and model.style.is_sparse)
        return self._census(model).extent(rows, self._shares, one_hot=one_hot, sparse=sparse)

    def _census(self, model: PreparedModel) -> Census:
        if (columns := tuple(model.columns)) not in self._censuses:
            self._censuses[columns] = census = Census()
            used, types = set(columns), self.frame.dtypes.to_dict()
            for info in (info for info in self.dataset.info.columns if info.name in used and info.name in types):
                census.add(info, getattr(types[info.name], "categories", None))
        return self._censuses[columns]


def _rounded(rows: Any) -> float:
    return float(f"{len(rows):.2g}")
