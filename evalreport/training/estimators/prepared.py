"""An estimator that is ready to fit or to apply."""

from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from evalreport.dataset.dataset import Dataset
from evalreport.protocols.estimator import Adapter, ModelEntry
from evalreport.results.inputs import ModelInfo
from evalreport.training.estimators.building import configured
from evalreport.training.estimators.by_column import ColumnParameters
from evalreport.training.estimators.inspection import is_a, last_step
from evalreport.training.preprocessing import Style


@dataclass(frozen=True)
class PreparedModel:
    """An estimator, with all that is settled about it before any fit."""

    estimator: Any
    info: ModelInfo
    columns: list[str]
    adapter: Adapter
    entry: ModelEntry
    style: Style | None = None  # of preprocessing
    candidates: list[dict[str, Any]] = field(default_factory=list)  # of the search, by the names that the page shows
    own_frame: pd.DataFrame | None = None  # a fitted model's columns, as it was fitted on them
    paths: dict[str, str] = field(default_factory=dict)  # the same names as `set_params` knows them
    by_column: ColumnParameters | None = None

    @property
    def is_trained(self) -> bool:
        """Whether it is fitted here."""
        return self.info.kind == "trained"

    def variant(self, candidate: dict[str, Any]) -> Any:
        """A fresh copy of the estimator, with the parameters of one candidate."""
        return configured(self.estimator, {self.paths[key]: value for key, value in candidate.items()})

    def can_give(self, need: str) -> bool:
        """Whether its answers meet a metric's need."""
        return need in self.adapter.abilities


def entry_of(estimator: Any, dataset: Dataset) -> ModelEntry:
    """The catalogue's entry for an estimator's last step, or else a middling one."""
    estimator = estimator.estimator if is_a(estimator, "CalibratedClassifierCV") else estimator
    ending = f".{type(last_step(estimator)).__name__}"
    return next((entry for entry in dataset.task.models.values() if entry.path.endswith(ending)), ModelEntry("", ""))
