"""Columns of an unknown table that hold a classifier's answers."""

import numpy as np

from evalreport.core.labels import Labels
from evalreport.core.rows import Codes, Floats
from evalreport.core.spelling import fold, words
from evalreport.scaffold.survey import PREDICTION_WORDS, Doubt, Stored, Survey
from evalreport.tasks.classification.target.classes import conventional_pair, encode
from evalreport.tasks.classification.target.stored import named_class

_PROBABILITY_WORDS = PREDICTION_WORDS | {"p", "pr", "prob", "proba", "probability", "score", "risk", "propensity"}
_SCORE_WORDS = PREDICTION_WORDS | {"y", "raw", "score", "scores", "logit", "logits", "decision", "function", "margin"}
_SURE_WORDS = (PREDICTION_WORDS - {"hat", "model"}) | {"proba", "probability", "logit", "propensity"}
_VERSION_WORDS = {"old", "new", "current", "previous", "model", "baseline", "champion", "challenger"}


def find_predictions(survey: Survey, classes: Labels, truth: Codes) -> tuple[dict[str, Stored], list[Doubt]]:
    """The models whose answers the table seems to hold, by name, and the other columns that look like answers."""
    numbers = survey.complete_numbers()
    shares = {name: values for name, values in numbers.items() if values.min() >= 0 and values.max() <= 1}
    shares = {name: values for name, values in shares.items() if (values % 1).any()}
    models: dict[str, Stored] = {}
    taken: set[str] = set()
    for pattern, names in _class_patterns(shares, classes).items():
        models["_".join(words(pattern)) or "model"] = {"probability": pattern}
        taken |= set(names)
    doubts = []
    for stem, names in _families({name: values for name, values in shares.items() if name not in taken}).items():
        model: Stored = {"probability": dict(zip(classes.names, names, strict=False))}
        if _follow_classes([shares[name] for name in names], classes, truth):
            models[stem] = model
        else:
            doubts.append(Doubt(stem, names, model, "each class has its own column"))
        taken |= set(names)
    suspects = [name for name in survey.typed if name not in taken and _is_named_as_answer(survey, name, classes)]
    for name, values in numbers.items() if len(classes) == 2 else ():
        spoken = set(words(name))
        is_score = name in suspects or (spoken <= _SCORE_WORDS and spoken != {"y"})
        if name in taken or (name in shares and spoken & {"confidence", "conf"}):
            continue
        if name in shares and _is_probability(name, values, truth, classes, len(survey.described)):
            named = named_class(name, classes)
            models[name] = {"probability": name if named is None else {classes.names[named]: name}}
        elif is_score and len(survey.described) <= 4 and len(np.unique(values)) > 2:
            models[name] = {"score": name}
    labels = [name for name in survey.typed if name not in shares and _is_predicted(survey, name, classes, truth)]
    features = [info for info in survey.described.values() if info.left_out is None]
    if not models and 2 * len(labels) < len(features):  # among many columns, they are just features on the same scale
        labels = [name for name in labels if set(words(name)) & PREDICTION_WORDS]
    for name in (name for name in suspects if name not in models and name not in labels):
        can_rank = len(classes) == 2 and name in numbers
        doubts.append(Doubt(name, [name], {"score": name} if can_rank else None, "higher means the positive class"))
    confidences = [name for name in shares if set(words(name)) & {"confidence", "conf"}]
    return _with_labels(models, labels, confidences if len(classes) == 2 else []), doubts


def _with_labels(models: dict[str, Stored], labels: list[str], confidences: list[str]) -> dict[str, Stored]:
    """A lone column of labels belongs with a lone model or confidence. Others are models of their own."""
    if len(labels) == 1 and len(models) == 1:
        return {name: {"predicted": labels[0]} | model for name, model in models.items()}
    if len(labels) == 1 and len(confidences) == 1:
        return models | {"model": {"predicted": labels[0], "confidence": confidences[0]}}
    return models | {name: {"predicted": name} for name in labels}


