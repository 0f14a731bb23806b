import numpy as np
import pytest
from sklearn import metrics as sk

from evalreport.core.errors import ConfigError
from evalreport.dataset.assembly import load_dataset
from evalreport.tasks.classification.metrics.catalogue import CATALOGUE, METRICS, SYNONYMS
from evalreport.training.stage import choose_metrics
from evalreport.validation import load_config
from tests.stats.cases import measure, random_case, scored


@pytest.mark.parametrize(
    ("written", "name", "suffix"),
    [
        ("AUC", "roc_auc", None),
        ("roc_auc_ovr_weighted", "roc_auc", "weighted"),
        ("Balanced accuracy", "balanced_accuracy", None),
        ("neg_log_loss", "log_loss", None),
        ("sensitivity_macro", "recall", "macro"),
        *((synonym, name, None) for synonym, name in SYNONYMS.items()),
    ],
)
def test_other_spellings(written, name, suffix):
    metric = CATALOGUE.find(written)
    assert (metric.name, metric.definition, metric.suffix) == (written, METRICS[name], suffix)


@pytest.mark.parametrize(
    ("name", "says"),
    [
        ("acuracy", "Did you mean accuracy"),
        ("mcc_macro", "Write mcc"),
        ("gain_at_0", "above 0"),
        ("os:getcwd", "--allow-code"),
    ],
)
def test_bad_names(name, says):
    with pytest.raises(ConfigError, match=says):
        load_config({"dataset": "iris", "model": "lda", "metrics": [name]})


def test_defaults_suit_what_the_models_give():
    two, three = (load_dataset(load_config({"dataset": it, "model": "lda"})).task for it in ("breast_cancer", "iris"))
    assert choose_metrics(two, [], [{"labels"}]) == ["accuracy", "precision", "recall", "f1"]
    assert choose_metrics(three, [], [{"scores"}]) == ["roc_auc"]
    assert choose_metrics(two, [], [{"labels", "scores"}, {"labels"}])[0] == "accuracy"


def test_a_custom_metric_gets_labels_as_written():
    def missed_frauds(truth, predicted):
        return np.sum((truth == "fraud") & (predicted == "ok"))

    assert measure(missed_frauds, scored([1, 1, 0], predicted=[0, 1, 0], names=("ok", "fraud"))).value == 1


def test_a_custom_metric_gets_scores_weights_and_an_interval():
    case = random_case(np.random.default_rng(0), 2000, 2, weighted=True)
    custom, own = measure(sk.roc_auc_score, case), measure("roc_auc", case)
    assert custom.value == pytest.approx(own.value)
    assert custom.high - custom.low == pytest.approx(own.high - own.low, rel=0.4)
    assert CATALOGUE.find("sklearn.metrics:zero_one_loss").info().better == "lower"


def test_a_custom_metric_that_fails_is_undefined_and_one_that_ignores_weights_is_refused():
    assert "ZeroDivisionError" in measure(lambda truth, predicted: 1 / 0, scored([0, 1], predicted=[0, 1])).reason
    with pytest.raises(ConfigError, match="sample_weight"):
        measure(lambda truth, predicted: 1, scored([0, 1], predicted=[0, 1], weight=[1.0, 2.0]))


def test_scikit_learns_functions_follow_the_positive_class():
    case = scored([0, 0, 0, 1], predicted=[0, 0, 1, 1], positive=0, names=("bad", "good"))
    assert measure(sk.f1_score, case).value == pytest.approx(measure("f1", case).value)


def test_mistakes_in_a_custom_metric_are_not_hidden():
    case = scored([0, 1], predicted=[0, 1])
    with pytest.raises(ConfigError, match="no attribute 'meen'"):
        measure(lambda truth, predicted: truth.meen(), case)
    with pytest.raises(ConfigError, match="scorer"):
        CATALOGUE.find(sk.make_scorer(sk.f1_score))
    with pytest.warns(UserWarning, match="given predicted labels"):
        CATALOGUE.find(lambda y, p: 0)
