"""The steps from a table to a `Dataset`, in order: rows, classes, stored predictions, features."""

from math import isqrt
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from evalreport.config import Config
from evalreport.data import rows
from evalreport.data.classes import (
    Classes,
    display_names,
    find_classes,
    find_positive,
    listed_classes,
    read_labels,
    without_gaps,
)
from evalreport.data.columns import Columns, Typed
from evalreport.data.distinct import Distinct
from evalreport.data.features import EMPTY, NOT_PLAIN, build_frame, describe, frame_as_given, mirrors
from evalreport.data.fingerprint import fingerprint
from evalreport.data.limits import MOST_CLASSES
from evalreport.data.roles import is_trained, needs_features, role_columns
from evalreport.data.sources import Source, open_source
from evalreport.data.spelling import counted, fold, listing, quoted
from evalreport.data.stored import StoredModels
from evalreport.data.table import UNNAMED
from evalreport.dataset import Categories, Column, Dataset
from evalreport.errors import DataError
from evalreport.predictions import Mask, Output, Sample
from evalreport.results import ColumnInfo, DataInfo


def assemble(config: Config, data: Any) -> Dataset:
    """The dataset that a config describes."""
    dataset = Assembly(open_source(config, data)).dataset()
    pa.default_memory_pool().release_unused()  # the table is gone, and the analysis can use its memory
    return dataset


