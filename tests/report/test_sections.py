"""What the sections say, against figures worked out here."""

import re

import numpy as np
import pytest
from msgspec.structs import replace
from sklearn.metrics import precision_recall_fscore_support

import evalreport
from evalreport.analyses.confusion.counts import ClassCounts
from evalreport.core.display import cutoff
from evalreport.results.estimates import BASELINE, Estimate, Finding


@pytest.fixture
def said(page_of, words_of):
    return lambda run, section: words_of(page_of(run), section)


@pytest.fixture
def would_say(results_of, renderer, words_of):
    """What a section says once some of a run's results are changed."""
    return lambda run, section, **changes: words_of(
        renderer.page(replace(results_of(run), sections=[section], **changes)), section
    )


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
    page = renderer.page(replace(results_of("rivals"), history=history, sections=["summary", "history"]))
    for section in ("summary", "history"):
        assert "The ROC AUC of fair fell by 0.200" in words_of(page, section)


def test_the_worked_figures_match_scikit_learn(results_of, said):
    results = results_of("lopsided")
    outcomes = ClassCounts.of(results, results.leaderboard[0], "b")
    assert outcomes == ClassCounts(tp=3, fp=2, fn=0, tn=3)
    precision, recall, f1, _ = precision_recall_fscore_support(list("aaabbbcc"), list("aabbbbab"), labels=["b"])
    text = said("lopsided", "confusion")
    for name, value in {"Precision": precision, "Recall": recall, "F1": f1}.items():
        assert f"{name} {value[0]:.3f}" in text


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
    assert "flagging every row beats flagging none, and costs 0.750" in said(
        "rivals", "threshold"
    )  # 450 false alarms at 1, of 600 rows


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


def test_a_doubt_about_skill_outranks_the_paired_test(said, would_say):
    doubt = Finding(code="no_better_than_baseline", severity="critical", message="M.", advice="A.", model="model")
    claims = {"summary": "It beats the no-skill", "metrics": "beats the baseline", "comparison": "more than luck"}
    for section, claim in claims.items():
        assert claim in said("score", section)
        assert claim not in would_say("score", section, findings=[doubt])
    assert "It is not shown to beat the no-skill baseline" in would_say("score", "summary", findings=[doubt])
    assert "It beats" in would_say("score", "summary", findings=[replace(doubt, model="another")])


def test_without_a_verdict_or_a_doubt_the_baseline_is_only_quoted(would_say, results_of):
    untested = [replace(pair, ahead=None, p_value=None, p_adjusted=None) for pair in results_of("score").comparisons]
    for comparisons in (untested, []):
        text = would_say("score", "summary", comparisons=comparisons, findings=[])
        assert ". The no-skill baseline scores 0.500." in text


def test_in_place_of_findings_it_says_what_was_checked(would_say):
    text = would_say("score", "summary", findings=[])
    assert "Looked for, and not found: reversed scores, lack of skill" in text
    assert "miscalibration, since no model gives probabilities" in text and "No findings" not in text


def test_claims_say_what_they_cover(said):
    assert "In no slice is the ROC AUC of strong worse than luck" in said("rivals", "slices")
    assert "strong is ahead of every other model on ROC AUC" in said("rivals", "metrics")
    assert "strong ahead" in said("rivals", "comparison")
    assert "Weighted rows Flagged" in said("defaults", "threshold")
    assert "eighted" not in said("rivals", "threshold")
    assert "On the whole its probabilities run too high" in said("regressed", "calibration")


def test_a_small_change_is_not_called_noise(would_say, results_of):
    history = results_of("regressed").history
    small = replace(history.changes[0], difference=-0.01, low=-0.03, high=0.01, verdict="noise")
    text = would_say("regressed", "history", history=replace(history, changes=[small]))
    assert "since the last run, which is too small to tell from noise." in text
    exact = replace(small, low=None, high=None, verdict="worse", same_rows=True)
    text = would_say("regressed", "history", history=replace(history, changes=[exact]))
    assert "fell by 0.010 since the last run, on the same rows." in text


def test_columns_clearly_matter_only_across_refits(would_say, results_of):
    results = results_of("iris")
    one = {"importance": dict([next(iter(results.importance.items()))])}
    fitted = {name: replace(info, kind="fitted") for name, info in results.models.items() if name != BASELINE}
    assert "clearly matter" in would_say("iris", "importance", **one)
    for change in ({"split": replace(results.split, kind="holdout")}, {"models": results.models | fitted}):
        text = would_say("iris", "importance", **one, **change)
        assert "clearly matter" not in text
        assert "covers only shuffles of the same rows" in text


def test_only_trained_models_are_said_to_be_averaged(would_say, results_of):
    stored = {name: replace(info, kind="stored") for name, info in results_of("iris").models.items()}
    assert "folds" not in would_say("iris", "roc", models=stored)


