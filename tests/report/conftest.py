"""Runs of many shapes, each evaluated and drawn once."""

import html
import re
from functools import cache
from pathlib import Path

import msgspec
import numpy as np
import pytest

from evalreport import pipeline
from evalreport.protocols.analysis import sections
from evalreport.report import Renderer
from evalreport.results.tracking import Change, History, TrendPoint
from evalreport.tracking.gates.verdict import apply_gates
from evalreport.validation import load_config
from evalreport.workers import Workers

CONFIGS = Path(__file__).parents[2] / "configs"
HOSTILE = ["</script><script>alert(1)</script>", "constructor", "{{7*7}}", "a.b[0]", "v\x0bt\u2028x", "L" * 200, "=1+1"]


def evaluate(config, data=None):
    config = load_config(config)
    results = pipeline.evaluate(config, pipeline.check(config, data), Workers(1)).results
    apply_gates(config, results)
    return results


def probabilities(random, truth, classes, skill):
    odds = np.exp(random.normal(size=(len(truth), classes)) + skill * np.eye(classes)[truth])
    return odds / odds.sum(axis=1, keepdims=True)


def loans(rows=600):
    random = np.random.default_rng(0)
    truth = (np.arange(rows) % 4 == 0).astype(int)
    strong, fair = (probabilities(random, truth, 2, skill)[:, 1] for skill in (2.0, 0.8))
    return {
        "status": np.array(["good", "bad"])[truth],
        "strong": strong,
        "twin": (strong + random.normal(scale=0.01, size=rows)).clip(0, 1),
        "fair": fair,
        "points": 900 * strong - 100,
        "verdict": np.where(fair > 0.5, "bad", "good"),
        "never": ["good"] * rows,
        "job": random.choice(["clerk", "farmer", "nurse"], rows),
        "town": [f"town {row % 50}" for row in range(rows)],
        "weight": random.gamma(2, size=rows),
    }


def stored(models, dataset=None, **config):
    dataset = {"target": "status", "positive": "bad"} | (dataset or {})
    return evaluate({"dataset": dataset, "models": models, **config}, loans())


def columns(*names):
    return {name: {"probability": name} for name in names}


def many_classes(classes):
    random = np.random.default_rng(0)
    truth, names = np.arange(3 * classes) % classes, [f"kind {number}" for number in range(classes)]
    data = dict(zip((f"p_{name}" for name in names), probabilities(random, truth, classes, 4).T, strict=True))
    return evaluate({"dataset": {"target": "y"}, "model": {"probability": "p_*"}}, data | {"y": np.array(names)[truth]})


def districts():
    """Long class names, large counts, and a class of one row that is ranked last."""
    random = np.random.default_rng(0)
    names = ["Lone", "South_and_West_of_the_University", "BloomingtonHeightsNorth", *(f"Ward_{n}" for n in range(9))]
    truth = np.r_[0, np.arange(2200) % 11 + 1]
    chances = probabilities(random, truth, len(names), 3)
    chances[0] = np.eye(len(names))[1]
    data = {f"p_{name}": column for name, column in zip(names, chances.T, strict=True)}
    data |= {"y": np.array(names)[truth], "customer": [f"c{row}" for row in range(len(truth))]}
    return evaluate({"dataset": {"target": "y"}, "model": {"probability": "p_*"}, "slices": ["customer"]}, data)


def hostile():
    random = np.random.default_rng(0)
    truth = np.arange(210) % len(HOSTILE)
    data = {name: random.normal(size=210) + 2 * (truth == place) for place, name in enumerate(HOSTILE[:4])}
    data |= {"__proto__": random.choice(HOSTILE, 210), "y": np.array(HOSTILE)[truth]}
    models = {HOSTILE[0]: "naive_bayes", "constructor": "decision_tree"}
    return evaluate({"title": HOSTILE[0], "dataset": {"target": "y"}, "models": models, "slices": ["__proto__"]}, data)


def lopsided():
    """One class is never predicted, and another has no rows."""
    data = {"y": list("aaabbbcc"), "guess": list("aabbbbab")}
    return evaluate({"dataset": {"target": "y", "classes": list("abcd")}, "model": {"predicted": "guess"}}, data)


def one_sided():
    data = {"y": ["no"] * 5, "p": [0.1, 0.2, 0.3, 0.4, 0.6]}
    return evaluate({"dataset": {"target": "y", "classes": ["no", "yes"]}, "model": {"probability": "p"}}, data)


