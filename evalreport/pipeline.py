"""The stages in order: Config, Dataset, Predictions, Results."""

from dataclasses import replace
from typing import Any

from evalreport.analyses.assembly import analyse
from evalreport.config import Config
from evalreport.dataset.assembly import load_dataset
from evalreport.dataset.dataset import Dataset, Precedent
from evalreport.results.envelope import Results
from evalreport.tracking.gates.verdict import apply_gates
from evalreport.tracking.history.archive import Archive
from evalreport.tracking.history.reference import Past
from evalreport.training.splitting.found_roles import settle_group, settle_time
from evalreport.training.stage import foresee, predict, set_up
from evalreport.validation import check_against_data
from evalreport.workers import Progress, Workers


def load(config: Config, data: Any = None, precedent: Precedent | None = None) -> Dataset:
    """Read the data and find its groups. The config is checked against its target before anything is trained."""
    dataset = load_dataset(config, data, precedent)
    check_against_data(config, dataset.task, list(dataset.models))
    return settle_group(config, dataset)


def check(config: Config, data: Any = None) -> Dataset:
    """Read the data and find whatever would stop a run, without training anything."""
    dataset = load(config, data)
    foresee(config, dataset, set_up(config, dataset))
    return dataset


def evaluate(config: Config, dataset: Dataset, workers: Workers, progress: Progress | None = None) -> Results:
    """Train, score and analyse."""
    dataset = settle_time(config, dataset, workers, progress)
    return analyse(config, dataset, predict(config, dataset, workers, progress))


def finish(
    config: Config, results: Results, archive: Archive | None = None, accept: bool = False, hint: str = ""
) -> None:
    """Add the gates and, where there is a folder of earlier runs, the history. `hint` says where they may be."""
    needs_reference = any(gate.max_drop is not None for gate in config.gates)
    past = replace(archive.past(needs_reference), hint=hint) if archive else Past()
    results.accepted = accept
    apply_gates(config, results, past)
    results.history = archive.history(results, past) if archive else None
