"""A column's cells, matched to the categories that a model saw in training."""

import re
from collections.abc import Hashable, Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import date
from decimal import Decimal
from functools import cached_property
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from evalreport.core.display import plural
from evalreport.core.errors import DataError
from evalreport.core.rows import Mask
from evalreport.core.spelling import GAPS, NUMBER_GAPS, as_number, quoted, tidy
from evalreport.dataset.originals import Originals, read_as_pandas
from evalreport.sources.arrays import cell_text
from evalreport.training.fitted.uses import is_gap

GAP_TEXTS = ("", "nan", "<NA>", "None")  # what `fillna("")` and `astype(str)` make of a gap
_PADDED = re.compile("0[0-9]+")
_ISO_DATE = re.compile("[0-9]{4}-[0-9]{2}-[0-9]{2}")


def meaning(value: Any) -> Hashable | None:
    """The number or the moment that a value is or spells. True is 1, as in Python."""
    if isinstance(value, str):
        text = tidy(value).lower()
        if text in ("true", "false"):
            return int(text == "true")
        if text in ("inf", "-inf"):
            return float(text)
        if not _ISO_DATE.match(text):
            return None if "," in text or (number := as_number(text)) is None else meaning(number)
    if isinstance(value, str | date | np.datetime64):
        with suppress(ValueError):
            moment = pd.Timestamp(value)
            return moment if moment.tz is None else moment.tz_convert(None)
    if isinstance(value, Real | Decimal | np.bool_) and not isinstance(value, np.timedelta64):
        number_: Any = value
        return int(number_) if np.isfinite(float(number_)) and int(number_) == number_ else float(number_)
    return None


class Vocabulary:
    """The categories of one column, by value and by meaning."""

    def __init__(self, known: Iterable[Any]) -> None:
        known = list(known)
        self.exact = {value: value for value in known if not is_gap(value)}
        self.gaps = list({value is None: value for value in known if is_gap(value)}.values())
        self.is_text = not self.exact or any(isinstance(value, str) for value in self.exact)

    @cached_property
    def _by_meaning(self) -> dict[Hashable, list[Any]]:
        found: dict[Hashable, list[Any]] = {}
        for value in self.exact:
            key = meaning(value)
            for each in {key, _rounded(key)} if key is not None else {str(value)}:  # such as an interval
                found.setdefault(each, []).append(value)
        return found

    def meaning_the_same(self, cell: Any, key: Hashable | None) -> list[Any]:
        """The categories that are another spelling of a cell."""
        keys = (key, _rounded(key), str(cell))
        return next((self._by_meaning[each] for each in keys if each in self._by_meaning), [])


def _rounded(key: Hashable | None) -> Hashable | None:
    """A fraction in single precision, which is all that float32 categories and pandas' parser keep of it."""
    return ("float32", float(np.float32(key))) if isinstance(key, float) and abs(key) < 1e38 else key


