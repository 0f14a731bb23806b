"""From a table to the true classes and the stored predictions."""

from dataclasses import replace

import numpy as np

from evalreport.columns.kinds.distinct import Distinct, count_codes
from evalreport.columns.kinds.inference import Columns
from evalreport.columns.roles.headers import without_headers
from evalreport.config import Config
from evalreport.core.labels import Labels
from evalreport.core.rows import Mask
from evalreport.core.spelling import quoted_list
from evalreport.protocols.task import Target
from evalreport.sources.arrays import holds_text
from evalreport.sources.limits import MOST_CLASSES
from evalreport.sources.opening import Source
from evalreport.tallies.sample import ClassOutput, ClassSample
from evalreport.tasks.classification.datasets import ClassDataset
from evalreport.tasks.classification.decisions.budget import Plan
from evalreport.tasks.classification.decisions.rule import ThresholdRule
from evalreport.tasks.classification.target.classes import (
    check_is_classes,
    display_names,
    encode,
    find_classes,
    find_positive,
    listed_classes,
    stray_remarks,
    without_gaps,
)
from evalreport.tasks.classification.target.costs import priced
from evalreport.tasks.classification.target.stored import StoredModel, with_absent_classes
from evalreport.tasks.classification.task import Classification


def screen(source: Source, columns: Columns) -> tuple[Columns, dict[str, Mask]]:
    """The data rows, and those of them that have no class."""
    name = source.target
    if columns.table.size > 1_000_000:  # a look at the first rows spares the work of sorting millions of values
        start = Columns(replace(columns.table, kept=np.arange(50_000)), columns.options).written(name)
        if len(start.texts) > 10 * MOST_CLASSES:
            check_is_classes(columns.table, name, start, False)
    columns = without_headers(columns, name)
    labels = without_gaps(columns, name, columns.written(name), source.config.trains)
    unusable = {"no target": labels.codes < 0}
    if columns.options.classes is None and (is_remark := stray_remarks(columns.table, name, labels)).any():
        unusable["free text in place of a class"] = labels.spread(is_remark, False)
    return columns, unusable


def read_target(kind: type[Classification], source: Source, columns: Columns, unscored: Mask | None) -> Target:
    """The classes of the usable rows, and each stored model's answers."""
    config, labels = source.config, columns.written(source.target)
    known, names = Labels(labels.names), [name for name, model in config.models.items() if model.is_stored]
    models = [StoredModel(config, name, columns.of_model(name), known, unscored) for name in names]
    classes = _classes(source, columns, labels, models)
    truth = encode(classes, columns.table, source.target, labels)
    class_rows = count_codes(truth, len(classes)).tolist()
    _check_classes(source, classes, class_rows)
    default = source.builtin.positive if isinstance(source.builtin, ClassDataset) else None
    positive = find_positive(config, classes, class_rows, default)
    stored = {model.name: model.output(classes, positive, truth) for model in models}
    sample, rule = ClassSample(truth, len(classes), positive, tuple(classes.names)), config.threshold
    if rule and rule.costs and positive is not None:
        sample = priced(sample, rule.costs, columns)
    decisions = _decisions(config, sample, stored, unscored)
    task = kind(classes, positive, display_names(config, classes), rule, decisions, config.dataset.name)
    task.is_text = holds_text(columns.table.columns[source.target]) and source.target not in columns.table.untyped
    values = [truth, *(part for output in stored.values() for part in (output.predicted, output.score))]
    values += [] if sample.stake is None else [sample.stake]
    return Target(task, sample, dict(stored), {name for model in models for name in model.used}, values)


def _decisions(
    config: Config, sample: ClassSample, stored: dict[str, ClassOutput], unscored: Mask | None
) -> ThresholdRule:
    """The config's rule, unless it is costs alone and they only price stored labels."""
    rule, plan = config.threshold, Plan.of(config, sample.size, unscored)
    has_only_labels = len(stored) == len(config.models) and all(it.score is None for it in stored.values())
    only_prices = rule and rule.aim == "costs" and has_only_labels and sample.positive is not None
    decisions = ThresholdRule(None if only_prices else rule, sample.names, plan)
    if problem := decisions.shortage(sample, plan.rows):
        raise config.error(("threshold",), problem)
    return decisions


def _classes(source: Source, columns: Columns, labels: Distinct, models: list[StoredModel]) -> Labels:
    if listed := source.config.dataset.classes:
        return listed_classes(source.config, listed)
    predicted = [label for model in models if model.labels is not None for label in model.labels.names]
    classes = find_classes(columns.table, source.target, labels, predicted)
    return with_absent_classes(classes, models, columns.table.notes)


def _check_classes(source: Source, classes: Labels, class_rows: list[int]) -> None:
    present = [name for name, count in zip(classes.names, class_rows, strict=True) if count]
    if len(classes) > MOST_CLASSES:
        problem = f"has {len(classes):,} classes, past the limit of {MOST_CLASSES:,}. Merge the rare ones."
    elif len(present) < 2 and any(isinstance(model.type, str) for model in source.config.models.values()):
        problem = f"holds only the class {quoted_list(present)}, and training needs two. Check dataset.target."
    elif len(classes) < 2:
        problem = f"holds only the class {quoted_list(present)}. To score it all the same, list all in dataset.classes."
    else:
        return
    raise source.table.error(None, source.target, problem)
