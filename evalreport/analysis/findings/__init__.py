"""What a reader should worry about. Each check is tuned to stay silent on sound work."""

from collections.abc import Callable
from dataclasses import dataclass

from evalreport.analysis.findings import of_data, of_models
from evalreport.analysis.findings.alarms import Alarms
from evalreport.analysis.study import Study
from evalreport.results import Finding, Results


@dataclass(frozen=True)
class Check:
    """A kind of finding."""

    meaning: str
    advice: str
    run: Callable[[Study, Results], Alarms]


def findings(study: Study, results: Results) -> list[Finding]:
    """Worst first."""
    found = [
        Finding(code=code, severity=severity, message=message, advice=check.advice, model=model)
        for code, check in FINDINGS.items()
        for severity, message, model in check.run(study, results)
    ]
    return sorted(found, key=lambda finding: ["critical", "warning", "note"].index(finding.severity))


FINDINGS = {
    "leakage": Check(
        "One feature alone predicts the target almost perfectly.",
        "If it is not known at the time of prediction, list it under dataset.exclude and run again.",
        of_data.leakage,
    ),
    "seen_in_training": Check(
        "A fitted model records that it was fitted on exactly as many rows as it is scored on.",
        "If they are the same rows, its scores mean nothing. Score it on rows that it has not seen.",
        of_models.seen_in_training,
    ),
    "reversed_score": Check(
        "The whole interval of a stored or fitted model's ROC AUC lies below 0.5.",
        "Check dataset.positive, and that a higher score means that class. Scores are never flipped for you.",
        of_models.reversed_score,
    ),
    "no_better_than_baseline": Check(
        "The intervals of a model's ROC AUC and MCC both reach chance; or it has skill, but neither the paired test "
        "nor its interval puts it ahead of the baseline on the leading metric.",
        "Do not rely on it yet. Try more rows, better features or another threshold.",
        of_models.no_better_than_baseline,
    ),
    "duplicate_rows": Check(
        "At least five, and 1%, of the test rows also occur among their training rows.",
        "Remove the copies, or name the column that ties them together as dataset.group.",
        of_data.duplicate_rows,
    ),
    "ungrouped_rows": Check(
        "An identifier, such as a customer's, is shared by several rows, and the split does not keep them together.",
        "Name that column as dataset.group, and run again.",
        of_data.ungrouped_rows,
    ),
    "identifier_feature": Check(
        "A column that looks like an identifier is among the features.",
        "Take it out of dataset.features: a model can memorise it, and it says nothing about new rows.",
        of_data.identifier_feature,
    ),
    "undefined_metric": Check(
        "The leading metric is undefined for every model.",
        "List first a metric that the models can give.",
        of_models.undefined_metric,
    ),
    "threshold_missed": Check(
        "The threshold flags every row or none, or falls clearly short of its aim.",
        "Check it against the scale of the scores. The aim may be out of this model's reach.",
        of_models.threshold_missed,
    ),
    "overfitting": Check(
        "Over a quarter of a model's training lead on the baseline is gone on new rows. Tree ensembles and nearest "
        "neighbours, which fit their training rows by design, are named only if they do no better than chance.",
        "Make the model simpler, regularise it or give it more rows. The test scores shown are still honest.",
        of_models.overfitting,
    ),
    "not_converged": Check(
        "An estimator warned that it had not converged.",
        "Raise max_iter in the model's params, or leave preprocessing on so that the features are scaled.",
        of_models.not_converged,
    ),
    "weak_slice": Check(
        "The leading metric is clearly worse in a slice than elsewhere, after adjusting for the number of slices.",
        "Trust the model less there, or collect more rows of that kind.",
        of_models.weak_slice,
    ),
    "miscalibrated": Check(
        "The calibration error is surely above 0.05 or, for two classes, the intercept surely beyond ±0.5.",
        "Use them to rank, not as chances, or recalibrate the model first.",
        of_models.miscalibrated,
    ),
    "few_rows": Check(
        "There are fewer than 50 test rows, 10 of some class, or 10 groups.",
        "Decide from the intervals, not the estimates. Only more test rows will narrow them.",
        of_data.few_rows,
    ),
    "rows_dropped": Check(
        "Rows of the data were left out. From 5% of the rows it is a warning.",
        "Check that these rows are like the others; if not, the scores do not speak for them.",
        of_data.rows_dropped,
    ),
}
