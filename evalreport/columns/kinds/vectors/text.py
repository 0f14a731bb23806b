"""Vectors that were printed: by NumPy, Spark or Python, or as JSON."""

import ast
import json
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.json

from evalreport.columns.kinds.vectors.matrix import VectorError, Vectors, interleave
from evalreport.columns.kinds.vectors.nested import from_nested, from_spark
from evalreport.core.labels import Labels
from evalreport.core.rows import Codes
from evalreport.core.spelling import NUMBER_GAPS, quoted
from evalreport.sources.arrays import TEXT, ArrowArray, from_numpy, from_texts, matches, select, to_mask, with_gaps

# These patterns are RE2's. A tuple needs a space, since `(1,5)` is how some accounts write -1.5.
OPENING = r"(?s)\s*([a-z_.]*\(\s*)?([\[{]|\d+\s*,\s*[\[{]).*|\s*c?\([^,]+, .*"
_ITEM = r"""[^\s,:"'\[\](){}]+"""
_ITEMS = rf"\s*({_ITEM}((\s*,\s*|\s+){_ITEM})*,?\s*)?"
_DENSE = rf"\[{_ITEMS}\]|\[\s*\[{_ITEMS}\]\s*\]|\({_ITEMS}\)|\{{{_ITEMS}\}}"
_SPARSE = rf"\(\s*\d{{1,9}}\s*,\s*\[{_ITEMS}\]\s*,\s*\[{_ITEMS}\]\s*\)"
# What Python's `repr` adds, as in `np.float32(0.5)` and `array([0.5], dtype=float32)`.
_SCALAR = r"np\.\w+\(([^()]*)\)"
_CONSTRUCTOR = r"(?s)^[A-Za-z_.]+\(\s*(\[.*\])[^\[\]]*\)$"
_PAIR = r'[\[(]("[^"\\]*"),\s*([-+.\deE]+)[\])]'
_FIRST_ROWS = 1_000  # read before the rest, so that objects with endless keys are refused while they cost little
_BLOCK_ROWS = 250_000


def from_text(texts: ArrowArray, known: Labels) -> Vectors:
    """The vectors in some text. Its rows may differ in form."""
    readers: dict[str, Callable[[ArrowArray], Vectors]] = {
        _DENSE: lambda cells: from_nested(_split(cells), known),
        _SPARSE: _sparse,
        r"(?s)\{.*": lambda cells: _objects(cells, known),
        r"(?s)[\[(].*": lambda cells: _objects(cells, known),
    }
    size, rows = len(texts), np.flatnonzero(to_mask(texts.is_valid()))
    texts, parts = _unwrapped(pc.ascii_trim_whitespace(texts.drop_null())), []
    for pattern, read in readers.items():
        if len(rows) and (fits := matches(texts, pattern)).any():
            parts.append(_part(rows[fits], read, texts if fits.all() else select(texts, fits)))
            texts, rows = select(texts, ~fits), rows[~fits]
    is_gap = to_mask(pc.is_in(pc.ascii_lower(texts), from_texts(["", *NUMBER_GAPS]).cast(texts.type)))
    if not is_gap.all():
        raise _unreadable(rows[is_gap.argmin()], texts[int(is_gap.argmin())].as_py())
    return interleave(size, parts)


def _part(rows: Codes, read: Callable[[ArrowArray], Vectors], cells: ArrowArray) -> tuple[Codes, Vectors]:
    try:
        return rows, read(cells)
    except VectorError as error:
        raise VectorError(rows[error.row or 0], str(error)) from None


def _unreadable(row: int | np.integer, text: str) -> VectorError:
    return VectorError(row, f"holds {quoted(text)}, which is not a vector such as [0.1, 0.9].")


def _unwrapped(texts: ArrowArray) -> ArrowArray:
    if not to_mask(pc.match_substring_regex(texts, r"[\w]\(")).any():
        return texts
    rewrites = {_SCALAR: r"\1", _CONSTRUCTOR: r"\1", r"^c\(": "("}
    for pattern, replacement in rewrites.items():
        texts = pc.replace_substring_regex(texts, pattern, replacement)
    return texts


def _split(texts: ArrowArray) -> ArrowArray:
    """Lists of the items between some brackets, still as text. An empty list is null."""
    inner = pc.replace_substring(pc.ascii_trim(texts, "[](){}, \t\r\n"), ",", " ")
    return pc.ascii_split_whitespace(with_gaps(inner, pc.invert(pc.binary_length(inner).cast(pa.bool_()))))


def _sparse(texts: ArrowArray) -> Vectors:
    """Spark's `(size,[indices],[values])`."""
    pieces = pc.list_flatten(pc.split_pattern(texts, "["))
    size, indices, values = (pieces.take(from_numpy(np.arange(at, len(pieces), 3))) for at in range(3))
    size = pc.ascii_trim(size, "(, \t\r\n").cast(pa.int64())
    return from_spark({"size": size, "indices": _split(indices), "values": _split(values)})


def _objects(texts: ArrowArray, known: Labels) -> Vectors:
    def read(cells: ArrowArray) -> Vectors:
        for spelling in _as_json(cells):
            with suppress(pa.ArrowInvalid):
                if len(parsed := _parse_json(spelling)) == len(cells):
                    return from_nested(parsed, known)
        raise VectorError(0, "holds objects that differ in form, in this row or below. Write all alike.")

    starts = [0, *range(_FIRST_ROWS, len(texts), _BLOCK_ROWS)]
    blocks = zip(starts, [*starts[1:], len(texts)], strict=True)
    return interleave(len(texts), [_part(np.arange(start, end), read, texts[start:end]) for start, end in blocks])


def _as_json(texts: ArrowArray) -> Iterator[ArrowArray]:
    """Ways to read some text as JSON, the quickest first."""
    if to_mask(pc.match_substring(texts, '"')).any():
        quick = texts
    elif to_mask(pc.match_substring(texts, "'")).any():  # Python's quotes
        quick = pc.replace_substring(texts, "'", '"')
    else:  # its keys that are no text
        quick = pc.replace_substring_regex(texts, r"([{,]\s*)([-\w.]+)\s*:", r'\1"\2":')
    if matches(quick, r'(?s)\[\s*[\[(]".*').all():
        quick = pc.replace_substring_regex(quick, _PAIR, r'{"label":\1,"value":\2}')
    yield quick
    yield from_texts([_literal_as_json(row, text) for row, text in enumerate(texts.to_pylist())])


def _parse_json(texts: ArrowArray) -> ArrowArray:
    opening, closing, nothing = from_texts(['{"cell":', "}\n", ""])
    lines = pc.binary_join_element_wise(opening, texts.cast(TEXT), closing, nothing)
    content = lines.buffers()[2][: pc.sum(pc.binary_length(lines)).as_py()]
    options = pyarrow.json.ReadOptions(use_threads=False, block_size=min(content.size + 1, 2**31 - 1))
    return pyarrow.json.read_json(pa.BufferReader(content), options).column(0)


def _literal_as_json(row: int, text: str) -> str:
    for parse in (json.loads, ast.literal_eval):  # neither runs any code
        with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            return json.dumps(_with_named_pairs(parse(text)))
    raise _unreadable(row, text)


def _with_named_pairs(value: Any) -> Any:
    """Pairs such as `("cat", 0.1)` become objects, since an Arrow list holds one type."""
    if isinstance(value, list | tuple) and all(isinstance(it, list | tuple) and len(it) == 2 for it in value):
        return [{"label": label, "value": number} for label, number in value]
    return value
