"""Every metric, declared once. Validation, `evalreport list`, the page and the reference all read from here."""

import re
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import Literal

from evalreport.errors import ConfigError, did_you_mean
from evalreport.metrics import calibration, labels, losses, ranks
from evalreport.metrics.custom import CustomFormula, import_function
from evalreport.metrics.expansion import Formula
from evalreport.predictions import MetricSpec
from evalreport.results import MetricInfo

AVERAGES = ("macro", "micro", "weighted")


@dataclass(frozen=True)
class Definition:
    """A metric: how it reads, what it needs, and its arithmetic."""

    title: str
    meaning: str
    equation: str
    formula: Formula
    needs: str = "labels"  # or scores, or probabilities
    better: Literal["higher", "lower", "nearer"] = "higher"
    minimum: float | None = 0.0
    maximum: float | None = 1.0
    ideal: float | None = None  # for "nearer"; otherwise the better end of the range
    method: str = "delta"  # the name of its interval

    @property
    def per_class(self) -> bool:
        """Whether it is of one class against the rest, and so takes `_macro`, `_micro` and `_weighted`."""
        return isinstance(self.formula, labels.Rate | ranks.RankFormula)

    @property
    def by_fold(self) -> bool:
        """Whether cross-validation averages it over folds. Scores of different fits must not be ranked together."""
        return isinstance(self.formula, ranks.RankFormula | ranks.OneAgainstOne)


@cache
def _f_score(beta: float) -> Definition:
    balance = "equally" if beta == 1 else f"with recall counting {beta:g} times as much"
    equation = (
        "2 TP / (2 TP + FP + FN)" if beta == 1 else f"{1 + beta**2:g} TP / ({1 + beta**2:g} TP + {beta**2:g} FN + FP)"
    )
    return Definition(f"F{beta:g}", f"Precision and recall in one number, {balance}.", equation, labels.f_score(beta))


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
    return Definition(
        f"gain at {percent:g}%",
        f"The share of a class found within the {percent:g}% of rows with the highest scores.",
        f"positives in the top {percent:g}% / all positives",
        ranks.gain_at(percent / 100),
        needs="scores",
    )


@cache
def _lift(percent: float) -> Definition:
    return Definition(
        f"lift at {percent:g}%",
        f"How many times more of a class the top {percent:g}% of rows hold than chance would give.",
        f"gain at {percent:g}% / {percent / 100:g}",
        ranks.gain_at(percent / 100, lift=True),
        needs="scores",
        maximum=100 / percent,
    )


# Metrics with a number in their name: the pattern, the largest number allowed, and the definition for a number.
_FAMILIES: list[tuple[str, float, Callable[[float], Definition]]] = [
    (r"f(\d+(?:\.\d+)?)", 100, _f_score),
    (r"top_(\d+)_accuracy", 1000, _top),
    (r"gain_at_(\d+(?:\.\d+)?)", 100, _gain),
    (r"lift_at_(\d+(?:\.\d+)?)", 100, _lift),
]

