"""Every metric against scikit-learn, SciPy or its definition."""

import weakref

import numpy as np
import pytest
from hypothesis import given, settings
from scipy import optimize, special, stats
from sklearn import metrics as sk
from sklearn.linear_model import LogisticRegression

from evalreport.tallies.scored import ClassScored
from evalreport.tasks.classification.metrics.catalogue import METRICS
from tests.stats.cases import cases, measure, random_case, scored

pytestmark = pytest.mark.filterwarnings("ignore:::sklearn")
quick = settings(max_examples=40)
EVERY_NAME = [*METRICS, "f2_weighted", "precision_micro", "roc_auc_micro", "average_precision_weighted"]


def same(name, case, expected):
    assert measure(name, case).value == pytest.approx(expected, abs=1e-9), name


@quick
@given(cases(absent=True))
def test_label_metrics(case):
    pair, weight = (case.sample.truth, case.predicted), {"sample_weight": case.sample.weight}
    same("accuracy", case, sk.accuracy_score(*pair, **weight))
    same("balanced_accuracy", case, sk.balanced_accuracy_score(*pair, **weight))
    same("kappa", case, sk.cohen_kappa_score(*pair, **weight))
    same("mcc", case, sk.matthews_corrcoef(*pair, **weight))
    assert case.confusion.weight[:, :-1] == pytest.approx(
        sk.confusion_matrix(*pair, labels=range(case.n_classes), **weight)
    )
    for average in ("macro", "micro", "weighted"):
        options = {"average": average, "zero_division": 0, **weight}
        if average == "macro":
            options["labels"] = np.unique(case.sample.truth)
        precision, recall, f1, _ = sk.precision_recall_fscore_support(*pair, **options)
        same(f"precision_{average}", case, precision)
        same(f"recall_{average}", case, recall)
        same(f"f1_{average}", case, f1)
        same(f"f0.5_{average}", case, sk.fbeta_score(*pair, beta=0.5, **options))


@quick
@given(cases(rows=(20, 80)))
def test_answers_outside_the_classes_are_wrong_and_no_class(case):
    truth, weight, classes = case.sample.truth, case.sample.weight, range(case.n_classes)
    predicted = np.where(np.arange(len(truth)) % 7 == 0, case.n_classes, case.predicted)
    case = scored(truth, predicted=predicted, n_classes=case.n_classes, weight=weight)
    for name, function in {
        "accuracy": sk.accuracy_score,
        "mcc": sk.matthews_corrcoef,
        "kappa": sk.cohen_kappa_score,
    }.items():
        same(name, case, function(truth, predicted, sample_weight=weight))
    options = {"labels": classes, "sample_weight": weight, "zero_division": 0}
    for average in ("macro", "micro", "weighted"):
        expected = sk.precision_recall_fscore_support(truth, predicted, average=average, **options)
        for name, value in zip(("precision", "recall", "f1"), expected, strict=False):
            same(f"{name}_{average}", case, value)
    recalls = sk.recall_score(truth, predicted, average=None, **options)
    for side, recall in zip(case.parts, recalls, strict=True):
        same("recall", side, recall)
    if case.n_classes == 2:
        same("specificity", case, recalls[0])
        same("specificity", case.parts[0], recalls[1])
        same("false_positive_rate", case, 1 - recalls[0])


@quick
@given(cases(absent=True))
def test_rates_of_each_class(case):
    tables = sk.multilabel_confusion_matrix(
        case.sample.truth, case.predicted, sample_weight=case.sample.weight, labels=range(case.n_classes)
    )
    for side, ((tn, fp), (fn, tp)) in zip(case.parts, tables.round(11), strict=True):
        fractions = {
            "precision": (tp, fp),
            "recall": (tp, fn),
            "specificity": (tn, fp),
            "npv": (tn, fn),
            "false_positive_rate": (fp, tn),
            "false_negative_rate": (fn, tp),
            "selection_rate": (tp + fp, tn + fn),
        }
        for name, (part, rest) in fractions.items():
            same(name, side, part / (part + rest) if part + rest else None)


