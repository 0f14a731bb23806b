import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats
from sklearn import metrics as sk

from benchmarks.simulation import Population
from benchmarks.verdicts.worlds import Series, Subjects, coverage
from evalreport.stats.clusters import ClusterSums
from evalreport.stats.measure import exact_value, expand
from evalreport.tasks.classification.metrics.catalogue import CATALOGUE, METRICS
from tests.stats.cases import cases, measure, random_case, scored

NOT_SMOOTH = {"gain_at_10", "lift_at_10"}  # their slopes are smoothed over neighbouring rows on purpose


@given(st.integers(1, 300).flatmap(lambda rows: st.tuples(st.integers(0, rows), st.just(rows))))
def test_proportions_take_wilsons_interval(counts):
    right, rows = counts
    wilson = stats.binomtest(right, rows).proportion_ci(method="wilson")
    outcomes = [1] * right + [0] * (rows - right)
    for name, case in {
        "accuracy": scored([1] * rows, predicted=outcomes, n_classes=4),
        "recall": scored([1] * rows + [0] * 7, predicted=outcomes + [0, 1] * 3 + [0]),
        "precision": scored([*outcomes, 0, 1], predicted=[1] * rows + [0, 0]),
    }.items():
        found = measure(name, case)
        assert (found.low, found.high) == pytest.approx(wilson, abs=1e-9)
        assert found.method == "wilson"


@pytest.mark.parametrize("n_classes", [2, 4])
@pytest.mark.parametrize(
    "name", [*sorted(METRICS.keys() - NOT_SMOOTH - {"cost"}), "f1_weighted", "roc_auc_weighted", "gini_micro"]
)
def test_slopes_are_the_derivatives_by_each_rows_weight(name, n_classes):
    case, metric = random_case(np.random.default_rng(1), 60, n_classes, weighted=True), CATALOGUE.find(name)
    if (name, n_classes) == ("top_2_accuracy", 2):
        metric = CATALOGUE.find("top_1_accuracy")
    slopes = expand(metric, case, pad=0).row_slopes()
    for row in range(0, 60, 7):
        values = []
        for step in (1e-4, -1e-4):
            weight = case.sample.weight + step * (np.arange(60) == row)
            nudged = scored(case.sample.truth, case.score, case.predicted, n_classes=n_classes, weight=weight)
            values.append(exact_value(metric, nudged))
        assert slopes[row] == pytest.approx((values[0] - values[1]) / 2e-4, abs=2e-6)


