"""Single columns of numbers: a probability, a score, a logit, or the confidence in a predicted label."""

import numpy as np

from evalreport.core.rows import Floats, Mask
from evalreport.core.spelling import fold, quoted, words
from evalreport.scaffold.survey import Doubt, Stored
from evalreport.tasks.classification.proposal.evidence import FEW_COLUMNS, Evidence, FoundModel
from evalreport.tasks.classification.proposal.labels import LabelColumn, kinship
from evalreport.tasks.classification.proposal.repeats import repeated_model
from evalreport.tasks.classification.proposal.vocabulary import (
    ANSWER_WORDS,
    PROBABILITY_WORDS,
    SCORE_WORDS,
    SURE_WORDS,
    VERSION_WORDS,
    has_word,
    names_logits,
    spoken_words,
)
from evalreport.tasks.classification.target.association import is_cut, rank_test
from evalreport.tasks.classification.target.confidence import CONFIDENCE_WORDS, is_confidence, may_hold_labels
from evalreport.tasks.classification.target.names import named_class
from evalreport.tasks.classification.target.numbers import are_shares, softmax

_FEW_FEATURES = 3


def is_named_as_answer(evidence: Evidence, name: str) -> bool:
    """Whether a column is called something like `y_pred`, `old_score` or `p_churn`, and not `credit_score`."""
    spoken, info = spoken_words(name), evidence.survey.described.get(name)
    subject = VERSION_WORDS.union(*map(words, [evidence.target, *evidence.classes.names]))
    rest = spoken - (PROBABILITY_WORDS - VERSION_WORDS)
    is_score = set() < rest < spoken and rest <= subject and info is not None and info.kind == "number"
    is_sure = bool(spoken & SURE_WORDS) or words(name)[-1:] == ["prob"]  # as a first word, it may be "problem"
    return is_score or is_sure or names_logits(name) or {"decision", "function"} <= spoken


def find_single_columns(evidence: Evidence, labels: list[LabelColumn]) -> None:
    """Add the models of two classes that stand in one column of numbers. With more, note each confidence."""
    coded = {label.name for label in labels}
    numbers = {name: it for name, it in evidence.numbers().items() if name not in coded}
    shares = {name: it for name, it in numbers.items() if are_shares(it) and (it % 1).any()}
    # A probability comes before the confidence or the logit that repeats it.
    for name in sorted(numbers, key=lambda name: (name not in shares, name in shares and shares[name].min() >= 0.5)):
        values = numbers[name]
        if not (name in evidence.usable or (name in shares and is_named_as_answer(evidence, name))):
            continue
        if doubt := repeated_model(evidence, name, values):
            evidence.add(doubt)
        elif name not in shares and has_word(name, CONFIDENCE_WORDS) and any(it.is_named for it in labels):
            reason = "may be the confidence in the predicted label, which is read only as a share from 0 to 1"
            evidence.add(Doubt(name, [name], None, reason=reason))
        elif names_logits(name) and values.max() <= 0 and any(it.is_named for it in labels):
            reason = "may be the logarithm of the confidence in the predicted label. Its exponential can be confidence"
            evidence.add(Doubt(name, [name], None, reason=reason))
        elif len(evidence.classes) > 2:
            if name in shares and has_word(name, ANSWER_WORDS) and any(label.is_named for label in labels):
                reason = "may be the confidence in the predicted label. Of more than two classes, that leaves the"
                evidence.add(Doubt(name, [name], None, reason=f"{reason} others' probabilities unknown"))
        elif name in shares and not (names_logits(name) and values.min() < 0):
            _judge_share(evidence, name, shares, [label for label in labels if label.name not in evidence.taken])
        elif np.ptp(values) and not np.isin(values, [values.min(), values.max()]).all():
            _judge_score(evidence, name, values)


