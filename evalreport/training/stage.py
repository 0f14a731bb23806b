"""The stage as a whole. scikit-learn is imported only when the config has an estimator."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from evalreport.config import Config
from evalreport.core.rows import MetricSpec
from evalreport.dataset.dataset import Dataset
from evalreport.protocols.task import Task
from evalreport.results.estimates import BASELINE
from evalreport.training.predictions import ModelRun, Predictions
from evalreport.training.splitting.layout import Layout
from evalreport.training.splitting.splits import make_splits
from evalreport.training.stored import stored_run
from evalreport.workers import Progress, Workers

if TYPE_CHECKING:
    from evalreport.training.estimators.prepared import PreparedModel

CALIBRATED = {"labels", "scores", "probabilities"}  # what any model gives after `calibrate`


@dataclass(frozen=True)
class Setup:
    """All that is settled before any fit."""

    estimators: "dict[str, PreparedModel]"
    layout: Layout
    validation: Layout | None
    metrics: list[MetricSpec]


def predict(config: Config, dataset: Dataset, workers: Workers, progress: Progress | None = None) -> Predictions:
    """Every model's answers on the same held-out rows, then the baseline's."""
    setup = set_up(config, dataset)
    runs = {name: stored_run(name, config, dataset, setup.layout) for name in dataset.stored}
    if not setup.estimators:
        return _predictions(runs, setup.layout, setup.metrics, config, dataset)
    from evalreport.training.trainer import Trainer

    trainer = Trainer(config, dataset, setup.estimators, setup.metrics[0], dataset.task.decisions, workers, progress)
    reported, validated = trainer.run(setup.layout, setup.validation)
    validation = _predictions(validated, setup.validation, setup.metrics, config, dataset) if setup.validation else None
    predictions = _predictions(runs | reported, setup.layout, setup.metrics, config, dataset)
    return replace(predictions, validation=validation, trainer=trainer)


def try_out(config: Config, dataset: Dataset) -> None:
    """Raise what `predict` would, and announce the fits that would take very long or much memory on this machine."""
    setup = set_up(config, dataset)
    if trained := {name: model for name, model in setup.estimators.items() if model.is_trained}:
        from evalreport.training.rehearsal import rehearse
        from evalreport.training.trainer import Trainer

        trainer = Trainer(config, dataset, trained, setup.metrics[0], dataset.task.decisions, Workers(), None)
        trainer.foresee(setup.layout, setup.validation)
        rehearse(trainer, setup.layout.split.folds)


def set_up(config: Config, dataset: Dataset) -> Setup:
    """Raises whatever would stop `predict`, as far as that shows without fitting."""
    task, estimators = dataset.task, {}
    if names := [name for name, model in config.models.items() if not model.is_stored]:
        from evalreport.training.estimators.preparation import prepare

        estimators = {name: prepare(name, config, dataset) for name in names}
    own = {name: model.adapter.abilities for name, model in estimators.items()}
    own |= {name: task.stored_abilities(output) for name, output in dataset.stored.items()}
    abilities = [CALIBRATED if dataset.models[name].calibrate else able for name, able in own.items()]
    trained = [model for model in estimators.values() if model.is_trained]
    split, validation = make_splits(config, dataset, training=bool(trained))
    layout = Layout(split, dataset.sample)
    obstacle = task.decisions.obstacle(layout.distinct_sample, len(trained) < len(config.models))
    if problem := task.decisions.problem(abilities) or obstacle:
        raise config.error(("threshold",), problem)
    metrics = choose_metrics(task, [spec for spec in config.metrics if not task.catalogue.disparity(spec)], abilities)
    return Setup(estimators, layout, Layout(validation, dataset.sample) if validation else None, metrics)


def choose_metrics(task: Task, listed: Sequence[MetricSpec], abilities: Sequence[Collection[str]]) -> list[MetricSpec]:
    """The listed metrics or, if there are none, the usual ones. Those that every model can give come first.

    The first one ranks the models, so it is one whose direction is known.
    """
    if listed:
        directed = (spec for spec in listed if task.metric(spec).definition.better != "unknown")
        return list(dict.fromkeys([next(directed, None) or choose_metrics(task, [], abilities)[0], *listed]))
    able = {name: [task.metric(name).needs in ability for ability in abilities] for name in task.default_metrics()}
    return [name for name in sorted(able, key=lambda name: not all(able[name])) if any(able[name])]


def _predictions(
    runs: dict[str, ModelRun], layout: Layout, metrics: list[MetricSpec], config: Config, dataset: Dataset
) -> Predictions:
    # One answer for all folds: pooled over folds that differ in their strata, several would not be at chance.
    split, known, whose = layout.split, layout.distinct_sample, "evaluated"
    if split.info.kind == "holdout" and split.info.train_rows > 0:
        known, whose = dataset.sample.take(split.folds[0].train), "training"
    models = {name: runs[name] for name in dataset.models if name in runs}
    models[BASELINE] = ModelRun(*dataset.task.baseline(known, len(layout.sample.strata), whose))
    return Predictions(layout.sample, layout.rows, models, split.info, metrics)
