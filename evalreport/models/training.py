"""Every fit of every estimator as one batch of tasks, and each model's run from their outcomes."""

from collections import defaultdict
from dataclasses import dataclass, replace

import numpy as np
from msgspec.structs import replace as revise

from evalreport.config import Config
from evalreport.dataset import Dataset
from evalreport.errors import ModelError
from evalreport.metrics import choose_threshold, find_metric, point_value
from evalreport.models.dealing import proportional_rows
from evalreport.models.encoding import make_table
from evalreport.models.fitting import Job
from evalreport.models.given import decided
from evalreport.models.importance import Plan, plan_importance, summarise
from evalreport.models.layout import Layout
from evalreport.models.leakage import column_strengths, count_duplicates, find_leaks
from evalreport.models.messages import NOT_CONVERGED, Censor
from evalreport.models.preparation import Model, as_text
from evalreport.models.splits import INNER_FOLDS, Fold, all_rows
from evalreport.models.tasks import Outcome, Task, perform
from evalreport.models.thresholds import DEFAULT_CUT, cut, describe, learns_from_truth
from evalreport.models.tuning import defined_mean
from evalreport.predictions import MetricSpec, ModelRun, Output
from evalreport.results import LearningPoint
from evalreport.workers import Progress, Workers

CURVE_SHARES = (0.1, 0.2, 0.4, 0.7)
CURVE_FOLDS = 5
WORTH_PROCESSES = 1.5  # seconds of work

# What a task is for: the report, the validation beside a holdout, or a share of the rows on the learning curve.
Purpose = str | float


@dataclass(frozen=True)
class Trained:
    """What the estimators gave."""

    runs: dict[str, ModelRun]
    validation: dict[str, ModelRun]
    leaks: list[str]
    duplicates: int


