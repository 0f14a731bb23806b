"""Small random test sets with ties, weights and absent classes."""

import numpy as np
from hypothesis import strategies as st

from evalreport.stats.measure import estimate
from evalreport.tallies.sample import ClassOutput, ClassSample
from evalreport.tallies.scored import ClassScored
from evalreport.tasks.classification.metrics.catalogue import CATALOGUE


def scored(truth, score=None, predicted=None, *, n_classes=2, is_probability=True, **sample):
    arrays = {key: np.asarray(value) if isinstance(value, list) else value for key, value in sample.items()}
    arrays.setdefault("positive", 1 if n_classes == 2 else None)
    output = ClassOutput(
        None if predicted is None else np.asarray(predicted),
        None if score is None else np.asarray(score, dtype=float),
        is_probability and score is not None,
    )
    return ClassScored(ClassSample(np.asarray(truth), n_classes, **arrays), output)


def measure(name, case):
    return estimate(CATALOGUE.find(name), case)


def random_case(rng, rows, n_classes, *, weighted=False, ties=False, present=None, truth=None, **sample):
    if truth is None:
        present = present or n_classes
        truth = rng.permutation(np.concatenate([np.arange(present), rng.integers(0, present, rows - present)]))
    evidence = rng.normal(size=(rows, n_classes)) + 1.2 * (truth[:, None] == np.arange(n_classes))
    odds = np.exp(evidence.round() if ties else evidence)
    probability = odds / odds.sum(axis=1, keepdims=True)
    if weighted:
        sample["weight"] = rng.lognormal(size=rows)
    score = probability[:, 1] if n_classes == 2 else probability
    return scored(truth, score, probability.argmax(axis=1), n_classes=n_classes, **sample)


@st.composite
def cases(draw, classes=(2, 6), absent=False, rows=(8, 80)):
    n_classes = draw(st.integers(*classes))
    return random_case(
        np.random.default_rng(draw(st.integers(0, 2**32))),
        draw(st.integers(*rows)),
        n_classes,
        weighted=draw(st.booleans()),
        ties=draw(st.booleans()),
        present=draw(st.integers(2, n_classes)) if absent else None,
    )