@quick
@given(cases(classes=(2, 2)))
def test_two_class_scores(case):
    pair, weight = (case.sample.truth, case.score), {"sample_weight": case.sample.weight}
    auc = sk.roc_auc_score(*pair, **weight)
    same("roc_auc", case, auc)
    same("roc_auc", case.parts[0], auc)
    same("gini", case, 2 * auc - 1)
    same("average_precision", case, sk.average_precision_score(*pair, **weight))
    same("average_precision", case.parts[0], sk.average_precision_score(1 - pair[0], -pair[1], **weight))
    same("log_loss", case, sk.log_loss(*pair, **weight))
    same("brier", case, sk.brier_score_loss(*pair, **weight))
    fpr, tpr, _ = sk.roc_curve(*pair, **weight, drop_intermediate=False)
    same("ks", case, np.abs(tpr - fpr).max())
    prevalence = np.average(pair[0], weights=case.sample.weight)
    for percent in (2.5, 10, 37, 100):
        gain = np.interp(percent / 100, prevalence * tpr + (1 - prevalence) * fpr, tpr)
        same(f"gain_at_{percent}", case, gain)
        same(f"lift_at_{percent}", case, gain * 100 / percent)


@quick
@given(cases(classes=(3, 6)))
def test_many_class_scores(case):
    pair, weight = (case.sample.truth, case.score), {"sample_weight": case.sample.weight}
    for average in ("macro", "micro", "weighted"):
        same(f"roc_auc_{average}", case, sk.roc_auc_score(*pair, multi_class="ovr", average=average, **weight))
        same(f"average_precision_{average}", case, sk.average_precision_score(*pair, average=average, **weight))
    same("log_loss", case, sk.log_loss(*pair, **weight))
    outcomes = np.eye(case.n_classes)[case.sample.truth]
    same("brier", case, case.n_classes * sk.mean_squared_error(outcomes, case.score, **weight))
    same("top_2_accuracy", case, sk.top_k_accuracy_score(*pair, k=2, **weight))
    if case.sample.weight is None:
        same("roc_auc_ovo", case, sk.roc_auc_score(*pair, multi_class="ovo"))


@quick
@given(cases(classes=(3, 6), absent=True))
def test_ranking_means_skip_classes_without_rows(case):
    truth, weight = case.sample.truth, case.sample.weight
    aucs = [sk.roc_auc_score(truth == label, case.score[:, label], sample_weight=weight) for label in np.unique(truth)]
    same("roc_auc", case, np.mean(aucs))


@quick
@given(cases(rows=(60, 200)))
def test_calibration(case):
    weight = np.ones(case.size) if case.sample.weight is None else case.sample.weight
    outcome = case.sample.truth if case.is_binary else case.score.argmax(axis=1) == case.sample.truth
    probability = case.score if case.is_binary else case.score.max(axis=1)
    bins = np.digitize(probability, np.arange(1, 10) / 10, right=True)
    same("ece", case, np.abs(np.bincount(bins, weight * (outcome - probability))).sum() / weight.sum())
    odds = special.logit(probability)
    fit = LogisticRegression(C=np.inf, solver="newton-cholesky", tol=1e-13).fit(odds[:, None], outcome, weight)
    assert measure("calibration_slope", case).value == pytest.approx(fit.coef_.item(), abs=1e-7)
    same("calibration_intercept", case, optimize.brentq(lambda a: weight @ (outcome - special.expit(a + odds)), -9, 9))


@pytest.mark.parametrize("weighted", [False, True])
def test_rankings_of_many_chunks(weighted):
    case = random_case(np.random.default_rng(0), 70_000, 2, weighted=weighted)
    pair, weight = (case.sample.truth, case.score), {"sample_weight": case.sample.weight}
    same("roc_auc", case, sk.roc_auc_score(*pair, **weight))
    same("average_precision", case, sk.average_precision_score(*pair, **weight))
    same("average_precision", case.parts[0], sk.average_precision_score(1 - pair[0], -pair[1], **weight))
    same("log_loss", case, sk.log_loss(*pair, **weight))
    same("f1", case, sk.f1_score(pair[0], case.predicted, **weight))
    fit = LogisticRegression(C=np.inf, solver="newton-cholesky", tol=1e-13)
    same("calibration_slope", case, fit.fit(special.logit(pair[1])[:, None], pair[0], **weight).coef_.item())
    if not weighted:
        same("ks", case, stats.ks_2samp(pair[1][pair[0] == 1], pair[1][pair[0] == 0]).statistic)


def test_ties_across_chunks():
    rng = np.random.default_rng(0)
    truth = rng.integers(0, 2, 100_000)
    score = np.where(rng.random(100_000) < 0.5, 0.5, (truth / 4 + rng.random(100_000) / 2).round(3))
    same("roc_auc", scored(truth, score), sk.roc_auc_score(truth, score))
    same("average_precision", scored(truth, score), sk.average_precision_score(truth, score))


