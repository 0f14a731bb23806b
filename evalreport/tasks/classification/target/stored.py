"""Predictions that are columns of the table. They are checked, matched to classes by name, and never altered."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from evalreport.columns.kinds.distinct import Distinct
from evalreport.columns.kinds.inference import Columns
from evalreport.columns.kinds.vectors.matrix import Vectors
from evalreport.columns.kinds.vectors.reading import holds_vectors, read_vectors
from evalreport.config import Config
from evalreport.core.errors import ConfigError
from evalreport.core.labels import Labels
from evalreport.core.rows import Codes, Floats, Mask
from evalreport.core.spelling import label_key, natural_order, quoted, quoted_list
from evalreport.sources.request import is_pattern, number_key, role_columns
from evalreport.sources.table import starred
from evalreport.tallies.sample import ClassOutput
from evalreport.tasks.classification.target.answers import read_answers
from evalreport.tasks.classification.target.confidence import is_confidence
from evalreport.tasks.classification.target.elements import absent_classes, by_class, element_labels, is_sorted_by_size
from evalreport.tasks.classification.target.names import named_class
from evalreport.tasks.classification.target.numbers import StoredNumbers, complement, require


def with_absent_classes(classes: Labels, models: "list[StoredModel]", notes: list[str]) -> Labels:
    """The classes of the target, and those without rows to which a model gives numbers of their own."""
    extra = [label for model in models for label in absent_classes(classes, model.named_labels(classes))]
    if extra := list({label_key(label): label for label in extra}.values()):
        notes.append(f"No row has the class {quoted_list(extra)}, which only predictions name.")
        return Labels(natural_order([*classes.names, *extra]))
    return classes


@dataclass
class StoredModel:
    """Reads one stored model of a config."""

    config: Config
    name: str
    columns: Columns  # with the rows that hold this model's answers
    known: Labels  # the labels of the target
    optional: Mask | None = None  # rows that are never scored, and so need no prediction
    used: set[str] = field(default_factory=set)  # the columns read so far

    def __post_init__(self) -> None:
        self.settings, self.table = self.config.models[self.name], self.columns.table
        self.key = number_key(self.settings) or "predicted"
        self.given: str | dict[str, str] = getattr(self.settings, self.key)
        self.numbers = StoredNumbers(self.columns, self.key, self.optional)

    @cached_property
    def labels(self) -> Distinct | None:
        """The column of predicted labels."""
        return None if self.settings.predicted is None else self.columns.written(self._column(self.settings.predicted))

    @cached_property
    def _vectors(self) -> Vectors | None:
        if self.key in ("predicted", "confidence") or isinstance(self.given, dict) or is_pattern(self.given):
            return None
        column = self._column(self.given)
        return read_vectors(self.table, column, self.known) if holds_vectors(self.table, column) else None

    def named_labels(self, classes: Labels) -> list[str]:
        """The labels to which the model gives numbers."""
        if self._vectors is not None:
            return element_labels(self._vectors, classes, self.settings.classes) or []
        return list(self.given) if isinstance(self.given, dict) else []

    def output(self, classes: Labels, positive: int | None, truth: Codes) -> ClassOutput:
        """The model's answers."""
        predicted = None
        if self.labels is not None:
            name = self._column(self.settings.predicted or "")
            predicted = read_answers(self.columns, name, self.labels, classes, truth, self.optional)
        if self.key == "predicted":
            return ClassOutput(predicted)
        vectors = self._vectors
        if vectors is None and self.settings.classes:
            raise self._error("this orders the elements of vectors, and the model names no column of them.", "classes")
        if vectors is not None and (vectors.width != 1 or vectors.labels):
            score = self._of_vectors(vectors, classes, positive, truth)
        elif isinstance(self.given, dict) or (self.key != "confidence" and is_pattern(self.given)):
            columns = self._class_columns(classes)
            scores = np.empty((len(columns), self.table.size))
            for place, name in enumerate(columns.values()):
                scores[place] = self.numbers.checked(name, self.columns.numbers(name))
            score = self.numbers.score(scores, columns, positive)
        else:
            score = self._of_one_column(self._column(self.given), classes, positive, truth, predicted)
        return ClassOutput(predicted, score, self.key != "score")

    def _column(self, name: str) -> str:
        column = self.table.name(name)
        self.used.add(column)
        return column

    def _error(self, message: str, key: str | None = None) -> ConfigError:
        return self.config.error((*self.config.model_location(self.name), key or self.key), message)

    def _spare_columns(self) -> Iterator[str]:
        """The columns, read or not, that the config gives no job."""
        taken = {self.table.name(name) for _, name in role_columns(self.config)}
        return (name for name in self.table.header.names if name not in taken)

    def _of_one_column(
        self, column: str, classes: Labels, positive: int | None, truth: Codes, predicted: Codes | None
    ) -> Floats:
        if positive is None:
            remedy = "Give"
            if predicted is not None:
                remedy = "A confidence leaves the other classes' probabilities unknown. Use predicted alone, or"
            message = f"one column serves two classes, but there are {len(classes):,}: {quoted_list(classes.names)}."
            raise self._error(f"{message} {remedy} a column for each class, such as probability: p_*.")
        named = named_class(column, classes, self.config.dataset.target or "")
        wanted, other = quoted(classes.names[positive]), quoted(classes.names[1 - positive])
        if self.key != "confidence" and named == 1 - positive:
            raise self._error(
                f"column {quoted(column)} is named after {other}, but the positive class is {wanted}. Say whose it is: "
                f"{self.key}: {{{other}: {quoted(column)}}} or {self.key}: {{{wanted}: {quoted(column)}}}."
            )
        values = self.columns.numbers(column) if self._vectors is None else self._vectors.values[:, 0].copy()
        values = self.numbers.checked(column, values)
        if self.key == "confidence":
            values = np.where(predicted == positive, values, complement(values))
            values[predicted == len(classes)] = 0.5  # an answer that is no class favours neither
            return values
        if self.key != "logits" and named is None:
            self._refuse_confidence(column, values, wanted, positive, truth, predicted)
        elif self.key == "logits" and np.log(0.499) < values.min() < values.max() <= 0:
            self._refuse_log_confidence(column, np.exp(values), positive, truth, predicted)
        return self.numbers.score(values[np.newaxis], {positive: column}, positive)

    def _refuse_log_confidence(
        self, column: str, shares: Floats, positive: int, truth: Codes, predicted: Codes | None
    ) -> None:
        if is_confidence(
            shares, truth == positive, None if predicted is None else predicted == positive, self._spare_columns()
        ):
            problem = f"column {quoted(column)} looks like the logarithm of the confidence in the predicted label."
            raise self._error(f"{problem} Save its exponential, and name that as confidence, beside predicted.")

    def _refuse_confidence(
        self, column: str, values: Floats, wanted: str, positive: int, truth: Codes, predicted: Codes | None
    ) -> None:
        is_judged = np.ones(len(values), np.bool_) if self.optional is None else ~self.optional
        is_judged &= True if predicted is None else predicted < 2
        if not is_judged.any():
            return
        rows = slice(None) if is_judged.all() else is_judged
        values, said = values[rows], None if predicted is None else predicted[rows] == positive
        if said is not None and values.min() >= 50 and values.max() <= 100:
            values = values / 100
        if is_confidence(values, truth[rows] == positive, said, self._spare_columns()):
            sign = f"it is high even where {wanted} is not predicted"
            remedy = f"Write confidence: {quoted(column)} in place of {self.key}"
            if said is None:
                sign = f"it is never below 0.5, and many of its highest rows are not {wanted}"
                remedy += ", with the column of labels as predicted"
            raise self._error(
                f"column {quoted(column)} looks like the confidence in the predicted label, and not a {self.key} of "
                f"{wanted}: {sign}. {remedy}. If it is that class's after all, write "
                f"{self.key}: {{{wanted}: {quoted(column)}}}."
            )
        if said is None and values.min() >= 0.5 and 0.5 < values.max() <= 1 and len(values) >= 20:
            remedy = "If it is the confidence in a predicted label, name it as confidence."
            self.columns.note(column, f"is never below 0.5, and was read as the positive class's {self.key}. {remedy}")

    def _of_vectors(self, vectors: Vectors, classes: Labels, positive: int | None, truth: Codes) -> Floats:
        column = self._column(str(self.given))
        require(self.table, column, vectors.gaps, self.optional)
        labels = element_labels(vectors, classes, self.settings.classes or self.config.dataset.classes)
        if labels is None or len(labels) != vectors.width:
            count = f"{len(labels):,} classes are listed" if labels else "nothing says which class each belongs to"
            raise self._error(
                f"column {quoted(column)} holds vectors of {vectors.width:,} numbers, but {count}. List a class for "
                f"each, in order, as the model's classes. The target has {quoted_list(classes.names)}."
            )
        places = [at for at in map(classes.find, labels) if at is not None]
        if len(set(places)) < len(labels):
            message = f"the elements of column {quoted(column)} stand for {quoted_list(labels)}, but each must be"
            raise self._error(f"{message} another of the classes {quoted_list(classes.names)}. Check classes.")
        is_unnamed = self.key == "probability" and vectors.labels is None
        if is_unnamed and is_sorted_by_size(vectors.values.T[:, ~vectors.gaps], truth[~vectors.gaps] == places[0]):
            raise self._error(
                f"every vector in column {quoted(column)} runs from its highest number to its lowest, so its first is "
                "the confidence in the predicted label. Save them in the order of the classes, or with their labels."
            )
        scores = by_class(vectors, places, len(classes), self.key == "probability")
        for label, values in zip(classes.names, scores, strict=True):
            require(self.table, column, np.isnan(values), self.optional, f"number for the class {quoted(label)}")
            self.numbers.checked(column, values)
        return self.numbers.score(scores, dict.fromkeys(range(len(classes)), column), positive)

    def _labelled_columns(self, classes: Labels) -> list[tuple[str, str]]:
        """Each column that the model names or that its pattern fits, with its label."""
        if isinstance(self.given, dict):
            if unknown := [label for label in self.given if classes.find(label) is None]:
                raise self._error(f"{quoted(unknown[0])} is not one of {quoted_list(classes.names)}.")
            return [(label, self._column(column)) for label, column in self.given.items()]
        labels = [self.config.dataset.target, *(model.predicted for model in self.config.models.values())]
        taken = {self.table.name(name) for name in labels if name is not None}
        free = [name for name in self.table.columns if name not in taken]
        labelled = [(label, name) for name in free if (label := starred(self.given, name)) is not None]
        if self.key == "logits" and self.given != "*" and not self.config.dataset.classes:
            # No sum would show that the softmax had left a class out.
            spare = set(self._spare_columns())
            if others := [name for label, name in labelled if name in spare and not classes.alike(label)]:
                message = f"the pattern also fits {quoted_list(others)}, which no class of the target is named in."
                raise self._error(f"{message} List every class in dataset.classes, with any that has no rows.")
        return labelled

    def _class_columns(self, classes: Labels) -> dict[int, str]:
        """The column of each class. Of two classes, one may have none."""
        candidates: dict[int, list[tuple[str, str]]] = {}
        for label, column in self._labelled_columns(classes):
            if (at := classes.find(label)) is not None:
                candidates.setdefault(at, []).append((label, column))
        columns: dict[int, str] = {}
        for at, pairs in sorted(candidates.items()):
            best = [column for label, column in pairs if label == classes.names[at]] or [column for _, column in pairs]
            if len(best) > 1 or best[0] in self.table.header.repeated or best[0] in columns.values():
                message = f"the class {quoted(classes.names[at])} needs one column of its own, but has"
                raise self._error(f"{message} {quoted_list(best)}. Check for repeated names.")
            columns[at] = best[0]
        if len(columns) < (1 if len(classes) == 2 else len(classes)):
            lacking = quoted_list(name for at, name in enumerate(classes.names) if at not in columns)
            message = f"found no column for the class {lacking} among {quoted_list(self.table.header.names, 12)}."
            raise self._error(f"{message} Name each class's column, as {{cat: p0, dog: p1}}.")
        self.used |= set(columns.values())
        return columns
