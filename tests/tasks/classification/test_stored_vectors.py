from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy.special import expit, softmax
from sklearn.metrics import log_loss

import evalreport
from evalreport.columns.kinds.inference import Columns
from evalreport.sources.opening import Source
from evalreport.sources.python import read_columns
from evalreport.sources.table import Pairing, Request
from evalreport.tasks.classification import TASK
from evalreport.validation import load_config

RANDOM = np.random.default_rng(3)
CODES = np.arange(90) % 3
LOGITS = RANDOM.normal(size=(90, 3)) + 2 * np.eye(3)[CODES]
P = softmax(LOGITS, axis=1)
PETS = np.array(["cat", "dog", "fox"])


def vectors(y, values):
    return pd.DataFrame({"y": y, "v": list(values)})


@settings(max_examples=25, derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))
@given(arrays(float, (6, 3), elements=st.floats(-800, 800)))
def test_logits_go_through_the_softmax_or_the_sigmoid(load, logits):
    def score(y, model):
        data = {"y": y, **{f"l_{at}": logits[:, at] for at in range(max(y) + 1)}, "z": logits[:, 0]}
        output = load(pd.DataFrame(data).assign(v=logits[:, : max(y) + 1].tolist()), model={"logits": model}).stored[
            "m"
        ]
        assert output.is_probability
        return output.score

    for model in ("v", "l_*"):
        np.testing.assert_allclose(score([0, 1, 2] * 2, model), softmax(logits, axis=1), atol=1e-12)
        np.testing.assert_allclose(score([0, 1] * 3, model), softmax(logits[:, :2], axis=1)[:, 1], atol=1e-12)
    np.testing.assert_allclose(score([0, 1] * 3, "z"), expit(logits[:, 0]), atol=1e-12)
    np.testing.assert_allclose(score([0, 1] * 3, {"0": "z"}), expit(-logits[:, 0]), atol=1e-12)


def test_an_infinite_logit_is_a_certainty(load):
    assert load("y,z\n0,-inf\n1,inf\n", model={"logits": "z"}).stored["m"].score.tolist() == [0, 1]


@pytest.mark.parametrize(
    ("y", "order", "model", "dataset"),
    [
        (CODES, [0, 1, 2], {}, {}),
        (PETS[CODES], [2, 0, 1], {"classes": ["fox", "cat", "dog"]}, {}),
        (PETS[CODES], [2, 0, 1], {"classes": ["fox", "cat", "dog"]}, {"classes": ["dog", "fox", "cat"]}),
        (PETS[CODES], [2, 0, 1], {}, {"classes": ["fox", "cat", "dog"]}),
    ],
)
def test_unnamed_elements_follow_the_classes(y, order, model, dataset):
    config = {"dataset": {"target": "y"} | dataset, "model": {"probability": "v"} | model, "metrics": "log_loss"}
    results = evalreport.run(config, vectors(y, P[:, order])).results
    assert results.metrics[0].value == pytest.approx(log_loss(CODES, P))


@pytest.mark.parametrize(("y", "positive", "score"), [(["yes", "no"], None, 0.75), ([True, False], False, 0.25)])
def test_a_conventional_pair_has_its_negative_class_first(load, y, positive, score):
    dataset = load(vectors(y, [[0.25, 0.75]] * 2), model={"probability": "v"}, positive=positive)
    assert dataset.stored["m"].score.tolist() == [score] * 2


def test_an_element_may_be_of_a_class_without_rows(load):
    numbered = load(vectors([0, 2], P[:2]), model={"probability": "v"})
    named = load(vectors(["cat", "fox"], [dict(zip(PETS, row, strict=True)) for row in P[:2]]), model={"score": "v"})
    assert (numbered.task.classes, named.task.classes) == (["0", "1", "2"], list(PETS))
    assert numbered.stored["m"].score.tolist() == named.stored["m"].score.tolist() == P[:2].tolist()


def test_the_likeliest_label_settles_the_other_of_two(load):
    top = [[{"label": "LABEL_0", "score": 0.75}], [{"label": "LABEL_1", "score": 0.875}]]
    assert load(vectors([0, 1], top), model={"probability": "v"}).stored["m"].score.tolist() == [0.25, 0.875]
    dataset = load(vectors(["b", "a"], top), model={"probability": "v", "classes": ["b", "a"]}, positive="b")
    assert dataset.stored["m"].score.tolist() == [0.75, 0.125]


