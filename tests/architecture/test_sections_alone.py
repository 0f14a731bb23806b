import re
from functools import cache

import numpy as np
import pytest

from evalreport import pipeline
from evalreport.protocols.analysis import sections
from evalreport.report.page import draw_page
from evalreport.results.tracking import Change, History
from evalreport.validation import load_config
from evalreport.workers import Workers

RNG = np.random.default_rng(0)
X = RNG.normal(size=240)
TRUTH = (X + RNG.normal(size=240) > 0.5).astype(int)
DATA = {"x": X, "town": RNG.choice(["north", "south"], 240), "p": 1 / (1 + np.exp(-X)), "y": TRUTH}
SHARED = {"split": {"folds": 2}, "examples": 3, "gates": [{"metric": "accuracy", "min": 0.5}]}
CASES = {
    "two classes": {
        "dataset": {"target": "y"},
        "models": {"bayes": "naive_bayes", "stored": {"probability": "p"}},
        "threshold": {"costs": {"false_positive": 1, "false_negative": 3}},
        "slices": ["town"],
    },
    "three classes": {"dataset": "iris", "model": "naive_bayes", "slices": ["sepal width (cm)"]},
}


@cache
def drawn(case, *shown):
    config = load_config(CASES[case] | SHARED | {"sections": list(shown)})
    dataset = pipeline.load(config, DATA if case == "two classes" else None)
    results = pipeline.evaluate(config, dataset, Workers(1)).results
    pipeline.finish(config, results)
    change = Change(model="bayes", metric="accuracy", previous=0.5, difference=0.1, low=0.0, high=0.2, verdict="noise")
    results.history = History(runs=1, changes=[change])
    results.provenance.config = ""  # it lists the sections
    page = re.sub(r"(clip|gradient_)\d+", "", draw_page(results, static=True))
    return dict(re.findall(r'<section id="(\w+)"(.*?)</section>', page, re.DOTALL))


@pytest.mark.parametrize("section", sections())
@pytest.mark.parametrize("case", CASES)
def test_a_section_reads_the_same_alone_as_on_the_full_page(case, section):
    assert drawn(case, section).get(section) == drawn(case, *sections()).get(section)


def test_every_section_is_drawn_in_that_test():
    assert list(drawn("two classes", *sections())) == list(sections())
