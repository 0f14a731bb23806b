"""Which cells hold a value that `where` asks for. The rule is the same however a source types them."""

import re
from collections.abc import Sequence
from contextlib import suppress

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from evalreport.core.rows import Mask
from evalreport.core.spelling import as_number, text_key
from evalreport.sources.arrays import (
    ArrowArray,
    from_texts,
    is_date,
    matches,
    to_dates,
    to_mask,
    to_numpy,
    to_text,
)

ISO = r"[0-9]{4}-[0-9]{2}(?:-[0-9]{2}(?:[T ][0-9]{2}:[0-9]{2}(?::[0-9]{2})?)?)?"
_COMPACT = r"((?:19|20)[0-9]{2})([01][0-9])([0-3][0-9])"
_WHOLE = re.compile(r"\+?(-?)0*([0-9]+)(?:\.0+|,00?)?")
_PADDED = re.compile(r"^(-?[0-9]+\.[0-9]*[1-9])00+$")  # by a format with a fixed number of decimals


def period(value: str) -> np.datetime64 | None:
    """The month, day or moment that a value names in ISO 8601."""
    with suppress(ValueError):
        return np.datetime64(value) if re.fullmatch(ISO, value) else None
    return None


def value_key(text: str) -> str:
    """A value apart from its case, a closing full stop and the spelling of a whole number.

    The versions 1.1 and 1.10 stay apart.
    """
    folded = text_key(text)
    if whole := _WHOLE.fullmatch(folded):
        return whole[1] + whole[2]
    return {"true": "1", "false": "0"}.get(folded) or _PADDED.sub(r"\1", re.sub("(?<=[0-9]),(?=[0-9])", ".", folded))


def holds(cells: ArrowArray, values: Sequence[str]) -> Mask:
    """Which cells are one of the values. A month or a day stands for every moment in it."""
    if is_date(cells):
        dates, found = to_dates(cells), np.zeros(len(cells), np.bool_)
        for start in (start for start in map(period, values) if start is not None):
            found |= (dates >= start) & (dates < start + 1)
        return found
    if pa.types.is_floating(cells.type) or (pa.types.is_decimal(cells.type) and cells.type.scale):
        numbers = [float(number) for value in values if (number := as_number(value_key(value))) is not None]
        singles = [float(np.float32(it)) for it in numbers if it % 1 and abs(it) < 1e38]  # a float32 may be widened
        cells = cells if pa.types.is_floating(cells.type) else to_text(cells).cast(pa.float64())
        return np.isin(to_numpy(cells, np.float64, np.nan), numbers + singles)
    texts, keys = to_text(cells), set(map(value_key, values))
    periods = "|".join(re.sub("[T ]", "[T ]", value) for value in values if period(value) is not None)
    within = re.compile(f"(?:{periods or '(?!)'})(?:-[0-9]{{2}})?(?:[T :.][0-9][-+0-9:. ]*(?:Z|UTC)?)?")
    distinct = pc.unique(texts).drop_null().to_pylist()
    wanted = [
        text
        for text in distinct
        if value_key(text) in keys or within.fullmatch(re.sub(f"^{_COMPACT}$", r"\1-\2-\3", text))
    ]
    return to_mask(pc.is_in(texts, from_texts(wanted)))


def may_hold(cells: ArrowArray, values: Sequence[str]) -> Mask:
    """The same, and also the cells that may be a wanted date in a spelling that only the whole column can settle."""
    if pa.types.is_nested(cells.type):
        return np.ones(len(cells), np.bool_)
    if is_date(cells) or all(period(value) is None for value in values):
        return holds(cells, values)
    return holds(cells, values) | ~matches(to_text(cells), f"{ISO}|{_COMPACT}")
