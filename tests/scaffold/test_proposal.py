import csv

import numpy as np
import pandas as pd
import pytest
import yaml
from hypothesis import HealthCheck, example, given, settings
from hypothesis import strategies as st

from evalreport.core.errors import InputError
from evalreport.core.spelling import fold, tidy
from evalreport.dataset.assembly import load_dataset
from evalreport.scaffold.command import propose_config
from evalreport.validation import load_config

RANDOM = np.random.default_rng(0)
P = RANDOM.random(300).round(4)
Y = np.where(RANDOM.random(300) < P, "left", "stayed")
SAID = np.where(P > 0.5, "left", "stayed")


@pytest.fixture
def propose(tmp_path):
    """The text proposed for some columns, its values, and the dataset that it loads."""

    def propose(columns, target="y"):
        pd.DataFrame(columns).to_csv(tmp_path / "my data.csv", index=False, quoting=csv.QUOTE_ALL)
        (folder := tmp_path / "configs").mkdir(exist_ok=True)
        text = propose_config(tmp_path / "my data.csv", target, folder)
        (folder / "c.yaml").write_text(text, encoding="utf-8")
        return text, yaml.safe_load(text), load_dataset(load_config(folder / "c.yaml"))

    return propose


def test_a_table_to_train_on(propose):
    columns = {
        "customer_id": np.arange(300) // 2 + 500,
        "row": np.arange(300),
        "opened": np.datetime64("2024-01-01") + np.arange(300),
        "credit_score": RANDOM.integers(300, 850, 300),
        "income": [*RANDOM.integers(1000, 2000, 299), "refused"],
        "seen": ["03/04/2024", "05/06/2024"] * 150,
        "y": ["NA", *np.where(P > 0.8, "left", "stayed")[1:]],
    }
    text, values, dataset = propose(columns)
    expected = {"positive": "left", "missing": ["NA", "refused"], "group": "customer_id", "exclude": ["seen"]}
    assert values["dataset"] == {"path": "../my data.csv", "target": "y"} | expected
    assert list(values["models"].values()) == ["logistic_regression", "random_forest"]
    assert dataset.features == ["opened", "credit_score", "income"]
    assert "# time: opened" in text and "dataset.day_first" in text


@pytest.mark.parametrize(
    ("columns", "models"),
    [
        ({"left": P, "stayed": 1 - P, "pred": SAID}, [{"predicted": "pred", "probability": "*"}]),
        ({".pred_left": P, ".pred_stayed": 1 - P}, [{"probability": ".pred_*"}]),
        ({"prob_stayed": 1 - P}, [{"probability": {"stayed": "prob_stayed"}}]),
        ({"old": P, "new": P.round(1)}, [{"probability": "old"}, {"probability": "new"}]),
        ({"logit": 10 * P - 5}, [{"logits": "logit"}]),
        ({"margin": 10 * P - 5}, [{"score": "margin"}]),
        ({"vendor": SAID}, [{"predicted": "vendor"}]),
        ({"prediction": SAID, "confidence": P}, [{"predicted": "prediction", "probability": "confidence"}]),
        ({"prediction": SAID, "p": np.maximum(P, 1 - P)}, [{"predicted": "prediction", "confidence": "p"}]),
    ],
)
def test_stored_predictions_are_spotted(propose, columns, models):
    _, values, dataset = propose({"y": Y} | columns)
    assert list(values["models"].values()) == models
    assert dataset.frame is None


@pytest.mark.parametrize(("score", "positive"), [(P, "left"), (1 - P, "stayed")])
def test_the_positive_class_follows_a_bare_score(propose, score, positive):
    assert propose({"y": Y, "score": score})[1]["dataset"]["positive"] == positive


def test_features_that_resemble_something_else(propose):
    _, values, dataset = propose({"y": Y, "last_year": SAID, "x": P * 9, "children": [0, 1, 2] * 99 + ["3+"] * 3})
    assert dataset.features == ["last_year", "x", "children"]
    assert values["dataset"]["categorical"] == ["children"]


