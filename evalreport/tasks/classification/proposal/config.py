"""The classes, models and metrics of a first config."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np

from evalreport.columns.kinds.distinct import Distinct
from evalreport.columns.kinds.inference import Columns
from evalreport.columns.roles.headers import without_headers
from evalreport.config.schema import NUMBER_KEYS
from evalreport.core.display import plural
from evalreport.core.labels import Labels
from evalreport.core.spelling import fold, label_key, natural_order, quoted, quoted_list
from evalreport.protocols.estimator import ModelEntry
from evalreport.scaffold.proposal import Proposal, dataset_options
from evalreport.scaffold.sizing import Option
from evalreport.scaffold.survey import Survey
from evalreport.scaffold.yaml_lines import entry_line
from evalreport.sources.limits import MOST_CLASSES
from evalreport.sources.table import Table
from evalreport.tasks.classification.estimators.catalogue import MODELS
from evalreport.tasks.classification.proposal.evidence import FoundModel
from evalreport.tasks.classification.proposal.predictions import find_predictions
from evalreport.tasks.classification.target.classes import (
    conventional_pair,
    encode,
    find_classes,
    misspellings,
    stray_remarks,
    without_gaps,
)

_ALARMING = {"bad", "fraud", "malignant", "positive", "pos", "default", "spam", "churn", "poor", "dead", "died", "fail"}


def propose(table: Table, target: str) -> "ClassProposal":
    """What to say about a table whose target holds classes."""
    columns = without_headers(Columns(table, dataset_options(target)), target)
    labels = columns.written(target)
    missing = labels.without(~labels.spells_gap()).names
    slips = misspellings(labels) if len(labels.texts) <= MOST_CLASSES else {}
    columns = Columns(columns.table, dataset_options(target, [*missing, *slips]))
    labels = without_gaps(columns, target, labels, is_trained=False)
    labels = labels.without(stray_remarks(columns.table, target, labels))
    table, labels = columns.table.keep(labels.codes >= 0), labels.keep(labels.codes >= 0)
    spellings = _main_spellings(labels)
    too_few = table.error(None, target, f"holds {plural(len(spellings), 'label')}, and a classifier needs two classes.")
    if len(spellings) < 2 and not conventional_pair(spellings):
        raise too_few
    is_merged = len(spellings) < len(labels.names) and not conventional_pair(spellings)
    classes = Labels(spellings) if is_merged else find_classes(table, target, labels)
    survey = Survey(columns=Columns(table, columns.options))
    survey.look_at([name for name in table.columns if name != target])
    survey.settle(classes)
    found = find_predictions(survey, classes, encode(classes, table, target, labels))
    if not found.models and len(spellings) < 2:
        raise too_few
    if not found.models:
        without_gaps(survey.columns, target, labels, is_trained=True)  # refuses a target too sparse to train on
    return ClassProposal(
        survey, target, found.all_truth, found.classes, [*found.models], found.doubts, is_merged, slips
    )


def _main_spellings(labels: Distinct) -> list[str]:
    """The commonest spelling of each label."""
    rarest_first = (labels.names[at] for at in np.argsort(labels.counts, kind="stable"))
    return natural_order({label_key(label): label for label in rarest_first}.values())


@dataclass
class ClassProposal(Proposal):
    """Its strata are the classes."""

    is_merged: bool  # some class is spelled in several ways
    slips: dict[str, str]  # labels that are left out, each with the class that it may stand for

    def describe_target(self) -> str:
        return f"{len(self.stratum_names):,} classes"

    def model_entries(self) -> Mapping[str, ModelEntry]:
        return MODELS

    def model_ladders(self) -> list[list[Option]]:
        linear = [Option("linear", "logistic_regression", one_hot=True)]
        linear += [Option("linear", "lda", one_hot=True, takes_sparse=False)]
        # With many classes, random cuts are several times quicker than the best cuts, and about as accurate.
        trees = [Option("forest", "random_forest")]
        trees += [Option("forest", "extra_trees", params) for params in MODELS["extra_trees"].lighter]
        rows, rarest = len(self.strata), self.stratum_rows[self.stratum_rows > 0].min()
        # Boosting grows a tree for each class and sees few words. On a large table, it sets rows of each class aside.
        if rows >= 1000 and len(self.stratum_names) <= 20 and not self.texts and (rows <= 10_000 or rarest >= 5):
            boosting = ({}, *MODELS["gradient_boosting"].lighter)
            trees[:1] = [Option("boosting", "gradient_boosting", params, takes_sparse=False) for params in boosting]
        return [linear, trees]

    def target_lines(self) -> Iterator[str]:
        names = self.stratum_names.names
        yield entry_line("  target", self.target, quoted_list(names, 4))
        absent = [name for name, rows in zip(names, self.stratum_rows, strict=True) if not rows]
        if absent and not conventional_pair(names):
            yield entry_line("  classes", names, f"only the predictions name {quoted_list(absent)}")
        elif self.is_merged:
            yield entry_line("  classes", names, "merges labels that differ only by case or number spelling")
        if len(names) == 2 and not conventional_pair(names):
            positive, why = self._positive()
            yield entry_line(
                "  positive", names[positive], f"a guess ({why}); the other is {quoted(names[1 - positive])}"
            )
        if missing := self.survey.columns.missing:
            yield entry_line("  missing", missing, "a guess: these are read as missing cells")
        for slip, meant in self.slips.items():
            yield f"  #   {quoted(slip)} looks like a slip for {quoted(meant)}. If it is a class, list all in classes."

    def metric_lines(self) -> Iterator[str]:
        has_scores = all(model.keys.keys() & NUMBER_KEYS for model in self.stored)
        has_labels = all("predicted" in model.keys or "score" not in model.keys for model in self.stored)
        is_balanced = self.stratum_rows[self.stratum_rows > 0].min() >= self.stratum_rows.max() / 3
        if len(self.stratum_names) == 2:
            metrics = ["roc_auc", "average_precision"] * has_scores
            metrics += ["accuracy" if is_balanced else "balanced_accuracy", "recall", "precision"] * has_labels
        else:
            metrics = ["accuracy" if is_balanced else "balanced_accuracy", "f1_macro"] + ["roc_auc"] * has_scores
        if metrics:
            yield entry_line("metrics", metrics, "the first ranks the models")
        if len(self.stratum_names) == 2 and has_scores:
            costs = {"costs": {"false_positive": 1, "false_negative": 5}}
            yield entry_line("# threshold", costs, "to decide by what each mistake costs")

    def _positive(self) -> tuple[int, str]:
        for model in self.stored:
            if isinstance(model, FoundModel) and model.positive is not None:
                return model.positive, f"its rows have the higher {quoted(model.name)}"
        alarming = [at for at, name in enumerate(self.stratum_names.names) if fold(name) in _ALARMING]
        if len(alarming) == 1:
            return alarming[0], "it sounds like the one to detect"
        return int(self.stratum_rows.argmin()), "it is the rarer class"
