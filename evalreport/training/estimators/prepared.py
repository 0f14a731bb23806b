"""An estimator that is ready to fit or to apply."""

from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from evalreport.dataset.dataset import Dataset
from evalreport.protocols.estimator import Adapter, ModelEntry
from evalreport.results.inputs import ModelInfo
from evalreport.training.estimators.inspection import last_step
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
    candidates: list[dict[str, Any]] = field(default_factory=list)
    own_frame: pd.DataFrame | None = None  # a fitted model's columns, as it was fitted on them

    @property
    def is_trained(self) -> bool:
        """Whether it is fitted here."""
        return self.info.kind == "trained"

    def can_give(self, need: str) -> bool:
        """Whether its answers meet a metric's need."""
        return need in self.adapter.abilities


def entry_of(estimator: Any, dataset: Dataset) -> ModelEntry:
    """The catalogue's entry for an estimator's last step, or else a middling one."""
    ending = f".{type(last_step(estimator)).__name__}"
    return next((entry for entry in dataset.task.models.values() if entry.path.endswith(ending)), ModelEntry("", ""))
