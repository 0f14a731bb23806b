"""Columns of predicted labels, and the models to which they belong."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from evalreport.columns.kinds.inference import Columns
from evalreport.core.errors import DataError
from evalreport.core.rows import Codes
from evalreport.core.spelling import words
from evalreport.scaffold.survey import PREDICTION_WORDS, Doubt
from evalreport.sources.limits import MOST_CLASSES
from evalreport.tasks.classification.proposal.evidence import Evidence, FoundModel
from evalreport.tasks.classification.proposal.vocabulary import LABEL_WORDS, SURE_WORDS, has_word, spoken_words
from evalreport.tasks.classification.target.answers import read_answers
from evalreport.tasks.classification.target.association import rank_test
from evalreport.tasks.classification.target.classes import conventional_pair

_MANY_COLUMNS = 200  # among more, numbers are read as labels only if their name or the truth speaks for it


@dataclass(frozen=True)
class LabelColumn:
    """A column whose values are the classes."""

    name: str
    codes: Codes  # of the rows that are judged
    kappa: float  # Cohen's, against the truth
    is_named: bool  # as a model's labels are


def label_columns(evidence: Evidence) -> Iterator[LabelColumn]:
    """The columns, not yet taken, that a run would accept as predicted labels."""
    survey, classes, truth = evidence.survey, evidence.classes, evidence.truth
    # Its errors are not shown, and finding the line of one would read the file again.
    columns = Columns(replace(survey.columns.table, locate=str), survey.columns.options)
    for name in [*survey.typed, *survey.problems]:
        if name in evidence.taken or not _may_be_labels(evidence, name):
            continue
        try:
            written = survey.columns.written(name)
            codes = read_answers(columns, name, written, classes, evidence.all_truth, ~evidence.rows)
        except DataError:
            continue
        codes = codes[evidence.rows]
        shares = [np.bincount(each, minlength=len(classes) + 1) / len(truth) for each in (codes, truth)]
        chance = float(shares[0] @ shares[1])
        kappa = float((codes == truth).mean() - chance) / max(1 - chance, 1e-9)
        is_named = _is_named(evidence, name, kappa, bool(np.ptp(codes) and not shares[0][-1]))
        if is_named or not shares[0][-1] or (has_own_names(evidence) and kappa > 0.4):
            yield LabelColumn(name, codes, kappa, is_named)


def _is_named(evidence: Evidence, name: str, kappa: float, is_varied: bool) -> bool:
    """`y_pred` says enough. `model_a` and `label` must also agree with the truth, unless there is little else."""
    if has_word(name, PREDICTION_WORDS & SURE_WORDS):
        return True
    is_narrow = len(evidence.usable) <= 4
    if has_word(name, PREDICTION_WORDS):
        return bool(is_varied and (kappa > 0.1 or is_narrow))
    if set() < spoken_words(name) <= LABEL_WORDS | {"top", "final"}:
        return 0.1 < kappa < 1 or (is_narrow and (kappa > 0.1 or has_own_names(evidence) or has_word(name, {"label"})))
    return False


def _may_be_labels(evidence: Evidence, name: str) -> bool:
    """A quick look, which spares the work of reading every number and identifier as text."""
    typed = evidence.survey.typed.get(name)
    if typed is None or typed.kind == "date":
        return typed is None and has_word(name, PREDICTION_WORDS | LABEL_WORDS)
    if isinstance(typed.values, np.ndarray):
        first = typed.values[:200]
        if len(np.unique(first[~np.isnan(first)])) > len(evidence.classes) + 3:
            return False
        if len(evidence.usable) <= _MANY_COLUMNS or has_word(name, PREDICTION_WORDS | LABEL_WORDS):
            return True
        values = np.nan_to_num(np.asarray(typed.values, np.float64)[evidence.rows])
        return bool(np.ptp(values) and np.ptp(evidence.truth) and abs(np.corrcoef(values, evidence.truth)[0, 1]) > 0.3)
    return len(typed.values.texts) <= 2 * MOST_CLASSES or has_word(name, PREDICTION_WORDS)


def has_own_names(evidence: Evidence) -> bool:
    """Many features are 0 or 1, yes or no, or small numbers, so such values do not mark a column as labels."""
    names = evidence.classes.names
    return not conventional_pair(names) and not any(label.isdigit() for label in names)


def kinship(evidence: Evidence, label: str, other: str) -> tuple[int, float]:
    """How near two columns are: by the words that they share, then by their places. A label tends to come first."""
    names = evidence.survey.columns.table.header.names
    distance = abs(names.index(other) - names.index(label) - 0.25)
    return len(set(words(label)) & set(words(other))), -distance


def attach_labels(evidence: Evidence, labels: list[LabelColumn]) -> None:
    """Give each model the column of labels that follows from its numbers."""
    models = [model for model in evidence.models if "predicted" not in model.keys]
    pairs = [
        ((label.is_named, round(agreement, 2), kinship(evidence, label.name, model.columns[0])), label, model)
        for label in labels
        for model in models
        if (agreement := _agreement(label, model)) >= (0.9 if label.is_named else 0.99)
    ]
    for _, label, model in sorted(pairs, key=lambda pair: pair[0], reverse=True):
        if label.name not in evidence.taken and "predicted" not in model.keys:
            model.keys = {"predicted": label.name, **model.keys}
            model.columns.append(label.name)
            evidence.taken.add(label.name)


def _agreement(label: LabelColumn, model: FoundModel) -> float:
    assert model.scores is not None
    is_class = label.codes < len(model.scores)
    given = model.scores[np.minimum(label.codes, len(model.scores) - 1), np.arange(len(label.codes))]
    agreement = float((given >= model.scores.max(axis=0))[is_class].mean())
    if not label.is_named:
        return agreement if np.ptp(label.codes) else 0
    if len(model.scores) == 2:  # its labels may come from any threshold
        auc = rank_test(model.scores[1] - model.scores[0], label.codes == 1).auc
        return max(agreement, auc if auc > 0.99 else 0)
    return agreement


def add_label_models(evidence: Evidence, labels: list[LabelColumn]) -> None:
    """Of the labels that belong to no numbers, add those that are a model of their own."""
    labels = [label for label in labels if label.name not in evidence.taken]
    features = [name for name in evidence.usable if name not in evidence.taken]
    is_telling = has_own_names(evidence)
    alike = [label for label in labels if label.is_named or label.kappa > (0.3 if is_telling else 0.4)]
    # Among many other columns, they are features on the target's scale.
    are_models = 2 * len(alike) >= len(features) if is_telling else len(alike) >= len(features)
    for label in alike:
        name, model = label.name, FoundModel(label.name, {"predicted": label.name}, [label.name])
        if evidence.models and not np.ptp(label.codes):
            continue
        if label.is_named:
            evidence.add(model)
        elif label.kappa > 0.9999 and len(label.codes) >= 30 and (len(features) > 1 or evidence.models):
            evidence.add(Doubt(name, [name], model.keys, "it is a model without a mistake", "repeats the target"))
        elif are_models:
            model.remarks.append("Its values are the classes. If it is a feature, remove this model.")
            evidence.add(model)
        elif label.kappa >= 0.7 and len(alike) <= 3:
            evidence.add(Doubt(name, [name] * is_telling, model.keys, "it holds a model's labels and is no feature"))
