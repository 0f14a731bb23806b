"""Every metric of classification, declared once."""

from collections.abc import Callable
from functools import cache, partial

from evalreport.stats.catalogue import Catalogue
from evalreport.stats.metric import Definition
from evalreport.tallies.confusion import formulas as labels
from evalreport.tallies.cost import COST
from evalreport.tallies.paired import delong_test, mcnemar_test
from evalreport.tallies.probability import calibration, losses
from evalreport.tallies.ranking import formulas as ranks
from evalreport.tasks.classification.metrics.disparity import DISPARITIES

_FEWEST_IN_A_FOLD = 5  # rows of a class; with fewer, a fold's average precision and KS are biased far upwards

_of_labels = partial(Definition, needs="labels")
_rate = partial(_of_labels, per_part=True, method="wilson")
_of_ranks = partial(Definition, needs="scores", per_part=True, by_fold=True, depends_on_fit=False)
_of_probabilities = partial(Definition, needs="probabilities")


@cache
def _f_score(beta: float) -> Definition:
    balance = "equally" if beta == 1 else f"with recall counting {beta:g} times as much"
    equation = (
        "2 TP / (2 TP + FP + FN)" if beta == 1 else f"{1 + beta**2:g} TP / ({1 + beta**2:g} TP + {beta**2:g} FN + FP)"
    )
    return _of_labels(
        f"F{beta:g}", f"Precision and recall in one number, {balance}.", equation, labels.f_score(beta), per_part=True
    )


@cache
def _top(count: float) -> Definition:
    return Definition(
        f"top-{count:g} accuracy",
        f"The share of rows whose class is among the model's {count:g} likeliest.",
        f"rows with the true class in the top {count:g} / all rows",
        losses.top_accuracy(int(count)),
        needs="scores",
        method="wilson",
    )


@cache
def _gain(percent: float) -> Definition:
    return _of_ranks(
        f"gain at {percent:g}%",
        f"The share of a class found within the {percent:g}% of rows with the highest scores.",
        f"positives in the top {percent:g}% / all positives",
        ranks.gain_at(percent / 100),
    )


@cache
def _lift(percent: float) -> Definition:
    return _of_ranks(
        f"lift at {percent:g}%",
        f"How many times more of a class the top {percent:g}% of rows hold than chance would give.",
        f"gain at {percent:g}% / {percent / 100:g}",
        ranks.gain_at(percent / 100, lift=True),
        maximum=100 / percent,
    )


FAMILIES: list[tuple[str, float, Callable[[float], Definition]]] = [
    (r"f(\d+(?:\.\d+)?)", 100, _f_score),
    (r"top_(\d+)_accuracy", 1000, _top),
    (r"gain_at_(\d+(?:\.\d+)?)", 100, _gain),
    (r"lift_at_(\d+(?:\.\d+)?)", 100, _lift),
]

