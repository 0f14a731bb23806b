"""The words by which a column's name hints at a classifier's answers. What it holds decides how they are read."""

from collections.abc import Iterable

from evalreport.core.spelling import words
from evalreport.scaffold.survey import PREDICTION_WORDS
from evalreport.tasks.classification.target.confidence import CONFIDENCE_WORDS
from evalreport.tasks.classification.target.names import LOGIT_NOUNS, PROBABILITY_NOUNS

SURE_WORDS = (PREDICTION_WORDS - {"hat", "model", "scored"}) | (PROBABILITY_NOUNS - {"p", "pr", "prob"}) | LOGIT_NOUNS
SURE_WORDS |= {"propensity"}
PROBABILITY_WORDS = PREDICTION_WORDS | PROBABILITY_NOUNS | {"score", "scores", "risk", "propensity"}
SCORE_WORDS = PREDICTION_WORDS | LOGIT_NOUNS | {"y", "raw", "score", "scores", "decision", "function", "margin"}
ANSWER_WORDS = (PROBABILITY_WORDS | SCORE_WORDS | CONFIDENCE_WORDS) - {"y", "raw", "function"}
LABEL_WORDS = {"label", "labels", "class", "response", "answer", "output", "decision"}
VERSION_WORDS = {"old", "new", "current", "previous", "model", "baseline", "champion", "challenger"}


def has_word(name: str, among: Iterable[str]) -> bool:
    """Whether a name holds one of some words."""
    return not set(words(name)).isdisjoint(among)


def spoken_words(name: str) -> set[str]:
    """The words of a name, without its numbers."""
    return {word for word in words(name) if not word.isdigit()}


def names_logits(name: str) -> bool:
    """Whether a name says logits, log-odds or log-probabilities, which the softmax all turns into probabilities."""
    joined = "".join(words(name))
    return has_word(name, LOGIT_NOUNS) or "logodds" in joined or "logprob" in joined
