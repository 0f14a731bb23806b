"""What `init` proposes for the predictions that other tools save."""

import json

import numpy as np
import pytest
import yaml
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from scipy.special import expit, softmax

from benchmarks.verdicts.exports import DOUBTED, RIGHT, outcome
from benchmarks.verdicts.layouts import LAYOUTS, Answers, write
from evalreport import InputError
from evalreport.dataset.assembly import load_dataset
from evalreport.scaffold.command import propose_config
from evalreport.validation import load_config

RANDOM = np.random.default_rng(5)
ROWS = 240
Z = RANDOM.normal(0, 3, ROWS).round(5)
P = expit(Z).round(6)
Y = (RANDOM.random(ROWS) < P).astype(int)
SAID, SURE = (P > 0.5).astype(int), np.maximum(P, 1 - P)
OTHER = expit(Z + RANDOM.normal(size=ROWS)).round(6)
CODES = np.arange(ROWS) % 3
LOGITS = RANDOM.normal(size=(ROWS, 3)) + 2 * np.eye(3)[CODES]
SHARES = softmax(LOGITS, axis=1)
PETS = np.array(["cat", "dog", "fox"])
FEATURES = {name: RANDOM.normal(size=ROWS).round(2) for name in ("age", "height", "load", "speed", "wear")}


@pytest.fixture
def propose(tmp_path):
    """The text proposed for some columns, and its stored models. It must load, and train on nothing but features."""

    def propose(columns, suffix="csv", loads=True):
        write(columns, path := tmp_path / f"d.{suffix}")
        config = yaml.safe_load(text := propose_config(path, "y", tmp_path))
        if loads:
            (tmp_path / "c.yaml").write_text(text, encoding="utf-8")
            assert set(load_dataset(load_config(tmp_path / "c.yaml")).features) <= set(FEATURES)
        models = config.get("models") or {"model": config["model"]}
        return text, [model for model in models.values() if isinstance(model, dict)]

    return propose


def each(pattern, values, labels=PETS):
    return {pattern.format(label): column for label, column in zip(labels, values.T, strict=True)}


@pytest.mark.parametrize("name", LAYOUTS)
def test_init_and_a_run_give_scikit_learns_numbers(name, tmp_path):
    for classes in (2, 3)[: LAYOUTS[name].most_classes - 1]:
        answers = Answers.draw(np.random.default_rng([classes, *name.encode()]), classes, 200)
        expected = DOUBTED if name == "Transformers, zero-shot" else RIGHT
        assert outcome(LAYOUTS[name], answers, {}, tmp_path) == expected


@pytest.mark.parametrize(
    ("columns", "models"),
    [
        ({"p_0": np.full(ROWS, 0.25), "p_1": np.full(ROWS, 0.75)}, [{"probability": "p_*"}]),
        ({"logit_0": np.zeros(ROWS), "logit_1": Z}, [{"logits": "logit_*"}]),
        ({"logit_0": np.zeros(ROWS), "logit_1": np.ones(ROWS)}, [{"logits": "logit_*"}]),
        ({"p_0.0": 1 - P, "p_1.0": P}, [{"probability": "p_*"}]),
        ({"prob_0": 1 - SAID, "prob_1": SAID}, [{"probability": "prob_*"}]),
        ({"prob": P + 1e-5 + (P.max() == P) * (1 - P)}, [{"probability": "prob"}]),
        ({"probability": P, "logit": Z, "decile": (P * 10).astype(int)}, [{"probability": "probability"}]),
        ({"prob_pos": P, "prob_neg": 1 - P}, [{"probability": {"0": "prob_neg", "1": "prob_pos"}}]),
        ({"against": 1 - P, "pro": P}, [{"probability": {"0": "against", "1": "pro"}}]),
        ({"$R-y": SAID, "$RC-y": SURE}, [{"predicted": "$R-y", "confidence": "$RC-y"}]),
        ({"pred": SAID, "confidence": (100 * SURE).round()}, [{"predicted": "pred"}]),
        ({"oof_lgb": P, "oof_xgb": OTHER}, [{"probability": "oof_lgb"}, {"probability": "oof_xgb"}]),
        ({"pred": SAID, "score": 1 - P}, [{"predicted": "pred", "probability": {"0": "score"}}]),
        ({"pred": (P > 0.8) * 1, "score": P}, [{"predicted": "pred", "probability": "score"}]),
        ({"pred": SAID, "p": P, "confidence": SURE, "hit": SAID == Y}, [{"predicted": "pred", "probability": "p"}]),
        ({"pred": (P > 0.5) * 1, "p": 0.5 + P / 2}, [{"predicted": "pred", "probability": "p"}]),
        (
            {"a_conf": SURE, "b_conf": np.maximum(OTHER, 1 - OTHER), "a_pred": SAID, "b_pred": (OTHER > 0.5) * 1},
            [{"predicted": "a_pred", "confidence": "a_conf"}, {"predicted": "b_pred", "confidence": "b_conf"}],
        ),
    ],
)
@pytest.mark.parametrize("features", [{}, FEATURES], ids=["alone", "among features"])
def test_two_classes(propose, columns, models, features):
    assert propose(features | {"y": Y} | columns)[1] == models