METRICS: dict[str, Definition] = {
    "accuracy": Definition(
        "accuracy",
        "The share of rows given the right class.",
        "right rows / all rows",
        labels.ACCURACY,
        method="wilson",
    ),
    "balanced_accuracy": Definition(
        "balanced accuracy",
        "Accuracy as it would be if every class were equally common.",
        "the mean of the classes' recall",
        labels.BALANCED_ACCURACY,
    ),
    "precision": Definition(
        "precision",
        "Of the rows predicted to be a class, the share that are.",
        "TP / (TP + FP)",
        labels.PRECISION,
        method="wilson",
    ),
    "recall": Definition(
        "recall", "Of the rows of a class, the share that were found.", "TP / (TP + FN)", labels.RECALL, method="wilson"
    ),
    "specificity": Definition(
        "specificity",
        "Of the rows outside a class, the share that were kept out of it.",
        "TN / (TN + FP)",
        labels.SPECIFICITY,
        method="wilson",
    ),
    "npv": Definition(
        "negative predictive value",
        "Of the rows predicted not to be a class, the share that are not.",
        "TN / (TN + FN)",
        labels.NPV,
        method="wilson",
    ),
    "false_positive_rate": Definition(
        "false positive rate",
        "Of the rows outside a class, the share wrongly put in it.",
        "FP / (FP + TN)",
        labels.FALSE_POSITIVE_RATE,
        better="lower",
        method="wilson",
    ),
    "false_negative_rate": Definition(
        "false negative rate",
        "Of the rows of a class, the share that were missed.",
        "FN / (FN + TP)",
        labels.FALSE_NEGATIVE_RATE,
        better="lower",
        method="wilson",
    ),
    "selection_rate": Definition(
        "selection rate",
        "The share of all rows predicted to be a class.",
        "(TP + FP) / all rows",
        labels.SELECTION_RATE,
        method="wilson",
    ),
    "f1": _f_score(1),
    "mcc": Definition(
        "MCC",
        "Matthews' correlation between the predicted and the true class: 0 is chance, 1 is perfect.",
        "cov(truth, prediction) / √(var(truth) × var(prediction))",
        labels.MCC,
        minimum=-1.0,
    ),
    "kappa": Definition(
        "Cohen's kappa",
        "Agreement with the truth beyond chance: 0 is chance, 1 is perfect.",
        "(accuracy − chance accuracy) / (1 − chance accuracy)",
        labels.KAPPA,
        minimum=-1.0,
    ),
    "top_2_accuracy": _top(2),
    "roc_auc": Definition(
        "ROC AUC",
        "How often a row of a class scores above a row outside it: 0.5 is chance, 1 is perfect.",
        "the area under the ROC curve",
        ranks.ROC_AUC,
        needs="scores",
        method="delong",
    ),
    "roc_auc_ovo": Definition(
        "one-against-one ROC AUC",
        "ROC AUC between two classes at a time, averaged over all pairs.",
        "the mean of AUC(i against j) over all pairs of classes",
        ranks.OneAgainstOne(),
        needs="scores",
    ),
    "average_precision": Definition(
        "average precision",
        "Precision averaged over every level of recall. Chance gives the class's share of the rows.",
        "Σ (step in recall × precision)",
        ranks.AVERAGE_PRECISION,
        needs="scores",
    ),
    "gini": Definition(
        "Gini coefficient",
        "ROC AUC on a scale where 0 is chance and 1 is perfect.",
        "2 × ROC AUC − 1",
        ranks.GINI,
        needs="scores",
        minimum=-1.0,
        method="delong",
    ),
    "ks": Definition(
        "KS statistic",
        "The widest gap between the scores of a class and those of the rest.",
        "max |true positive rate − false positive rate|",
        ranks.KS,
        needs="scores",
    ),
    "gain_at_10": _gain(10),
    "lift_at_10": _lift(10),
    "log_loss": Definition(
        "log loss",
        "How surprised the model is by the true classes. Confident mistakes cost most.",
        "the mean of −ln(probability of the true class)",
        losses.LOG_LOSS,
        needs="probabilities",
        better="lower",
        maximum=None,
    ),
    "brier": Definition(
        "Brier score",
        "The squared error of the probabilities: 0 to 1 for two classes, 0 to 2 for more.",
        "the mean of (probability − outcome)², summed over the classes when there are more than two",
        losses.BRIER,
        needs="probabilities",
        better="lower",
    ),
    "ece": Definition(
        "calibration error",
        "How far the stated probabilities are from the observed rates, on average.",
        "Σ share of rows × |observed rate − mean probability|, over ten equal bins",
        calibration.CalibrationError(),
        needs="probabilities",
        better="lower",
    ),
    "calibration_slope": Definition(
        "calibration slope",
        "1 is ideal. Below it the probabilities are too extreme; above it, too timid.",
        "b in logit(rate) = a + b × logit(probability)",
        calibration.Recalibration(fits_slope=True),
        needs="probabilities",
        better="nearer",
        minimum=None,
        maximum=None,
        ideal=1.0,
    ),
    "calibration_intercept": Definition(
        "calibration intercept",
        "0 is ideal. Below it the probabilities are too high on the whole; above it, too low.",
        "a in logit(rate) = a + logit(probability)",
        calibration.Recalibration(fits_slope=False),
        needs="probabilities",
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


@dataclass(frozen=True)
class Metric:
    """A metric under the name that the config wrote."""

    name: str
    definition: Definition
    suffix: str | None = None  # macro, micro or weighted

    @property
    def needs(self) -> str:
        """Labels, scores or probabilities."""
        return self.definition.needs

    def average(self, n_classes: int) -> str | None:
        """Without a suffix, a per-class metric is of the positive class of two, and else the macro mean."""
        if not self.definition.per_class:
            return None
        return self.suffix or ("positive" if n_classes == 2 else "macro")

    def bare(self) -> "Metric":
        """The metric without its averaging suffix."""
        return Metric(self.name[: -len(self.suffix) - 1], self.definition) if self.suffix else self

    def info(self, n_classes: int) -> MetricInfo:
        """How to present it."""
        d, average = self.definition, self.average(n_classes)
        maximum = 2.0 if d.formula is losses.BRIER and n_classes > 2 else d.maximum
        return MetricInfo(
            title=f"{average} {d.title}" if average in AVERAGES else d.title,
            meaning=d.meaning + _AVERAGE_MEANINGS.get(average, ""),
            formula=d.equation,
            better=d.better,
            ideal={"higher": maximum, "lower": d.minimum, "nearer": d.ideal}[d.better],
            minimum=d.minimum,
            maximum=maximum,
        )


_AVERAGE_MEANINGS: dict[str | None, str] = {
    "macro": " Averaged with every class counting the same.",
    "micro": " Worked out on the rows of all classes together.",
    "weighted": " Averaged with each class counting by its size.",
}


def metric_name(spec: MetricSpec) -> str:
    """The name under which a metric is reported."""
    return spec if isinstance(spec, str) else getattr(spec, "__name__", type(spec).__name__).strip("<>")


def find_metric(spec: MetricSpec) -> Metric:
    """The metric for a name or a function."""
    name = metric_name(spec)
    if callable(spec) or ":" in spec:
        return _custom(CustomFormula(name, spec if callable(spec) else import_function(spec)))
    plain = re.sub(r"[\s-]+", "_", name.lower())
    stem, _, suffix = plain.rpartition("_")
    if suffix not in AVERAGES:
        stem, suffix = plain, ""
    stem = SYNONYMS.get(stem, stem)
    definition = METRICS.get(stem) or _of_family(stem)
    if definition is None:
        known = [*METRICS, *(f"{key}_{mean}" for key, d in METRICS.items() if d.per_class for mean in AVERAGES)]
        raise ConfigError(f'unknown metric "{name}". {did_you_mean(name, known, most=len(METRICS))}')
    if suffix and not definition.per_class:
        raise ConfigError(f"{stem} is not averaged over classes in that way. Write {stem}.")
    return Metric(name, definition, suffix or None)


def check_metric(name: str, *, allow_code: bool, to_maximize: bool = False) -> None:
    """Raise a `ConfigError` unless the name is that of a metric which may be used."""
    if ":" in name and not allow_code:
        raise ConfigError(f"the custom metric {name} runs code. If you trust it, pass --allow-code.")
    definition = find_metric(name).definition
    if to_maximize and not (isinstance(definition.formula, labels.LabelFormula) and definition.better == "higher"):
        raise ConfigError(f"a threshold cannot maximize {name}. Use f1, f2, mcc, kappa, accuracy or balanced_accuracy.")


def choose_metrics(
    listed: Sequence[MetricSpec], n_classes: int, abilities: Sequence[Collection[str]]
) -> list[MetricSpec]:
    """The listed metrics or, if there are none, the usual ones. Those that every model can give come first."""
    if listed:
        return list(dict.fromkeys(listed))
    if n_classes == 2:
        usual = ["roc_auc", "average_precision", "accuracy", "precision", "recall", "f1", "log_loss"]
    else:
        usual = ["accuracy", "balanced_accuracy", "f1_macro", "roc_auc", "log_loss"]
    able = {name: [find_metric(name).needs in ability for ability in abilities] for name in usual}
    return [name for name in sorted(usual, key=lambda name: not all(able[name])) if any(able[name])]


def _of_family(stem: str) -> Definition | None:
    for pattern, most, define in _FAMILIES:
        if match := re.fullmatch(pattern, stem):
            if not 0 < float(match[1]) <= most:
                raise ConfigError(f"the number in {stem} must be above 0 and at most {most}.")
            return define(float(match[1]))
    return None


def _custom(formula: CustomFormula) -> Metric:
    title = formula.name.rpartition(":")[2].replace("_", " ")
    given = "predicted labels" if formula.needs == "labels" else formula.needs
    meaning = f"A custom function of the {given}. {'Lower' if formula.is_loss else 'Higher'} is taken to be better."
    definition = Definition(title, meaning, formula.name, formula, formula.needs, minimum=None, maximum=None)
    return Metric(
        formula.name, replace(definition, better="lower" if formula.is_loss else "higher", method="jackknife")
    )