def _class_patterns(shares: dict[str, Floats], classes: Labels) -> dict[str, list[str]]:
    """Patterns such as `p_*` that give each class a column, and whose columns add up to 1."""
    by_fold, first = {fold(name): name for name in shares if "*" not in name}, fold(classes.names[0])
    patterns = {}
    for folded, name in by_fold.items():
        for at in {folded.find(first), folded.rfind(first)} - {-1}:
            before, after = folded[:at], folded[at + len(first) :]
            names = [by_fold.get(f"{before}{fold(label)}{after}", "") for label in classes.names]
            if all(names) and len(name) == len(folded) and _add_up(shares, names):
                patterns[f"{name[:at]}*{name[at + len(first) :]}"] = names
    return patterns


def _families(shares: dict[str, Floats]) -> dict[str, list[str]]:
    """Columns such as `proba_0` to `proba_3`, which start alike and add up to 1, by how they start."""
    families: dict[str, list[str]] = {}
    for name in shares:
        spoken = words(name)
        if ends := [at + 1 for at, word in enumerate(spoken) if word in _PROBABILITY_WORDS]:
            families.setdefault("_".join(spoken[: ends[0]]), []).append(name)
    return {stem: names for stem, names in families.items() if len(names) > 1 and _add_up(shares, names)}


def _add_up(shares: dict[str, Floats], names: list[str]) -> bool:
    return bool(np.allclose(sum(shares[name] for name in names), 1, 0, 0.02))


def _follow_classes(columns: list[Floats], classes: Labels, truth: Codes) -> bool:
    """Whether the columns are in the order of the classes: each is at its highest in the rows of its own."""
    rows = np.maximum(np.bincount(truth), 1)
    highest = [int((np.bincount(truth, values) / rows).argmax()) for values in columns]
    return highest == list(range(len(classes)))


def _is_named_as_answer(survey: Survey, name: str, classes: Labels) -> bool:
    """Whether a feature is called something like `y_pred`, `old_score` or `p_churn`, and not `credit_score`."""
    spoken = {word for word in words(name) if not word.isdigit()}
    subject = _VERSION_WORDS.union(*map(words, [survey.columns.options.target or "", *classes.names]))
    rest = spoken - (_PROBABILITY_WORDS - _VERSION_WORDS)
    is_score = set() < rest < spoken and rest <= subject and survey.described[name].kind == "number"
    is_sure = bool(spoken & _SURE_WORDS) or words(name)[-1:] == ["prob"]  # as a first word, it may be "problem"
    return not survey.described[name].left_out and (is_score or is_sure)


def _is_probability(name: str, values: Floats, truth: Codes, classes: Labels, width: int) -> bool:
    if set(words(name)) & _PROBABILITY_WORDS or "pred" in fold(name) or classes.find(name) is not None:
        return True
    if width > 8 or len(truth) < 100 or not 0 < truth.mean() < 1:
        return False
    # Whatever it is called, it is one if it is calibrated: a class's share rises with it, one for one.
    slope, intercept = np.polyfit(values, truth, 1)
    return bool(abs(abs(slope) - 1) < 0.25 and abs(intercept - (slope < 0)) < 0.1)


def _is_predicted(survey: Survey, name: str, classes: Labels, truth: Codes) -> bool:
    is_named = bool(set(words(name)) & PREDICTION_WORDS)
    # Many features are 0 or 1, and many are small numbers, so for such classes only the name can tell.
    is_telling = not conventional_pair(classes.names) and not any(label.isdigit() for label in classes.names)
    if not (is_named or (is_telling and survey.described[name].kind == "category")) or survey.described[name].missing:
        return False
    column = survey.columns.written(name)
    if len(column.texts) > 2 * len(classes) or None in map(classes.find, column.names):
        return False
    agreement = (encode(classes, survey.columns.table, name, column) == truth).mean()
    return is_named or bool(agreement > np.bincount(truth).max() / len(truth))
