"""When two pieces of text mean the same, and which ones mean nothing."""

import re
import unicodedata
from collections.abc import Iterable
from decimal import Context, Decimal
from functools import lru_cache

# Spellings of a missing cell, in lower case. The second set is also missing, but only among numbers or dates.
GAPS = frozenset(
    {"na", "n/a", "nan", "null", "?", "<na>", "\\n"}
    | {"#n/a", "#nv", "#div/0!", "#value!", "#ref!", "#name?", "#num!", "#null!"}
)
NUMBER_GAPS = GAPS | {"none", "nil", "nat", "n.a.", "-nan", "missing", ".", "..", "-", "--", "–", "—"}
# Errors in other languages, as #WERT!, #¿NOMBRE? and #N/D. This is for Arrow, whose patterns are RE2's.
SPREADSHEET_ERROR = r"(?-i:#[¡¿]?\p{Lu}[\p{Lu}/0_. ]*[!?]|#\p{Lu}/\p{Lu})"

INVISIBLE = "\0\x1a\u200b\u200e\u200f\ufeff"  # NUL, end of file, zero-width space, direction marks, byte order mark

_CALENDARS = (
    "monday tuesday wednesday thursday friday saturday sunday",
    "january february march april may june july august september october november december",
)
_EXACT = Context(prec=100)
_NUMBER = re.compile(r"[-+]?([0-9]{1,40}([.,][0-9]*)?|\.[0-9]+)(e[-+]?[0-9]{1,3})?", re.IGNORECASE)


def tidy(text: str) -> str:
    """Text without what cannot be seen: padding, and differences in how accents and spaces are stored."""
    text = text.encode(errors="replace").decode()  # a lone surrogate cannot be written to any file
    return unicodedata.normalize("NFC", text).replace("\xa0", " ").strip().strip(INVISIBLE).strip()


@lru_cache(2**15)  # each of many files has the same names
def fold(name: str) -> str:
    """A name without regard to case, spacing, letter width or the shape of apostrophes and dashes."""
    plain = unicodedata.normalize("NFKC", tidy(name)).casefold()
    return " ".join(plain.replace("’", "'").replace("–", "-").replace("−", "-").split())


def as_number(label: str) -> Decimal | None:
    """The number that a label spells, if any."""
    return Decimal(label.replace(",", ".")) if _NUMBER.fullmatch(label) else None


def text_key(text: str) -> str:
    """What is left of a text apart from its case and a closing full stop."""
    return fold(text).removesuffix(".")


def label_key(label: str) -> str | Decimal:
    """What is left of a label apart from its case, its number spelling and a closing full stop."""
    folded = fold(label)
    number = as_number(folded)
    return (text_key(label) or folded) if number is None else number.normalize(_EXACT)


def natural_order(labels: Iterable[str]) -> list[str]:
    """Numbers by value, then text, with `class2` before `class10`."""

    def key(label: str) -> tuple[bool, Decimal, str, str]:
        number = as_number(label)
        return number is None, number or Decimal(), re.sub("[0-9]+", lambda digits: digits[0].zfill(20), label), label

    return sorted(labels, key=key)


def calendar_order(labels: list[str]) -> list[str] | None:
    """Labels in the order of the week or the year, if all are English days or all are months, in full or cut short."""
    for calendar in _CALENDARS:
        places = {name[:end]: at for at, name in enumerate(calendar.split()) for end in range(3, len(name) + 1)}
        if all(label_key(label) in places for label in labels):
            return sorted(labels, key=lambda label: places[str(label_key(label))])
    return None


def near_spellings(label: str) -> set[str]:
    """A label, whole and with one letter dropped. Labels share one of these if a slip of the finger parts them.

    Digits, first letters and short words are kept, since they are what tells `type A` from `type B`.
    """
    text = fold(label)
    places = [at for word in re.finditer(r"[^\W\d_]{3,}", text[:100]) for at in range(word.start() + 1, word.end())]
    return {text, *(text[:at] + text[at + 1 :] for at in places)}


def words(name: str) -> list[str]:
    """The words and numbers in a name such as `rowIndex` or `p_class1`, in lower case."""
    return re.findall(r"[^\W\d_]+|\d+", re.sub("(?<=[a-z])(?=[A-Z])", " ", name).casefold())


def quoted(text: str, most: int = 60) -> str:
    """A user's text as it stands in a message: short, on one line, and with no control characters."""
    shown = "".join(letter if letter.isprintable() else repr(letter)[1:-1] for letter in text[:most])
    return f'"{shown}{"..." if len(text) > most else ""}"'


def quoted_list(texts: Iterable[str], most: int = 8) -> str:
    """The first few of some texts, quoted."""
    texts = list(texts)
    return ", ".join(map(quoted, texts[:most])) + (f" and {len(texts) - most:,} more" if len(texts) > most else "")