def test_a_vector_of_one_is_the_positive_class(load):
    assert load("y,p\n0,[0.25]\n1,[0.75]\n").stored["m"].score.tolist() == [0.25, 0.75]


@pytest.mark.parametrize(
    ("data", "model", "says"),
    [
        (vectors(PETS[CODES], P), {"probability": "v"}, ["which class", "classes"]),
        (vectors(CODES + 1, P), {"probability": "v"}, ["which class"]),
        (vectors(CODES, P), {"probability": "v", "classes": [0, 1]}, ["3 numbers", "2 classes"]),
        (vectors(CODES, P), {"probability": "v", "classes": list(PETS)}, ['"cat"', '"0"']),
        (vectors(CODES, P / 2), {"probability": "v"}, ["row 1", "0.5, not 1"]),
        (vectors(CODES, LOGITS), {"probability": "v"}, ["not a probability", "logits"]),
        (vectors(CODES, -np.sort(-P)), {"probability": "v"}, ["highest number to its lowest"]),
        (vectors(CODES, [*P[:-1], None]), {"logits": "v"}, ["row 90", "no prediction"]),
        (vectors(PETS, [[{"label": it, "p": 0.5}] for it in PETS]), {"probability": "v"}, ["row 2", 'class "cat"']),
        (vectors(CODES % 2, P[:, 0]), {"probability": "v", "classes": [0, 1]}, ["classes", "vectors"]),
        ("y,l_0,l_1,l_2\n0,1,0,0\n1,0,1,0\n", {"logits": "l_*"}, ['"l_2"', "dataset.classes"]),
        ('y,v\n0,"[1, 0]"\n1,"[0, x]"\n', {"logits": "v"}, ['d.csv:3: column "v"']),
    ],
)
def test_faults(refusal, data, model, says):
    message = refusal(data, model=model)
    assert all(words in message for words in says), message


def test_only_test_rows_need_a_vector(load):
    content = 'y,p,part\n1,,train\n0,"[0.8, 0.2]",test\n1,"[0.4, 0.6]",test\n'
    dataset = load(content, config={"split": {"column": "part"}})
    assert dataset.stored["m"].score[dataset.is_test].tolist() == [0.2, 0.6]


def test_each_model_of_a_long_table_reads_its_own_rows():
    keys = {"predicted": "said", "probability": "v"}
    config = load_config({"dataset": {"target": "y"}, "models": {"a": keys, "b": keys}})
    data = vectors([0, 1, 0, 1], [[0.9, 0.1], [0.2, 0.8], [0.4, 0.6], [0.7, 0.3]]).assign(said=[0, 1, 1, 0])
    source = Source(config, read_columns(list(data.items()), Request(config.dataset)), "d", list(data))
    pairing = Pairing(np.array([0, 1, 0, 1]), {"a": np.array([0, 1]), "b": np.array([2, 3])})
    table = replace(source.table, kept=np.array([0, 1]), pairing=pairing)
    stored = TASK.read(source, Columns(table, config.dataset), None).stored
    found = {name: (output.predicted.tolist(), output.score.tolist()) for name, output in stored.items()}
    assert found == {"a": ([0, 1], [0.1, 0.8]), "b": ([1, 0], [0.6, 0.3])}


@pytest.mark.parametrize(
    "keys",
    [
        {"logits": LOGITS},
        {"logits": pd.Series(list(LOGITS)), "classes": PETS},
        {"models": {"model": {"logits": LOGITS[:, ::-1], "classes": list(PETS[::-1])}}},
        {"probability": [[{"label": name, "score": it} for name, it in zip(PETS, row, strict=True)] for row in P]},
        {"probability": [dict(zip(PETS, row, strict=True)) for row in P]},
    ],
)
def test_evaluate_takes_logits_and_vectors(keys):
    results = evalreport.evaluate(PETS[CODES], metrics="log_loss", **keys).results
    assert results.metrics[0].value == pytest.approx(log_loss(CODES, P))
    assert ("probabilities" if "probability" in keys else "logits") in results.models["model"].description