def test_a_split_column_and_spellings_of_one_class(propose):
    _, values, dataset = propose({"y": ["LEFT", *Y[1:]], "x": P * 9, "set": ["train", "train", "test"] * 100})
    assert (values["split"], dataset.task.classes) == ({"column": "set"}, ["left", "stayed"])


def test_without_a_target_the_likeliest_are_listed(propose):
    with pytest.raises(InputError) as caught:
        propose({"plan": ["a", "b", "c"] * 100, "predicted": SAID, "outcome": Y, "x": P}, None)
    assert [line.split('"')[1] for line in str(caught.value).splitlines()[1:]] == ["outcome", "plan", "predicted"]


@pytest.mark.parametrize(("target", "says"), [("yy", "no column"), ("x", "continuous"), ("y", "no column to learn")])
def test_no_config_is_proposed_that_cannot_run(propose, target, says):
    with pytest.raises(InputError, match=says):
        propose({"y": Y, "x": np.arange(300)}, target)


AWKWARD = st.sampled_from(
    ["null", "~", "no", "010", "1e3", "a: b", "#x", "[x]", "*", "&a", "x\nseed: 5", "\x1b[1m", "\x85x"]
)
NAMES = (AWKWARD | st.text(min_size=1, max_size=6).map("<{}>".format)).filter(lambda name: fold(name) != "null")


@settings(max_examples=40, derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))
@given(NAMES.filter(lambda name: fold(name) != "x"), NAMES)
@example("~", "<\xad>")
def test_users_text_stays_text(propose, target, label):
    text, values, dataset = propose({"x": P[:30] * 9, target: [label, "other", "other"] * 10}, target)
    assert (values["dataset"]["target"], values["dataset"]["positive"]) == (tidy(target), tidy(label))
    assert dataset.task.classes[dataset.sample.positive] == tidy(label)
    assert "seed" not in values and text.replace("\n", "").isprintable()


def test_a_few_subjects_are_the_group(propose):
    columns = {"y": Y, "x": P * 9, "subject": np.arange(300) // 30, "visit_id": np.arange(300) % 150}
    assert propose(columns)[1]["dataset"]["group"] == "subject"


def test_numbered_probabilities_are_one_model(propose):
    _, values, dataset = propose({"y": Y, "predict": SAID, "p0": P, "p1": 1 - P}, "y")
    assert values["models"] == {"p": {"predicted": "predict", "probability": {"left": "p0", "stayed": "p1"}}}
    assert dataset.frame is None


@pytest.mark.parametrize(
    ("columns", "line"),
    [
        ({"proba_0": 1 - P, "proba_1": P}, "# proba: {probability: {left: proba_0, stayed: proba_1}}"),
        ({"p_churn": 100 * P}, "# p_churn: {score: p_churn}"),
        ({"old_score": 300 + 500 * P}, "# old_score: {score: old_score}"),
    ],
)
def test_doubtful_predictions_are_not_trained_on(propose, columns, line):
    features = {name: RANDOM.normal(size=300) for name in ("credit_score", "risk", "model_year", "p2", "ProbSolv")}
    text, values, dataset = propose({"churn": Y} | features | columns, "churn")
    assert (values["dataset"]["exclude"], dataset.features) == (list(columns), list(features))
    assert line in text


def test_shares_of_a_whole_are_features(propose):
    other = RANDOM.random(300).round(4)
    assert propose({"y": Y, "sand": other, "clay": 1 - other})[2].features == ["sand", "clay"]


def test_a_slip_in_the_target_is_left_out_and_named(propose):
    text, _, dataset = propose({"y": ["stayde", *Y[1:]], "x": P * 9})
    assert dataset.task.classes == ["left", "stayed"] and '"stayde" looks like a slip for "stayed"' in text


def test_the_column_named_as_the_file_is_the_likeliest_target(tmp_path):
    columns = {"x": P, "Sex": SAID, "Attrition": Y, "years": np.arange(300) % 18}
    pd.DataFrame(columns).to_csv(path := tmp_path / "hr_attrition.csv", index=False)
    with pytest.raises(InputError) as caught:
        propose_config(path, None, tmp_path)
    assert [line.split('"')[1] for line in str(caught.value).splitlines()[1:]] == ["Attrition", "Sex", "years"]
