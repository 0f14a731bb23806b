"""Numbers, dates and names as a reader sees them. Rounding never fakes a 0, a 1 or an interval without width."""

import math
import re
from collections.abc import Iterable
from datetime import datetime
from typing import Protocol

UNDEFINED = "undefined"
COST_TITLE = "cost per row"  # by which results tell that metric, however a config spells it
MOST_DECIMALS = 6
LONGEST_NAME = 60
# For a chart's y-axis, which has room for five characters: a Vega expression that writes 1,500,000 as 1.5M.
BRIEF_LABELS = "abs(datum.value) >= 1e4 ? replace(format(datum.value, '~s'), 'G', 'B') : datum.label"
# Control characters, line separators and direction overrides. Some of them abort the chart renderer.
_UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ufffe\uffff]")


class Interval(Protocol):
    """Anything with two bounds."""

    @property
    def low(self) -> float | None: ...
    @property
    def high(self) -> float | None: ...


def _fixed(value: float, decimals: int, ends: tuple[int, ...], spare: int = 2) -> str:
    """`value` with up to `spare` more decimals, if it takes them to tell it from each of `ends`."""
    most = decimals + spare
    value = round(value, 12) + 0.0  # without float noise or a negative zero
    while value not in ends and (end := round(value, decimals)) in ends:
        if decimals == most:
            nearest = end + math.copysign(10**-decimals, value - end)
            return f"{'<' if value > end else '>'}{nearest:.{decimals}f}".replace("-", "−")
        decimals += 1
    return f"{value:,.{decimals}f}".replace("-", "−")


def decimals_of(value: float, bounds: Interval | None = None) -> int:
    """Three decimals, fewer for large values, and more for an interval that is narrow or lies near 0."""
    decimals = max(0, 4 - len(f"{abs(value):.0f}"))
    if bounds is not None and bounds.low is not None and bounds.high is not None and bounds.high - bounds.low > 1e-9:
        # The further bound gets two significant digits, unless the estimate is a plain 0.
        reach = max(abs(bounds.low), abs(bounds.high)) if round(bounds.low, 12) else 1
        while decimals < MOST_DECIMALS and (
            round(bounds.low, decimals) == round(bounds.high, decimals) or reach < 10 ** (1 - decimals)
        ):
            decimals += 1
    return decimals


def number(value: float | None, bounds: Interval | None = None) -> str:
    """A metric's value, to the precision of its interval."""
    return UNDEFINED if value is None else _fixed(value, decimals_of(value, bounds), ends=(0, 1), spare=1)


def signed(value: float | None, bounds: Interval | None = None) -> str:
    """A difference."""
    text = number(value, bounds)
    return f"+{text}" if text[0].isdigit() and round(value or 0, 12) else text


def cutoff(value: float) -> str:
    """A threshold. Scores can crowd against 0 or 1, where "<0.0001" would not tell one from the next."""
    text = number(value)
    if text[0] in "<>":
        return f"{value:.{3 if abs(value) < 0.5 else 10}g}"
    return f"{value:.5f}".rstrip("0") if 0 < min(value, 1 - value) < 0.01 else text


def span(bounds: Interval) -> str:
    """An interval such as "0.008 to 0.034", or nothing where there is none."""
    if bounds.low is None or bounds.high is None:
        return ""
    low, high = number(bounds.low, bounds), number(bounds.high, bounds)
    # A bound may be rounded outwards onto an end of the range: that claims less, not more.
    low = number(0, bounds) if low.startswith("<0.0") and not high.startswith("<0.0") else low
    high = number(1, bounds) if high.startswith(">0.9") and not low.startswith(">0.9") else high
    return f"{low} to {high}"


def with_span(value: float | None, bounds: Interval) -> str:
    """A value and its interval within a sentence."""
    return f"{number(value, bounds)} ({span(bounds)})" if span(bounds) else number(value)


def percent(share: float | None, decimals: int = 0) -> str:
    """A share of 1 as a percentage."""
    if share is None:
        return UNDEFINED
    small = abs(share) < 0.0995 and round(100 * share, 9) % 1 != 0
    return _fixed(100 * share, max(decimals, int(small)), ends=(0, 100)) + "%"


def count(value: float) -> str:
    """A number of rows, or a sum of their weights."""
    if abs(value) >= 100 or value == round(value):
        return f"{value:,.0f}"
    return _fixed(value, 1 if abs(value) >= 1 else 3, ends=(0,))


def brief(value: float) -> str:
    """An amount of any size in at most seven characters or so, for a narrow column."""
    for size, suffix in ((1e9, "B"), (1e6, "M")):
        if value >= size:
            return f"{value / size:,.2f}{suffix}"
    return exact(float(f"{value:.3g}")) if value < 0.1 else number(value)


def exact(value: float) -> str:
    """A number that the config gave, with all its digits."""
    return f"{value:,.12g}" if not 0 < abs(value) < 1e-4 else f"{value:.15f}".rstrip("0")


def price(cost: float | str) -> str:
    """What a mistake costs: a number, or the column that holds each row's own."""
    return f"the row's “{shorten(cost)}”" if isinstance(cost, str) else exact(cost)


def plural(amount: float, noun: str, nouns: str | None = None) -> str:
    """Such as "1 row" and "1,200 rows"."""
    return f"{count(amount)} {noun if amount == 1 else nouns or noun + 's'}"


def p_value(value: float | None) -> str:
    """A p-value."""
    return "<0.001" if value is not None and value < 0.001 else number(value)


def ratio(part: float, whole: float) -> float | None:
    """A share, if there is a whole."""
    return part / whole if whole else None


def day(moment: str) -> str:
    """Such as "2 Jan 2027", of a time in ISO 8601."""
    when = datetime.fromisoformat(moment)
    return f"{when.day} {when:%b %Y}"


def minute(moment: str) -> str:
    """Such as "2 Jan 2027, 08:15 UTC"."""
    return f"{day(moment)}, {datetime.fromisoformat(moment):%H:%M} UTC"


def sentence(text: str) -> str:
    """`text` with a full stop."""
    return text if text.endswith((".", "!", "?")) else f"{text}."


def capital(text: str) -> str:
    """`text` with a capital first letter, and the rest as it is."""
    return text[:1].upper() + text[1:]


def legible(text: str) -> str:
    """`text` with its unprintable characters spelled out."""
    return _UNPRINTABLE.sub(lambda found: found[0].encode("unicode_escape").decode(), text)


def shorten(name: str, most: int = LONGEST_NAME) -> str:
    """A name on one line. A long one loses its middle, since names that begin alike tend to end differently."""
    name = " ".join(legible(name).split())
    if len(name) <= most:
        return name
    tail = most // 3
    return f"{name[: most - tail - 1]}…{name[len(name) - tail :]}"


def listing(words: Iterable[str], most: int = 5) -> str:
    """Such as "a, b and c", or "a, b and 7 more"."""
    words = list(words)
    if len(words) > most:
        words[most - 1 :] = [f"{len(words) - most + 1:,} more"]
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))
