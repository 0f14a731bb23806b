"""Every fit of every estimator, as batches of jobs."""

from contextlib import closing
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from msgspec.structs import replace as revise

from evalreport.config import Config
from evalreport.core.errors import ModelError
from evalreport.core.rows import MetricSpec
from evalreport.dataset.dataset import Dataset
from evalreport.protocols.analysis import wanted
from evalreport.protocols.estimator import DecisionRule
from evalreport.training.costs.forecast import Forecaster
from evalreport.training.dispatch import Dispatcher
from evalreport.training.estimators.columns import untouched_frame
from evalreport.training.estimators.messages import Censor, parameter_texts
from evalreport.training.estimators.prepared import PreparedModel
from evalreport.training.fitting import Workload, as_categories
from evalreport.training.jobs import Job, JobResult
from evalreport.training.predictions import ModelRun
from evalreport.training.screening import column_strengths
from evalreport.training.splitting.folds import Fold
from evalreport.training.splitting.layout import Layout
from evalreport.training.splitting.splits import all_rows
from evalreport.training.stored import decide_given
from evalreport.workers import Progress, Workers

FITTING = "Fitting"
SCARCE = 5  # with fewer training rows than this, a stratum is a likely cause of a failure
NOT_CONVERGED = "The optimiser stopped before it converged."

Done = list[tuple[Job, JobResult]]  # one model's jobs, fold after fold