METRICS: dict[str, Definition] = {
    "accuracy": _of_labels(
        "accuracy",
        "The share of rows given the right class.",
        "right rows / all rows",
        labels.ACCURACY,
        method="wilson",
        paired_test=mcnemar_test,
    ),
    "balanced_accuracy": _of_labels(
        "balanced accuracy",
        "Accuracy as it would be if every class were equally common.",
        "the mean of the classes' recall",
        labels.BALANCED_ACCURACY,
    ),
    "precision": _rate(
        "precision",
        "Of the rows predicted to be a class, the share that are.",
        "TP / (TP + FP)",
        labels.PRECISION,
    ),
    "recall": _rate(
        "recall",
        "Of the rows of a class, the share that were found.",
        "TP / (TP + FN)",
        labels.RECALL,
    ),
    "specificity": _rate(
        "specificity",
        "Of the rows outside a class, the share that were kept out of it.",
        "TN / (TN + FP)",
        labels.SPECIFICITY,
    ),
    "npv": _rate(
        "negative predictive value",
        "Of the rows predicted not to be a class, the share that are not.",
        "TN / (TN + FN)",
        labels.NPV,
    ),
    "false_positive_rate": _rate(
        "false positive rate",
        "Of the rows outside a class, the share wrongly put in it.",
        "FP / (FP + TN)",
        labels.FALSE_POSITIVE_RATE,
        better="lower",
    ),
    "false_negative_rate": _rate(
        "false negative rate",
        "Of the rows of a class, the share that were missed.",
        "FN / (FN + TP)",
        labels.FALSE_NEGATIVE_RATE,
        better="lower",
    ),
    "selection_rate": _rate(
        "selection rate",
        "The share of all rows predicted to be a class.",
        "(TP + FP) / all rows",
        labels.SELECTION_RATE,
    ),
    "f1": _f_score(1),
    "mcc": _of_labels(
        "MCC",
        "Matthews' correlation between the predicted and the true class: 0 is chance, 1 is perfect.",
        "cov(truth, prediction) / √(var(truth) × var(prediction))",
        labels.MCC,
        minimum=-1.0,
    ),
    "kappa": _of_labels(
        "Cohen's kappa",
        "Agreement with the truth beyond chance: 0 is chance, 1 is perfect.",
        "(accuracy − chance accuracy) / (1 − chance accuracy)",
        labels.KAPPA,
        minimum=-1.0,
    ),
    "cost": COST,
    "top_2_accuracy": _top(2),
    "roc_auc": _of_ranks(
        "ROC AUC",
        "How often a row of a class scores above a row outside it: 0.5 is chance, 1 is perfect.",
        "the area under the ROC curve",
        ranks.ROC_AUC,
        paired_test=delong_test,
    ),
    "roc_auc_ovo": _of_ranks(
        "one-against-one ROC AUC",
        "ROC AUC between two classes at a time, averaged over all pairs.",
        "the mean of AUC(i against j) over all pairs of classes",
        ranks.OneAgainstOne(),
        per_part=False,
    ),
    "average_precision": _of_ranks(
        "average precision",
        "Precision averaged over every level of recall. Chance gives the class's share of the rows.",
        "Σ (step in recall × precision)",
        ranks.AVERAGE_PRECISION,
        fewest_in_fold=_FEWEST_IN_A_FOLD,
    ),
    "gini": _of_ranks(
        "Gini coefficient",
        "ROC AUC on a scale where 0 is chance and 1 is perfect.",
        "2 × ROC AUC − 1",
        ranks.GINI,
        minimum=-1.0,
        paired_test=delong_test,
    ),
    "ks": _of_ranks(
        "KS statistic",
        "The widest gap between the scores of a class and those of the rest.",
        "max |true positive rate − false positive rate|",
        ranks.KS,
        fewest_in_fold=_FEWEST_IN_A_FOLD,
        not_against_constant="Even random scores have a KS statistic above the baseline's 0.",
    ),
    "gain_at_10": _gain(10),
    "lift_at_10": _lift(10),
    "log_loss": _of_probabilities(
        "log loss",
        "How surprised the model is by the true classes. Confident mistakes cost most.",
        "the mean of −ln(probability of the true class)",
        losses.LOG_LOSS,
        better="lower",
        maximum=None,
        depends_on_fit=False,
    ),
    "brier": _of_probabilities(
        "Brier score",
        "The squared error of the probabilities: 0 to 1 for two classes, 0 to 2 for more.",
        "the mean of (probability − outcome)², summed over the classes when there are more than two",
        losses.BRIER,
        better="lower",
        summed_maximum=2.0,
        depends_on_fit=False,
    ),
    "ece": _of_probabilities(
        "calibration error",
        "How far the stated probabilities are from the observed rates, on average.",
        "Σ share of rows × |observed rate − mean probability|, over ten equal bins",
        calibration.CalibrationError(),
        better="lower",
        not_against_constant="Even perfect probabilities have a calibration error above the baseline's.",
    ),
    "calibration_slope": _of_probabilities(
        "calibration slope",
        "1 is ideal. Below it the probabilities are too extreme; above it, too timid.",
        "b in logit(rate) = a + b × logit(probability)",
        calibration.Recalibration(fits_slope=True),
        better="nearer",
        minimum=None,
        maximum=None,
        ideal=1.0,
    ),
    "calibration_intercept": _of_probabilities(
        "calibration intercept",
        "0 is ideal. Below it the probabilities are too high on the whole; above it, too low.",
        "a in logit(rate) = a + logit(probability)",
        calibration.Recalibration(fits_slope=False),
        better="nearer",
        minimum=None,
        maximum=None,
        ideal=0.0,
    ),
}

# scikit-learn's scorer names, and common synonyms. A `neg_` name gives the plain loss, not its negative.
SYNONYMS = {
    synonym: name
    for name, synonyms in {
        "accuracy": "acc",
        "average_precision": "ap pr_auc auprc",
        "brier": "brier_score brier_score_loss neg_brier_score",
        "ece": "expected_calibration_error",
        "f1": "f1_score",
        "false_negative_rate": "fnr miss_rate",
        "false_positive_rate": "fpr",
        "kappa": "cohen_kappa",
        "log_loss": "logloss cross_entropy neg_log_loss",
        "mcc": "matthews_corrcoef",
        "precision": "ppv",
        "recall": "sensitivity tpr true_positive_rate",
        "roc_auc": "auc auroc roc_auc_ovr",
        "specificity": "tnr true_negative_rate",
        "top_2_accuracy": "top_k_accuracy",
    }.items()
    for synonym in synonyms.split()
}

CATALOGUE = Catalogue(
    METRICS,
    {"probability|prob": "probabilities", "score": "scores", "predicted|pred|hat|label|y2": "labels"},
    SYNONYMS,
    FAMILIES,
    DISPARITIES,
    averages={
        "macro": " Averaged with every class counting the same.",
        "micro": " Worked out on the rows of all classes together.",
        "weighted": " Averaged with each class counting by its size.",
    },
)