def test_numbered_columns_that_rise_together_are_two_models(propose):
    assert len(propose({"y": Y, "oof_0": P, "oof_1": OTHER})[1]) == 2


@pytest.mark.parametrize(
    ("columns", "model"),
    [
        (each("{}", SHARES), {"probability": "*"}),
        (each("p_{}", SHARES) | {"p_value": P}, {"probability": "p_*"}),
        (each("logit_{}", LOGITS), {"logits": "logit_*"}),
        ({"v": [json.dumps(dict(zip(PETS, row, strict=True))) for row in SHARES]}, {"probability": "v"}),
    ],
)
def test_a_class_may_have_numbers_and_no_rows(propose, columns, model):
    text, models = propose({"y": PETS[CODES % 2 * 2]} | columns)
    assert (models, yaml.safe_load(text)["dataset"]["classes"]) == ([model], list(PETS))


def test_of_more_classes_a_confidence_is_left_out_with_the_reason(propose):
    columns = {"y": PETS[CODES], "label": PETS[SHARES.argmax(axis=1)], "score": SHARES.max(axis=1)}
    text, models = propose(FEATURES | columns)
    assert models == [{"predicted": "label"}] and '"score" may be the confidence' in text


def test_labels_show_the_order_of_a_vector(propose):
    columns = {"y": PETS[CODES], "prediction": PETS[SHARES.argmax(axis=1)], "v": list(map(str, SHARES[:, [2, 0, 1]]))}
    assert propose(columns)[1] == [{"predicted": "prediction", "probability": "v", "classes": ["fox", "cat", "dog"]}]


@pytest.mark.parametrize(
    ("columns", "says"),
    [
        ({"y": Y, "score": SURE}, "may be the confidence"),
        ({"y": PETS[Y], "label": [f"LABEL_{it}" for it in SAID], "score": SURE}, "may be the confidence"),
        ({"y": Y, "oof": np.where(CODES, P, np.nan)}, '"oof" may hold predictions'),
        ({"y": PETS[CODES], "Scored Probabilities": P}, "may hold predictions"),
        ({"y": PETS[CODES], "v": list(map(str, SHARES[:, [2, 0, 1]]))}, "classes: [fox, cat, dog]"),
        ({"y": CODES, "probs": list(map(str, -np.sort(-SHARES)))}, "in order of size"),
        ({"y": PETS[CODES]} | each("{}", np.where(P[:, None] > 0.9, np.nan, SHARES)), "rows without a prediction"),
        ({"y": Y, "lgbm": P**4}, "# lgbm: {probability: lgbm}"),
    ],
)
def test_what_is_unsure_is_neither_scored_nor_trained_on(propose, columns, says):
    text, models = propose(FEATURES | columns)
    assert says in text and not models


def test_a_lone_confidence_is_an_error_that_says_so(propose):
    with pytest.raises(InputError, match="may be the confidence"):
        propose({"y": Y, "score": SURE})


def test_a_row_for_each_class_is_no_long_table_of_models(propose):
    columns = {"y": np.tile(Y, 2), "id": np.tile(np.arange(ROWS), 2), "class": np.repeat([0, 1], ROWS)}
    with pytest.raises(InputError, match='Pivot "prob"'):
        propose(columns | {"prob": np.r_[1 - P, P]})


