"""`Predictions` to `Results`: the envelope, each analysis that is wanted, then the findings."""

from datetime import UTC, datetime

from msgspec.structs import asdict
from msgspec.structs import replace as revise

from evalreport.analyses.checks import run_checks
from evalreport.analyses.context import Context
from evalreport.analyses.provenance import provenance, rows_digest
from evalreport.config import Config
from evalreport.dataset.dataset import Dataset
from evalreport.protocols.analysis import analyses, wanted
from evalreport.results.envelope import SCHEMA_VERSION, Results, whole_results
from evalreport.results.inputs import ColumnInfo
from evalreport.training.predictions import Predictions


def analyse(config: Config, dataset: Dataset, predictions: Predictions) -> Results:
    """All but what `pipeline.finish` adds: the history, and the gates that need no rows."""
    context = Context(config, dataset, predictions)
    results = context.results = _envelope(context)
    for analysis in wanted(config.sections, dataset.task.provides):
        if module := analysis.module("compute"):
            result = module.compute(context)
        else:
            result = analysis.result and analysis.result(context.measured(analysis.name))
        for name, value in asdict(result).items() if result else ():
            setattr(results, name, value)
    results.findings, results.checks = run_checks(context)
    return results


def _envelope(context: Context) -> Results:
    config, task, data, runs = context.config, context.task, context.dataset.info, context.predictions.models
    support = task.support(context.predictions.sample)
    unsuited = [name for name, analysis in analyses().items() if analysis.shows and not analysis.suits(task.provides)]
    is_named = "name" in config.model_fields_set
    return whole_results()(
        schema_version=SCHEMA_VERSION,
        task=task.name,
        name=config.name,
        title=config.title or (config.name if is_named else f"{task.estimator_type.title()} evaluation"),
        description=config.description,
        created=datetime.now(UTC).isoformat(timespec="seconds"),
        rows=context.predictions.sample.size,
        classes=list(task.classes),
        positive=None if task.positive is None else task.classes[task.positive],
        labels=dict(task.labels),
        support=support,
        rows_digest=rows_digest(context, support),
        data=revise(data, columns=[_as_used(column, context.predictions) for column in data.columns]),
        split=revise(context.predictions.split, group=data.group, time=data.time),
        provenance=provenance(config),
        sections=[name for name in config.sections if name not in unsuited],
        models={name: run.info for name, run in runs.items()},
        leaderboard=context.leaderboard,
        listed=[metric.name for metric in context.metrics],
        metric_info={},
        metrics=[],
        thresholds={name: run.threshold for name, run in runs.items() if run.threshold is not None},
    )


def _as_used(column: ColumnInfo, predictions: Predictions) -> ColumnInfo:
    """A fitted model or a user's pipeline may ask for a column that is no feature."""
    models = predictions.trainer.models.values() if predictions.trainer and column.left_out else ()
    reads = [column.name in model.columns for model in models]
    if not any(reads):
        return column
    return revise(column, left_out=None if all(reads) else f"{column.left_out}; only models that ask for it get it")
