"""The lines of a config that every task shares."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from evalreport.columns.kinds.distinct import Distinct
from evalreport.columns.roles.features import is_trailing_separator
from evalreport.columns.roles.identifiers import FREE_TEXT
from evalreport.config import DatasetConfig
from evalreport.config.schema import MOST_MODELS
from evalreport.core.display import plural
from evalreport.core.errors import DataError
from evalreport.core.labels import Labels
from evalreport.core.rows import Codes
from evalreport.core.spelling import quoted, quoted_list, words
from evalreport.protocols.estimator import ModelEntry
from evalreport.results.estimates import BASELINE
from evalreport.scaffold.long_table import find_long_table
from evalreport.scaffold.sizing import Option, Sized, Sizer
from evalreport.scaffold.survey import Doubt, Spotted, Survey
from evalreport.scaffold.yaml_lines import entry_line, yaml_scalar

_WEIGHT_NAMES = {"weight", "weights", "w", "wt", "sample weight", "case weight", "sampling weight"}
_FEATURES_BESIDE_STORED = 4  # with this many other columns, a trained model is a fair yardstick for a stored one
_NAMES_A_LINE = 8


def dataset_options(target: str, missing: Sequence[str] = ()) -> DatasetConfig:
    return DatasetConfig.model_validate({"target": target, "missing": missing})


@dataclass
class Proposal(ABC):
    """What to say about a table."""

    survey: Survey
    target: str
    strata: Codes
    stratum_names: Labels
    stored: list[Spotted]
    doubts: list[Doubt]

    def __post_init__(self) -> None:
        self.stored, surplus = self.stored[: MOST_MODELS - 1], self.stored[MOST_MODELS - 1 :]
        reason = f"is a model past the limit of {MOST_MODELS}"
        self.doubts = [*self.doubts, *(Doubt(it.name, it.columns, None, reason=reason) for it in surplus)]
        self.stratum_rows = np.bincount(self.strata, minlength=len(self.stratum_names))
        self.split_column = self.survey.split_column()
        roles = {self.split_column, *(name for model in self.stored for name in model.columns)}
        free = [name for name in self.survey.typed if name not in roles]
        self.long = find_long_table(self.survey, free, self.strata) if self.stored else None
        self.by = self.long.model if self.long and len(self.stored) == 1 else None
        self.group = None if self.by else self.long.case if self.long else self.survey.group_column(self.strata)
        roles |= {self.group, self.by, self.long.case if self.long else None}
        self.doubted = {name: doubt.reason for doubt in self.doubts for name in doubt.columns if name not in roles}
        roles |= set(self.doubted)
        self.problems = {name: error for name, error in self.survey.problems.items() if name not in roles}
        self.others = {name: info for name, info in self.survey.described.items() if name not in roles}
        self.features = [name for name, info in self.others.items() if info.left_out is None]
        has_yardstick = len(self.features) >= _FEATURES_BESIDE_STORED and int(self.stratum_rows.min()) >= 10
        self.trains = not self.stored or (has_yardstick and not self.long)
        self.free_text = [name for name, info in self.others.items() if info.left_out == FREE_TEXT]
        self.texts = [] if self.stored or self.features else self.free_text  # those to train on
        if not (self.stored or self.features or self.texts):
            causes = [*list(self._reason_lines())[:5], *list(self._doubt_lines(set()))[:5]]
            found = f"{self.survey.columns.table.source}: found no sure predictions, and no column to learn from."
            raise DataError("\n".join([found, *causes, *map(str, list(self.problems.values())[:5])]))

    @abstractmethod
    def describe_target(self) -> str:
        """A few words, such as "3 classes"."""

    @abstractmethod
    def target_lines(self) -> Iterator[str]:
        """The keys of `dataset` that say how to read the target."""

    @abstractmethod
    def model_entries(self) -> Mapping[str, ModelEntry]:
        """The task's models, by short name."""

    @abstractmethod
    def model_ladders(self) -> list[list[Option]]:
        """Linear models, then tree models. Each list starts with the first choice, and gets lighter."""

    @abstractmethod
    def metric_lines(self) -> Iterator[str]:
        """The metrics, and how to decide."""

    def lines(self, path: str) -> Iterator[str]:
        """The config."""
        rows, file_name = plural(len(self.strata), "row"), quoted(Path(path).name)
        yield f"# Proposed for {file_name}: {rows}, {self.describe_target()}. Check each guess, then run it."
        yield entry_line("title", f"Predicting {self.target[:200]}")
        yield "dataset:"
        yield entry_line("  path", path, "relative to this file")
        yield from self.target_lines()
        yield from self._column_lines()
        sized = self._sized() if self.trains else None
        yield from self._model_lines(sized)
        yield from self._split_lines(sized)
        yield from self.metric_lines()
        typed = self.survey.typed
        few = [name for name in self.features if isinstance(v := typed[name].values, Distinct) and len(v.texts) <= 12]
        if few:
            yield entry_line("# slices", few[:2], "to score each value apart; the page then names the values")

    def _column_lines(self) -> Iterator[str]:
        if self.long and self.by:
            yield entry_line("  id", self.long.case, f"each has a row for each value of {quoted(self.by)}")
        if self.group is not None:
            yield entry_line("  group", self.group, "some rows share a value, so they are kept together")
        for name, info in self.others.items():
            if info.kind == "date" and not info.missing and not info.left_out and self.trains:
                yield entry_line("  # time", name, "to test on later rows than those trained on")
            if info.kind == "number" and " ".join(words(name)) in _WEIGHT_NAMES:
                yield entry_line("  # weight", name, "if it is how much each row counts")
        if self.long and not self.by:
            yield "  #   If those rows are several models' answers, write id here, and name their column as by."
        if self.trains and (categorical := self.survey.columns.options.categorical):
            yield entry_line("  categorical", categorical, "a few numbers and a word or two")
        if self.trains and self.free_text:
            key, why = (
                ("  text", "all there is to learn from") if self.texts else ("  # text", "to learn from the words")
            )
            yield entry_line(key, self.free_text, why)
            yield "  #   Text that was written after the outcome was known leaks it, and flatters every model."
        if self.trains and (self.doubted or self.problems):
            yield entry_line("  exclude", [*self.doubted, *self.problems], "take out any that is a feature:")
        elif self.doubted or self.problems:
            yield "  # Not scored:"
        yield from self._reason_lines()
        source = self.survey.columns.table.source
        for error in list(self.problems.values())[:20]:
            yield f"  #   {quoted(Path(source).name + str(error).removeprefix(source), 500)[1:-1]}"
        yield from (f"  #   {names} cannot be read either." for names in _in_lines(list(self.problems)[20:]))
        yield from self._unused_lines()

    def _reason_lines(self) -> Iterator[str]:
        for reason, names in _grouped(self.doubted).items():
            subject = "{}" if len(names) == 1 else "Each of {}"
            yield from (f"  #   {subject.format(some)} {reason}." for some in _in_lines(names))

    def _unused_lines(self) -> Iterator[str]:
        """Every column that has no other mention."""
        others = {name: info.left_out for name, info in self.others.items() if not is_trailing_separator(info)}
        if not self.trains:
            yield from (f"  # Not used, as no model is trained: {names}" for names in _in_lines(list(others)))
            return
        for reason, names in _grouped(
            {name: reason for name, reason in others.items() if reason and name not in self.texts}
        ).items():
            yield from (f"  # Not trained on ({reason}): {some}" for some in _in_lines(names))

    def _sized(self) -> Sized:
        sizer = Sizer(self.survey.census([*self.features, *self.texts]), self.stratum_rows, self.model_entries())
        tested = None if self.split_column is None else int(self.survey.test_rows().sum())
        return sizer.choose(self.model_ladders()[: 1 if self.stored else None], tested)

    def _model_lines(self, sized: Sized | None) -> Iterator[str]:
        if self.by:
            yield entry_line("model", self.stored[0].keys | {"by": self.by}, "stored predictions, in a long table")
            yield from (f"  #   {remark}" for remark in self.stored[0].remarks)
            yield f"  #   If {quoted(self.by)} names visits and not models, remove by, and write group in place of id."
            return
        yield entry_line("models", None, "a no-skill baseline is always added")
        taken = {BASELINE, *(option.name for option, _ in (sized.models if sized else ()))}
        for model in self.stored:
            yield entry_line(f"  {_model_key(model.name, taken)}", model.keys, "stored predictions")
            yield from (f"  #   {remark}" for remark in model.remarks)
        yield from self._doubt_lines(taken)
        for option, comment in sized.models if sized else ():
            yield entry_line(f"  {option.name}", option.value, comment)

    def _doubt_lines(self, taken: set[str]) -> Iterator[str]:
        """Models that are commented out."""
        for doubt in self.doubts:
            if doubt.model:
                key = _model_key(doubt.name, taken)
                yield entry_line(f"  # {key}", doubt.model, f"to score it, if {doubt.condition}")

    def _split_lines(self, sized: Sized | None) -> Iterator[str]:
        if self.split_column is not None:
            yield entry_line("split", {"column": self.split_column}, "the file's own training and test rows")
        elif sized:
            split = {"test_size": sized.test_size} if sized.test_size else {"folds": sized.folds}
            yield entry_line("split", split, sized.why)


def _model_key(name: str, taken: set[str]) -> str:
    """A name that no other model has, which is then taken."""
    name = name[:100]
    while name in taken:
        name += "_"
    taken.add(name)
    return yaml_scalar(name)


def _grouped(reasons: dict[str, str]) -> dict[str, list[str]]:
    """Columns by their reason."""
    grouped: dict[str, list[str]] = {}
    for name, reason in reasons.items():
        grouped.setdefault(reason, []).append(name)
    return grouped


def _in_lines(names: list[str]) -> Iterator[str]:
    return (quoted_list(names[at : at + _NAMES_A_LINE], _NAMES_A_LINE) for at in range(0, len(names), _NAMES_A_LINE))
