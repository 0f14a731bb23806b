import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from sklearn.metrics import roc_auc_score

from benchmarks.simulation import Population
from evalreport.stats.distributions import holm
from evalreport.stats.mcnemar import McNemar
from evalreport.stats.paired import PairedSide, compare
from evalreport.tallies.sample import ClassOutput
from evalreport.tallies.scored import ClassScored
from evalreport.tasks.classification.metrics.catalogue import CATALOGUE
from tests.stats.cases import random_case, scored


def difference(name, a, b, test_to_train=None):
    return compare(PairedSide(CATALOGUE.find(name), a), PairedSide(CATALOGUE.find(name), b), test_to_train)


def pair(rows=120, n_classes=2, **options):
    rng = np.random.default_rng(4)
    first = random_case(rng, rows, n_classes, **options)
    return first, random_case(rng, rows, n_classes, truth=first.sample.truth, **options)


@pytest.mark.parametrize("rows", [24, 120])
@pytest.mark.parametrize("ties", [False, True])
def test_delong_by_its_definition(ties, rows):
    rng, truth = np.random.default_rng(4), np.arange(rows) % 2
    a, b = (scored(truth, score=np.round(rng.normal(size=rows) + 0.8 * truth, 0 if ties else 9)) for _ in range(2))
    wins = [(np.sign(case.score[truth == 1, None] - case.score[truth == 0]) + 1) / 2 for case in (a, b)]
    gap = wins[0] - wins[1]
    error = np.sqrt(gap.mean(axis=1).var(ddof=1) / gap.shape[0] + gap.mean(axis=0).var(ddof=1) / gap.shape[1])
    found = difference("roc_auc", a, b)
    assert found.test == "delong"
    assert found.p_value == pytest.approx(2 * stats.norm.sf(abs(gap.mean()) / error))
    assert found.bounds() == pytest.approx(stats.norm.interval(0.95, gap.mean(), error))


@given(st.integers(0, 40), st.integers(0, 40))
def test_mcnemar_is_the_exact_binomial_test(wins, losses):
    truth = [1] * (wins + losses + 5)
    a = scored(truth, predicted=[1] * wins + [0] * losses + [1] * 5)
    found = difference("accuracy", a, scored(truth, predicted=[0] * wins + [1] * losses + [1] * 5))
    assert found.test == "mcnemar"
    assert found.p_value == pytest.approx(stats.binomtest(wins, wins + losses).pvalue if wins + losses else 1)
    for level in (0.05, 0.0004):
        low, high = found.bounds(1 - level)
        assert low <= found.value <= high
        assert (found.p_value < level) == (low > 0 or high < 0)


@pytest.mark.parametrize(("rows", "win", "loss"), [(20, 0.1, 0.05), (50, 0.3, 0.0), (100, 0.02, 0.02), (60, 0.4, 0.2)])
def test_mcnemars_interval_covers(rows, win, loss):
    splits = [(wins, losses) for wins in range(rows + 1) for losses in range(rows + 1 - wins)]
    chances = stats.multinomial.pmf(
        [(*split, rows - sum(split)) for split in splits], rows, [win, loss, 1 - win - loss]
    )
    bounds = np.array([McNemar(*split, rows).bounds() for split in splits])
    assert 0.95 <= chances @ ((bounds[:, 0] <= win - loss) & (win - loss <= bounds[:, 1])) <= 0.997


def test_groups_give_the_t_test_on_equal_groups():
    rng, group = np.random.default_rng(0), np.arange(2400) // 200
    right = rng.random((2, 2400)) < rng.uniform(0.6, 0.9, (2, 12))[:, group]
    a, b = (scored(np.ones(2400, int), predicted=each.astype(int), group=group) for each in right)
    expected = stats.ttest_rel(*right.reshape(2, 12, 200).mean(axis=2))
    found = difference("accuracy", a, b)
    assert (found.p_value, *found.bounds()) == pytest.approx((expected.pvalue, *expected.confidence_interval()))


def test_corrected_t_test():
    fold = np.arange(200) % 5
    a, b = pair(200, fold=fold)
    aucs = [[roc_auc_score(c.sample.truth[fold == f], c.score[fold == f]) for f in range(5)] for c in (a, b)]
    plain = stats.ttest_rel(*aucs).statistic
    found = difference("roc_auc", a, b, 1 / 4)
    assert found.test == "corrected_t"
    assert found.p_value == pytest.approx(2 * stats.t.sf(abs(plain) * np.sqrt(0.2 / (0.2 + 0.25)), 4))


@pytest.mark.parametrize("n_classes", [2, 3])
@pytest.mark.parametrize("name", ["f1", "mcc", "roc_auc", "average_precision", "log_loss"])
def test_a_constant_answer_needs_no_pass_over_the_rows(name, n_classes):
    model, _ = pair(n_classes=n_classes)
    answers = np.broadcast_to(1, 120), np.broadcast_to(model.score[0], model.score.shape)
    quick = difference(name, model, ClassScored(model.sample, ClassOutput(*answers, True)))
    by_rows = difference(name, model, ClassScored(model.sample, ClassOutput(*map(np.array, answers), True)))
    assert (*quick.bounds(), quick.p_value) == pytest.approx((*by_rows.bounds(), by_rows.p_value))


@pytest.mark.parametrize("name", ["f1", "roc_auc", "brier"])
def test_identical_models_do_not_differ(name):
    model, _ = pair()
    found = difference(name, model, model)
    assert (found.value, found.p_value) == (0, 1)
    assert found.bounds()[0] < 0 < found.bounds()[1]


@pytest.mark.parametrize(
    "population",
    [Population(2, 0.02, "weak"), Population(2, 0.5, "good", "groups"), Population(3, 0.2, "good", "weights")],
)
def test_equal_models_are_rarely_called_different(population):
    rng = np.random.default_rng(0)
    pairs = [population.draw(150, rng, models=2) for _ in range(250)]
    for name in ("accuracy", "roc_auc", "log_loss"):
        alarms = [difference(name, a, b).p_value < 0.05 for a, b in pairs if a.stratum_rows.min() > 0]
        assert np.mean(alarms) <= 0.08, name


def test_a_better_model_is_found():
    good, other = pair(1000)
    noisy = scored(good.sample.truth, np.random.default_rng(0).permutation(other.score) / 2 + other.score / 2)
    assert all(difference(name, good, noisy).p_value < 0.001 for name in ("roc_auc", "average_precision", "brier"))


def test_holm():
    assert holm([0.01, 0.04, 0.03, 0.005]) == pytest.approx([0.03, 0.06, 0.06, 0.02])
    assert holm([0.7, 0.6]) == [1, 1]


def test_class_weights_change_nothing_about_auc():
    plain = pair(600)
    weight = np.where(plain[0].sample.truth == 1, 99.0, 1.0)
    weighted = [scored(case.sample.truth, case.score, weight=weight) for case in plain]
    assert difference("roc_auc", *weighted).p_value == pytest.approx(difference("roc_auc", *plain).p_value)


def test_repeats_past_three_add_no_certainty():
    a, b = pair(600, fold=np.arange(600) // 20, repeats=6)
    folds = [[roc_auc_score(c.sample.truth[at], c.score[at]) for at in np.arange(600).reshape(30, 20)] for c in (a, b)]
    found, gaps = difference("roc_auc", a, b, 1 / 4), np.subtract(*folds)
    assert found.test == "capped_t"
    assert found.p_value == pytest.approx(
        2 * stats.t.sf(abs(gaps.mean()) / gaps.std(ddof=1) / np.sqrt(1 / 15 + 1 / 4), 14)
    )