class Training:
    """The work on one report's estimators."""

    def __init__(self, config: Config, dataset: Dataset, models: dict[str, Model], metric: MetricSpec) -> None:
        assert dataset.frame is not None
        self.config, self.dataset, self.censor = config, dataset, Censor(dataset.frame)
        kinds = {column.name: column.kind for column in dataset.info.columns}
        used = list(dict.fromkeys(column for model in models.values() for column in model.columns))
        self.table = make_table(dataset.frame, used, kinds)
        features = dataset.features if any(model.style for model in models.values()) else []
        table = self.table if features == used else make_table(dataset.frame, features, kinds)
        as_given = {column for model in models.values() if not model.style for column in model.columns}
        frame = dataset.frame[[column for column in used if column in as_given]]
        self.job = Job(models, all_rows(dataset), dataset.classes, table, frame, metric, config.threshold, config.seed)
        self.strengths = column_strengths(self.table, dataset.sample, config.seed)
        self.done: dict[tuple[str, Purpose], list[tuple[Task, Outcome]]] = defaultdict(list)

    def run(self, layout: Layout, validation: Layout | None, workers: Workers, progress: Progress | None) -> Trained:
        """Fit and apply every model."""
        models = self.job.models
        tasks = [pair for name in models for pair in self._tasks(name, layout, validation)]
        self._perform(sorted(tasks, key=lambda pair: -self._seconds(pair[1])), workers, progress)
        trained = [name for name, model in models.items() if model.is_trained]
        return Trained(
            runs={name: self._model_run(name, "report", layout) for name in models},
            validation={name: self._model_run(name, "validation", validation) for name in trained if validation},
            leaks=find_leaks(self.strengths),
            duplicates=count_duplicates(self.table, self.dataset.sample.truth, layout.split.first_repeat)
            if trained
            else 0,
        )

    def _tasks(self, name: str, layout: Layout, validation: Layout | None) -> list[tuple[Purpose, Task]]:
        model, sections, everything = self.job.models[name], self.config.sections, self.job.rows.index
        folds = first = [Fold(everything[:0], everything if layout.distinct is None else layout.distinct)]
        if model.is_trained:
            folds, first = layout.split.folds, layout.split.first_repeat
        plan: Plan | None = None
        if "importance" in sections and model.columns:
            plan = plan_importance(model, self.job.metric, first, self.strengths)
        can_score = model.is_trained and find_metric(self.job.metric).needs in model.abilities
        score_training = can_score and not {"summary", "folds", "learning_curve"}.isdisjoint(sections)

        tasks: list[tuple[Purpose, Task]] = []
        for number, fold in enumerate(folds):
            importance = plan if plan and number < plan.folds else None
            tasks.append(("report", Task(name, fold, number, score_training and number < len(first), importance)))
        if validation and model.is_trained:
            tasks += [("validation", Task(name, fold, number)) for number, fold in enumerate(validation.split.folds)]
        if "learning_curve" in sections and can_score:
            for number, fold in enumerate(first[-CURVE_FOLDS:]):
                tasks += [(share, Task(name, self._thinned(fold, share), number, True)) for share in CURVE_SHARES]
        return tasks

    def _thinned(self, fold: Fold, share: float) -> Fold:
        truth, rng = self.dataset.sample.truth[fold.train], np.random.default_rng(self.config.seed)
        return replace(fold, train=fold.train[proportional_rows(truth, round(share * len(truth)) or 1, rng)])

    def _seconds(self, task: Task) -> float:
        """A rough guess, for starting long tasks first and for knowing whether processes will pay."""
        model, rule = self.job.models[task.model], self.job.rule
        tuned = len(model.candidates) or (rule is not None and learns_from_truth(rule))
        cells = (len(task.fold.train) + 500) * (len(model.columns) + 15)
        return (1 + tuned * (INNER_FOLDS - 1)) * cells * model.entry.effort * 1e-6

    def _perform(self, tasks: list[tuple[Purpose, Task]], workers: Workers, progress: Progress | None) -> None:
        items = [task for _, task in tasks]
        heavy = len(items) > 1 and sum(map(self._seconds, items)) > WORTH_PROCESSES
        if progress:
            progress("Fitting", 0, len(items))
        for at, outcome in enumerate(workers.map(perform, self.job, items, heavy=heavy)):
            purpose, task = tasks[at]
            if outcome.failure is None:
                self.done[task.model, purpose].append((task, outcome))
            elif purpose not in CURVE_SHARES:  # a model may well fail on a tenth of the rows
                raise self._failure(task.model, outcome.failure)
            if progress:
                progress("Fitting", at + 1, len(items))
        for results in self.done.values():
            results.sort(key=lambda result: result[0].number)

    def _failure(self, name: str, cause: str) -> ModelError:
        model = self.job.models[name]
        message = f"the model failed. {self.censor.error(cause)}"
        cells = self.job.frame[[] if model.style else model.columns]
        is_raw = any(dtype.kind not in "biuf" for dtype in cells.dtypes) or cells.isna().any(axis=None)
        if model.is_trained and is_raw:
            message += " It was given text, dates or gaps as they are; preprocess: true encodes them."
        return ModelError(self.config.source.describe(self.config.model_location(name), message))

    def _model_run(self, name: str, purpose: Purpose, layout: Layout) -> ModelRun:
        model = self.job.models[name]
        tasks, outcomes = zip(*self.done[name, purpose], strict=True)
        output = layout.join([outcome.output for outcome in outcomes])
        converged = all(outcome.converged for outcome in outcomes)
        warnings = [
            *model.info.warnings,
            *([] if converged else [NOT_CONVERGED]),
            *dict.fromkeys(note for outcome in outcomes for note in outcome.notes),
            *self._unseen_classes(model, [task.fold for task in tasks]),
            *self.censor.warnings(text for outcome in outcomes for text in outcome.warnings),
        ]
        chosen = [as_text(outcome.chosen) for outcome in outcomes if outcome.chosen]
        threshold, decision = self._decision(model, output, list(outcomes), layout)
        plan, drops = tasks[0].importance, [outcome.drops for outcome in outcomes if outcome.drops]
        run = ModelRun(
            revise(model.info, warnings=warnings, chosen=chosen, decision=decision),
            output,
            threshold,
            training_score=defined_mean([outcome.training_score for outcome in outcomes]),
            importance=summarise(model, plan, drops) if plan else None,
            learning_curve=self._learning_curve(name, layout) if purpose == "report" else [],
            converged=converged,
            memorises=model.memorises,
        )
        return run if model.is_trained else decided(run, self.config, self.dataset, layout)

    def _decision(
        self, model: Model, output: Output, outcomes: list[Outcome], layout: Layout
    ) -> tuple[float | None, str]:
        """The threshold to use from now on, and a sentence on how the labels were decided."""
        rule, sample = self.job.rule, layout.sample
        if rule is None or output.score is None or not model.is_trained:
            is_cut = output.is_probability and sample.n_classes == 2
            is_cut = is_cut and np.array_equal(cut(output, DEFAULT_CUT, sample).predicted, output.predicted)  # type: ignore[arg-type]
            return DEFAULT_CUT if is_cut else None, "The model's own predict method decides."
        sentence = describe(rule, ", inside the training rows of each fit" if learns_from_truth(rule) else "")
        if len(outcomes) == 1 and outcomes[0].threshold is not None:
            return outcomes[0].threshold, sentence
        return choose_threshold(rule, replace(sample, fold=None, repeats=1), output.score), sentence

    def _unseen_classes(self, model: Model, folds: list[Fold]) -> list[str]:
        truth, unseen = self.dataset.sample.truth, set()
        for fold in folds:
            seen = truth[fold.train] if model.is_trained else model.classes
            unseen.update(np.setdiff1d(truth[fold.test], seen).tolist())
        if not unseen:
            return []
        names = ", ".join(f'"{self.dataset.classes[code]}"' for code in sorted(unseen)[:10])
        more = f" and {len(unseen) - 10:,} more" if len(unseen) > 10 else ""
        return [f"It was tested on classes that its training rows lacked, and could not predict them: {names}{more}."]

    def _learning_curve(self, name: str, layout: Layout) -> list[LearningPoint]:
        smaller = [results for share in CURVE_SHARES if (results := self.done.get((name, share)))]
        if not smaller:
            return []
        metric, points = find_metric(self.job.metric), {}
        whole = self.done[name, "report"][: layout.split.info.folds][-CURVE_FOLDS:]
        for results in [*smaller, whole]:
            rows = round(float(np.mean([len(task.fold.train) for task, _ in results])))
            tests = [point_value(metric, self.dataset.sample.take(task.fold.test), got.output) for task, got in results]
            training = defined_mean([outcome.training_score for _, outcome in results])
            points[rows] = LearningPoint(rows=rows, training=training, test=defined_mean(tests))
        return [points[rows] for rows in sorted(points)]
