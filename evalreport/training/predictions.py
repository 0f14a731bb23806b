"""What models said about held-out rows. Trained, fitted and stored models all end here."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from evalreport.core.rows import Codes, MetricSpec, Rows
from evalreport.results.inputs import ModelInfo, SplitInfo

if TYPE_CHECKING:
    from evalreport.training.trainer import Trainer


@dataclass(frozen=True)
class ModelRun:
    """One model's output, with all that could only be measured while its estimator was at hand."""

    info: ModelInfo
    output: Any  # of the task's own kind
    threshold: float | None = None  # the cut-off to use from now on, where one made the decisions
    measured: dict[str, Any] = field(default_factory=dict)  # by the analysis whose probe it was
    converged: bool = True


@dataclass(frozen=True)
class Predictions:
    """Every model's output on the same rows."""

    sample: Rows
    rows: Codes | None  # each sample row's place in the dataset; None when they are the dataset's rows, in order
    models: dict[str, ModelRun]  # in the config's order, then the baseline
    split: SplitInfo
    metrics: list[MetricSpec]  # the config's, or the defaults that suit these models; the first ranks them
    validation: "Predictions | None" = None  # cross-validation of the training rows, beside a holdout
    trainer: "Trainer | None" = None  # for further fits; None when all models are stored predictions
