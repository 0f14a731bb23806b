"""Sets of columns that are named after the classes by one pattern, such as `p_*`."""

import re
from collections.abc import Iterator

import numpy as np

from evalreport.core.labels import Labels
from evalreport.core.rows import Floats
from evalreport.core.spelling import words
from evalreport.scaffold.survey import Doubt, Stored
from evalreport.sources.table import starred
from evalreport.tasks.classification.proposal.evidence import Evidence, FoundModel, are_probabilities, key_for
from evalreport.tasks.classification.proposal.vocabulary import ANSWER_WORDS, has_word, names_logits
from evalreport.tasks.classification.target.classes import conventional_pair
from evalreport.tasks.classification.target.numbers import SUM_TOLERANCE, are_shares

_BITS = [["0", "false"], ["1", "true"]]


def find_class_columns(evidence: Evidence) -> None:
    """Add each set that holds a model's numbers."""
    numbers = evidence.numbers()
    for pattern, names in _patterns(list(numbers), evidence.classes):
        if evidence.taken.isdisjoint(names):
            _judge_pattern(evidence, pattern, names, numbers)
    _doubt_sets_with_gaps(evidence)


def _spellings(label: str, classes: Labels) -> list[str]:
    """The ways in which a column's name may hold a class, in lower case."""
    others = [f"{label}.0", label.removesuffix(".0"), *(it for bit in _BITS if label.lower() in bit for it in bit)]
    return list(dict.fromkeys(it.lower() for it in [label, *others] if classes.find(it) == classes.find(label)))


def _patterns(names: list[str], classes: Labels) -> Iterator[tuple[str, list[str]]]:
    """Patterns such as `p_*` that give each class a column, with those columns."""
    by_lower = {name.lower(): name for name in names if "*" not in name and len(name.lower()) == len(name)}
    spellings = [_spellings(label, classes) for label in classes.names]
    first = re.compile(rf"(?<!\d)(?:{'|'.join(map(re.escape, sorted(spellings[0], key=len, reverse=True)))})(?!\d)")
    for lower, name in by_lower.items():
        for match in first.finditer(lower):
            before, after = lower[: match.start()], lower[match.end() :]
            found = [[by_lower[it] for one in each if (it := before + one + after) in by_lower] for each in spellings]
            if all(len(each) == 1 for each in found):
                yield f"{name[: match.start()]}*{name[match.end() :]}", [each[0] for each in found]


def _judge_pattern(evidence: Evidence, pattern: str, names: list[str], numbers: dict[str, Floats]) -> None:
    classes, scores = evidence.classes, np.array([numbers[name] for name in names])
    is_named = has_word(pattern, ANSWER_WORDS)
    if not is_named and np.isin(scores, (0, 1)).all() and np.ptp(scores, axis=1).any():  # a one-hot code
        if (scores.argmax(axis=0) == evidence.truth).all():
            evidence.add(Doubt(pattern, names, None, reason="repeats the target"))
        return
    others = [] if are_probabilities(scores) else _absent_columns(evidence, pattern, names, numbers)
    key, remarks = key_for(pattern, np.array([numbers[name] for name in [*names, *others]]))
    name = "_".join(words(pattern)) or "model"
    if key == "score" and not (is_named and evidence.are_one_model(scores)):
        # Many features are numbered, so only classes with names of their own make a set of columns stand out.
        if conventional_pair(classes.names) or all(label.isdigit() for label in classes.names):
            is_alone = set(evidence.usable) <= set(names)
            if is_alone and evidence.are_one_model(scores) and evidence.tell_classes(scores):
                evidence.add(Doubt(name, [], {key: pattern}, "these are a model's scores and not features"))
            return
        if not evidence.tell_classes(scores):
            return
        if pattern != "*" and len(evidence.usable) > len(names) + 3:
            evidence.add(Doubt(name, names, {key: pattern}, "each class has its own column"))
            return
        remarks.append("If they are features, remove this model and add one to train.")
    absent = [starred(pattern, other) or "" for other in others]
    keys: Stored = {key: pattern}
    if key == "logits" and any(starred(pattern, it) for it in evidence.survey.described if it not in names + others):
        keys = {key: dict(zip([*classes.names, *absent], [*names, *others], strict=True))}
    evidence.add(FoundModel(name, keys, [*names, *others], remarks, scores=scores, absent=absent))


def _absent_columns(evidence: Evidence, pattern: str, names: list[str], numbers: dict[str, Floats]) -> list[str]:
    """The further columns of a set, which belong to classes without rows."""
    are_numbers = all(label.isdigit() for label in evidence.classes.names)
    is_named = names_logits(pattern) or (has_word(pattern, ANSWER_WORDS) and not (are_numbers and len(names) == 2))
    scores = np.array([numbers[name] for name in names])
    may_add_up = are_shares(scores) and scores.sum(axis=0).max() <= 1 + SUM_TOLERANCE
    if not (is_named or may_add_up):
        return []
    order = {name: at for at, name in enumerate(numbers)}

    def fits(name: str) -> bool:
        label = None if name in evidence.taken else starred(pattern, name)
        if label is None or name in names or (are_numbers and not label.isdigit()):
            return False
        return not any(map(evidence.classes.alike, words(label))) or len(words(label)) == 1

    fitting = list(filter(fits, order))
    if not may_add_up:
        return [] if are_shares(scores) and not names_logits(pattern) else fitting
    fitting = [name for name in fitting if are_shares(numbers[name])]
    nearest = sorted(fitting, key=lambda name: min(abs(order[name] - order[other]) for other in names))
    for chosen in [fitting, *([name] for name in nearest[:5]), *(nearest[:count] for count in range(2, 6))]:
        if are_probabilities(np.array([numbers[name] for name in [*names, *chosen]])):
            return chosen
    return []


def _doubt_sets_with_gaps(evidence: Evidence) -> None:
    numbers = evidence.numbers(with_gaps=True)
    for pattern, names in _patterns(list(numbers), evidence.classes):
        scores = np.array([numbers[name] for name in names])
        filled = scores[:, ~np.isnan(scores).any(axis=0)]
        if 0 < filled.size < scores.size and (filled % 1).any() and are_probabilities(filled):
            evidence.add(Doubt(pattern, names, {"probability": pattern}, "the rows without a prediction are removed"))