@pytest.mark.parametrize(
    ("name", "function"),
    [
        ("roc_auc", sk.roc_auc_score),
        ("average_precision", sk.average_precision_score),
        ("f1", lambda truth, score: sk.f1_score(truth, score > 0.5)),
        ("gain_at_20", lambda truth, score: truth[np.argsort(-score)[: len(truth) // 5]].sum() / truth.sum()),
    ],
)
def test_large_samples_agree_with_the_bootstrap(name, function):
    case = random_case(np.random.default_rng(2), 3000, 2)
    resampled = stats.bootstrap(
        (case.sample.truth, case.score), function, paired=True, n_resamples=300, method="percentile", rng=0
    )
    found = measure(name, case)
    assert found.high - found.low == pytest.approx(2 * 1.96 * resampled.standard_error, rel=0.15)


@settings(max_examples=30)
@given(cases(absent=True, rows=(6, 40)))
def test_intervals_hold_the_estimate_and_stay_in_range(case):
    for name in METRICS:
        found, info = measure(name, case), CATALOGUE.find(name).info(case.default_average)
        if found.value is not None:
            assert found.low <= found.value <= found.high and found.low < found.high, name
            assert info.minimum is None or found.low >= info.minimum
            assert info.maximum is None or found.high <= info.maximum


@pytest.mark.parametrize("name", ["accuracy", "f1", "f1_macro", "mcc", "kappa", "roc_auc", "average_precision", "ks"])
def test_a_perfect_small_test_set_is_not_certain(name):
    truth = [0] * 15 + [1] * 15
    found = measure(name, scored(truth, truth, truth))
    assert found.value == found.high == 1
    assert 0.55 < found.low < 0.95


@pytest.mark.parametrize("name", ["accuracy", "f1", "roc_auc", "brier"])
def test_copies_of_a_row_add_no_certainty(name):
    case = random_case(np.random.default_rng(3), 400, 2)
    copies = [np.tile(array, 4) for array in (case.sample.truth, case.score, case.predicted)]
    once = measure(name, case)
    for tied in (scored(*copies, repeats=4), scored(*copies, group=np.tile(np.arange(400), 4))):
        found = measure(name, tied)
        assert found.high - found.low == pytest.approx(once.high - once.low, rel=0.06)
    assert measure(name, scored(*copies, repeats=4)).n == 400


@pytest.mark.parametrize(
    ("population", "rows"),
    [
        (Population(2, 0.02, "nearly perfect"), 1000),
        (Population(3, 1 / 3, "nearly perfect"), 38),
        (Population(2, 0.1, "good", "weights"), 200),
        (Population(2, 0.5, "weak", "groups"), 200),
    ],
)
def test_intervals_cover(population, rows):
    """A few hard cells of `benchmarks/coverage.py`."""
    rng = np.random.default_rng(0)
    (everyone,) = population.draw(400_000, rng)
    draws = [population.draw(rows, rng)[0] for _ in range(300)]
    for name in ("f1_macro", "roc_auc", "average_precision", "log_loss"):
        truth = exact_value(CATALOGUE.find(name), everyone)
        assert np.mean([(found := measure(name, case)).low <= truth <= found.high for case in draws]) >= 0.9, name


def test_one_mistake_does_not_make_grouped_rows_more_certain():
    group = np.arange(1000) // 50
    truth = group % 2
    perfect = measure("recall", scored(truth, predicted=truth, group=group))
    flawed = measure("recall", scored(truth, predicted=truth * (np.arange(1000) != 50), group=group))
    ten_of_ten = stats.binomtest(10, 10).proportion_ci(method="wilson").low
    assert perfect.low - 0.01 < flawed.low < perfect.low + 0.01 < ten_of_ten


def test_equal_groups_give_the_t_interval_of_their_means():
    rng, group = np.random.default_rng(0), np.arange(6000) // 200
    right = rng.random(6000) < rng.uniform(0.3, 0.7, 30)[group]
    found = measure("accuracy", scored(np.ones(6000, int), predicted=right.astype(int), group=group))
    low, high = stats.ttest_1samp(right.reshape(30, 200).mean(axis=1), 0).confidence_interval()
    assert (found.low, found.high) == pytest.approx((low, high), abs=5e-4)  # a score interval is 0.4% narrower here
    assert found.method == "delta"


def test_unequal_groups_have_bell_and_mccaffreys_degrees_of_freedom():
    """By their definition, from the eigenvalues of the estimator's quadratic form."""
    sizes = np.array([1, 2, 3, 10, 24])
    members = np.repeat(np.eye(5), sizes, axis=0)
    form = (np.eye(40) - 1 / 40) @ members / np.sqrt(1 - sizes / 40)
    scales = np.linalg.eigvalsh(form.T @ form)
    assert ClusterSums(np.zeros(5), sizes / 40, False).freedom == pytest.approx(scales.sum() ** 2 / (scales @ scales))


def test_blocks_of_time_that_resemble_their_neighbours_count_for_less():
    sums = np.array([2.0, 1, 0, -1, -2, -1, 0, 1])
    plain, serial = (ClusterSums(sums, np.full(8, 1 / 8), is_serial).variance for is_serial in (False, True))
    assert serial / plain == pytest.approx((1 + 0.5) / (1 - 0.5))


@pytest.mark.parametrize("world", [Series(300, 5, 0.9), Subjects(30, 40, evenness=0.7, rates=1)])
def test_intervals_cover_rows_that_depend_on_each_other(world):
    for held, width in coverage(world, ["accuracy", "roc_auc"], 200, np.random.default_rng(0)):
        assert held >= 0.9 and width <= 1.3
