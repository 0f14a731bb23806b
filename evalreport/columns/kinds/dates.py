"""Dates in the usual spellings, with or without a time of day. A time with a zone is moved to UTC."""

import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import date

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from evalreport.columns.kinds.distinct import Distinct
from evalreport.core.rows import Dates, Floats, Mask
from evalreport.sources.arrays import ArrowArray, from_texts, matches, select, to_dates, to_numpy

NO_DATE = np.datetime64("NaT", "us")

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MONTH = (
    "(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t|tember)?"
    r"|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)\.?"
)
_YEAR, _ANY_YEAR, _DAY = "[12][0-9]{3}", "(?:[0-9]{4}|[0-9]{2})", "[0-9]{1,2}(?:st|nd|rd|th)?"
# Each spelling of a day, with the order of its parts. With "??y", the day and the month may come in either order.
_DAYS = {
    "[0-9]{4}[-/.][0-9]{1,2}[-/.][0-9]{1,2}": "ymd",
    f"[0-9]{{1,2}}[-/][0-9]{{1,2}}[-/]{_ANY_YEAR}": "??y",
    rf"[0-9]{{1,2}}\. ?[0-9]{{1,2}}\. ?{_YEAR}|[0-9]{{2}}\.[0-9]{{2}}\.[0-9]{{2}}": "dmy",
    rf"{_DAY}\.?[- /]?{_MONTH},?[- /]?{_ANY_YEAR}": "dmy",
    f"{_MONTH}[- ]{_DAY},?[- ]{_ANY_YEAR}": "mdy",
    f"{_YEAR}[-/][01][0-9]": "ym",
    f"{_MONTH}[- ]{_YEAR}|[01]?[0-9]/{_YEAR}": "my",
}
_TIME = (
    r"(?P<hour>[01]?[0-9]|2[0-3]):(?P<minute>[0-5][0-9])(?::(?P<second>[0-5][0-9](?:\.[0-9]+)?))?"
    r" ?(?P<half>[ap]m)? ?(?:z|utc|gmt)?(?:(?P<sign>[-+])(?P<zone_hour>[0-9]{2}):?(?P<zone_minute>[0-9]{2})?)?"
)
_SPELLING = f"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?(?P<day>{'|'.join(_DAYS)})(?:(?:t|,? +){_TIME})?"


def date_readings(texts: ArrowArray) -> tuple[Dates, Dates]:
    """The moments that some texts spell, with NaT for the rest: if `03/04` has its day first, and if its month."""
    if not matches(texts, _SPELLING).any():
        return (np.full(len(texts), NO_DATE),) * 2
    if matches(texts, "[0-9]{4}-[0-9]{2}-[0-9]{2}.*").all():
        for zone in (None, "UTC"):
            with suppress(pa.ArrowInvalid):  # ISO 8601 needs none of the work below
                return (to_dates(texts.cast(pa.timestamp("us", zone))),) * 2
    parts = pc.extract_regex(pc.utf8_lower(texts), f"^{_SPELLING}$")
    days = Distinct.of(pc.struct_field(parts, "day"))
    time_of_day = np.round(_seconds(parts) * 1e6).astype("timedelta64[us]")

    def reading(order: str) -> Dates:
        midnights = np.array([_day(text, order) for text in days.names], "datetime64[us]")
        return np.asarray(days.spread(midnights, NO_DATE) + time_of_day)

    return reading("dm"), reading("md")


def hours_of_day(texts: ArrowArray) -> Floats | None:
    """The hours since midnight, if every text is a time of day such as `22:15`."""
    if not matches(texts, _TIME).all():
        return None
    return _seconds(pc.extract_regex(pc.utf8_lower(texts), f"^{_TIME}$")) / 3600 % 24


def _day(text: str, open_order: str) -> date | None:
    order = next((order for pattern, order in _DAYS.items() if re.fullmatch(pattern, text)), "")
    pieces = re.findall(f"[0-9]+|{'|'.join(_MONTHS)}", text)
    numbers = [int(piece) if piece.isdecimal() else _MONTHS.index(piece) + 1 for piece in pieces]
    parts = dict(zip(order.replace("??", open_order), numbers, strict=False))
    try:
        century = 0 if parts["y"] >= 100 or order[0] == "y" else 1900 if parts["y"] >= 69 else 2000
        return date(century + parts["y"], parts["m"], parts.get("d", 1))
    except (KeyError, ValueError):
        return None


def _seconds(parts: ArrowArray) -> Floats:
    """From midnight, in UTC."""

    def number(name: str) -> Floats:
        digits = pc.utf8_lpad(pc.struct_field(parts, name), 1, "0")
        return to_numpy(digits.cast(pa.float64()), np.float64)

    half, hour = pc.struct_field(parts, "half"), number("hour")
    hour = np.where(matches(half, "[ap]m"), hour % 12 + 12 * matches(half, "pm"), hour)
    zone = np.where(matches(pc.struct_field(parts, "sign"), "-"), -1, 1) * (
        60 * number("zone_hour") + number("zone_minute")
    )
    return 60 * (60 * hour + number("minute") - zone) + number("second")


def numbers_as_dates(numbers: Floats, may_be_epoch: bool) -> Dates | None:
    """Numbers such as 20240131 or, if allowed, seconds to nanoseconds since 1970 that fall between 1990 and 2100."""
    known = ~np.isnan(numbers)
    given, dates = numbers[known], np.full(len(numbers), NO_DATE)
    low, high = given.min(), given.max()
    if low >= 19000101 and high <= 21001231:
        year, month, day = given // 10**4, given // 100 % 100, given % 100
        if (given % 1).any() or month.min() < 1 or month.max() > 12 or day.min() < 1 or day.max() > 31:
            return None
        months = ((year - 1970) * 12 + month - 1).astype("int64").astype("datetime64[M]")
        dates[known] = months + (day - 1).astype("int64").astype("timedelta64[D]")
        return dates
    for unit in (1, 1e3, 1e6, 1e9) if may_be_epoch else ():
        if low >= 6.3e8 * unit and high <= 4.1e9 * unit:
            dates[known] = (given / unit).astype("int64").astype("datetime64[s]")
            return dates
    return None


def spelled_serials(texts: ArrowArray, chosen: Mask) -> Dates | None:
    """The dates of some texts, with NaT for the rest, if all of them are a spreadsheet's day numbers."""
    if not matches(digits := select(texts, chosen), "[0-9]{5}(?:[.,][0-9]+)?").all():
        return None
    numbers = np.full(len(texts), np.nan)
    numbers[chosen] = to_numpy(pc.replace_substring(digits, ",", ".").cast(pa.float64()), np.float64)
    return serial_dates(numbers)


def serial_dates(numbers: Floats) -> Dates | None:
    """Days since 30 December 1899, as spreadsheets count them, if all fall between 1980 and 2060."""
    known = ~np.isnan(numbers)
    if not known.any() or numbers[known].min() < 29_221 or numbers[known].max() > 58_441:
        return None
    dates = np.full(len(numbers), NO_DATE)
    dates[known] = np.datetime64("1899-12-30") + np.round(numbers[known] * 86_400).astype("timedelta64[s]")
    return dates


def may_be_dates(first_cells: Sequence[object]) -> bool:
    """Whether most of a column's first cells read as dates."""
    texts = from_texts([text for cell in first_cells if cell is not None and (text := str(cell))])
    if len(texts) and matches(texts, r"(19|20)\d{6}|1\d{9}(\d{3})*(\.\d+)?").all():  # dates as numbers
        return True
    return bool(len(texts) and (~np.isnat(date_readings(texts))).any(axis=0).mean() > 0.5)