def test_acting_on_a_model_is_endorsed_only_if_it_ranks_better_than_chance(said, would_say, results_of):
    chance = {model: replace(fit, discerning=False) for model, fit in results_of("rivals").calibration.items()}
    assert "On these rows, acting on strong did better than both" in said("rivals", "calibration")
    assert "did better" not in would_say("rivals", "calibration", calibration=chance)


def test_gain_is_judged_against_what_is_possible(would_say, results_of):
    def gaining(curves, prevalence, gain):
        deciles = [replace(decile, gain=Estimate(value=gain)) for decile in curves.deciles]
        return replace(curves, prevalence=prevalence, deciles=deciles)

    results = results_of("iris")
    large, middle, small = (one for one in results.curves if one.model == results.leaderboard[0])
    curves = [gaining(large, 0.52, 0.37), gaining(middle, 0.4, 0.4), gaining(small, 0.08, 0.9)]
    assert "for “versicolor”, with 40% of a possible 50%" in would_say("iris", "gain", curves=curves)


@pytest.mark.parametrize("section", ["classes", "roc", "precision_recall", "gain"])
def test_a_class_of_one_row_does_not_lead(section, page_of, words_of):
    page = page_of("districts")
    start = page.index(f'<section id="{section}"')
    lead = words_of(page[start : page.index('<div class="body">', start)], section)
    assert "Classes of under 10 rows aside" in lead
    assert "Lone" not in lead


def test_grey_curves_share_one_entry_of_the_legend(page_of):
    section = page_of("districts").partition('<section id="roc"')[2]
    legend = section.partition('<p class="legend">')[2].partition("</p>")[0]
    assert legend.count('class="key"') == 5  # three classes, the others, and chance
    assert "9 other classes" in legend


def test_a_column_of_one_value_has_no_chart(page_of, said):
    section = page_of("districts").partition('<section id="slices"')[2].partition("</section>")[0]
    assert 'class="chart"' not in section
    assert "counted under “other”" in said("districts", "slices")


def test_mistakes_without_probabilities_have_no_column_of_confidence(said, would_say, results_of):
    examples = [replace(one, confidence=None) for one in results_of("iris").examples]
    assert "Predicted Confidence" in said("iris", "examples")
    assert "Confidence" not in would_say("iris", "examples", examples=examples)


def test_thresholds_that_crowd_against_an_end_stay_apart():
    assert list(map(cutoff, [0.0021, 0.0024, 0.5, 0.9976, 0.9981])) == ["0.0021", "0.0024", "0.500", "0.9976", "0.9981"]


def test_a_pair_that_is_too_close_says_what_would_settle_it(said):
    for section in ("summary", "comparison"):
        assert re.search(
            r"These rows could show a gap of 0\.\d+; this one would take .* rows\.", said("twins", section)
        )


def test_perfect_probabilities_are_not_called_off(words_of):
    rng = np.random.default_rng(0)
    probability = rng.random(100)
    page = evalreport.evaluate(rng.random(100) < probability, probability=probability, sections="calibration").html()
    assert "off by" not in words_of(page, "calibration") and "chance alone" in words_of(page, "calibration")


def test_weighted_shares_are_not_called_shares_of_rows(page_of):
    assert not re.search(
        r"%\s+of (the |those |that class's )?rows", re.sub(r"(?s)<details.*?</details>", "", page_of("defaults"))
    )
    assert "% of the weighted rows" in page_of("defaults")


def test_invalid_answers_count_as_wrong_on_the_page(words_of):
    truth, said = ["no"] * 50 + ["yes"] * 50, ["no"] * 46 + ["hm"] * 10 + ["yes"] * 44
    page = evalreport.evaluate(truth, predicted=said, sections=["summary", "confusion"]).html(static=True)
    assert "flags 44% of the rows and catches 88%" in words_of(page, "summary")
    assert "labels 90 of 100 rows rightly (90%). For 10 rows its answer is no class." in words_of(page, "confusion")


@pytest.mark.parametrize("dataset", [{"name": "make_classification", "params": {"n_features": 4}}, "iris"])
def test_no_finding_or_sentence_depends_on_the_other_sections(dataset, words_of):
    config = {"dataset": dataset, "models": ["naive_bayes", "decision_tree"], "split": {"folds": 2}}
    whole = evalreport.run(config)
    page = whole.html(static=True)
    for section in (
        section for section in whole.results.sections if f'id="{section}"' in page and section != "reproduce"
    ):
        alone = evalreport.run(config | {"sections": [section]})
        assert (alone.results.findings, alone.results.checks) == (whole.results.findings, whole.results.checks)
        assert words_of(alone.html(static=True), section) == words_of(page, section), section
