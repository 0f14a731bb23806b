"""A long table, with a row for each model and case, as one row for each case and several paired models."""

from dataclasses import replace

import numpy as np
import pyarrow as pa

from evalreport.columns.kinds.distinct import Distinct
from evalreport.columns.kinds.inference import Columns
from evalreport.columns.roles.design import require_cells
from evalreport.config import Config, ModelConfig
from evalreport.config.schema import MOST_MODELS
from evalreport.core.rows import Codes, Mask
from evalreport.core.spelling import quoted, quoted_list
from evalreport.dataset.row_ids import case_codes, read_ids
from evalreport.results.estimates import BASELINE
from evalreport.sources.arrays import is_date, is_number, to_dates
from evalreport.sources.opening import Source
from evalreport.sources.request import required_columns
from evalreport.sources.table import Pairing
from evalreport.sources.where import value_key

UNPAIRED = "no prediction from some model"


def paired(source: Source) -> Source:
    """The first row of each case stays in use, and each model finds its own rows through the table's pairing."""
    config, table = source.config, source.table
    by, key = table.name(config.by or ""), table.name(config.dataset.id or "")
    columns = _data_rows(Columns(table, config.dataset), by, key)
    table, names = columns.table, columns.written(by)
    require_cells(table, by, names.codes < 0, "model's name")
    values = names.categories()
    if len(values.names) > MOST_MODELS:
        problem = f"names {len(values.names):,} models, past the limit of {MOST_MODELS}."
        raise table.error(None, by, f"{problem} Choose some with where.")
    case, first = case_codes(read_ids(table, key))
    require_cells(table, key, case < 0, "id")

    rows = np.full((len(values.names), len(first)), -1, np.int64)
    rows[values.codes, case] = np.arange(table.size)
    if (is_twin := rows[values.codes, case] != np.arange(table.size)).any():
        row = int(is_twin.argmax())
        problem = f"has the id of {table.place(row)} again, for the model {quoted(values.names[values.codes[row]])}."
        remedy = "Each model needs one row for each id. If another column parts them, choose a value with where."
        raise table.error(int(rows[values.codes[row], case[row]]), key, f"{problem} {remedy}")
    is_paired = np.asarray((rows >= 0).all(axis=0))
    if not is_paired.any():
        raise table.error(
            None, key, f"has no id that all of {quoted_list(values.names)} share. Choose some with where."
        )

    varying = _varying_columns(config, columns, first[case], {by, key})
    places, all_cases = table.places, np.zeros(table.length, np.int64)
    all_cases[places] = case
    is_unpaired = np.zeros(table.length, np.bool_)
    is_unpaired[places] = ~is_paired[case]
    models = _models(config, values.names)
    own_rows = places[np.where(rows >= 0, rows, first)]
    pairing = Pairing(all_cases, {name: own_rows[at] for name, (_, at) in models.items() if at is not None})
    table = replace(table, kept=places[first], pairing=pairing, count_blank_rows=lambda: 0)
    table.notes.append(f"Column {quoted(by)} names {len(values.names):,} models, paired on {quoted(key)}.")
    return replace(
        source,
        config=config.model_copy(update={"models": {name: model for name, (model, _) in models.items()}}),
        table=table,
        own_columns=[name for name in source.own_columns if name not in varying],
        unusable=source.unusable | {UNPAIRED: is_unpaired},
    )


def _data_rows(columns: Columns, by: str, key: str) -> Columns:
    """Without blank rows, and without repeats of the header."""
    names = columns.written(by, hold=True)
    is_other = names.spread(names.among([by]), True)
    if is_other.any():
        ids = columns.keep(is_other).written(key)
        is_other[is_other.copy()] = ids.spread(ids.among([key]), True)
    return columns.keep(~is_other)


def _models(config: Config, values: list[str]) -> dict[str, tuple[ModelConfig, int | None]]:
    """Every model by name, with the place of its value of `by`."""
    is_alone = sum(model.by is not None for model in config.models.values()) == 1
    found: dict[str, tuple[ModelConfig, int | None]] = {}
    taken = {BASELINE, *(name for name, model in config.models.items() if model.by is None)}
    for name, model in config.models.items():
        if model.by is None:
            found[name] = model, None
        for at, value in enumerate(values if model.by is not None else []):
            own = value if is_alone else f"{name} {value}"
            while own in taken or own in found:
                own += "_"
            found[own] = model, at
    return found


def _varying_columns(config: Config, columns: Columns, first: Codes, keys: set[str]) -> set[str]:
    """Those that differ between the rows of a case, and so do not describe it. One with a role may not."""
    table = columns.table
    long = [config.model_location(name) for name, model in config.models.items() if model.by is not None]
    needed = {
        table.name(name)
        for at, name in required_columns(config).items()
        if not any(at[: len(start)] == start for start in (*long, ("dataset", "where")))
    }
    varying = set()
    for name in filter(columns.is_plain, (name for name in table.columns if name not in keys)):
        if (differs := _differs(columns, name, first)).any():
            if name in needed:
                row = int(differs.argmax())
                problem = f"differs from {table.place(int(first[row]))}, which has the same id."
                raise table.error(row, name, f"{problem} Check that dataset.id names the same case for every model.")
            varying.add(name)
    return varying


def _differs(columns: Columns, name: str, first: Codes) -> Mask:
    cells = columns.table.cells(name)
    if is_date(cells) or (is_number(cells) and not pa.types.is_integer(cells.type)):
        values = to_dates(cells) if is_date(cells) else columns.numbers(name)
        return np.asarray((values != values[first]) & ~(np.isnan(values) & np.isnan(values[first])))
    column: Distinct = columns.written(name)
    differs: Mask = column.codes != column.codes[first]
    if differs.any() and len(column.texts) <= 10_000:  # files may spell one label in several ways
        keys: dict[object, int] = {}
        codes = column.spread(np.array([keys.setdefault(value_key(it), len(keys)) for it in column.names]), -1)
        return np.asarray(codes != codes[first])
    return differs
