"""Columns of an unknown table that hold a classifier's answers."""

import numpy as np

from evalreport.columns.kinds.distinct import Distinct, renumber
from evalreport.core.labels import Labels
from evalreport.core.rows import Codes
from evalreport.core.spelling import label_key, natural_order, quoted
from evalreport.scaffold.survey import Doubt, Survey
from evalreport.tasks.classification.proposal.class_columns import find_class_columns
from evalreport.tasks.classification.proposal.evidence import Evidence
from evalreport.tasks.classification.proposal.families import find_families
from evalreport.tasks.classification.proposal.labels import LabelColumn, add_label_models, attach_labels, label_columns
from evalreport.tasks.classification.proposal.repeats import find_derived, find_marks, merge_forms
from evalreport.tasks.classification.proposal.single_columns import find_single_columns, is_named_as_answer
from evalreport.tasks.classification.proposal.vector_columns import find_vector_columns
from evalreport.tasks.classification.proposal.vocabulary import ANSWER_WORDS, has_word
from evalreport.tasks.classification.target.names import has_prefix


def find_predictions(survey: Survey, classes: Labels, truth: Codes) -> Evidence:
    """The models that a table seems to hold, and its other columns that look like answers. They may add classes."""
    evidence = _with_class_numbers(survey, classes, truth)
    if absent := {label_key(label): label for model in evidence.models for label in model.absent}:
        complete = Labels(natural_order([*classes.names, *absent.values()]))
        places = [complete.names.index(name) for name in classes.names]
        evidence = _with_class_numbers(survey, complete, renumber(truth, places, len(complete)))
    merge_forms(evidence)
    labels = list(label_columns(evidence))
    _refuse_a_row_for_each_class(evidence, labels)
    attach_labels(evidence, labels)
    find_single_columns(evidence, labels)
    attach_labels(evidence, labels)
    add_label_models(evidence, labels)
    find_marks(evidence, labels)
    _doubt_the_rest(evidence)
    find_derived(evidence)
    order = {name: at for at, name in enumerate(survey.columns.table.columns)}
    evidence.models.sort(key=lambda model: min(order[name] for name in model.columns))
    return evidence


def _with_class_numbers(survey: Survey, classes: Labels, truth: Codes) -> Evidence:
    evidence = Evidence(survey, classes, truth)
    find_class_columns(evidence)
    find_families(evidence)
    find_vector_columns(evidence)
    return evidence


def _refuse_a_row_for_each_class(evidence: Evidence, labels: list[LabelColumn]) -> None:
    """In such a table every class stands equally often beside each truth, and the mean probability is even."""
    count = len(evidence.classes)
    for label in (label for label in labels if abs(label.kappa) < 1e-9):
        pairs = np.bincount(evidence.truth.astype(int) * (count + 1) + label.codes, minlength=count * (count + 1))
        if np.ptp(pairs.reshape(count, -1)[:, :count], axis=1).any():
            continue
        for name, values in evidence.numbers().items():
            if has_word(name, ANSWER_WORDS) and np.ptp(values) and abs(values.mean() * count - 1) < 1e-3:
                message = f"gives each case a row for each class. Pivot {quoted(name)} into a column for each class."
                raise evidence.survey.columns.table.error(None, label.name, message)


def _doubt_the_rest(evidence: Evidence) -> None:
    """What is named like an answer is never trained on, even where it cannot be scored as it stands."""
    numbers = evidence.numbers()
    for name in evidence.usable:
        values = evidence.survey.typed[name].values
        is_coded = isinstance(values, Distinct) and has_prefix(values.names)
        if name not in evidence.taken and (is_coded or is_named_as_answer(evidence, name)):
            can_rank = len(evidence.classes) == 2 and name in numbers
            evidence.add(Doubt(name, [name], {"score": name} if can_rank else None, "higher means the positive class"))
