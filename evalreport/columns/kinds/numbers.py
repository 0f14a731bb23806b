"""Numbers as people write them: `1,234.5`, `1.234,5`, `12%`, `$40`, `(3.5)`, `36 months`."""

import re
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from evalreport.core.rows import Floats, Mask
from evalreport.sources.arrays import ArrowArray, matches, select, to_numpy
from evalreport.sources.formats.delimited.plain_numbers import EXPONENT

_CURRENCIES = "[$€£¥₹₩₽]"
_SPACES = " \u202f\u2009'’"  # between thousands, whatever the decimal mark


def _thousands_marks(mark: str) -> str:
    return _SPACES + ("," if mark == "." else ".")


def _pattern(mark: str) -> str:
    grouped = rf"[1-9][0-9]{{0,2}}(?:[{_thousands_marks(mark)}][0-9]{{3}})+"
    in_lakhs = r"|[1-9][0-9]?(?:,[0-9]{2})+,[0-9]{3}" if mark == "." else ""
    return rf"[-+]?(?:(?:[0-9]+|{grouped}{in_lakhs})(?:[{mark}][0-9]*)?|[{mark}][0-9]+){EXPONENT}|[-+]?inf(?:inity)?"


@dataclass(frozen=True)
class Numerals:
    """Texts without their units, and under which decimal marks each is a number."""

    bare: ArrowArray
    fits: dict[str, Mask]
    is_percent: Mask

    @classmethod
    def of(cls, texts: ArrowArray) -> "Numerals":
        """Look at some distinct texts."""
        is_percent = np.zeros(len(texts), np.bool_)
        if (whole := matches(texts, "-?[0-9]+")).all():
            return cls(texts, {".": whole, ",": whole}, is_percent)
        if matches(texts, r".*[^-+0-9.,:/ eE].*|.*[0-9] ?-").any():
            is_percent = matches(texts, r".*%\)?")
            texts = _undecorated(texts)
        return cls(texts, {mark: matches(texts, _pattern(mark)) for mark in ".,"}, is_percent)

    @property
    def is_number(self) -> Mask:
        """Which texts are a number under some mark."""
        return self.fits["."] | self.fits[","]

    @property
    def marks(self) -> set[str]:
        """The decimal marks under which the most texts are numbers: both, where nothing tells them apart."""
        counts = {mark: int(fits.sum()) for mark, fits in self.fits.items()}
        return {mark for mark, count in counts.items() if count == max(counts.values())}

    @property
    def depends_on_mark(self) -> Mask:
        """Which texts are a number only under one mark, or another number under each."""
        return self.is_number & matches(self.bare, ".*[.,].*")

    def values(self, mark: str) -> Floats:
        """The numbers, with NaN for each text that is none."""
        digits = select(self.bare, self.fits[mark])
        for between_thousands in _thousands_marks(mark):
            digits = pc.replace_substring(digits, between_thousands, "")
        digits = pc.replace_substring(digits, mark, ".")
        values = np.full(len(self.bare), np.nan)
        values[self.fits[mark]] = to_numpy(digits.cast(pa.float64()), np.float64)
        # Rounding gives 7.1% the very value of 0.071, which a bare division misses by one bit.
        with np.errstate(over="ignore"):
            values[self.is_percent] = np.round(values[self.is_percent] / 100, 14)
        return values


def _undecorated(texts: ArrowArray) -> ArrowArray:
    """Texts with a plain minus sign, and without a per cent sign, the column's currency or a unit that all share."""
    rewrites = [("[−–]", "-"), (r"^\((.*)\)$", r"-\1"), (r"^([^-].*)-$", r"-\1"), (" ?%$", "")]
    if len(priced := select(texts, matches(texts, f".*{_CURRENCIES}.*"))):
        rewrites.append((f" ?[{re.findall(_CURRENCIES, priced[0].as_py())[0]}] ?", ""))
    unit = re.fullmatch(r"[-+]?[0-9][0-9.,]*( [^\W\d_]{1,12}(?:/[^\W\d_]{1,5})?)", texts[0].as_py())
    if unit and len(texts) > 1 and matches(texts, f".*{unit[1]}").all():
        rewrites.append((f"{unit[1]}$", ""))
    for pattern, replacement in rewrites:
        texts = pc.replace_substring_regex(texts, pattern, replacement)
    return texts
