"""Which classes there are, in what order, and which is positive."""

import unicodedata
from collections.abc import Container, Iterable, Sequence

import numpy as np

from evalreport.columns.kinds.distinct import Distinct, renumber
from evalreport.columns.kinds.inference import Columns
from evalreport.config import Config
from evalreport.core.display import plural
from evalreport.core.errors import did_you_mean
from evalreport.core.labels import Labels
from evalreport.core.rows import Codes, Mask
from evalreport.core.spelling import (
    GAPS,
    as_number,
    label_key,
    natural_order,
    near_spellings,
    quoted,
    quoted_list,
    tidy,
)
from evalreport.sources.limits import MOST_CLASSES
from evalreport.sources.table import Table

PAIRS = [("0", "1"), ("-1", "1"), ("no", "yes"), ("n", "y"), ("false", "true")]  # negative, positive
_SLIP_RATIO = 30  # a label is written rightly at least this many times for each slip


def encode(classes: Labels, table: Table, name: str, column: Distinct, invalid: Container[str] = ()) -> Codes:
    """A column of labels as class numbers. Those that are `invalid` get the number after the last class's."""
    found = [len(classes) if label in invalid else classes.find(label) for label in column.names]
    if None in found:
        row, label = column.first(np.array([at is None for at in found]))
        if alike := classes.alike(label):
            why = f"could be any of {quoted_list(classes.names[at] for at in alike)}. Spell it as one of them."
        else:
            why = f"is not one of the classes {quoted_list(classes.names)}. Correct it, or add it to dataset.classes."
        raise table.error(row, name, f"holds {quoted(label)}, which {why}")
    return renumber(column.codes, [at or 0 for at in found], len(classes))


def conventional_pair(labels: Iterable[str]) -> tuple[str, str] | None:
    """The pair, such as no and yes, to which all of some labels belong."""
    keys = set(map(label_key, labels))
    return next((pair for pair in PAIRS if keys and keys <= set(map(label_key, pair))), None)


def without_gaps(columns: Columns, name: str, column: Distinct, is_trained: bool) -> Distinct:
    """The target's labels, with gaps in place of those that mean "missing"."""
    table, listed = columns.table, columns.options.classes
    missing = Labels(columns.missing)
    if len(column.texts) <= 10 * MOST_CLASSES:
        kept = set(map(tidy, listed or []))
        column = column.without(
            np.array([bool(missing.alike(label)) and label not in kept for label in column.names], np.bool_)
        )
    doubtful = column.spells_gap()
    if listed:
        known = Labels(map(tidy, listed))
        for at in np.flatnonzero(doubtful):
            doubtful[at] = known.find(column.names[at]) is None
        return column.without(doubtful)
    sure = column.without(doubtful)
    check_is_classes(table, name, sure, is_trained)
    if doubtful.any() and not conventional_pair(sure.names):
        row, label = column.first(doubtful)
        remedy = (
            f"Set dataset.missing: [{quoted(label)}] to leave such rows out, or list every class in dataset.classes."
        )
        raise table.error(row, name, f"holds {quoted(label)}, which may be a class or a missing cell. {remedy}")
    return sure


def check_is_classes(table: Table, name: str, column: Distinct, is_trained: bool) -> None:
    count, rows = len(column.texts), int(column.counts.sum())
    numbers = [as_number(label) for label in column.texts[: 2 * MOST_CLASSES].to_pylist()]
    is_numeric = numbers.count(None) <= len(numbers) // 20
    has_fractions = any(number != number.to_integral_value() for number in numbers if number is not None)
    is_sparse = is_trained and count > 20 and (column.counts == 1).sum() > count / 4
    if is_numeric and (
        count > MOST_CLASSES + len(GAPS) or is_sparse or (has_fractions and count > min(20, max(5, rows / 2)))
    ):
        cause = "It looks like a continuous quantity or an identifier. Name a column of classes, or cut it into bands."
    elif count > MOST_CLASSES + len(GAPS) or (is_sparse and count > 0.8 * rows):
        cause = "It looks like an identifier or free text. Name a column of classes, or merge the rare ones."
    else:
        return
    limit = f" (the limit is {MOST_CLASSES:,} classes)" if count > MOST_CLASSES else ""
    raise table.error(None, name, f"is the target, but has {count:,} different values in {rows:,} rows{limit}. {cause}")


def _character_kinds(text: str) -> set[str]:
    """Digits, each script, and the marks of addresses and sentences."""
    scripts = {unicodedata.name(letter, "").partition(" ")[0] for letter in set(text) if letter.isalnum()}
    return scripts | (set(text) & set("@/\\:,?!"))


def stray_remarks(table: Table, name: str, target: Distinct) -> Mask:
    """Which labels are free text that slipped into the target: in a row or two, and unlike any label that is common."""
    is_rare = target.counts <= 2
    common = [label for label, rare in zip(target.names, is_rare, strict=True) if not rare]
    if not common or not is_rare.any():
        return np.zeros(len(is_rare), np.bool_)
    longest, wordiest = max(map(len, common)), max(len(label.split()) for label in common)
    usual = _character_kinds("".join(common))

    def is_unlike(label: str) -> bool:
        is_sentence = len(label.split()) >= wordiest + 2 and len(label) > 1.5 * longest
        novel = _character_kinds(label) - usual
        return is_sentence or len(label) > max(24, 3 * longest) or "@" in novel or bool(novel and len(label) >= 12)

    is_remark = is_rare & np.array([is_unlike(label) for label in target.names])
    if target.counts[is_remark].sum() > max(2, 0.05 * target.counts.sum()):
        row, label = target.first(is_remark)
        remedy = "Correct them or, if they are classes, list every class in dataset.classes."
        raise table.error(row, name, f"holds {quoted(label)} and more labels that read as free text. {remedy}")
    return np.asarray(is_remark)


