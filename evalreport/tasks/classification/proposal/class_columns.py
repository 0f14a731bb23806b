"""Sets of columns that give each class a number."""

import re
from collections.abc import Iterator

import numpy as np

from evalreport.core.labels import Labels
from evalreport.core.rows import Floats
from evalreport.core.spelling import natural_order, words
from evalreport.scaffold.survey import Doubt, Stored
from evalreport.sources.table import starred
from evalreport.tasks.classification.proposal.evidence import BY_ORDER, Candidate, Evidence, are_probabilities, key_for
from evalreport.tasks.classification.proposal.vocabulary import ANSWER_WORDS, has_word, names_logits
from evalreport.tasks.classification.target.classes import conventional_pair
from evalreport.tasks.classification.target.names import named_class
from evalreport.tasks.classification.target.numbers import are_shares

_BITS = [["0", "false"], ["1", "true"]]


def find_class_columns(evidence: Evidence) -> None:
    """Add the sets that are named after the classes, and then those that are only numbered."""
    numbers = evidence.numbers()
    for pattern, names in _patterns(list(numbers), evidence.classes):
        if evidence.taken.isdisjoint(names):
            _judge_pattern(evidence, pattern, names, numbers)
    for stem, names in _families(evidence.numbers()):
        if evidence.taken.isdisjoint(names):
            _judge_family(evidence, stem, names, np.array([numbers[name] for name in names]))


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
    if key == "score" and not (is_named and _are_one_model(evidence, scores)):
        # Many features are numbered, so only classes with names of their own make a set of columns stand out.
        if conventional_pair(classes.names) or all(label.isdigit() for label in classes.names):
            is_alone = set(evidence.usable) <= set(names)
            if is_alone and _are_one_model(evidence, scores) and evidence.tell_classes(scores):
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
    evidence.add(Candidate(name, keys, [*names, *others], remarks, scores=scores, absent=absent))


def _are_one_model(evidence: Evidence, scores: Floats) -> bool:
    """Of two classes, `pred_0` and `pred_1` may as well be two models. Those would rise with the same class."""
    if len(scores) > 2:
        return True
    is_second = evidence.truth == 1
    if is_second.all() or not is_second.any():
        return False
    rises = scores[:, is_second].mean(axis=1) - scores[:, ~is_second].mean(axis=1)
    return bool(rises[0] <= 0 <= rises[1])


def _absent_columns(evidence: Evidence, pattern: str, names: list[str], numbers: dict[str, Floats]) -> list[str]:
    """The further columns of a set, which belong to classes without rows."""
    order = list(evidence.survey.described)
    places = sorted(map(order.index, names))
    are_numbers = all(label.isdigit() for label in evidence.classes.names)

    def fits(name: str) -> bool:
        label = starred(pattern, name) if name in numbers and name not in evidence.taken else None
        if label is None or name in names or (are_numbers and not label.isdigit()):
            return False
        return not any(map(evidence.classes.alike, words(label))) or len(words(label)) == 1

    fitting = list(filter(fits, order))
    if not are_shares(np.array([numbers[name] for name in names])):
        is_named = has_word(pattern, ANSWER_WORDS) and not (are_numbers and len(names) == 2)
        return fitting if is_named or names_logits(pattern) else []
    fitting = [name for name in fitting if are_shares(numbers[name])]
    nearest = sorted(fitting, key=lambda name: max(places[0] - order.index(name), order.index(name) - places[-1]))
    for chosen in [fitting, *([name] for name in nearest[:5]), *(nearest[:count] for count in range(2, 6))]:
        if are_probabilities(np.array([numbers[name] for name in [*names, *chosen]])):
            return chosen
    return []


def _families(numbers: dict[str, Floats]) -> list[tuple[str, list[str]]]:
    """Columns such as `proba_0` to `proba_3`, which start alike, with how they start."""
    families: dict[str, list[str]] = {}
    for name in numbers:
        spoken = words(name)
        stems = ["_".join(spoken[: at + 1]) for at, word in enumerate(spoken) if word in ANSWER_WORDS][:1]
        stems += ["_".join(spoken[:-1])] if spoken and spoken[-1].isdigit() else []
        for stem in dict.fromkeys(stems):
            families.setdefault(stem, []).append(name)
    return [(stem, names) for stem, names in families.items() if len(names) > 1]


def _judge_family(evidence: Evidence, stem: str, names: list[str], scores: Floats) -> None:
    classes, is_named = evidence.classes, has_word(stem, ANSWER_WORDS) or names_logits(stem)
    key, remarks = key_for(stem, scores)
    if key == "score" or not (is_named or ((scores % 1).any() and evidence.follow_classes(scores))):
        return
    if key == "logits" and len(classes) == 2 and not any(_are_one_model(evidence, it) for it in (scores, -scores)):
        return
    places = [named_class(name, classes, evidence.target) for name in names]
    is_by_name = len(names) == len(classes) and set(places) == set(range(len(classes)))
    order = [places.index(at) for at in range(len(names))] if is_by_name else _numbered_order(names)
    names, scores, name = [names[at] for at in order], scores[order], stem or "model"
    model: Stored = {key: dict(zip(classes.names, names, strict=False))}
    if is_by_name or evidence.follow_classes(scores):
        evidence.add(Candidate(name, model, names, remarks + [BY_ORDER] * (not is_by_name), scores=scores))
    else:
        evidence.add(Doubt(name, names, model, "each class has its own column"))


def _numbered_order(names: list[str]) -> list[int]:
    are_numbered = all(name[-1].isdigit() for name in names)
    return [names.index(name) for name in (natural_order(names) if are_numbered else names)]
