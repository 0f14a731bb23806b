"""Columns that hold a vector with a number for each class."""

import ast
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

import numpy as np
import pyarrow as pa

from evalreport.columns.kinds.distinct import Distinct
from evalreport.columns.kinds.vectors.matrix import Vectors
from evalreport.columns.kinds.vectors.nested import is_list, storage
from evalreport.columns.kinds.vectors.reading import holds_vectors, read_vectors
from evalreport.core.errors import DataError
from evalreport.core.rows import Codes, Floats
from evalreport.core.spelling import quoted
from evalreport.scaffold.survey import Doubt, Stored
from evalreport.sources.arrays import cell_text, is_text
from evalreport.sources.table import Table
from evalreport.tasks.classification.proposal.evidence import BY_ORDER, Evidence, FoundModel, are_probabilities, key_for
from evalreport.tasks.classification.proposal.labels import label_columns
from evalreport.tasks.classification.proposal.single_columns import lone_model
from evalreport.tasks.classification.proposal.vocabulary import ANSWER_WORDS, has_word, names_logits
from evalreport.tasks.classification.target.elements import (
    absent_classes,
    by_class,
    element_labels,
    implied_order,
    is_sorted_by_size,
)
from evalreport.tasks.classification.target.names import without_prefix
from evalreport.tasks.classification.target.numbers import are_shares

_FIRST_ROWS = 200  # by which a column is judged worth reading whole


def find_vector_columns(evidence: Evidence) -> None:
    """Add the models that stand in one column of vectors."""
    table = evidence.survey.columns.table.keep(evidence.rows)
    head = replace(table, kept=table.places[:_FIRST_ROWS])
    names = [name for name in table.columns if name != evidence.target and holds_vectors(head, name)]
    lists = {name: labels for name in names if (labels := _listed_labels(evidence, head, name))}
    for parent, parts in _split_objects(table, names, lists):
        cells = pa.StructArray.from_arrays([storage(table.columns[it]) for it in parts.values()], list(parts))
        _judge(evidence, replace(table, columns={parent: cells}), parent, list(parts.values()), {})
    for name in (name for name in names if name not in lists and name not in evidence.taken):
        kind = f"{name.removesuffix('.values')}.type"  # of Spark's vectors, in JSON
        _judge(evidence, table, name, [name, *[kind] * (name.endswith(".values") and kind in table.columns)], lists)


def _listed_labels(evidence: Evidence, head: Table, name: str) -> list[list[str]]:
    """The different lists in a column of lists of the classes, such as SageMaker writes beside its probabilities."""
    cells = storage(head.cells(name))
    try:
        rows = list(map(ast.literal_eval, Distinct.of(cells).names)) if is_text(cells) else cells.to_pylist()
    except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
        return []
    if not all(isinstance(row, list) and len(row) > 1 for row in rows):
        return []
    lists = [list(row) for row in dict.fromkeys(tuple(map(cell_text, row)) for row in rows)]
    lists = [without_prefix(labels, evidence.classes) for labels in lists]
    if any(isinstance(it, float) and it % 1 for row in rows for it in row):
        return []
    found = {evidence.classes.find(label) for labels in lists for label in labels}
    is_one_hot = len(lists) > 1 and not any(isinstance(it, str) for it in rows[0]) and has_word(name, ANSWER_WORDS)
    return lists if found >= set(evidence.truth.tolist()) and not is_one_hot else []


def _split_objects(
    table: Table, names: list[str], lists: dict[str, list[list[str]]]
) -> Iterator[tuple[str, dict[str, str]]]:
    """The JSON objects whose lists only make sense together, with the columns into which a reader split each."""
    for name in names:
        parent, _, key = name.rpartition(".")
        is_needed = key == "indices" or len(lists.get(name, [])) > 1
        if parent and parent not in table.columns and is_needed and is_list(table.columns[name]):
            parts = [other for other in table.columns if other.rpartition(".")[0] == parent]
            yield parent, {part.rpartition(".")[2]: part for part in parts}


