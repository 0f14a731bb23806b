"""The lines of a config that every task shares."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from evalreport.columns.kinds.distinct import Distinct
from evalreport.columns.roles.features import is_trailing_separator
from evalreport.config import DatasetConfig
from evalreport.config.schema import DEFAULT_FOLDS, MOST_MODELS
from evalreport.core.display import plural
from evalreport.core.errors import DataError
from evalreport.core.labels import Labels
from evalreport.core.rows import Codes
from evalreport.core.spelling import quoted, quoted_list, words
from evalreport.results.estimates import BASELINE
from evalreport.scaffold.survey import Doubt, Stored, Survey
from evalreport.scaffold.yaml_lines import entry_line, yaml_scalar
from evalreport.sources.table import starred

_WEIGHT_NAMES = {"weight", "weights", "w", "wt", "sample weight", "case weight", "sampling weight"}
_FEATURES_BESIDE_STORED = 4  # with this many other columns, a trained model is a fair yardstick for a stored one
_MANY_ROWS = 100_000  # past this, one held-out part is precise enough, and five times quicker than five folds


def dataset_options(target: str, missing: Sequence[str] = ()) -> DatasetConfig:
    return DatasetConfig.model_validate({"target": target, "missing": missing})


@dataclass
class Proposal(ABC):
    """What to say about a table."""

    survey: Survey
    target: str
    strata: Codes
    stratum_names: Labels
    stored: dict[str, Stored]
    doubts: list[Doubt]

    def __post_init__(self) -> None:
        self.stored = dict(list(self.stored.items())[: MOST_MODELS - 1])
        self.stratum_rows = np.bincount(self.strata, minlength=len(self.stratum_names))
        self.split_column, self.group = self.survey.split_column(), self.survey.group_column(self.strata)
        self.doubted = [name for doubt in self.doubts for name in doubt.columns if not self._has_role(name)]
        described = self.survey.described.items()
        self.others = {name: info for name, info in described if not (self._has_role(name) or name in self.doubted)}
        self.features = [name for name, info in self.others.items() if info.left_out is None]
        self.trains = not self.stored or (
            len(self.features) >= _FEATURES_BESIDE_STORED and self.stratum_rows.min() >= 10
        )
        if not (self.stored or self.features):
            causes = [*self._doubt_lines(), *map(str, self.survey.problems.values())][:5]
            found = f"{self.survey.columns.table.source}: found no sure predictions, and no column to learn from."
            raise DataError("\n".join([found, *causes]))

    @abstractmethod
    def describe_target(self) -> str:
        """A few words, such as "3 classes"."""

    @abstractmethod
    def target_lines(self) -> Iterator[str]:
        """The keys of `dataset` that say how to read the target."""

    @abstractmethod
    def trained_models(self) -> dict[str, str]:
        """A linear model and a tree model, by name."""

    @abstractmethod
    def metric_lines(self) -> Iterator[str]:
        """The metrics, and how to decide."""

    def _has_role(self, name: str) -> bool:
        for value in (value for model in self.stored.values() for value in model.values()):
            label = starred(value, name) if isinstance(value, str) and "*" in value else None
            if name in (value.values() if isinstance(value, dict) else [value]) or (
                label and self.stratum_names.alike(label)
            ):
                return True
        return name in (self.split_column, self.group)

    def lines(self, path: str) -> Iterator[str]:
        """The config."""
        rows, file_name = plural(len(self.strata), "row"), quoted(Path(path).name)
        yield f"# Proposed for {file_name}: {rows}, {self.describe_target()}. Check each guess, then run it."
        yield entry_line("title", f"Predicting {self.target[:200]}")
        yield "dataset:"
        yield entry_line("  path", path, "relative to this file")
        yield from self.target_lines()
        yield from self._column_lines()
        yield from self._model_lines()
        yield from self._split_lines()
        yield from self.metric_lines()
        typed = self.survey.typed
        few = [name for name in self.features if isinstance(v := typed[name].values, Distinct) and len(v.texts) <= 12]
        if few:
            yield entry_line("# slices", few[:2], "to score each value apart; the page then names the values")

    def _column_lines(self) -> Iterator[str]:
        if self.group is not None:
            yield entry_line("  group", self.group, "some rows share a value, so they are kept together")
        for name, info in self.others.items():
            if info.kind == "date" and not info.missing and not info.left_out and self.trains:
                yield entry_line("  # time", name, "to test on later rows than those trained on")
            if info.kind == "number" and " ".join(words(name)) in _WEIGHT_NAMES:
                yield entry_line("  # weight", name, "if it is how much each row counts")
        if not self.trains:
            return
        if categorical := self.survey.columns.options.categorical:
            yield entry_line("  categorical", categorical, "a few numbers and a word or two")
        problems = self.survey.problems
        if self.doubted or problems:
            yield entry_line("  exclude", [*self.doubted, *problems], "until these are settled:")
            if self.doubted:
                yield f"  #   {quoted_list(self.doubted)} may hold predictions, which a model must not learn from."
            source = self.survey.columns.table.source
            for error in list(problems.values())[:20]:
                yield f"  #   {quoted(Path(source).name + str(error).removeprefix(source), 500)[1:-1]}"
        by_reason: dict[str, list[str]] = {}
        for name, info in self.others.items():
            if info.left_out and not is_trailing_separator(info):
                by_reason.setdefault(info.left_out, []).append(name)
        yield from (f"  # Not trained on ({reason}): {quoted_list(names)}" for reason, names in by_reason.items())

    def _model_lines(self) -> Iterator[str]:
        yield entry_line("models", None, "a no-skill baseline is always added")
        for name, model in self.stored.items():
            is_by_place = isinstance(columns := model.get("probability"), dict) and len(columns) > 1
            comment = "stored predictions" + ", matched to the classes by their order: a guess" * is_by_place
            yield entry_line(f"  {_model_key(name)}", model, comment)
        yield from self._doubt_lines()
        for name, kind in list(self.trained_models().items())[: self.trains + (not self.stored)]:
            yield entry_line(f"  {name}", kind)

    def _doubt_lines(self) -> Iterator[str]:
        """Models that are commented out."""
        for doubt in self.doubts:
            if doubt.model:
                yield entry_line(f"  # {_model_key(doubt.name)}", doubt.model, f"to score it, if {doubt.condition}")

    def _split_lines(self) -> Iterator[str]:
        if self.split_column is not None:
            yield entry_line("split", {"column": self.split_column}, "the file's own training and test rows")
        elif self.trains and len(self.strata) > _MANY_ROWS:
            yield entry_line("split", {"test_size": 0.2}, "with this many rows, one test set is enough")
        elif self.trains:
            folds = int(np.clip(self.stratum_rows.min(), 2, DEFAULT_FOLDS))
            yield entry_line("split", {"folds": folds}, "each row is scored by a model that never saw it")


def _model_key(name: str) -> str:
    return yaml_scalar(f"{name}_" if name in (BASELINE, "linear") else name[:100])