@settings(max_examples=15)
@given(cases(absent=True))
def test_row_order_and_the_scale_of_weights_change_nothing(case):
    order = np.random.default_rng(0).permutation(case.size)
    weight = None if case.sample.weight is None else 1e4 * case.sample.weight[order]
    arrays = (array[order] for array in (case.sample.truth, case.score, case.predicted))
    other = scored(*arrays, n_classes=case.n_classes, weight=weight)
    for name in EVERY_NAME:
        first, second = measure(name, case), measure(name, other)
        assert (second.value, second.low, second.high) == pytest.approx((first.value, first.low, first.high)), name


@settings(max_examples=15)
@given(cases())
def test_whole_weights_equal_repeated_rows(case):
    times = np.random.default_rng(0).integers(1, 4, case.size)
    arrays = case.sample.truth, case.score, case.predicted
    weighted = scored(*arrays, n_classes=case.n_classes, weight=times.astype(float))
    repeated = scored(*(array.repeat(times, axis=0) for array in arrays), n_classes=case.n_classes)
    for name in EVERY_NAME:
        assert measure(name, weighted).value == pytest.approx(measure(name, repeated).value, abs=1e-8), name


@settings(max_examples=15)
@given(cases(classes=(2, 2)))
def test_the_positive_class_may_come_first(case):
    swapped = scored(1 - case.sample.truth, case.score, 1 - case.predicted, positive=0, weight=case.sample.weight)
    for name in EVERY_NAME:
        first, second = measure(name, case), measure(name, swapped)
        assert (second.value, second.low, second.high) == pytest.approx((first.value, first.low, first.high)), name


def test_ranking_metrics_are_the_mean_over_folds():
    """Each fold ranks perfectly on a scale of its own, which pooling would hide."""
    case = scored([0, 1, 0, 1], [0.1, 0.2, 0.7, 0.8], fold=[0, 0, 1, 1])
    same("roc_auc", case, 1.0)
    same("brier", case, sk.brier_score_loss([0, 1, 0, 1], [0.1, 0.2, 0.7, 0.8]))


@pytest.mark.parametrize(
    ("name", "case", "reason"),
    [
        ("roc_auc", scored([0, 1], predicted=[0, 1]), "labels only"),
        ("brier", scored([0, 1], [3, 4], is_probability=False), "not probabilities"),
        ("f1", scored([0, 1], [3, 4], is_probability=False), "no labels"),
        ("roc_auc", scored([0, 0], [0.1, 0.2]), "No row is of this class"),
        ("roc_auc", scored([0, 1], [0.1, 0.2], fold=[0, 1]), "No fold"),
        ("precision", scored([0, 1], predicted=[0, 0]), "never predicted"),
        ("mcc", scored([1, 1], predicted=[0, 1]), "one class"),
        ("calibration_slope", scored([0, 1, 1], [0.4, 0.4, 0.4]), "same probability"),
        ("calibration_slope", scored([0, 0, 1, 1], [0.1, 0.4, 0.4, 0.9]), "separate"),
    ],
)
def test_undefined_values_give_the_reason(name, case, reason):
    found = measure(name, case)
    assert (found.value, found.low, found.high) == (None, None, None)
    assert reason in found.reason


def test_probabilities_of_zero_and_one():
    inside = random_case(np.random.default_rng(0), 3000, 2)
    truth, probability = np.append(inside.sample.truth, [0, 0, 1, 1, 0]), np.append(inside.score, [0, 0, 0, 1, 1])
    case = scored(truth, probability)
    same("log_loss", case, sk.log_loss(truth, probability))
    for name in ("calibration_slope", "calibration_intercept"):
        same(name, case, measure(name, inside).value)
        assert measure(name, case).low == pytest.approx(measure(name, inside).low, abs=1e-3)
        assert "0 or 1" in measure(name, scored([0, 1, 1], [0, 1, 0])).reason


def test_folds_are_pooled_for_scores_on_one_scale_and_for_average_precision_of_a_rare_class():
    rng = np.random.default_rng(0)
    truth = (np.arange(500) < 10).astype(int)
    case = random_case(rng, 500, 2, truth=truth, fold=np.arange(500) % 5)
    same("average_precision", case, sk.average_precision_score(truth, case.score))
    same("roc_auc", case, np.mean([sk.roc_auc_score(truth[f::5], case.score[f::5]) for f in range(5)]))
    same("roc_auc", ClassScored(case.sample, case.output, is_refitted=False), sk.roc_auc_score(truth, case.score))


@pytest.mark.parametrize("n_classes", [2, 3])
def test_tallies_are_freed_without_the_garbage_collector(n_classes):
    case = random_case(np.random.default_rng(0), 60, n_classes, fold=np.arange(60) % 3)
    for name in EVERY_NAME:
        measure(name, case)
    alive = weakref.ref(case)
    del case
    assert alive() is None
