"""Vectors in Arrow's lists, structs and maps."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from evalreport.columns.kinds.distinct import Distinct
from evalreport.columns.kinds.vectors.matrix import VectorError, Vectors, check_width, common_width
from evalreport.core.labels import Labels
from evalreport.core.rows import Codes, Floats
from evalreport.core.spelling import quoted, quoted_list, tidy
from evalreport.sources.arrays import (
    TEXT,
    ArrowArray,
    contiguous,
    from_numpy,
    is_number,
    is_text,
    matches,
    to_mask,
    to_numpy,
    with_gaps,
)

_SPARK_FIELDS = {"type", "size", "indices", "values"}  # of its VectorUDT, whose type is 0 if sparse and 1 if dense
_NUMBER = r"[-+]?(([0-9]+\.?[0-9]*|\.[0-9]+)(e[-+]?[0-9]+)?|inf|infinity|nan)"

StructFields = dict[str, ArrowArray]


def from_nested(cells: ArrowArray, known: Labels) -> Vectors:
    """The vectors in some cells. `known` are labels to expect, which tell a field of labels from the others."""
    cells = storage(cells)
    if pa.types.is_struct(cells.type):
        return _from_struct(_fields(cells), known)
    if pa.types.is_map(cells.type):
        lengths, entries = elements(cells.cast(pa.list_(pa.struct([cells.type.key_field, cells.type.item_field]))))
        return _labelled(lengths, *_fields(entries).values())
    if not is_list(cells):
        raise VectorError(None, "holds no vectors of numbers.")
    lengths, items = elements(cells)
    if pa.types.is_struct(items.type):
        return _labelled(lengths, *_label_and_value(_fields(items), known))
    if is_list(items) and lengths.max() == 1:  # a batch of one, as a model returns it
        return from_nested(items.take(with_gaps(from_numpy(np.cumsum(lengths) - 1), from_numpy(lengths == 0))), known)
    return Vectors(_dense(lengths, _numbers(lengths, items)))


def storage(cells: ArrowArray) -> ArrowArray:
    """Some cells as one array, without the extension type or the dictionary that wraps them."""
    cells = contiguous(cells)
    cells = cells.storage if isinstance(cells.type, pa.BaseExtensionType) else cells
    cells = cells.dictionary_decode() if pa.types.is_dictionary(cells.type) else cells
    return cells.cast(TEXT) if pa.types.is_string_view(cells.type) else cells


def is_list(cells: ArrowArray) -> bool:
    """Whether the cells are lists of any of Arrow's kinds."""
    return pa.types.is_nested(cells.type) and hasattr(cells.type, "value_type") and not pa.types.is_map(cells.type)


def elements(lists: ArrowArray) -> tuple[Codes, ArrowArray]:
    """The length of each list, with 0 for a null, and their elements end to end."""
    return to_numpy(pc.list_value_length(lists), np.int64), storage(pc.list_flatten(lists))


def _fields(structs: ArrowArray) -> StructFields:
    return {field.name: storage(cells) for field, cells in zip(structs.type, structs.flatten(), strict=True)}


def _row_of(lengths: Codes, element: int | np.integer) -> int:
    return int(np.searchsorted(np.cumsum(lengths), element, "right"))


def _numbers(lengths: Codes, items: ArrowArray) -> Floats:
    if is_text(items):
        try:
            items = items.cast(pa.float64())
        except pa.ArrowInvalid:
            is_wrong = ~matches(items, _NUMBER) & to_mask(items.is_valid())
            message = f"holds {quoted(items[int(is_wrong.argmax())].as_py() or '')} in a vector, which is not a number."
            raise VectorError(_row_of(lengths, is_wrong.argmax()), message) from None
    if not is_number(items):
        raise VectorError(np.argmax(lengths > 0), "holds something other than numbers in a vector.")
    if pa.types.is_decimal(items.type):  # by way of text, which rounds as a CSV file would
        items = items.cast(TEXT).cast(pa.float64())
    return to_numpy(items, np.float64, np.nan)


def _dense(lengths: Codes, numbers: Floats) -> Floats:
    width = common_width(lengths)
    if lengths.all():
        return numbers.reshape(len(lengths), width)
    values = np.full((len(lengths), width), np.nan)
    values[lengths > 0] = numbers.reshape(np.count_nonzero(lengths), width)
    return values