def _judge_share(evidence: Evidence, name: str, shares: dict[str, Floats], labels: list[LabelColumn]) -> None:
    values, is_second = shares[name], evidence.truth == 1
    is_narrow = len(evidence.usable) <= FEW_COLUMNS
    is_named = has_word(name, ANSWER_WORDS) or "pred" in fold(name) or evidence.classes.find(name) is not None
    labels = sorted((it for it in labels if it.is_named or it.kappa > 0.4), key=lambda it: _rank(evidence, it, name))
    whose = named_class(name, evidence.classes, evidence.target)
    if whose is None and labels and _judge_beside(evidence, name, values, labels, is_named):
        return
    skill = rank_test(values, is_second)
    doubt = Doubt(name, [name], {"probability": name}, "it is the probability of the positive class")
    has_skill = abs(skill.z) > 3 and abs(skill.auc - 0.5) >= 0.2
    is_calibrated = abs(skill.z) > 3 and _is_calibrated(values, is_second if skill.z > 0 else ~is_second)
    if is_named:
        is_plain = is_named_as_answer(evidence, name) or spoken_words(name) <= ANSWER_WORDS or whose is not None
        is_vague = (has_word(name, CONFIDENCE_WORDS) or words(name) == ["hat"]) and whose is None
        if has_skill or is_calibrated or ((is_plain or is_narrow) and not is_vague):
            evidence.add(lone_model(evidence, name, "probability", values, whose))
        else:
            evidence.add(doubt)
        return
    known = evidence.taken | {label.name for label in labels}
    is_alone = has_skill and all(it in shares or it in known or _numbers_folds(it) for it in evidence.usable)
    if (is_calibrated and is_narrow and len(values) >= 100) or (is_alone and _all_rank_alike(evidence, shares)):
        evidence.add(model := lone_model(evidence, name, "probability", values, whose))
        if isinstance(model, FoundModel):
            model.remarks.append("It behaves like a probability. If it is a feature, remove this model.")
    elif is_calibrated or (has_skill and abs(skill.auc - 0.5) >= 0.3 and _stands_out(evidence, name, shares)):
        evidence.add(doubt)


def _numbers_folds(name: str) -> bool:
    return has_word(name, {"fold", "kfold", "resample", "split"})


def _rank(evidence: Evidence, label: LabelColumn, name: str) -> tuple[bool, int, float]:
    shared, nearness = kinship(evidence, label.name, name)
    return not label.is_named, -shared, -nearness


def _is_calibrated(values: Floats, is_member: Mask) -> bool:
    """Whether a class's share rises with some numbers one for one, and is their mean."""
    slope = np.polyfit(values, is_member, 1)[0]
    allowed = 0.2 * min(is_member.mean(), 1 - is_member.mean()) + np.std(values - is_member) / np.sqrt(len(values))
    return bool(abs(slope - 1) < 0.25 and abs(values.mean() - is_member.mean()) < allowed)


def _all_rank_alike(evidence: Evidence, shares: dict[str, Floats]) -> bool:
    """Whether every column of shares ranks the same class first, and well, as several models would."""
    tests = [rank_test(values, evidence.truth == 1) for values in list(shares.values())[:20]]
    return any(all(side * it.z > 3 and side * (it.auc - 0.5) >= 0.2 for it in tests) for side in (1, -1))


def _stands_out(evidence: Evidence, name: str, shares: dict[str, Floats]) -> bool:
    """Whether a column spans most of 0 to 1 in a table whose features were not all scaled so."""
    return bool(np.ptp(shares[name]) > 0.7 and 2 * len(shares) <= len(evidence.usable))


def _judge_beside(evidence: Evidence, name: str, values: Floats, labels: list[LabelColumn], is_named: bool) -> bool:
    """Add a column that belongs to some labels: as the probability that they cut, or as the confidence in them."""
    is_high = values.min() >= 0.5
    for label in labels:
        for whose in (at for at in (0, 1) if is_cut(values, label.codes == at) and label.is_named):
            below = label.codes != whose
            is_sure = min(below.sum(), (~below).sum()) >= 8 and len(np.unique(values)) >= 10
            if is_named and (not is_high or is_sure or (evidence.truth[below] == whose).mean() > 0.5):
                evidence.add(lone_model(evidence, name, "probability", values, whose, label))
                return True
            if not is_named:
                return False
    label, positive = labels[0], evidence.assumed_class(values)
    is_sure = is_confidence(values, evidence.truth == positive, label.codes == positive)
    is_narrow = len(evidence.usable) <= FEW_COLUMNS
    if label.is_named and is_named:
        is_accepted = is_sure or is_high or has_word(name, CONFIDENCE_WORDS)
    else:  # either may be a feature, unless the one foretells when the other is right
        foretells_hits = is_sure and rank_test(values, label.codes == evidence.truth).z > 3
        is_accepted = foretells_hits or (is_sure and is_narrow and (is_named or label.is_named))
    if not is_accepted:
        return False
    second = np.where(label.codes == 1, values, 1 - values)
    keys: Stored = {"predicted": label.name, "confidence": name}
    remarks = [f"{quoted(name)} is read as the probability of the predicted label, whichever class that is."]
    remarks += ["If it is always the positive class's, write probability in place of confidence."] * (not is_sure)
    remarks += ["If these columns are features, remove this model."] * (not (is_named or label.is_named))
    shared = [word for word in words(label.name) if word in words(name) and word not in ANSWER_WORDS]
    scores = np.stack([1 - second, second])
    evidence.add(
        FoundModel("_".join(shared) or "model", keys, [label.name, name], remarks, scores=scores, is_lone=True)
    )
    return True


