"""A table's cells as numbers, dates or categories. What could be read in two ways is an error that names the remedy."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

import numpy as np
import pyarrow as pa

from evalreport.columns.kinds.dates import NO_DATE, date_readings, hours_of_day, serial_dates, spelled_serials
from evalreport.columns.kinds.distinct import Distinct
from evalreport.columns.kinds.numbers import Numerals
from evalreport.columns.roles.identifiers import is_named_as_identifier
from evalreport.config import DatasetConfig
from evalreport.core.display import plural
from evalreport.core.errors import DataError
from evalreport.core.rows import Dates, Floats, Mask
from evalreport.core.spelling import GAPS, NUMBER_GAPS, as_number, quoted, text_key, tidy
from evalreport.sources.arrays import (
    TEXT,
    ArrowArray,
    from_numpy,
    is_date,
    is_number,
    is_text,
    matches,
    to_dates,
    to_numpy,
)
from evalreport.sources.table import Table

Kind = Literal["number", "category", "boolean", "date", "text"]

MOST_LEVELS = 2_000  # of a column whose spellings are compared
_STRAY_SHARE = 0.05  # words in at most this share of a column's cells are slips among numbers or dates
_SAMPLE = 500
_SERIAL_NOTE = "holds a spreadsheet's day numbers, which were read as dates."
_FEW_LEVELS = 12  # a column of more distinct numbers than this is a quantity, even if a word fills many cells


class StrayWordsError(DataError):
    """A column of numbers or dates holds some words."""

    words: list[str]
    has_few_levels: bool  # it would do as categories


@dataclass(frozen=True)
class Typed:
    """A column, read as what it seems to be."""

    kind: Kind
    values: Distinct | Floats | Dates

    @cached_property
    def gaps(self) -> Mask:
        """Which cells are missing."""
        return self.values.codes < 0 if isinstance(self.values, Distinct) else np.isnan(self.values)


def _may_hold_quantities(texts: ArrowArray) -> bool:
    """A quick look, which spares the work of parsing a million names or identifiers."""
    if len(texts) <= 10 * _SAMPLE:
        return bool(matches(texts, "(?s).*[0-9].*").any())
    sample = texts.take(from_numpy(np.arange(0, len(texts), len(texts) // _SAMPLE)))
    has_times = hours_of_day(sample) is not None or not np.isnat(date_readings(sample)).all()
    return bool(has_times or Numerals.of(sample).is_number.any())


class Columns:
    """Reads the columns of a table, and adds what it assumed to the table's notes."""

    def __init__(self, table: Table, options: DatasetConfig) -> None:
        self.table, self.options = table, options
        self.missing = [tidy(spelling) for spelling in options.missing]
        self.categorical = {
            found for name in (*options.categorical, *options.text) for found in table.header.find(name)
        }
        self.spelled_dates: dict[str, dict[str, np.datetime64]] = {}  # of each column of dates, some as written
        self._typed: dict[str, Typed] = {}
        self._held: dict[str, Distinct] = {}

    def keep(self, rows: Mask) -> "Columns":
        """The same for some of the rows."""
        kept = Columns(self.table.keep(rows), self.options)
        kept._held = {name: column.keep(rows) for name, column in self._held.items()}
        return kept

    def of_model(self, model: str) -> "Columns":
        """The same for the rows that hold a stored model's answers."""
        table = self.table.of_model(model)
        return self if table is self.table else Columns(table, self.options)

    def aside(self, rows: Mask | None = None) -> "Columns":
        """The same, or some of the rows, for a look that leaves no note."""
        table = replace(self.table, notes=[])
        other = Columns(table if rows is None else table.keep(rows), self.options)
        other._typed = dict(self._typed) if other.table.kept is self.table.kept else {}
        return other

    def note(self, name: str, sentence: str) -> None:
        """Record something about a column. It goes on the page, so it must not quote a cell."""
        if (note := f"Column {quoted(name)} {sentence}") not in self.table.notes:
            self.table.notes.append(note)

    def is_plain(self, name: str) -> bool:
        """Whether a column holds single values, and not lists, objects or bytes."""
        kind = self.table.columns[name].type
        kind = kind.value_type if pa.types.is_dictionary(kind) else kind
        return not (pa.types.is_nested(kind) or isinstance(kind, pa.BaseExtensionType) or "binary" in str(kind))

    def written(self, name: str, hold: bool = False) -> Distinct:
        """A column's text. Only an empty cell is missing. With `hold`, it is not read again, whatever rows are kept."""
        try:
            column = self._held.get(name) or Distinct.of(self._cells(name))
        except pa.ArrowException:
            raise self._not_plain(name) from None
        self._held |= {name: column} if hold else {}
        return column

    def categories(self, name: str) -> Distinct:
        """A column as categories."""
        return self._as_categories(self.written(name))

    def numbers(self, name: str) -> Floats:
        """A column that must hold numbers, with NaN for gaps."""
        cells = self._cells(name)
        if is_number(cells) or pa.types.is_boolean(cells.type):
            return self._without_missing(to_numpy(cells, np.float64, np.nan))
        column = self._without_number_gaps(self.written(name))
        numerals = Numerals.of(column.texts)
        if not numerals.is_number.all():
            row, cell = column.first(~numerals.is_number)
            raise self.table.error(row, name, f"holds {quoted(cell)}, which is not a number.")
        return self._as_numbers(name, column, numerals)

    def typed(self, name: str) -> Typed:
        """A column as numbers or dates if that is what it holds, else as categories. It is read only once."""
        if name not in self._typed:
            column = self._infer(name)
            is_time = name in self.table.header.find(self.options.time) if self.options.time else False
            self._typed[name] = self.dated(name, column) if is_time else column
        return self._typed[name]

    def dated(self, name: str, column: Typed) -> Typed:
        """A column that should hold dates, as such if it holds a spreadsheet's day numbers."""
        if column.kind != "number" or (dates := serial_dates(np.asarray(column.values, np.float64))) is None:
            return column
        self.note(name, _SERIAL_NOTE)
        return Typed("date", dates)

    def _infer(self, name: str) -> Typed:
        cells = self.table.columns[name]
        if name in self.categorical or pa.types.is_dictionary(cells.type):
            return Typed("category", self.categories(name))
        if is_date(cells):
            return Typed("date", to_dates(self.table.cells(name)))
        if is_number(cells):
            return self._finite(name, self.numbers(name))
        written = self.written(name)
        column = self._without_number_gaps(written)
        if len(column.texts) and column.among(["true", "false"]).all():
            return Typed("boolean", column.spread(column.among(["true"]).astype(np.float64), np.nan))
        if (typed := self._from_text(name, column)) is None:
            levels = self._as_categories(written)
            if len(levels.texts) <= MOST_LEVELS and len(set(map(text_key, levels.names))) < len(levels.names):
                self.note(name, "has values that differ only by case or a closing full stop. They were kept apart.")
            return Typed("category", levels)
        if unusual := int(written.counts[written.among(NUMBER_GAPS - GAPS) & ~written.among(self.missing)].sum()):
            self.note(name, f"has a dash, a dot or a word for nothing in {plural(unusual, 'row')}, taken as missing.")
        return typed

    def _from_text(self, name: str, column: Distinct) -> Typed | None:
        if not _may_hold_quantities(column.texts):
            return None
        if matches(column.texts, "0[0-9]{2,}").any() and matches(column.texts, "[0-9]+").all():
            return None  # codes, such as postcodes
        numerals = Numerals.of(column.texts)
        if numerals.is_number.all():
            return self._finite(name, self._as_numbers(name, column, numerals))
        if len(column.texts) > _FEW_LEVELS and (hours := hours_of_day(column.texts)) is not None:
            self.note(name, "holds times of day, which were read as hours since midnight.")
            return Typed("number", column.spread(hours, np.nan))
        readings = date_readings(column.texts)
        is_day = ~np.isnat(readings[0]) | ~np.isnat(readings[1])
        if is_day.any() and not is_day.all() and (serials := spelled_serials(column.texts, ~is_day)) is not None:
            self.note(name, _SERIAL_NOTE)  # some cells lost their format
            return Typed("date", self._as_dates(name, column, *(np.where(is_day, it, serials) for it in readings)))
        if is_day.all():
            return Typed("date", self._as_dates(name, column, *readings))
        if not is_named_as_identifier(name):
            self._check_strays(name, column, numerals.is_number, "number")
            self._check_strays(name, column, is_day, "date")
        return None

    def _cells(self, name: str) -> ArrowArray:
        cells = self.table.cells(name)
        if pa.types.is_nested(cells.type):
            raise self._not_plain(name)
        if pa.types.is_duration(cells.type):
            return cells.cast(pa.duration("ms"), safe=False).cast(pa.int64())
        if pa.types.is_decimal(cells.type):  # by way of text, which rounds as a CSV file would
            return cells.cast(TEXT).cast(pa.float64()) if cells.type.scale else cells
        return cells.cast(pa.float32()) if pa.types.is_float16(cells.type) else cells

    def _not_plain(self, name: str) -> DataError:
        return self.table.error(None, name, "holds lists, objects or bytes. It needs one plain value in each row.")

    def _as_categories(self, column: Distinct) -> Distinct:
        gaps = column.spells_gap()
        if column.among(["emea", "apac", "latam", "eu"]).any() or (len(gaps) > 3 and matches(column.texts, "..").all()):
            gaps &= ~column.among(["na"])  # North America, or Namibia
        return column.without(gaps | column.among(self.missing))

    def _without_number_gaps(self, column: Distinct) -> Distinct:
        return column.without(column.spells_gap([*NUMBER_GAPS, *self.missing]))

    def _without_missing(self, values: Floats) -> Floats:
        for number in map(as_number, self.missing):
            if number is not None:
                values[values == float(number)] = np.nan
        return values

    def _finite(self, name: str, values: Floats) -> Typed:
        if infinite := int(np.isinf(values).sum()):
            self.note(name, f"is infinite in {plural(infinite, 'row')}, taken as missing.")
        values[~np.isfinite(values)] = np.nan
        return Typed("number", values)

    def _as_numbers(self, name: str, column: Distinct, numerals: Numerals) -> Floats:
        mark = self._decimal_mark(name, column, numerals)
        if not numerals.fits[mark].all():
            row, cell = column.first(~numerals.fits[mark])
            message = f'holds {quoted(cell)}, but its other numbers have the decimal mark "{mark}". Write all alike.'
            raise self.table.error(row, name, message)
        values = numerals.values(mark)
        if numerals.is_percent.any():
            if (bare := ~numerals.is_percent & (values != 0)).any():
                row, cell = column.first(min(bare, numerals.is_percent, key=lambda texts: column.counts[texts].sum()))
                raise self.table.error(
                    row, name, f"holds {quoted(cell)}, but only some cells have a % sign. Write all alike."
                )
            self.note(name, "holds per cents, which were divided by 100.")
        return self._without_missing(column.spread(values, np.nan))

    def _decimal_mark(self, name: str, column: Distinct, numerals: Numerals) -> str:
        """The mark that the column itself shows, else the config's, else the one that the rest of the file shows."""
        if len(numerals.marks) == 1 or not (numerals.depends_on_mark.any() and numerals.fits["."].all()):
            return max(numerals.marks)
        if self.options.decimal:
            return self.options.decimal
        row, cell = column.first(numerals.depends_on_mark)
        if len(self._marks_in_file) != 1:
            message = f"holds {quoted(cell)}, where the mark may be a decimal mark or stand between thousands."
            raise self.table.error(row, name, f'{message} Set dataset.decimal to "." or ",".')
        (mark,) = self._marks_in_file
        if mark not in cell:
            self.note(name, f'was read with "{mark}" as its decimal mark, like the rest of the file.')
        return mark

    @cached_property
    def _marks_in_file(self) -> set[str]:
        marks = set(self.table.decimal_marks)
        for cells in filter(is_text, self.table.columns.values()):
            numerals = Numerals.of(self._without_number_gaps(Distinct.of(cells[:1000])).texts)
            if numerals.is_number.all() and len(numerals.marks) == 1:
                marks |= numerals.marks
        return marks

    def _as_dates(self, name: str, column: Distinct, day_first: Dates, month_first: Dates) -> Dates:
        readings = {True: day_first, False: month_first}
        order = self.options.day_first
        if order is None:
            order = bool(np.isnat(day_first).sum() <= np.isnat(month_first).sum())
            if not np.isnat(readings[not order]).any() and (differs := day_first != month_first).any():
                row, cell = column.first(differs)
                message = f"holds {quoted(cell)}, and no date in it tells whether the day or the month comes first."
                raise self.table.error(row, name, f"{message} Set dataset.day_first to true or false.")
        if (wrong := np.isnat(readings[order])).any():
            row, cell = column.first(wrong)
            message = f"holds {quoted(cell)}, which is no date with the {'day' if order else 'month'} first."
            raise self.table.error(row, name, f"{message} Write all its dates alike, and check dataset.day_first.")
        some = np.arange(0, len(column.texts), len(column.texts) // _SAMPLE + 1)
        texts = column.texts.take(from_numpy(some)).to_pylist()
        self.spelled_dates[name] = dict(zip(texts, readings[order][some], strict=True))
        return column.spread(readings[order], NO_DATE)

    def _check_strays(self, name: str, column: Distinct, fits: Mask, noun: str) -> None:
        """Refuse a column of numbers or dates with a few words in it. A true mixture is categories, with a note."""
        good, stray = int(column.counts[fits].sum()), int(column.counts[~fits].sum())
        is_rare = stray < good and stray <= max(2, _STRAY_SHARE * (good + stray))
        if is_rare or (fits.sum() > _FEW_LEVELS and (~fits).sum() <= 3):
            row, cell = column.first(~fits)
            remedy = "Correct it, list it in dataset.missing, or list the column in dataset.categorical."
            message = f"holds {quoted(cell)}, which is not a {noun}, among {plural(good, noun)}. {remedy}"
            error = StrayWordsError(str(self.table.error(row, name, message)))
            error.words, error.has_few_levels = column.without(fits).names, len(fits) <= _FEW_LEVELS
            raise error
        if good >= stray:
            self.note(name, f"holds {plural(good, noun)} and {plural(stray, 'other value')}, all read as categories.")