def test_one_class_of_a_pair_can_be_scored_but_not_trained_on(propose):
    assert propose({"y": np.ones(ROWS, int), "p_0": 1 - P, "p_1": P})[1] == [{"probability": "p_*"}]
    with pytest.raises(InputError, match="needs two classes"):
        propose(FEATURES | {"y": np.ones(ROWS, int)})


def test_both_readings_of_a_reversed_column_are_given(propose):
    text, models = propose({"y": Y, "prob": 1 - P})
    assert models == [{"probability": "prob"}] and 'probability: {"0": "prob"}' in text


def test_training_rows_need_no_prediction(propose):
    part = np.where(CODES, "test", "train")
    assert propose({"y": Y, "part": part, "oof": np.where(CODES, P, np.nan)})[1] == [{"probability": "oof"}]


POOL = FEATURES | {f"same{at}": np.ones(ROWS) for at in range(9)}
POOL |= {"id": np.arange(ROWS), "oof": P, "pred": SAID, "conf": SURE, "logit": Z, "seen": ["03/04/2024"] * ROWS}
POOL |= {"tags": ["[1, 2, 3]"] * ROWS, "old_score": 300 + 500 * OTHER}


@settings(max_examples=30, derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))
@given(st.permutations(list(POOL)), st.integers(0, len(POOL)))
def test_a_column_is_trained_on_or_named(propose, tmp_path, names, count):
    names = list(dict.fromkeys([*names[:count], "oof"]))
    text, _ = propose({"y": Y} | {name: POOL[name] for name in names})
    features = load_dataset(load_config(tmp_path / "c.yaml")).features
    assert [
        name for name in names if name not in features and f'"{name}"' not in text and f": {name}" not in text
    ] == []


@pytest.mark.parametrize("models", [[2, 4], ["forest", "linear"], [0.01, 0.1]])
def test_a_long_table_is_one_model_for_each_value(propose, models):
    columns = {"y": np.tile(Y, 2), "prob": np.r_[P, OTHER], "row": np.tile(np.arange(ROWS), 2)}
    columns |= {"Resample": np.tile(CODES, 2), "setting": np.repeat(models, ROWS)}
    text, found = propose(columns, loads=False)
    assert found == [{"probability": "prob", "by": "setting"}]
    assert yaml.safe_load(text)["dataset"] == {"path": "d.csv", "target": "y", "id": "row"}


def test_repeated_rows_whose_truth_changes_are_no_long_table(propose):
    columns = {"y": Y, "prob": P, "patient": np.arange(ROWS) // 2, "visit": np.arange(ROWS) % 2}
    assert propose(columns)[1] == [{"probability": "prob"}]


@pytest.mark.parametrize(
    "columns",
    [
        {"phat": P, "xb": Z},
        {"PRE_1": P, "PGR_1": SAID},
        {".fitted": Z, ".resid": 2 * (Y - P), ".hat": RANDOM.random(ROWS) / 100},
    ],
    ids=["Stata", "SPSS", "broom"],
)
def test_what_follows_from_a_prediction_is_not_trained_on(propose, columns):
    text, models = propose({"y": Y, **FEATURES, **columns})
    assert all(name in text for name in columns) and {"probability": ".hat"} not in models


def test_the_only_column_is_a_logit_if_it_behaves_like_one(propose):
    assert propose({"y": Y, "RawFormulaVal": Z})[1] == [{"logits": "RawFormulaVal"}]
    assert "score: age" in propose({"y": Y, "age": 40 + 3 * Z})[0]


def test_the_logarithm_of_a_confidence_is_no_logit(propose, refusal):
    columns = {"y": Y, "answer": SAID, "logprob": np.log(SURE)}
    assert propose(columns)[1] == [{"predicted": "answer"}]
    assert "confidence" in refusal(columns, model={"predicted": "answer", "logits": "logprob"})


def test_a_setting_in_a_name_is_no_class(load):
    assert load({"y": Y, "p (seed=0)": P}, model={"probability": "p (seed=0)"}).stored["m"].score.tolist() == P.tolist()