@dataclass
class Matching:
    """One column against one vocabulary. The work is done once for each distinct cell."""

    originals: Originals
    name: str
    vocabulary: Vocabulary
    notes: list[str] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.cells = self.originals.cells(self.name)
        self.codes, distinct = pd.factorize(self.cells, use_na_sentinel=False)
        self.distinct: list[Any] = list(np.asarray(distinct) if distinct.dtype.kind == "f" else distinct)
        self.first_rows = np.unique(self.codes, return_index=True)[1]
        self.counts = np.bincount(self.codes)
        self.is_gap, self._is_unusual_gap = self._gaps()

    def values(self) -> list[Any]:
        """For each distinct cell, its category or, if it has none, the cell in the categories' type."""
        exact = self.vocabulary.exact
        values = [
            self._gap(at) if self.is_gap[at] else exact[cell] if cell in exact else self._respelled(at)
            for at, cell in enumerate(self.distinct)
        ]
        self.note(self._is_unusual_gap, "was given as a gap in {}, for a word or a number that means none")
        trimmed = [tidy(value) if isinstance(value, str) else value for value in values]
        if not (self.is_known(values) & ~self.is_gap).any() and (mended := self.is_known(trimmed) & ~self.is_gap).any():
            self.note(mended, "was trimmed in {}, since the model knows no value as it is written")
            return trimmed
        return values

    def is_known(self, values: list[Any]) -> Mask:
        """Which of some values the model saw."""
        return np.array([not is_gap(value) and value in self.vocabulary.exact for value in values], np.bool_)

    def note(self, chosen: Mask, predicate: str) -> None:
        """Say something of the rows that hold some distinct cells. It goes on the page, so it quotes none."""
        if rows := int(self.counts[chosen].sum()):
            self.notes.append(f"Column {quoted(self.name)} {predicate.format(plural(rows, 'row'))}.")

    def error(self, at: int, problem: str) -> DataError:
        """An error that points at the first row with a distinct cell."""
        cell = self.distinct[at]
        holds = "is empty" if is_gap(cell) or cell == "" else f"holds {quoted(cell_text(cell))}"
        return self.originals.table.error(int(self.first_rows[at]), self.name, f"{holds}, {problem}")

    @cached_property
    def keys(self) -> list[Hashable | None]:
        """The meaning of each distinct cell, in its file's dialect."""
        keys = list(map(meaning, self.distinct))
        if (parsed := self.originals.parsed(self.name) if self.originals.is_untyped(self.name) else None) is None:
            return keys
        read = parsed.take(self.first_rows).tolist()
        is_exact = [not is_gap(it) and not (isinstance(it, float) and abs(it) >= 2**53) for it in read]
        return [meaning(it) if exact else key for it, exact, key in zip(read, is_exact, keys, strict=True)]

    def _gaps(self) -> tuple[Mask, Mask]:
        """Which distinct cells are gaps, and which of those pandas would not take for one."""
        distinct, vocabulary = pd.Series(self.distinct, dtype=object), self.vocabulary
        usual, unusual = distinct.isna().to_numpy(), self.originals.listed_as_missing(self.name, distinct)
        if self.originals.is_untyped(self.name):
            texts, spellings = distinct.fillna("").tolist(), GAPS if vocabulary.is_text else NUMBER_GAPS | {""}
            usual = read_as_pandas(texts).isna().to_numpy()
            unusual = unusual | np.array([text.strip().lower() in spellings for text in texts])
        is_new = ~self.is_known(self.distinct)
        for at in np.flatnonzero(unusual & ~usual & is_new):  # such as -1, which the model knows as a category
            is_new[at] = not vocabulary.meaning_the_same(self.distinct[at], meaning(self.distinct[at]))
        if self.originals.is_untyped(self.name) and vocabulary.gaps:
            is_new |= distinct.eq("").to_numpy()  # a text file writes "" and a gap alike
        return (usual | unusual) & is_new, unusual & ~usual & is_new

    def _gap(self, at: int) -> Any:
        """A gap as training had it."""
        cell, vocabulary = self.distinct[at], self.vocabulary
        if self.originals.is_given(self.name):
            return cell
        if len(vocabulary.gaps) + (cell == "" and "" in vocabulary.exact) > 1:
            raise self.error(
                at,
                "but the model tells several kinds of empty cell apart (None, NaN or no text), and the file does not. "
                "Pass the table from Python, or fit the model on one kind.",
            )
        texts = [text for text in GAP_TEXTS[1:] if text in vocabulary.exact and text not in self.distinct]
        return next(iter(vocabulary.gaps or texts), np.nan)

    def _respelled(self, at: int) -> Any:
        cell, key, vocabulary = self.distinct[at], self.keys[at], self.vocabulary
        alike, is_text = vocabulary.meaning_the_same(cell, key), isinstance(cell, str)
        padded = [value for value in alike if isinstance(value, str) and _PADDED.fullmatch(value)]
        if padded and not _PADDED.fullmatch(cell_text(cell)):
            raise self.error(at, f"but the model knows {quoted(padded[0])}. Write the codes as text, with their zeros.")
        if alike[1:] and not is_text:
            raise self.error(
                at, "which the model knows in several spellings. Keep it as text, and list it in dataset.categorical."
            )
        is_distinct_text = is_text and vocabulary.is_text and (padded or any(it in self._written for it in alike))
        if len(alike) == 1 and not is_distinct_text:
            return alike[0]
        if vocabulary.is_text:
            return cell if is_text else cell_text(cell)
        example = meaning(next(iter(vocabulary.exact)))
        if example is not None and (key is None or isinstance(key, date) != isinstance(example, date)):
            kind = "dates" if isinstance(example, date) else "numbers"
            raise self.error(
                at, f"but the model was fitted on {kind} there. Correct it, or list it in dataset.missing."
            )
        return cell if example is None else key

    @cached_property
    def _written(self) -> set[Any]:
        return {cell for cell in self.distinct if isinstance(cell, str)}
