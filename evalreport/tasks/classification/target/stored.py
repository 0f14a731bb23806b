"""Predictions that are columns of the table. They are checked, matched to classes by name, and never altered."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from evalreport.columns.kinds.distinct import Distinct
from evalreport.columns.kinds.inference import Columns
from evalreport.config import Config
from evalreport.config.origin import Location
from evalreport.core.labels import Labels
from evalreport.core.rows import Codes, Floats, Mask
from evalreport.core.spelling import label_key, natural_order, quoted, quoted_list, words
from evalreport.sources.limits import MOST_CLASSES
from evalreport.sources.request import is_pattern, number_key
from evalreport.sources.table import starred
from evalreport.tallies.sample import ClassOutput
from evalreport.tasks.classification.target.answers import IF_NUMBERS, invalid_answers
from evalreport.tasks.classification.target.classes import encode

_ROUNDING = 1e-6  # how far outside 0 to 1 single precision may put a probability
_SUM_TOLERANCE = 0.02
_PROBABILITY_WORDS = {"p", "pr", "prob", "proba", "probs", "probability", "pred", "score", "class", "of", "y"}


def named_class(column: str, classes: Labels) -> int | None:
    """The class that a column such as `p_good` is named after."""
    if (exact := classes.find(column)) is not None:
        return exact
    spoken, found = f" {' '.join(words(column))} ", {}
    for at, name in enumerate(classes.names):
        phrase = f" {' '.join(words(name))} "
        rest = set(spoken.replace(phrase, " ", 1).split())
        # `model_0` and `no_show` are not named after the classes 0 and no.
        is_clear = rest <= _PROBABILITY_WORDS or (len(name) > 2 and not rest & {"not", "non", "no", "vs", "or"})
        if phrase.strip() and phrase in spoken and is_clear:
            found[at] = phrase
    longest = [at for at, phrase in found.items() if all(other in phrase for other in found.values())]
    return longest[0] if len(longest) == 1 else None


@dataclass
class StoredModels:
    """Reads the stored models of a config."""

    config: Config
    columns: Columns
    optional: Mask | None = None  # rows that are never scored, and so need no prediction
    used: set[str] = field(default_factory=set)  # the columns read so far

    @cached_property
    def labels(self) -> dict[str, Distinct]:
        """Each column of predicted labels."""
        names = [self._column(model.predicted) for model in self.config.models.values() if model.predicted is not None]
        return {name: self.columns.written(name) for name in names}

    def complete(self, classes: Labels) -> Labels:
        """The classes of the target, and those without rows to which a model gives a column of scores."""
        extra: list[str] = []
        for model in self.config.models.values():
            for given in (model.probability, model.score):
                if isinstance(given, dict) and set(map(classes.find, given)) >= set(range(len(classes))):
                    extra += [label for label in given if not classes.alike(label)]
        if extra := list({label_key(label): label for label in extra}.values()):
            self.columns.table.notes.append(f"No row has the class {quoted_list(extra)}, which only predictions name.")
            return Labels(natural_order([*classes.names, *extra]))
        return classes

    def outputs(self, classes: Labels, positive: int | None, truth: Codes) -> dict[str, ClassOutput]:
        """Each stored model's answers."""
        models = self.config.models
        return {name: self._output(name, classes, positive, truth) for name, model in models.items() if model.is_stored}

    def _output(self, name: str, classes: Labels, positive: int | None, truth: Codes) -> ClassOutput:
        model = self.config.models[name]
        predicted = None if model.predicted is None else self._predicted(self._column(model.predicted), classes, truth)
        if (key := number_key(model)) is None:
            return ClassOutput(predicted)
        location, given, is_probability = (*self.config.model_location(name), key), getattr(model, key), key != "score"
        if key != "confidence" and (isinstance(given, dict) or is_pattern(given)):
            by_class = self._by_class(location, given, classes)
            return ClassOutput(predicted, self._class_scores(by_class, positive, is_probability), is_probability)
        if positive is None:
            remedy = "Use predicted alone, or" if model.predicted else "Give"
            message = f"one column serves two classes, but there are {len(classes):,}: {quoted_list(classes.names)}."
            raise self.config.error(location, f"{message} {remedy} a column for each class, such as probability: p_*.")
        column = self._column(given)
        if key != "confidence" and named_class(column, classes) == 1 - positive:
            wanted, other = quoted(classes.names[positive]), quoted(classes.names[1 - positive])
            raise self.config.error(
                location,
                f"column {quoted(column)} is named after {other}, but the positive class is {wanted}. "
                f"Say whose it is: {key}: {{{other}: {quoted(column)}}} or {key}: {{{wanted}: {quoted(column)}}}.",
            )
        values = self._numbers(column, is_probability)
        if key == "confidence":
            values = np.where(predicted == positive, values, _complement(values))
            values[predicted == len(classes)] = 0.5  # an answer that is no class favours neither
        return ClassOutput(predicted, values, is_probability)

    def _column(self, name: str) -> str:
        column = self.columns.table.name(name)
        self.used.add(column)
        return column

    def _require(self, name: str, gaps: Mask) -> None:
        if (gaps := gaps if self.optional is None else gaps & ~self.optional).any():
            others = f" and {gaps.sum() - 1:,} more" if gaps.sum() > 1 else ""
            message = f"has no prediction in this row{others}. Fill it in, or remove the row."
            raise self.columns.table.error(int(gaps.argmax()), name, message)

    def _predicted(self, name: str, classes: Labels, truth: Codes) -> Codes:
        column = self.labels[name]
        most = 2 * MOST_CLASSES
        if len(column.texts) > most and np.sort(column.counts)[-most:].sum() < 0.8 * len(column.codes):
            raise self.columns.table.error(None, name, f"has too many values to be labels. {IF_NUMBERS}")
        is_class = np.array([classes.find(label) is not None for label in column.names], np.bool_)
        column = column.without(column.spells_gap(self.columns.missing) & ~is_class)
        self._require(name, column.codes < 0)
        invalid = invalid_answers(self.columns.table, name, column, classes, truth)
        return np.maximum(encode(classes, self.columns.table, name, column, invalid), 0)

    def _numbers(self, name: str, is_probability: bool) -> Floats:
        values = self.columns.numbers(name)
        if (gaps := np.isnan(values)).any():
            self._require(name, gaps)
            values[gaps] = 0
        low, high = (-_ROUNDING, 1 + _ROUNDING) if is_probability else (-1e300, 1e300)
        if values.min() < low or values.max() > high:
            row = int(((values < low) | (values > high)).argmax())
            why = "is not finite. Cap the scores."
            if is_probability:
                why = "is not a probability from 0 to 1. For per cents or other numbers that only rank, use score."
            raise self.columns.table.error(row, name, f"holds {values[row]:.10g}, which {why}")
        return np.clip(values, 0, 1, out=values) if is_probability else values

    def _by_class(self, location: Location, given: str | dict[str, str], classes: Labels) -> dict[int, str]:
        """The column of each class. Of two classes, one may have none."""
        table = self.columns.table
        if isinstance(given, dict):
            labelled = [(label, self._column(column)) for label, column in given.items()]
            if unknown := [label for label in given if classes.find(label) is None]:
                raise self.config.error(location, f"{quoted(unknown[0])} is not one of {quoted_list(classes.names)}.")
        else:
            labels = {self._column(self.config.dataset.target or ""), *self.labels}
            free = [name for name in table.columns if name not in labels]
            labelled = [(label, name) for name in free if (label := starred(given, name)) is not None]
        candidates: dict[int, list[tuple[str, str]]] = {}
        for label, column in labelled:
            if (at := classes.find(label)) is not None:
                candidates.setdefault(at, []).append((label, column))
        by_class: dict[int, str] = {}
        for at, pairs in sorted(candidates.items()):
            best = [column for label, column in pairs if label == classes.names[at]] or [column for _, column in pairs]
            if len(best) > 1 or best[0] in table.header.repeated or best[0] in by_class.values():
                message = (
                    f"the class {quoted(classes.names[at])} needs one column of its own, but has {quoted_list(best)}."
                )
                raise self.config.error(location, f"{message} Check for repeated names.")
            by_class[at] = best[0]
        if len(by_class) < (1 if len(classes) == 2 else len(classes)):
            lacking = quoted_list(name for at, name in enumerate(classes.names) if at not in by_class)
            message = f"found no column for the class {lacking} among {quoted_list(table.header.names, 12)}."
            raise self.config.error(location, f"{message} Name each class's column, as {{cat: p0, dog: p1}}.")
        self.used |= set(by_class.values())
        return by_class

    def _class_scores(self, by_class: dict[int, str], positive: int | None, is_probability: bool) -> Floats:
        scores = np.empty((len(by_class), self.columns.table.size))
        for place, name in enumerate(by_class.values()):
            scores[place] = self._numbers(name, is_probability)
        if len(by_class) == 1:
            only: Floats = scores[0]
            return only if positive in by_class else _complement(only) if is_probability else -only
        if is_probability:
            self._check_sums(scores, list(by_class.values()))
        if positive is None:
            return scores.T
        if is_probability:
            return np.array(scores[positive])
        self.columns.note(by_class[positive], "ranks the rows after the other class's score is taken from it.")
        return np.asarray(scores[positive] - scores[1 - positive])

    def _check_sums(self, scores: Floats, names: list[str]) -> None:
        """Each row must add up to 1, but for what rounding explains."""
        errors = np.abs(scores.sum(axis=0) - 1)
        if self.optional is not None:
            errors[self.optional] = 0
        if errors.max() <= _SUM_TOLERANCE:
            return
        digits = next((digits for digits in range(1, 5) if np.allclose(scores, scores.round(digits), 0, 1e-7)), 9)
        if (wrong := errors > max(_SUM_TOLERANCE, min(0.5, len(names) / 2 / 10**digits) + 1e-9)).any():
            row = int(wrong.argmax())
            message = f"and those of the other classes add up to {scores[:, row].sum():.4g}, not 1."
            remedy = "If a class has no rows, list all in dataset.classes. For numbers that only rank, use score."
            raise self.columns.table.error(row, names[0], f"{message} {remedy}")


def _complement(probability: Floats) -> Floats:
    """1 - p, rounded so that 1 - 0.7 ties with 0.3."""
    return np.round(1 - probability, 15)
