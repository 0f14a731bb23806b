"""What the sections say, against figures worked out here."""

import msgspec
import pytest
from sklearn.metrics import precision_recall_fscore_support

from evalreport.report.outcomes import Outcomes


@pytest.fixture
def said(page_of, words_of):
    return lambda run, section: words_of(page_of(run), section)


def test_the_summary_answers_first(said, results_of):
    results, text = results_of("rivals"), said("rivals", "summary")
    auc = next(row for row in results.metrics if (row.model, row.metric) == ("strong", "roc_auc"))
    pair = results.comparisons[0]
    assert text.startswith(
        f"Summary Of 2 models, strong is best: its ROC AUC is {auc.value:.3f}, "
        f"with a 95% interval from {auc.low:.3f} to {auc.high:.3f}. It beats the no-skill baseline, which scores 0.500."
    )
    assert f"strong is ahead by {pair.difference:.3f} ({pair.low:.3f} to {pair.high:.3f})" in text
    bad = results.classes.index("bad")
    assert f"catches {results.confusion['strong'][bad][bad] / 150:.0%} of those that are “bad”" in text


def test_equal_models_are_not_ranked_in_words(said):
    assert "cannot be told apart on this data" in said("twins", "summary")
    assert "is best" not in said("twins", "summary")
    assert "Too close to call" in said("twins", "comparison")


def test_findings_keep_their_order(said, results_of):
    findings, text = results_of("tiny").findings, said("tiny", "summary")
    places = [text.index(finding.message) for finding in findings]
    assert len(places) > 1
    assert places == sorted(places)


def test_a_drop_is_told_as_a_drop(said):
    assert "fell by 0.200 (0.170 to 0.230) since the last run" in said("regressed", "summary")
    assert "nothing to worry about" not in said("regressed", "summary")
    for words in ("new data", "new config", "a gate failed", "A note."):
        assert words in said("regressed", "history")


def test_a_model_that_lost_the_lead_is_named(results_of, renderer, words_of):
    history = results_of("regressed").history  # of "fair", which is second among the rivals
    page = renderer.page(
        msgspec.structs.replace(results_of("rivals"), history=history, sections=["summary", "history"])
    )
    for section in ("summary", "history"):
        assert "The ROC AUC of fair fell by 0.200" in words_of(page, section)


def test_outcomes_match_scikit_learn(results_of):
    results = results_of("lopsided")
    precision, recall, f1, _ = precision_recall_fscore_support(list("aaabbbcc"), list("aabbbbab"), labels=["b"])
    outcomes = Outcomes.of(results, results.leaderboard[0], "b")
    assert outcomes == Outcomes(tp=3, fp=2, fn=0, tn=3)
    assert (outcomes.precision, outcomes.recall, outcomes.f1) == pytest.approx((precision[0], recall[0], f1[0]))


def test_the_matrix_is_normalised_both_ways(said):
    text = said("lopsided", "confusion")
    assert "Share of each actual class Actual ↓ Predicted → a b c d a 67% 33% 0% 0% b 0% 100% 0% 0%" in text
    assert "Share of each predicted class Actual ↓ Predicted → a b c d a 67% 20% – – b 0% 60% – –" in text
    assert "TP / (TP + FP) = 3 / (3 + 2)" in text


def test_the_means_say_what_they_do_with_odd_classes(said):
    for section in ("metrics", "classes"):
        assert "never predicts “c”. Precision is undefined for such a class, and counts as 0" in said(
            "lopsided", section
        )
        assert "No evaluated row is “d”" in said("lopsided", section)
    assert "never predicts" not in said("iris", "classes")


def test_undefined_values_give_their_reason(said, results_of):
    reasons = {row.reason for row in results_of("mixed").metrics if row.reason and not row.label and not row.slice}
    assert reasons
    assert all(reason in said("mixed", "metrics") for reason in reasons)


def test_a_section_that_cannot_be_drawn_says_why(said):
    assert "a score ranks the rows but does not label them" in said("score", "confusion")
    assert "Calibration needs probabilities" in said("score", "calibration")
    assert "they need a probability or a score" in said("labels", "roc")
    assert "they need evaluated rows of two classes" in said("one_sided", "roc")


def test_only_cross_validated_curves_are_called_means(said):
    for section in ("metrics", "roc", "precision_recall", "gain"):
        assert "means over the folds" in said("iris", section)
        assert "means over the folds" not in said("rivals", section)


def test_the_threshold_counts_are_called_optimistic(said):
    assert "picked by eye" in said("rivals", "threshold")
    assert "against 0.750 for the cheaper" in said("rivals", "threshold")  # 450 false alarms at 1, of 600 rows


def test_every_class_has_gain_and_deciles(said):
    text = said("iris", "gain")
    assert all(f"Class {name} Top 10%" in text for name in ("setosa", "versicolor", "virginica"))
    assert "hold 60% of that class, 3.0 times what chance gives" in text


def test_two_classes_have_no_micro_roc(said):
    assert "micro" in said("iris", "roc")
    assert "micro" not in said("rivals", "roc")


def test_many_classes_lead_with_the_worst(said):
    assert "The most frequent confusions" in said("hundred", "confusion")[:400]
    assert "The 20 classes with the lowest F1" in said("hundred", "classes")


def test_digits_are_drawn_as_pictures(page_of, results_of):
    assert page_of("digits").count('aria-label="The picture in row') == len(results_of("digits").examples) > 0