def tiny():
    data = {"x": np.random.default_rng(0).normal(size=12), "y": ["no"] * 8 + ["yes"] * 4}
    config = {"dataset": {"target": "y"}, "model": "ridge", "split": {"folds": 3}, "sections": list(sections())}
    return evaluate(config, data)


def millions():
    """Each row has its own cost, and there is a budget."""
    random = np.random.default_rng(0)
    truth = np.arange(600) % 4 == 0
    data = {name: 1 / (1 + np.exp(1 - skill * truth - random.normal(size=600))) for name, skill in (("a", 2), ("b", 1))}
    data |= {"y": truth.astype(int), "worth": random.lognormal(16, 0.8, 600), "job": random.choice(["x", "z"], 600)}
    threshold = {"top": 120, "costs": {"false_positive": 1_500_000, "false_negative": "worth"}}
    config = {"dataset": {"target": "y"}, "models": columns("a", "b"), "threshold": threshold, "slices": ["job"]}
    return evaluate(config, data)


def regressed():
    results = stored(columns("fair"), gates=[{"metric": "roc_auc", "min": 0.9}])
    trend = [
        TrendPoint(
            created=f"2026-03-0{day}T03:00:00+00:00",
            values={"fair": (value, value - 0.02, value + 0.02)},
            passed=value > 0.9,
            data_changed=day > 1,
            config_changed=day == 2,
        )
        for day, value in enumerate([0.91, 0.92, 0.72], 1)
    ]
    drop = Change(
        model="fair", metric="roc_auc", previous=0.92, difference=-0.2, low=-0.23, high=-0.17, verdict="worse"
    )
    return msgspec.structs.replace(results, history=History(runs=2, trend=trend, changes=[drop], notes=["A note."]))


RUNS = {
    "iris": lambda: evaluate(CONFIGS / "iris.yaml"),
    "digits": lambda: evaluate({"dataset": "digits", "model": "naive_bayes", "split": {"test_size": 0.2, "folds": 2}}),
    "rivals": lambda: stored(
        columns("fair", "strong"),
        metrics=["roc_auc", "average_precision", "accuracy", "precision", "recall", "f1", "log_loss"],
        threshold={"costs": {"false_positive": 1, "false_negative": 5}},
        slices=["job"],
    ),
    "millions": millions,
    "priced_labels": lambda: stored(
        {"model": {"predicted": "verdict"}}, threshold={"costs": {"false_positive": 0.002, "false_negative": 0.01}}
    ),
    "defaults": lambda: stored(columns("fair", "strong"), dataset={"weight": "weight"}, slices=["job"]),
    "twins": lambda: stored(columns("strong", "twin"), sections=["summary", "comparison"]),
    "mixed": lambda: stored(
        {"x" * 200: {"score": "points"}, "rules": {"predicted": "verdict"}, "mute": {"predicted": "never"}}
        | columns("strong", "twin", "fair")
        | {"gradient_boosting_with_target_encoding": {"probability": "fair"}},
        dataset={"weight": "weight"},
        metrics=["roc_auc", "recall", "precision", "f1", "log_loss", "lift_at_10", "calibration_slope"],
        slices=["town"],
        examples={"count": 3, "columns": ["job"]},
    ),
    "score": lambda: stored({"model": {"score": "points"}}),
    "labels": lambda: stored({"model": {"predicted": "verdict"}}),
    "hundred": lambda: many_classes(100),
    "districts": districts,
    "hostile": hostile,
    "lopsided": lopsided,
    "one_sided": one_sided,
    "tiny": tiny,
    "regressed": regressed,
}


@pytest.fixture(params=RUNS)
def run(request):
    """The name of each run in turn."""
    return request.param


@pytest.fixture(scope="session")
def hostile_names():
    return HOSTILE


@pytest.fixture(scope="session")
def results_of():
    made = RUNS | {"thousand": lambda: many_classes(1000), "branded": lambda: evaluate(CONFIGS / "branded.yaml")}
    return cache(lambda name: made[name]())


@pytest.fixture(scope="session")
def renderer():
    with Renderer() as renderer:
        yield renderer


@pytest.fixture(scope="session")
def page_of(results_of, renderer):
    return cache(lambda name: renderer.page(results_of(name)))


@pytest.fixture(scope="session")
def words_of():
    """The text of a page, or of one of its sections, without charts and scripts."""

    def words(page, section=None):
        start, end = (f'<section id="{section}"', "</section>") if section else ("<body", "<footer")
        part = page[page.index(start) :].partition(end)[0]
        part = re.sub(r"<(script|svg)\b.*?</\1>|</?(b|strong|span|code|wbr)\b[^>]*>", "", part, flags=re.S)
        return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", part)).split())

    return words
