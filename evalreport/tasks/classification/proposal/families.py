"""Sets of columns that give each class a number, although no pattern names them after the classes."""

from collections.abc import Iterator

import numpy as np

from evalreport.core.rows import Floats
from evalreport.core.spelling import natural_order, words
from evalreport.scaffold.survey import Doubt, Stored
from evalreport.tasks.classification.proposal.evidence import (
    BY_ORDER,
    FEW_COLUMNS,
    Evidence,
    FoundModel,
    are_probabilities,
    key_for,
)
from evalreport.tasks.classification.proposal.vocabulary import ANSWER_WORDS, has_word, names_logits
from evalreport.tasks.classification.target.names import named_class
from evalreport.tasks.classification.target.numbers import are_shares

_FIRST_ROWS = 100  # by which neighbours are judged worth adding up whole


def find_families(evidence: Evidence) -> None:
    """Add the columns that start alike or stand side by side, and that hold a model's numbers."""
    numbers = evidence.numbers()
    for stem, names in [*_by_stem(numbers), *_side_by_side(numbers, len(evidence.classes))]:
        if evidence.taken.isdisjoint(names):
            _judge(evidence, stem, names, np.array([numbers[name] for name in names]))


def _by_stem(numbers: dict[str, Floats]) -> list[tuple[str, list[str]]]:
    """Columns such as `proba_0` to `proba_3`, with how they start."""
    families: dict[str, list[str]] = {}
    for name in numbers:
        spoken = words(name)
        stems = ["_".join(spoken[: at + 1]) for at, word in enumerate(spoken) if word in ANSWER_WORDS][:1]
        stems += ["_".join(spoken[:-1])] if spoken and spoken[-1].isdigit() else []
        for stem in dict.fromkeys(stems):
            families.setdefault(stem, []).append(name)
    return [(stem, names) for stem, names in families.items() if len(names) > 1]


def _side_by_side(numbers: dict[str, Floats], count: int) -> Iterator[tuple[str, list[str]]]:
    """Runs of so many columns that add up to 1, with the words that they share."""
    shares = [name for name, values in numbers.items() if are_shares(values[:_FIRST_ROWS])]
    for names in (shares[at : at + count] for at in range(len(shares) - count + 1)):
        if are_probabilities(np.array([numbers[name][:_FIRST_ROWS] for name in names])):
            yield "_".join(word for word in words(names[0]) if all(word in words(it) for it in names)), names


def _judge(evidence: Evidence, stem: str, names: list[str], scores: Floats) -> None:
    classes, is_named = evidence.classes, has_word(stem, ANSWER_WORDS) or names_logits(stem)
    key, remarks = key_for(stem, scores)
    if key == "score" or not (is_named or (scores % 1).any()):
        return
    if key == "logits" and len(classes) == 2 and not any(map(evidence.are_one_model, (scores, -scores))):
        return
    places = [named_class(name, classes, evidence.target) for name in names]
    is_by_name = len(names) == len(classes) and set(places) == set(range(len(classes)))
    favoured = evidence.favoured_classes(scores)
    order = list(range(len(names)))
    if is_by_name:
        order = [places.index(at) for at in order]
    elif all(name[-1].isdigit() for name in names):
        order, remarks = [names.index(name) for name in natural_order(names)], [BY_ORDER]
    elif sorted(favoured) == order:
        order = [favoured.index(at) for at in order]
        remarks = ["Each column was matched to the class in whose rows it is highest, which is a guess."]
    names, scores, name = [names[at] for at in order], scores[order], stem or "model"
    model: Stored = {key: dict(zip(classes.names, names, strict=False))}
    is_plain = evidence.follow_classes(scores) if remarks == [BY_ORDER] else evidence.tell_classes(scores)
    is_narrow = len(evidence.usable) - len(names) <= FEW_COLUMNS
    if is_by_name or (is_plain and (is_named or (is_narrow and (not stem or evidence.tell_classes(scores))))):
        evidence.add(FoundModel(name, model, names, remarks, scores=scores))
    elif is_named or evidence.tell_classes(scores):
        evidence.add(Doubt(name, names, model, "each class has its own column"))
