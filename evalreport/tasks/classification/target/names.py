"""Classes as they stand in the names of columns, and in the labels that tools make up."""

import re

from evalreport.core.labels import Labels
from evalreport.core.spelling import words

PROBABILITY_NOUNS = {"p", "pr", "prob", "probs", "proba", "probas", "probability", "probabilities"}
LOGIT_NOUNS = {"logit", "logits"}
_BESIDE_A_CLASS = PROBABILITY_NOUNS | LOGIT_NOUNS | {"pred", "score", "scored", "confidence", "class", "of", "for", "y"}
_NEGATIONS = {"not", "non", "no", "vs", "or"}
_LABEL_PREFIX = re.compile("^_*label_+(?=.)", re.IGNORECASE)  # LABEL_1 in Transformers, __label__spam in fastText


def named_class(column: str, classes: Labels, target: str) -> int | None:
    """The class that a column such as `p_good`, `P (Churn=0)` or `churn_0_PREDICTION` is named after."""
    if (exact := classes.find(column)) is not None:
        return exact
    equation = re.fullmatch(r"(.*)=\s*([^=)\]]+)[)\]]?", column, re.DOTALL)
    # `P (Churn=0)` is named after a class, and `p (seed=0)` is not.
    subjects = {*words(target), "y", "class", "label", "target"}
    is_of_target = equation and (re.match(r"Pr? ?[(\[]", column) or subjects & set(words(equation[1])[-1:]))
    if equation and is_of_target and (stated := classes.find(equation[2])) is not None:
        return stated
    spoken, subject, found = _phrase(column), _phrase(target), {}
    for at, name in enumerate(classes.names):
        phrase = _phrase(name)
        rest = set(spoken.replace(phrase, " ", 1).split())
        # `model_0` and `no_show` are not named after the classes 0 and no.
        is_clear = rest <= _BESIDE_A_CLASS or (len(name) > 2 and not rest & _NEGATIONS)
        if subject.strip() and (qualified := subject + phrase[1:]) in spoken:
            is_clear |= set(spoken.replace(qualified, " ", 1).split()) <= _BESIDE_A_CLASS | {"prediction"}
        if phrase.strip() and phrase in spoken and is_clear:
            found[at] = phrase
    longest = [at for at, phrase in found.items() if all(other in phrase for other in found.values())]
    return longest[0] if len(longest) == 1 else None


def _phrase(name: str) -> str:
    return f" {' '.join(words(name))} "


def has_prefix(labels: list[str]) -> bool:
    """Whether all of some labels are written as `LABEL_0` is."""
    return all(map(_LABEL_PREFIX.match, labels))


def without_prefix(labels: list[str], classes: Labels) -> list[str]:
    """Labels such as `LABEL_0` without their prefix, if all have one and none is a class as it stands."""
    if has_prefix(labels) and not any(map(_LABEL_PREFIX.match, classes.names)):
        return [_LABEL_PREFIX.sub("", label) for label in labels]
    return labels