def find_classes(table: Table, name: str, target: Distinct, others: Sequence[str] = ()) -> Labels:
    """The classes of a target. `others` are labels that models predict, which complete a target of one class."""
    completing = [label for label in others if conventional_pair([*target.names, label])]
    if pair := conventional_pair([*target.names, *completing]) or conventional_pair(target.names):
        return Labels(_usual_spelling(member, target) for member in pair)
    if None not in map((bits := Labels(PAIRS[0])).find, target.names):  # as files that type them differently give
        return bits
    by_key: dict[object, list[int]] = {}
    for at, label in enumerate(target.names):
        by_key.setdefault(label_key(label), []).append(at)
    if alike := next((places for places in by_key.values() if len(places) > 1), None):
        row, _ = target.first(np.arange(len(target.names)) == min(alike, key=lambda at: target.counts[at]))
        spellings = quoted_list(target.names[at] for at in alike)
        remedy = "List the classes in dataset.classes: one spelling to merge them, or each to keep them apart."
        raise table.error(row, name, f"holds {spellings}, which may be one class or several. {remedy}")
    for slip, meant in misspellings(target).items():
        row, _ = target.first(np.array(target.names) == slip)
        remedy = f"Correct it, set dataset.missing: [{quoted(slip)}], or list every class in dataset.classes."
        raise table.error(
            row, name, f"holds {quoted(slip)}, which may be a class or a slip for {quoted(meant)}. {remedy}"
        )
    return Labels(natural_order(target.names))


def misspellings(target: Distinct) -> dict[str, str]:
    """Each very rare label that is a near spelling of a common one, with that one."""
    rows = dict(zip(target.names, target.counts.tolist(), strict=True))
    few = max(2, sum(rows.values()) / 1000)
    commonest = {near: label for label in sorted(rows, key=rows.__getitem__) for near in near_spellings(label)}
    return {
        label: meant
        for label in rows
        if rows[label] <= few
        for meant in sorted(commonest[near] for near in near_spellings(label))
        if rows[meant] >= _SLIP_RATIO * rows[label] and label_key(meant) != label_key(label)
    }


def _usual_spelling(member: str, target: Distinct) -> str:
    """A member of a conventional pair as the column most often writes it. Numbers are written plainly."""
    spellings = [
        (count, label) for count, label in zip(target.counts, target.names, strict=True) if label_key(label) == member
    ]
    return max(spellings)[1] if spellings else member


def listed_classes(config: Config, listed: Sequence[str]) -> Labels:
    """The classes of `dataset.classes`."""
    names = [tidy(name) for name in listed]
    if len(names) > MOST_CLASSES:
        raise config.error(("dataset", "classes"), f"{len(names):,} classes are past the limit of {MOST_CLASSES:,}.")
    for at, name in enumerate(names):
        if not name or name in names[:at]:
            raise config.error(
                ("dataset", "classes", at), f"{quoted(name)} is empty or repeated. List each class once."
            )
    return Labels(names)


def find_positive(config: Config, classes: Labels, rows: Sequence[int], default: str | None = None) -> int | None:
    """The class to detect, of two. It is never guessed."""
    given, location = config.dataset.positive, ("dataset", "positive")
    if len(classes) > 2:
        if given is None:
            return None
        rarest = min(range(len(classes)), key=rows.__getitem__)
        raise config.error(
            location,
            f"this is for two classes, but the target has {len(classes):,}: {quoted_list(classes.names)}. "
            "The rarest is "
            f"{quoted(classes.names[rarest])}, in {plural(rows[rarest], 'row')}. Remove it, or correct the labels.",
        )
    pair = conventional_pair(classes.names)
    label = given if given is not None else default or (pair[1] if pair else None)
    positive = None if label is None else classes.find(label)
    if positive is None and given is None:
        first, second = map(quoted, classes.names)
        raise config.error(location, f"say which class is the one to detect: positive: {first} or positive: {second}.")
    if positive is None:
        raise config.error(location, f"{quoted(label or '')} is not one of the classes {quoted_list(classes.names)}.")
    return positive


def display_names(config: Config, classes: Labels) -> dict[str, str]:
    """The names of `dataset.labels` by class, where they differ from it."""
    labels = {}
    for label, shown in config.dataset.labels.items():
        if (at := classes.find(label)) is None:
            message = f"{quoted(label)} is not a class. {did_you_mean(label, classes.names)}"
            raise config.error(("dataset", "labels", label), message)
        labels[classes.names[at]] = shown
    if len({labels.get(name, name) for name in classes.names}) < len(classes):
        raise config.error(("dataset", "labels"), "two classes would be shown under one name. Give each its own.")
    return {name: shown for name, shown in labels.items() if shown != name}