def lone_model(
    evidence: Evidence, name: str, key: str, values: Floats, whose: int | None, label: LabelColumn | None = None
) -> FoundModel | Doubt:
    """The model in one column of numbers. `whose` is the class that its name or its labels show it to stand for."""
    classes, assumed = evidence.classes.names, evidence.assumed_class(values)
    is_bare = "*" not in name and (whose is None or (label is not None and whose == assumed))
    whose = assumed if whose is None else whose
    keys: Stored = {"predicted": label.name} if label else {}
    keys[key] = name if is_bare else {classes[whose]: name}
    if is_bare and not label and key != "logits" and _lacks_its_labels(evidence, name, values, whose):
        reason = "may be the confidence in a predicted label, but no column holds those labels as the target does"
        return Doubt(name, [name], {key: {classes[whose]: name}}, "it is that class's after all", reason)
    remarks = []
    if is_bare and rank_test(values, evidence.truth == whose).z < -3:
        other = f"{key}: {{{quoted(classes[1 - whose])}: {quoted(name)}}}"
        remarks.append(f"It ranks the rows backwards. Either the model does, or it is the other class's: {other}")
    elif is_bare and not label and key == "probability" and values.min() >= 0.5:
        remarks.append("It is never below 0.5. If it is the confidence in a predicted label, add those labels.")
    if not is_bare and label:
        remarks.append(f"Its labels show that it stands for {quoted(classes[whose])}.")
    scores = np.stack([(key == "probability") - values, values])[:: 1 if whose else -1]
    columns, positive = [name, *([label.name] if label else [])], whose if is_bare else None
    return FoundModel(name, keys, columns, remarks, scores=scores, is_lone=True, positive=positive)


def _lacks_its_labels(evidence: Evidence, name: str, values: Floats, whose: int) -> bool:
    """Whether a column is a confidence by a run's test, or never below 0.5 beside labels that could not be read."""
    if not (values.min() >= 0.5 and are_shares(values)):
        return False
    others = [other for other in evidence.survey.described if other != name and may_hold_labels(other)]
    is_beside_labels = any(other not in evidence.taken and other not in evidence.numbers() for other in others)
    return is_beside_labels or is_confidence(values, evidence.truth == whose, None, others)


def _judge_score(evidence: Evidence, name: str, values: Floats) -> None:
    is_sure = is_named_as_answer(evidence, name)
    if not (is_sure or (set() < spoken_words(name) <= SCORE_WORDS and spoken_words(name) != {"y"})):
        if evidence.usable == [name]:
            _judge_only_column(evidence, name, values)
        return
    free = (it for it in evidence.usable if it != name and it not in evidence.taken)
    others = [it for it in free if not is_named_as_answer(evidence, it)]
    key = "logits" if names_logits(name) else "score"
    if key == "logits" or len(others) <= _FEW_FEATURES:
        if 50 <= values.min() <= values.max() <= 100 and any(has_word(it, SURE_WORDS) for it in evidence.usable):
            return  # it may be a confidence in per cent, and stays a doubt
        evidence.add(lone_model(evidence, name, key, values, named_class(name, evidence.classes, evidence.target)))
    elif not is_sure and abs(rank_test(values, evidence.truth == 1).auc - 0.5) >= 0.25:
        evidence.add(Doubt(name, [name], {key: name}, "higher means the positive class"))


def _judge_only_column(evidence: Evidence, name: str, values: Floats) -> None:
    """Few people train on one column, so one that tells the classes apart may well be a model's, whatever its name."""
    skill = rank_test(values, evidence.truth == evidence.assumed_class(values))
    if skill.z < 3 or skill.auc < 0.7:
        return
    shares = softmax(np.stack([np.zeros_like(values), values]))[1]
    if values.min() < 0 and _is_calibrated(shares, evidence.truth == evidence.assumed_class(values)):
        evidence.add(model := lone_model(evidence, name, "logits", values, None))
        if isinstance(model, FoundModel):
            model.remarks.append("It behaves like a logit. If it is a feature, remove this model and add one to train.")
    else:
        evidence.add(Doubt(name, [], {"score": name}, "it is a model's score and not a feature"))
