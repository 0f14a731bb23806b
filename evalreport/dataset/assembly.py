"""The steps from a table to a `Dataset`, in order: rows, the target and stored predictions, the design, features."""

from dataclasses import replace
from math import isqrt
from typing import TYPE_CHECKING, Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from evalreport.columns.kinds.distinct import Distinct
from evalreport.columns.kinds.inference import Columns
from evalreport.columns.roles.design import date_columns, read_groups, read_times, read_weights
from evalreport.columns.roles.features import build_frame, describe_features, frame_as_given, mark_subjects
from evalreport.columns.roles.subjects import find_subjects, row_keys, scan_for
from evalreport.config import Config
from evalreport.core.rows import Categories, Column
from evalreport.core.spelling import fold
from evalreport.dataset.dataset import Dataset, Precedent, periods
from evalreport.dataset.fingerprint import fingerprint
from evalreport.dataset.gathering import open_source
from evalreport.dataset.unmatched import describe_join
from evalreport.dataset.usable_rows import row_numbers, test_rows, usable_rows
from evalreport.protocols.task import Task, task_named
from evalreport.results.inputs import DataInfo
from evalreport.sources.opening import Source
from evalreport.sources.request import may_come_fitted, needs_features, role_columns

if TYPE_CHECKING:
    from evalreport.dataset.originals import Originals


def load_dataset(config: Config, data: Any = None, precedent: Precedent | None = None) -> Dataset:
    """The dataset that a config describes. `data`, a frame or a dict of columns, stands in for `dataset.path`."""
    precedent = precedent or Precedent()
    task = task_named(config.dataset.task, config.dataset.name)
    dataset = _from_source(open_source(config, data, task.datasets, scan_for(config, precedent.group)), task, precedent)
    pa.default_memory_pool().release_unused()  # the table is gone, and the analysis can use its memory
    return dataset


def _from_source(source: Source, kind: type[Task], precedent: Precedent) -> Dataset:
    config, options, builtin = source.config, source.config.dataset, source.builtin
    columns, dropped, dropped_test = usable_rows(source, kind)
    table, is_test = columns.table, test_rows(source, columns)
    target = kind.read(source, columns, None if is_test is None else ~is_test)
    task, stored, predictions = target.task, target.stored, target.stored_columns

    weight = None if options.weight is None else read_weights(columns, table.name(options.weight))
    group = read_groups(columns, table.name(options.group)) if options.group else None
    time = read_times(columns, table.name(options.time)) if options.time else None
    slices = {name: _slice(source, columns, table.name(name)) for name in config.slice_columns}
    shown = {name: _shown(columns, table.name(name)) for name in (config.examples.columns if config.examples else [])}

    described = describe_features(source, columns, predictions, stored, is_test) if needs_features(config) else []
    taken = predictions | {table.name(name) for at, name in role_columns(config) if at != ("dataset", "id")}
    free = [] if builtin else [name for name in source.own_columns if name not in taken]
    subjects = find_subjects(columns, free, target.sample.strata, precedent.group) if options.group is None else []
    mark_subjects(described, subjects, columns)
    features = [column.name for column in described if column.left_out is None]

    used = [target.values[0], weight, group, time, is_test, *target.values[1:]]
    info = DataInfo(
        source=source.name,
        builtin=builtin is not None,
        credit=builtin.credit if builtin else None,
        target=source.target,
        rows=table.size,
        class_rows=task.support(target.sample),
        dropped=dropped,
        dropped_test=dropped_test,
        notes=table.notes,
        join=describe_join(source, table),
        columns=described,
        weight=options.weight,
        group=options.group or None,
        time=options.time or None,
        groups=None if group is None else int(group.max()) + 1,
        fingerprint=fingerprint(task.classes, *used, *(columns.typed(n).values for n in sorted(features, key=fold))),
    )
    return Dataset(
        task=task,
        sample=replace(target.sample, weight=weight, group=group, period=None if time is None else periods(time)),
        info=info,
        models=config.models,
        frame=build_frame(columns, described) if described else None,
        frame_as_given=frame_as_given(source, table, described),
        originals=_originals(source, columns),
        features=features,
        time=time,
        subjects=subjects,
        dates=date_columns(columns, free) if options.time is None and config.trains else {},
        precedent=precedent,
        row_keys=row_keys(columns, [*free, *([table.name(options.group)] if options.group else [])]),
        is_test=is_test,
        stored=stored,
        slices=slices,
        shown=shown,
        spelled_dates=columns.spelled_dates,
        ids=table.cells(table.name(options.id)) if options.id else None,
        row_number=row_numbers(source, table),
        images=_images(source, columns),
    )


def _originals(source: Source, columns: Columns) -> "Originals | None":
    if not may_come_fitted(source.config):
        return None
    from evalreport.dataset.originals import Originals  # it imports pandas

    return Originals(columns, source.given)


def _slice(source: Source, columns: Columns, name: str) -> Column:
    if name == source.target:
        return columns.written(name).categories()
    column = columns.typed(name)
    if isinstance(column.values, Distinct):
        return column.values.categories()
    if column.kind == "boolean":
        return Categories(np.where(column.gaps, -1, column.values).astype(np.int8), ["False", "True"])
    return column.values


def _shown(columns: Columns, name: str) -> Column:
    """A column as it was written, so that a long identifier keeps every digit."""
    is_fractional = pa.types.is_floating(columns.table.columns[name].type)
    return columns.numbers(name) if is_fractional else columns.written(name).categories()


def _images(source: Source, columns: Columns) -> NDArray[np.uint8] | None:
    if source.builtin is None or source.builtin.darkest is None:
        return None
    pixels = np.column_stack([columns.numbers(name) for name in source.own_columns if name != source.target])
    side = isqrt(pixels.shape[1])
    return np.round(np.nan_to_num(pixels) * 255 / source.builtin.darkest).astype(np.uint8).reshape(-1, side, side)
