"""The stages in order: Config, Dataset, Predictions, Results."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

from evalreport.analyses.assembly import analyse
from evalreport.config import Config
from evalreport.dataset.assembly import load_dataset
from evalreport.dataset.dataset import Dataset, Precedent
from evalreport.results.envelope import Results
from evalreport.tracking.gates.verdict import apply_gates
from evalreport.tracking.history.archive import Archive
from evalreport.tracking.history.reference import Past
from evalreport.training.predictions import Predictions
from evalreport.training.splitting.found_roles import settle_group, settle_time
from evalreport.training.stage import predict, try_out
from evalreport.validation import check_against_data
from evalreport.workers import Progress, Workers

if TYPE_CHECKING:
    import pyarrow as pa

    from evalreport.training.export.model import Exported


@dataclass(frozen=True)
class Evaluation:
    """The results, with the rows and the estimators behind them, from which exports are made."""

    config: Config
    dataset: Dataset
    predictions: Predictions
    results: Results

    @property
    def leading_trained(self) -> str | None:
        """The best of the models that were trained here, if any was."""
        return next((name for name in self.results.leaderboard if self.results.models[name].kind == "trained"), None)

    def refit(self, model: str) -> "Exported":
        """A trained model, fitted to every row."""
        from evalreport.training.export.model import refit_for_export

        return refit_for_export(self.predictions, model)

    def predictions_table(self) -> "pa.Table":
        """Every model's answers for the scored rows."""
        from evalreport.training.export.predictions import predictions_table

        return predictions_table(self.dataset, self.predictions, self.config.dataset.id)


def load(config: Config, data: Any = None, precedent: Precedent | None = None) -> Dataset:
    """Read the data and find its groups. The config is checked against its target before anything is trained."""
    dataset = load_dataset(config, data, precedent)
    check_against_data(config, dataset.task, list(dataset.models))
    return settle_group(config, dataset)


def check(config: Config, data: Any = None) -> Dataset:
    """Read the data and find whatever would stop a run, by fitting each model to a few rows."""
    dataset = load(config, data)
    try_out(config, dataset)
    return dataset


def evaluate(config: Config, dataset: Dataset, workers: Workers, progress: Progress | None = None) -> Evaluation:
    """Train, score and analyse."""
    dataset = settle_time(config, dataset, workers, progress)
    predictions = predict(config, dataset, workers, progress)
    return Evaluation(config, dataset, predictions, analyse(config, dataset, predictions))


def finish(
    config: Config, results: Results, archive: Archive | None = None, accept: bool = False, hint: str = ""
) -> None:
    """Add the gates and, where there is a folder of earlier runs, the history. `hint` says where they may be."""
    needs_reference = any(gate.max_drop is not None for gate in config.gates)
    past = replace(archive.past(needs_reference), hint=hint) if archive else Past()
    results.accepted = accept
    apply_gates(config, results, past)
    results.history = archive.history(results, past) if archive else None
