"""The rows that a join leaves without a label or a prediction: how many, and whether they are like the others."""

from contextlib import suppress
from dataclasses import replace

import numpy as np

from evalreport.columns.kinds.distinct import Distinct
from evalreport.columns.kinds.inference import Columns, Typed
from evalreport.core.errors import DataError
from evalreport.core.rows import Codes, Mask
from evalreport.core.spelling import fold
from evalreport.dataset.row_ids import case_codes, read_ids
from evalreport.results.inputs import Imbalance, JoinInfo
from evalreport.sources.opening import Source
from evalreport.sources.request import request_for
from evalreport.sources.table import Table
from evalreport.stats.imbalance import FEWEST_ROWS, imbalance, quantile_bins

_MOST_ROWS = 20_000  # of each kind that are compared


def describe_join(source: Source, used: Table) -> JoinInfo | None:
    """`used` has only the rows in use that can be scored."""
    if (joined := source.joined) is None:
        return None
    table = source.table
    matched = int(np.count_nonzero(joined.is_matched if table.kept is None else joined.is_matched[table.kept]))
    unmatched = table.size - matched
    unmatched -= min(table.count_blank_rows(), unmatched) if unmatched else 0
    info = JoinInfo(source=joined.name, matched=matched, unmatched=unmatched, unused=joined.unused)
    if table.size - used.size >= FEWEST_ROWS:
        rows, is_other = _sample(source, used)
        if min(is_other.sum(), (~is_other).sum()) >= FEWEST_ROWS:
            columns = _comparable(source, replace(table, kept=rows, notes=[]))
            found = [_imbalance(name, column, is_other, len(columns)) for name, column in columns.items()]
            info.compared = len(columns)
            info.imbalances = sorted(filter(None, found), key=lambda each: -each.distance)
    return info


def _sample(source: Source, used: Table) -> tuple[Codes, Mask]:
    """Some rows of each kind, one for each group or id, since rows that share one get their labels together."""
    table, options, rng = source.table, source.config.dataset, np.random.default_rng(0)
    is_left = np.zeros(table.length, np.bool_)
    is_left[table.places] = True
    is_left[used.places] = False
    kinds = [rng.choice(it, min(len(it), _MOST_ROWS), replace=False) for it in (used.places, np.flatnonzero(is_left))]
    rows = rng.permutation(np.concatenate(kinds))
    for name in (name for name in (options.id, options.group) if name):
        with suppress(DataError):
            rows = rows[case_codes(read_ids(replace(table, kept=rows), table.name(name)))[1]]
    return rows, is_left[rows]


def _comparable(source: Source, table: Table) -> dict[str, Typed]:
    """The dataset's own columns that the report uses. Not the dates, since the newest labels are always late."""
    options, request = source.config.dataset, request_for(source.config, None)
    keys = {
        fold(name) for name in (options.id, options.group, options.time, source.config.by, *options.exclude) if name
    }
    columns, found = Columns(table, options), {}
    for name in filter(columns.is_plain, table.columns):
        if request.wants(name) and fold(name) not in keys and name not in table.elsewhere:
            with suppress(DataError):  # rows that are left out need not be readable
                found[name] = columns.typed(name)
    return {name: column for name, column in found.items() if column.kind != "date"}


def _imbalance(name: str, column: Typed, is_other: Mask, tests: int) -> Imbalance | None:
    if isinstance(column.values, Distinct):
        distance = imbalance(column.values.codes, is_other, tests)
        return None if distance is None else Imbalance(column=name, distance=distance)
    values = np.asarray(column.values, np.float64)
    if (distance := imbalance(quantile_bins(values, is_other), is_other, tests)) is None:
        return None
    used, others = values[~is_other & ~column.gaps], values[is_other & ~column.gaps]
    means = (float(used.mean()), float(others.mean())) if min(len(used), len(others)) >= FEWEST_ROWS else None
    return Imbalance(column=name, distance=distance, means=means)
