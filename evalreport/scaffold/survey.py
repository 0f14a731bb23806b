"""A first look at an unknown table: what each of its columns is likely to be for."""

from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from evalreport.columns.kinds.distinct import Distinct
from evalreport.columns.kinds.inference import Columns, StrayWordsError, Typed
from evalreport.columns.roles.design import TEST_WORDS, TRAINING_WORDS
from evalreport.columns.roles.features import describe
from evalreport.columns.roles.subjects import find_subjects
from evalreport.core.errors import DataError
from evalreport.core.labels import Labels
from evalreport.core.rows import Codes, Mask
from evalreport.core.spelling import words
from evalreport.results.inputs import ColumnInfo
from evalreport.sources.limits import MOST_CLASSES
from evalreport.training.costs.columns import Census

_TARGET_WORDS = {"target", "label", "labels", "class", "y", "truth", "true", "actual", "obs", "observed", "outcome"}
_OUTCOME_WORDS = {"status", "default", "churn", "fraud", "survived", "diagnosis", "species", "result", "response"}
PREDICTION_WORDS = {"pred", "preds", "predict", "predicted", "prediction", "predictions", "yhat", "hat", "model"}
PREDICTION_WORDS |= {"oof", "scored", "fitted"}

Stored = dict[str, str | list[str] | dict[str, str]]  # the keys of one stored model


@dataclass(eq=False)
class Spotted:
    """A model whose answers the table seems to hold."""

    name: str
    keys: Stored
    columns: list[str]  # all that belong to it
    remarks: list[str] = field(default_factory=list)  # sentences on how it was read, and how else it might be


@dataclass(frozen=True)
class Doubt:
    """Columns that look like a model's answers, but that only their owner can say how to read."""

    name: str
    columns: list[str]  # those not to train on
    model: Stored | None  # how they might be scored,
    condition: str = ""  # and if what holds
    reason: str = "may hold predictions, which a model must not learn from"


@dataclass
class Survey:
    """Every column that can be read, and why the others cannot."""

    columns: Columns
    typed: dict[str, Typed] = field(default_factory=dict)
    described: dict[str, ColumnInfo] = field(default_factory=dict)
    problems: dict[str, DataError] = field(default_factory=dict)

    def look_at(self, names: list[str]) -> None:
        """Read some columns."""
        for name in names:
            try:
                self.described[name] = describe(self.columns, name)
            except DataError as error:
                self.problems[name] = error
            else:
                self.typed |= {name: self.columns.typed(name)} if self.columns.is_plain(name) else {}

    def settle(self, classes: Labels) -> None:
        """Read columns with stray words again: as categories if they have few values, else with the word missing."""
        strays = {name: error for name, error in self.problems.items() if isinstance(error, StrayWordsError)}
        categorical = [name for name, error in strays.items() if error.has_few_levels]
        lone = {error.words[0] for error in strays.values() if len(error.words) == 1 and not error.has_few_levels}
        gaps = [word for word in sorted(lone) if not (any(map(str.isdigit, word)) or classes.alike(word))]
        options = self.columns.options
        options = options.model_copy(update={"categorical": categorical, "missing": [*options.missing, *gaps]})
        self.columns = Columns(self.columns.table, options)
        for name in strays:
            del self.problems[name]
        self.look_at(list(strays))

    def split_column(self) -> str | None:
        """A column of `train` and `test`."""
        for name, column in self.typed.items():
            if isinstance(column.values, Distinct) and not column.gaps.any():
                sides = column.values.among(TRAINING_WORDS), column.values.among(TEST_WORDS)
                if (sides[0] | sides[1]).all() and sides[0].any() and sides[1].any():
                    return name
        return None

    def test_rows(self) -> Mask:
        """The rows that a column of `train` and `test` sets aside for testing; without one, all."""
        if (name := self.split_column()) is None:
            return np.ones(self.columns.table.size, np.bool_)
        column = self.columns.written(name)
        return column.spread(column.among(TEST_WORDS), False)

    def census(self, names: list[str]) -> Census:
        """Some of the columns, as the cost of training on them goes."""
        census = Census()
        for name in names:
            values = self.typed[name].values
            census.add(self.described[name], values.texts if isinstance(values, Distinct) else None)
        return census

    def group_column(self, strata: Codes) -> str | None:
        """The column that a run would take as the group, if it has no gap."""
        found = find_subjects(self.columns, list(self.typed), strata, None)
        return next((each.column for each in found[:1] if not self.described[each.column].missing), None)


def likely_targets(columns: Columns) -> dict[str, list[str]]:
    """The columns that could hold classes, likeliest first, each with its values."""
    names, found = list(columns.table.columns), {}
    for name in filter(columns.is_plain, names):
        column = columns.written(name)
        labels = column.without(column.spells_gap())
        is_named = bool(set(words(name)) & _TARGET_WORDS)
        if 2 <= len(labels.texts) <= min(MOST_CLASSES if is_named else 20, max(2, columns.table.size / 2)):
            found[name] = labels.names

    file_words = set(words(Path(columns.table.source).stem))

    def promise(name: str) -> tuple[int, ...]:
        spoken = set(words(name))
        is_few = len(found[name]) <= 10
        is_prediction = bool(spoken & PREDICTION_WORDS)
        return (
            not is_prediction,
            bool(spoken & _TARGET_WORDS),
            bool(spoken & _OUTCOME_WORDS) + (is_few and set() < spoken <= file_words),
            is_few and name in (names[0], names[-1]),
            -len(found[name]),
        )

    return {name: found[name] for name in sorted(found, key=promise, reverse=True)}