class Assembly:
    """One table on its way to a dataset. `columns` narrows as rows are left out."""

    def __init__(self, source: Source) -> None:
        self.source, self.config, self.options = source, source.config, source.config.dataset
        self.columns = Columns(source.table, self.options)
        self.target = self.name(self.options.target or "")
        self.dropped: dict[str, int] = {}
        self._typed: dict[str, Typed] = {}

    def name(self, written: str) -> str:
        """The table's name for a column that the config names."""
        return self.source.table.header.find(written)[0]

    def typed(self, name: str) -> Typed:
        """A column, read once however many uses it has."""
        if name not in self._typed:
            self._typed[name] = self.columns.typed(name)
        return self._typed[name]

    def dataset(self) -> Dataset:
        """Every step."""
        options = self.options
        labels = self._usable_rows()
        table = self.columns.table
        is_test = self._test_rows()
        models = StoredModels(self.config, self.columns, self._unscored_rows(is_test))
        classes = self._classes(labels, models)
        truth = classes.encode(table, self.target, labels)
        class_rows = np.bincount(truth, minlength=len(classes)).tolist()
        self._check_classes(classes, class_rows)
        builtin = self.source.builtin
        positive = find_positive(self.config, classes, class_rows, builtin.positive if builtin else None)
        stored = models.outputs(classes, positive)
        weight = None if options.weight is None else rows.read_weights(self.columns, self.name(options.weight))
        group = None if options.group is None else rows.read_groups(self.columns, self.name(options.group))
        time = None if options.time is None else rows.read_times(self.columns, self.name(options.time))
        described = self._describe_features(models.used, stored, is_test) if needs_features(self.config) else []
        features = [column.name for column in described if column.left_out is None]
        slices = {name: self._slice(self.name(name)) for name in self.config.slices}
        shown = {name: self._shown(self.name(name)) for name in getattr(self.config.examples, "columns", [])}
        used = [[fold(name) for name in classes.names], truth, weight, group, time, is_test]
        used += [part for output in stored.values() for part in (output.predicted, output.score)]
        used += [self.typed(name).values for name in sorted(features, key=fold)]
        info = DataInfo(
            source=self.source.name,
            builtin=builtin is not None,
            credit=builtin.credit if builtin else None,
            target=self.target,
            rows=table.size,
            class_rows=class_rows,
            dropped=self.dropped,
            notes=table.notes,
            columns=described,
            weight=options.weight,
            group=options.group,
            time=options.time,
            groups=None if group is None else int(group.max()) + 1,
            fingerprint=fingerprint(used),
        )
        return Dataset(
            classes=classes.names,
            sample=Sample(truth, len(classes), positive, weight, group, names=tuple(classes.names)),
            labels=display_names(self.config, classes),
            info=info,
            frame=self._frame(described) if needs_features(self.config) else None,
            features=features,
            time=time,
            is_test=is_test,
            stored=stored,
            slices=slices,
            shown=shown,
            row_number=None if table.kept is None else table.kept + 1,
            images=self._images(),
        )

    # ---- Rows ----

    def _keep(self, kept: Mask) -> None:
        self.columns = Columns(self.columns.table.keep(kept), self.options)

    def _usable_rows(self) -> Distinct:
        """Leave out the rows that cannot count, and return the labels of the others."""
        notes = self.source.table.notes
        labels = read_labels(self.columns, self.target)
        if labels.among([self.target]).any() and (headers := rows.header_rows(self.columns, self.target, labels)).any():
            notes.append(f"Skipped {counted(int(headers.sum()), 'row')} that repeated the header.")
            self._keep(~headers)
            labels = labels.keep(~headers)
        labels = without_gaps(self.columns, self.target, labels, is_trained(self.config))
        if (gaps := labels.codes < 0).any():
            blank = int(rows.blank_rows(self.columns.table, gaps).sum()) if self.source.is_file else 0
            notes += [f"Skipped {counted(blank, 'blank row')}."] if blank else []
            labels = self._drop(labels, gaps, "no target", blank)
        if self.options.weight is not None:
            labels = self._drop(
                labels, rows.read_weights(self.columns, self.name(self.options.weight)) == 0, "zero weight"
            )
        return labels

    def _drop(self, labels: Distinct, unusable: Mask, reason: str, uncounted: int = 0) -> Distinct:
        if unusable.all():
            raise DataError(f"{self.source.table.source}: no row is left, as every one has {reason}.")
        if count := int(unusable.sum()) - uncounted:
            self.dropped[reason] = count
        self._keep(~unusable)
        return labels.keep(~unusable)

    def _test_rows(self) -> Mask | None:
        table, test_file = self.columns.table, self.source.test_file
        if test_file is not None:
            places = np.arange(table.size) if table.kept is None else table.kept
            is_test = places >= self.source.table.size - test_file.size
            if not is_test.any():
                raise test_file.error(
                    None, self.target, "is empty, or no row has a weight. Test rows need their class."
                )
            return is_test
        if self.config.split and self.config.split.column is not None:
            return rows.read_sides(self.columns, self.name(self.config.split.column))
        return None

    def _unscored_rows(self, is_test: Mask | None) -> Mask | None:
        """The training rows, unless they are cross-validated or choose a threshold."""
        split, threshold = self.config.split, self.config.threshold
        if is_test is None or (split and split.folds) or (threshold and threshold.value is None):
            return None
        return ~is_test

    # ---- Classes ----

    def _classes(self, labels: Distinct, models: StoredModels) -> Classes:
        if self.options.classes:
            return listed_classes(self.config, self.options.classes)
        predicted = [label for column in models.labels().values() for label in column.names]
        return models.complete(find_classes(self.columns.table, self.target, labels, predicted))

    def _check_classes(self, classes: Classes, class_rows: list[int]) -> None:
        table = self.columns.table
        if len(classes) > MOST_CLASSES:
            raise table.error(None, self.target, f"has {len(classes):,} classes, past the limit of {MOST_CLASSES:,}.")
        present = [name for name, count in zip(classes.names, class_rows, strict=True) if count]
        if len(classes) < 2:
            remedy = "Check dataset.target or, to score such rows all the same, list the classes in dataset.classes."
            raise table.error(None, self.target, f"holds only the class {listing(present)}. {remedy}")
        if len(present) < 2 and any(isinstance(model.type, str) for model in self.config.models.values()):
            raise table.error(None, self.target, f"holds only the class {listing(present)}, and training needs two.")

    # ---- Other columns ----

    def _describe_features(self, taken: set[str], stored: dict[str, Output], is_test: Mask | None) -> list[ColumnInfo]:
        """Every column that a model may be given."""
        table, test_file = self.columns.table, self.source.test_file
        listed = [self.name(name) for name in self.options.features or []]
        taken = taken | {self.name(name) for _, name in role_columns(self.config)}
        if clashes := [name for name in listed if name in taken]:
            raise self.config.error(("dataset", "features"), f"{listing(clashes)} holds stored predictions.")
        taken |= {self.name(name) for name in self.options.exclude}
        scores = [output.score for output in stored.values() if output.score is not None]
        described = []
        for name in dict.fromkeys(listed or (name for name in self.source.own_columns if name not in taken)):
            if not (listed or self.columns.is_plain(name)):
                described.append(ColumnInfo(name=name, kind="text", left_out=NOT_PLAIN))
                continue
            if not listed and any(mirrors(self.typed(name), score) for score in scores):
                self.columns.note(name, "is the other class's side of a stored prediction, so it is not a feature.")
                continue
            info = describe(name, self.typed(name), None if test_file is None or is_test is None else ~is_test)
            if self.source.builtin:
                info.left_out, info.identifier = None, False
            elif listed:
                info.left_out = None
            if info.left_out is None and test_file is not None and not test_file.header.find(name):
                message = f"{test_file.source} has no column {quoted(name)}. Add it, or list it in dataset.exclude."
                raise self.config.error(("split", "test"), message)
            if not (info.left_out == EMPTY and name.startswith(UNNAMED)):  # a trailing separator makes such a column
                described.append(info)
        if not described:
            raise DataError(f"{table.source}: no column is left for a model to learn from.")
        return described

    def _frame(self, described: list[ColumnInfo]) -> Any:
        table, given = self.columns.table, self.source.given
        has_own_estimator = any(
            not (model.is_stored or isinstance(model.type, str)) for model in self.config.models.values()
        )
        if given is not None and has_own_estimator:
            return frame_as_given({column.name: given[column.name] for column in described}, table.kept)
        return build_frame({c.name: self.typed(c.name) for c in described if c.left_out != NOT_PLAIN}, table.size)

    def _slice(self, name: str) -> Column:
        column = Typed("category", self.columns.written(name)) if name == self.target else self.typed(name)
        if column.kind == "boolean":
            return Categories(np.nan_to_num(column.values, nan=-1).astype(np.int8), ["False", "True"])
        return column.values.categories() if isinstance(column.values, Distinct) else column.values

    def _shown(self, name: str) -> Column:
        """A column as it was written, so that a long identifier keeps every digit."""
        cells = self.source.table.columns[name]
        return self._slice(name) if pa.types.is_floating(cells.type) else self.columns.written(name).categories()

    def _images(self) -> NDArray[np.uint8] | None:
        builtin = self.source.builtin
        if builtin is None or builtin.darkest is None:
            return None
        pixels = np.column_stack(
            [self.columns.numbers(name) for name in self.source.own_columns if name != self.target]
        )
        side = isqrt(pixels.shape[1])
        return np.round(np.nan_to_num(pixels) * 255 / builtin.darkest).astype(np.uint8).reshape(-1, side, side)
