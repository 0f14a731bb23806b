"""Put the parts of the analysis together."""

from datetime import UTC, datetime

from evalreport.analysis import calibration, comparison, confusion, curves, scores, slices
from evalreport.analysis.examples import examples
from evalreport.analysis.findings import findings
from evalreport.analysis.folds import fold_scores
from evalreport.analysis.provenance import provenance
from evalreport.analysis.study import Study
from evalreport.analysis.threshold import threshold_study
from evalreport.config import Config
from evalreport.dataset import Dataset
from evalreport.metrics import find_metric
from evalreport.predictions import Predictions
from evalreport.results import BASELINE, MetricInfo, Results


def analyse(config: Config, dataset: Dataset, predictions: Predictions) -> Results:
    """What gates and history need is always there. The rest is worked out for the sections that show it."""
    study = Study(config, dataset, predictions)
    results = _essentials(study)
    if any(map(study.wants, ("roc", "precision_recall", "gain"))):
        results.curves = curves.curves(study)
    if study.wants("roc"):
        results.mean_roc = curves.mean_roc(study)
    if study.wants("classes"):
        results.class_means = scores.mean_rows(study)
    if study.wants("calibration"):
        results.calibration = calibration.calibration(study)
    if study.wants("calibration") or study.wants("threshold"):
        results.histograms = calibration.histograms(study)
    if study.wants("threshold") or study.wants("summary"):
        results.threshold_study = threshold_study(study)
    if study.wants("folds"):
        results.folds = fold_scores(study)
    if study.wants("examples"):
        results.examples = examples(study)
    results.findings = findings(study, results)
    return results


def _essentials(study: Study) -> Results:
    config, sample, runs = study.config, study.predictions.sample, study.predictions.models
    own = {name: run for name, run in runs.items() if name != BASELINE}
    slicings, slice_rows = slices.slices(study)
    return Results(
        name=config.name,
        title=config.title or config.name,
        description=config.description,
        created=datetime.now(UTC).isoformat(timespec="seconds"),
        rows=sample.size,
        classes=study.classes,
        positive=None if study.positive is None else study.classes[study.positive],
        labels=study.dataset.labels,
        support=[int(rows) // sample.repeats for rows in study.scored[BASELINE].class_rows],
        data=study.dataset.info,
        split=study.predictions.split,
        provenance=provenance(config),
        sections=config.sections,
        models={name: run.info for name, run in runs.items()},
        leaderboard=study.leaderboard,
        listed=[metric.name for metric in study.metrics],
        metric_info=_metric_info(study),
        metrics=scores.overall_rows(study) + scores.class_rows(study) + slice_rows,
        confusion=confusion.matrices(study),
        mistakes=confusion.mistakes(study),
        thresholds={name: run.threshold for name, run in own.items() if run.threshold is not None},
        comparisons=comparison.comparisons(study),
        slices=slicings,
        importance={name: run.importance for name, run in own.items() if run.importance},
        training_scores={name: run.training_score for name, run in own.items() if run.training_score is not None},
        learning_curves={name: run.learning_curve for name, run in own.items() if run.learning_curve},
    )


def _metric_info(study: Study) -> dict[str, MetricInfo]:
    """A per-class name that is not itself listed stands for one class, so it is described without an average."""
    n_classes = len(study.classes)
    others = [
        *scores.MEAN_METRICS,
        *calibration.CALIBRATION_METRICS,
        *slices.GAP_METRICS,
        "accuracy",
        "average_precision",
    ]
    info = {name: find_metric(name).info(n_classes) for name in others}
    info |= {metric.name: metric.info(2) for metric in scores.class_metrics(study)}
    return info | {metric.name: metric.info(n_classes) for metric in study.metrics}