def _judge(evidence: Evidence, table: Table, name: str, columns: list[str], lists: dict[str, list[list[str]]]) -> None:
    classes, is_named = evidence.classes, has_word(name, ANSWER_WORDS) or names_logits(name)
    try:
        first = read_vectors(replace(table, kept=table.places[:_FIRST_ROWS]), name, classes)
        if not (is_named or first.labels or first.width == len(classes) or _are_probabilities(first)):
            return
        vectors = read_vectors(table, name, classes)
    except DataError:
        if is_named:
            evidence.add(Doubt(name, columns, None, reason="may hold predictions, but not as vectors of one form"))
        return
    if vectors.labels is not None:
        _judge_labelled(evidence, name, columns, vectors)
    elif vectors.width == 1 and is_named and len(classes) == 2 and not vectors.gaps.any():
        values = vectors.values[:, 0]
        key = "logits" if names_logits(name) else "probability" if are_shares(values) else "score"
        evidence.add(lone_model(evidence, name, key, values, None))
    elif vectors.width < len(classes) or np.isnan(vectors.values).any():
        if is_named:
            evidence.add(Doubt(name, columns, None, reason="may hold predictions, but not for every row and class"))
    elif is_named or _are_probabilities(vectors) or evidence.tell_classes(vectors.values.T):
        _judge_unnamed(evidence, name, columns, vectors, lists)


def _are_probabilities(vectors: Vectors) -> bool:
    return vectors.width > 1 and are_probabilities(vectors.values.T) and bool((vectors.values % 1).any())


def _judge_labelled(evidence: Evidence, name: str, columns: list[str], vectors: Vectors) -> None:
    classes = evidence.classes
    labels = element_labels(vectors, classes, None) or []
    absent = absent_classes(classes, labels)
    found = [len(classes) + absent.index(it) if it in absent else classes.find(it) for it in labels]
    places = [at for at in found if at is not None]
    if len(set(places)) < len(labels):
        if has_word(name, ANSWER_WORDS) or are_shares(np.nan_to_num(vectors.values)):
            model: Stored = {"probability": name, "classes": classes.names}
            is_numbered = all(label.isdigit() for label in labels)
            evidence.add(Doubt(name, columns, model if is_numbered else None, "its numbers follow these classes"))
        return
    scores = by_class(vectors, places, len(classes) + len(absent), are_shares(np.nan_to_num(vectors.values)))
    if np.isnan(scores).any():
        evidence.add(Doubt(name, columns, None, reason="may hold predictions, but not for every row and class"))
        return
    key, remarks = key_for(name, scores)
    evidence.add(FoundModel(name, {key: name}, columns, remarks, scores=scores[: len(classes)], absent=absent))


def _judge_unnamed(
    evidence: Evidence, name: str, columns: list[str], vectors: Vectors, lists: dict[str, list[list[str]]]
) -> None:
    classes, scores = evidence.classes, vectors.values.T
    key, remarks = key_for(name, scores)
    keys: Stored = {key: name}
    order = implied_order(classes, vectors.width)
    if beside := next((other for other, labels in lists.items() if len(labels[0]) == vectors.width), None):
        if len(lists[beside]) > 1:
            reason = f"follows {quoted(beside)}, whose order differs by row. Save both in one object, or by class"
            evidence.add(Doubt(name, [*columns, beside], None, reason=reason))
            return
        order = keys["classes"] = lists[beside][0]
        columns = [*columns, beside]
    elif (told := _order_by_labels(evidence, scores)) is not None:
        if order is None or list(map(classes.find, order)) != list(map(classes.find, told)):
            order = keys["classes"] = told
            remarks.append("Its classes are in the order that its predicted labels show.")
    elif order is None and evidence.follow_classes(scores):
        order = keys["classes"] = classes.names
        remarks.append(BY_ORDER)
    if order is None:
        favoured = evidence.favoured_classes(scores)
        guess = [classes.names[at] for at in favoured] if len(set(favoured)) == len(favoured) else classes.names
        evidence.add(Doubt(name, columns, keys | {"classes": guess}, "classes names each element, in order"))
        return
    places = [classes.find(label) for label in order]
    if key == "probability" and is_sorted_by_size(scores, evidence.truth == places[0]):
        evidence.add(Doubt(name, columns, None, reason="holds probabilities in order of size, without their classes"))
        return
    with suppress(ValueError):  # a class that the list beside it lacks
        scores = scores[[places.index(at) for at in range(len(classes))]]
        evidence.add(FoundModel(name, keys, columns, remarks, scores=scores, absent=absent_classes(classes, order)))


def _order_by_labels(evidence: Evidence, scores: Floats) -> list[str] | None:
    """The classes of the elements, if a column of labels names the highest one in every row."""
    highest: Codes = scores.argmax(axis=0)
    count = len(evidence.classes)
    for column in label_columns(evidence) if len(scores) == count else ():
        pairs = np.bincount(highest * (count + 1) + column.codes, minlength=count * (count + 1)).reshape(count, -1)
        pairs = pairs[:, :count]
        order = pairs.argmax(axis=1).tolist()
        is_clear = pairs.max(axis=1).all() and pairs.max(axis=1).sum() >= 0.99 * len(highest)
        if column.is_named and is_clear and len(set(order)) == count:
            return [evidence.classes.names[at] for at in order]
    return None