def _from_struct(fields: StructFields, known: Labels) -> Vectors:
    if fields.keys() <= _SPARK_FIELDS and "values" in fields and is_list(fields["values"]):
        return from_spark(fields)
    if lists := {name: elements(cells) for name, cells in fields.items() if is_list(cells)}:
        if len(lists) == 1:
            return from_nested(fields[next(iter(lists))], known)
        lengths, *others = (lengths for lengths, _ in lists.values())
        if (differs := np.any([other != lengths for other in others], axis=0)).any():
            raise VectorError(differs.argmax(), "holds lists of labels and values that differ in length.")
        return _labelled(lengths, *_label_and_value({name: items for name, (_, items) in lists.items()}, known))
    if not fields:
        raise VectorError(None, "holds only empty objects.")
    ones = np.ones(len(next(iter(fields.values()))), np.int64)
    if not any(map(known.alike, fields)) and any(map(is_text, fields.values())):  # one label and its value
        return _labelled(ones, *_label_and_value(fields, known))
    check_width(len(fields))
    return Vectors(np.column_stack([_numbers(ones, cells) for cells in fields.values()]), list(map(tidy, fields)))


def from_spark(fields: StructFields) -> Vectors:
    """Spark's dense and sparse vectors. A sparse one has a size, and is 0 wherever it has no index."""
    counts, items = elements(fields["values"])
    numbers = _numbers(counts, items)
    sizes = to_numpy(fields["size"], np.int64) if "size" in fields and is_number(fields["size"]) else 0 * counts
    if not (is_sparse := sizes > 0).any():
        return Vectors(_dense(counts, numbers))
    lengths = np.where(is_sparse, sizes, counts)
    values = np.full((len(counts), common_width(lengths)), np.nan)
    values[is_sparse] = 0
    rows = np.repeat(np.arange(len(counts)), counts)
    places = np.arange(len(numbers)) - (np.cumsum(counts) - counts)[rows]
    if "indices" in fields and is_list(fields["indices"]):
        given, indices = elements(fields["indices"])
        if (differs := given != counts * is_sparse).any():
            raise VectorError(differs.argmax(), "holds a sparse vector whose indices and values differ in number.")
        places[is_sparse[rows]] = np.nan_to_num(_numbers(given, indices), nan=-1).clip(-1, values.shape[1])
    elif (counts * is_sparse % values.shape[1]).any():
        raise VectorError(np.argmax(is_sparse), "holds a sparse vector without indices.")
    if (is_outside := (places < 0) | (places >= values.shape[1])).any():
        raise VectorError(rows[is_outside.argmax()], "holds a sparse vector with an index outside its size.")
    values[rows, places] = numbers
    return Vectors(values)


def _label_and_value(fields: StructFields, known: Labels) -> tuple[ArrowArray, ArrowArray]:
    """The field that holds labels and the one that holds their values, whatever they are called."""
    plain = {name: cells for name, cells in fields.items() if not pa.types.is_nested(cells.type)}

    def as_labels(name: str) -> tuple[bool, bool, bool]:
        first = Distinct.of(plain[name][:200]).names
        is_known = bool(first) and all(map(known.alike, first))
        return not is_number(plain[name]), is_known, not pa.types.is_floating(plain[name].type)

    label = max(plain, key=as_labels, default="")
    others = [cells for name, cells in plain.items() if name != label]
    numbers = [it for it in others if pa.types.is_floating(it.type)] or list(filter(is_number, others)) or others
    if len(numbers) != 1:
        raise VectorError(None, f"holds objects of {quoted_list(fields)}, and needs one label and one number in each.")
    return plain[label], numbers[0]


def _labelled(lengths: Codes, labels: ArrowArray, items: ArrowArray) -> Vectors:
    names, numbers = Distinct.of(labels), _numbers(lengths, items)
    check_width(len(names.texts))
    if (is_bare := (names.codes < 0) & ~np.isnan(numbers)).any():
        raise VectorError(_row_of(lengths, is_bare.argmax()), "holds a value without a label.")
    is_given = ~np.isnan(numbers)
    rows = np.repeat(np.arange(len(lengths)), lengths)[is_given]
    values = np.full((len(lengths), len(names.texts)), np.nan)
    values[rows, names.codes[is_given]] = numbers[is_given]
    if np.count_nonzero(~np.isnan(values)) < len(rows):
        repeats = np.bincount(rows, minlength=len(lengths)) > (~np.isnan(values)).sum(axis=1)
        raise VectorError(repeats.argmax(), "gives one label two values.")
    return Vectors(values, names.names)