@dataclass
class Trainer:
    """The work on one report's estimators."""

    config: Config
    dataset: Dataset
    models: dict[str, PreparedModel]
    metric: MetricSpec
    decisions: DecisionRule
    workers: Workers
    progress: Progress | None

    def __post_init__(self) -> None:
        dataset, models = self.dataset, self.models.values()
        assert dataset.frame is not None
        used = {column for model in models for column in model.columns}
        own_frames = [model.own_frame for model in models if model.own_frame is not None]
        self.censor = Censor(dataset.frame, *own_frames)
        self.frame = as_categories(dataset.frame[[column for column in dataset.frame.columns if column in used]])
        # The copy consolidates columns of one type into a block, so that taking rows is not paid for by column.
        features = self.frame[dataset.features if any(model.style for model in models) else []].copy()
        unprocessed = [model for model in models if not model.style and model.own_frame is None]
        frame = untouched_frame(dataset)[list(dict.fromkeys(it for model in unprocessed for it in model.columns))]
        self.work = Workload(
            dataset.task, self.decisions, self.models, all_rows(dataset), features, frame, self.metric, self.config.seed
        )
        forecaster = Forecaster(dataset, self.frame, self.decisions)
        self.dispatcher = Dispatcher(self.config, self.work, forecaster, self.workers)

    @cached_property
    def strengths(self) -> dict[str, float]:
        """How well each column that a model uses predicts alone."""
        return column_strengths(self.frame, self.dataset.sample, self.config.seed)

    def run(self, layout: Layout, validation: Layout | None) -> tuple[dict[str, ModelRun], dict[str, ModelRun]]:
        """Fit and apply every model: for the report and, beside a holdout, on the folds of its training rows."""
        self.layout = layout
        trained = [name for name, model in self.models.items() if model.is_trained]
        batches = self._batches(layout, validation)
        results = iter(self.perform([job for _, jobs in batches for job in jobs], FITTING, must_succeed=True))
        runs = [self._model_run([(job, next(results)) for job in jobs], of) for of, jobs in batches]
        return dict(zip(self.models, runs, strict=False)), dict(zip(trained, runs[len(self.models) :], strict=False))

    def foresee(self, layout: Layout, validation: Layout | None) -> None:
        """Say of time and memory what `run` would say first, and fit nothing."""
        self.dispatcher.foresee([job for _, jobs in self._batches(layout, validation) for job in jobs], FITTING)

    def perform(self, jobs: list[Job], doing: str, must_succeed: bool = False) -> list[JobResult]:
        """The results in the order of the jobs."""
        progress = self.progress or (lambda *_: None)
        progress(doing, 0, len(jobs))
        results: dict[int, JobResult] = {}
        with closing(self.dispatcher.run(jobs, doing)) as done:
            for at, result in done:
                if must_succeed and not result.succeeded:
                    message = result.refusal or self._explain(jobs[at], result.failure or "")
                    raise ModelError(self.config.origin.describe(self.config.model_location(jobs[at].model), message))
                results[at] = result
                progress(doing, len(results), len(jobs))
        return [results[at] for at in range(len(jobs))]

    def try_folds(self, fits: list[tuple[str, Fold]], doing: str) -> list[Any]:
        """Models' outputs on further folds. None where one could not be fitted, as on a few rows of one stratum."""
        results = self.perform([Job(model, fold) for model, fold in fits], doing)
        return [result.output if result.succeeded else None for result in results]

    def can_score_training(self, model: PreparedModel) -> bool:
        """Whether a model has training rows, and gives the leading metric on them."""
        return model.is_trained and model.can_give(self.dataset.task.metric(self.metric).needs)

    def _batches(self, layout: Layout, validation: Layout | None) -> list[tuple[Layout, list[Job]]]:
        batches = [(layout, self._jobs(name, layout)) for name in self.models]
        if validation:
            batches += [
                (validation, [Job(name, fold, at) for at, fold in enumerate(validation.split.folds)])
                for name, model in self.models.items()
                if model.is_trained
            ]
        return batches

    def _jobs(self, name: str, layout: Layout) -> list[Job]:
        model, everything = self.models[name], self.work.rows.index
        folds = first = [Fold(everything[:0], everything if layout.distinct is None else layout.distinct)]
        if model.is_trained:
            folds, first = layout.split.folds, layout.split.first_repeat
        planners = {it.name: it.module("probe") for it in wanted(self.config.sections, self.dataset.task.provides)}
        probes = {
            key: probe for key, module in planners.items() if module and (probe := module.plan(self, model, first))
        }
        return [
            Job(name, fold, number, {key: probe for key, probe in probes.items() if number in probe.folds})
            for number, fold in enumerate(folds)
        ]

    def _explain(self, job: Job, failure: str) -> str:
        """An estimator's error, with its likely causes."""
        model, train = self.models[job.model], self.dataset.sample.take(job.fold.train)
        sentences = ["the model failed.", f"{model.adapter.explain(self.censor.error(failure), train).rstrip('.')}."]
        cells = self.work.frame[[] if model.style or not model.is_trained else model.columns]
        is_raw = any(dtype.kind not in "biuf" for dtype in cells.dtypes) or cells.isna().any(axis=None)
        if model.is_trained and is_raw and not hasattr(model.estimator, "steps"):
            sentences.append("It was given text, dates or gaps as they are; preprocess: true encodes them.")
        counts = np.where(train.stratum_rows() > 0, train.stratum_rows(), np.inf)
        if counts.min() < SCARCE:
            sentences.append(
                f"Only {counts.min():.0f} of its training rows had {self.dataset.task.stratum(counts.argmin())}."
            )
        return " ".join(sentences + ([] if model.is_trained else model.info.warnings))  # such as on its versions

    def _model_run(self, done: Done, layout: Layout) -> ModelRun:
        """The folds' outputs as one, with what was measured and said along the way."""
        model, results, sample = self.models[done[0][0].model], [result for _, result in done], self.dataset.sample
        converged = all(result.converged for result in results)
        warnings = [
            *model.info.warnings,
            *([] if converged else [NOT_CONVERGED]),
            *dict.fromkeys(note for result in results for note in result.notes),
            *model.adapter.remarks((sample.take(job.fold.train), sample.take(job.fold.test)) for job, _ in done),
            *self.censor.warnings(text for result in results for text in result.warnings),
        ]
        output = layout.join([result.output for result in results])
        if model.is_trained:
            output, threshold, how = self.decisions.of_trained(layout.sample, output, [it.threshold for it in results])
        else:
            output, threshold, how = decide_given(done[0][0].model, output, self.config, self.dataset, layout)
        probes = {name: probe for job, _ in done for name, probe in job.probes.items()}
        measured = {
            name: probe.summarise([result.measured[name] for result in results if name in result.measured])
            for name, probe in probes.items()
        }
        chosen = [parameter_texts(result.chosen) for result in results if result.chosen]
        info = revise(model.info, warnings=warnings, chosen=chosen, decision=how)
        return ModelRun(info, output, threshold, measured, converged)
