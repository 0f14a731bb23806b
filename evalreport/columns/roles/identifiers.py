"""Columns that name or describe single rows. A model learns nothing from them that holds for new rows."""

import re
from collections.abc import Sequence
from itertools import pairwise

import numpy as np
import pyarrow.compute as pc

from evalreport.columns.kinds.distinct import Distinct
from evalreport.core.rows import Floats
from evalreport.core.spelling import words
from evalreport.sources.arrays import to_numpy

ROW_INDEX, IDENTIFIER, FREE_TEXT = "a row index", "an identifier", "free text"
FEWEST_SUBJECTS = 10

_SUBJECTS = (
    "animal|applicant|borrower|child|client|customer|cust|donor|employee|individual|member|participant|patient|person"
    "|player|pupil|respondent|speaker|student|subject|subj|subscriber|user|visitor"
)
_THINGS = (
    f"{_SUBJECTS}|account|application|case|device|household|invoice|loan|order|passenger|record|row|sample|serial"
    "|session|ticket|transaction"
)
_PERSON_NAME = re.compile(
    rf"(.* )?(({_SUBJECTS}) ?(id|key|no|nr|num|number|code|ref|name)|mrn|ssn|iban|msisdn|imei|login|e ?mail( address)?)"
    rf"|id ?({_SUBJECTS})|{_SUBJECTS}"
)
# Places, outlets, goods, kinds and times recur in new data, so a model may well learn from them.
_CATEGORY_NAME = re.compile(
    r"(.* )?(zip|post|postal|plz|pin|fips|tract|area|city|town|county|district|state|province|region|country|zone"
    r"|location|site|shop|store|branch|outlet|merchant|station|airport|origin|dest|destination|route|product|item|sku"
    r"|brand|model|category|class|label|type|industry|occupation|diagnosis|icd|year|month|week|day|date|hour|time|age"
    r"|mcc|naics|sic|error|fault|status|reason|response|version|variant|campaign|promo|channel|plan|tariff|segment)"
    r" ?(id|key|no|nr|num|number|code|name)?( \d+)?"
)
_INDEX_NAME = re.compile(r"unnamed \d+( \d+)?|index level \d+|level 0|index|idx|row ?(index|names?|num|number|no|nr)?")
_IDENTIFIER_NAME = re.compile(
    r"(.* )?(id|uuid|guid|identifier|ssn|iban)( \d+)?|id .*"
    rf"|(.* )?({_THINGS}|phone) ?(id|key|no|nr|num|number|code|ref)"
)
_SUBJECT_NAME = re.compile(
    rf"id|uuid|guid|identifier|(.* )?({_THINGS}) ?id|id ?({_THINGS})|({_SUBJECTS})( ?(key|no|nr|num|number|code|ref))?"
)
_FRACTION = re.compile(r"[-+]?\d*[.,]0*[1-9]\d*(e[-+]?\d+)?")
_REMARK_NAME = re.compile(r"(.* )?(comments?|notes?|remarks?|description|text|message)")


def is_named_as_identifier(name: str) -> bool:
    """Whether a column is called something like `id`, `customerID` or `Sample Number`."""
    return bool(_IDENTIFIER_NAME.fullmatch(" ".join(words(name))))


def is_named_as_subject(name: str) -> bool:
    """Whether a column's name says whom a row is about, as `id`, `patient` and `customer_id` do."""
    return bool(_SUBJECT_NAME.fullmatch(" ".join(words(name))))


def is_named_as_person(name: str) -> bool:
    """Whether a column is called something like `patient`, `user_name` or `MRN`."""
    return bool(_PERSON_NAME.fullmatch(" ".join(words(name))))


def is_named_as_category(name: str) -> bool:
    """Whether a column is called something like `postcode`, `store_id` or `birth_year`."""
    return bool(_CATEGORY_NAME.fullmatch(" ".join(words(name))))


def may_identify(name: str, first_cells: Sequence[object]) -> bool:
    """Whether a column that the config does not name is worth reading, to see if it identifies subjects or rows."""
    if is_named_as_person(name) or is_named_as_subject(name):
        return True
    if any(isinstance(cell, list | dict | np.ndarray) for cell in first_cells):
        return False
    cells = [str(cell) for cell in first_cells if cell is not None and cell == cell and cell != ""]
    is_few_levels = len(set(cells)) <= 5 and sum(one != other for one, other in pairwise(cells)) >= 20
    is_unfit = any(len(cell) > 100 or _FRACTION.fullmatch(cell) for cell in cells)
    return bool(cells) and not (is_few_levels or is_unfit or is_named_as_category(name))


def _identifies(name: str, distinct: int, rows: int) -> bool:
    """Whether a column named as an identifier has too many values to be a category, as `region_id` is."""
    if is_named_as_subject(name) and distinct >= FEWEST_SUBJECTS:
        return True
    return is_named_as_identifier(name) and distinct > max(3, min(rows / 5, 100))


def numbers_identify(name: str, values: Floats) -> str | None:
    """What kind of identifier some numbers are, if any. They have no gaps."""
    if (values[:100] % 1).any() or (values % 1).any():
        return None
    distinct, rows = len(np.unique(values)), len(values)
    if _INDEX_NAME.fullmatch(" ".join(words(name))) and (distinct > rows / 5 or name.startswith("Unnamed: 0")):
        return ROW_INDEX
    if _identifies(name, distinct, rows):
        return IDENTIFIER
    counts_rows = rows >= 10 and values[0] in (0, 1) and (np.diff(values) == 1).all()
    # No measured quantity takes each of a narrow range of values exactly once.
    if counts_rows or (rows >= 30 and distinct == rows and np.ptp(values) < 2 * rows):
        return ROW_INDEX if values.min() <= 1 else IDENTIFIER
    if rows < 50 or distinct < rows:
        return None
    # Nor does it rise a little with every row, or always run to the same many digits.
    is_counter = (np.diff(values) > 0).all() and np.ptp(values) < max(50 * rows, values.min())
    is_serial = values.min() >= 10**7 and len(f"{values.min():.0f}") == len(f"{values.max():.0f}")
    return IDENTIFIER if is_counter or is_serial else None


def words_per_cell(column: Distinct) -> float:
    """The mean over its distinct cells. In Chinese and Japanese, two characters count as a word."""
    texts = column.texts[:10_000]
    spaces, signs = (
        pc.count_substring(texts, " "),
        pc.count_substring_regex(texts, r"[\p{Han}\p{Hiragana}\p{Katakana}]"),
    )
    return float(np.maximum(1 + to_numpy(spaces, np.int64), to_numpy(signs, np.int64) / 2).mean())


def text_identifies(name: str, column: Distinct) -> str | None:
    """Whether some text is an identifier or free text."""
    distinct, rows = len(column.texts), int(column.counts.sum())
    length, spoken = words_per_cell(column), " ".join(words(name))
    if (length >= 4 and distinct >= max(8, rows / 5)) or (
        length >= 3 and distinct > 3 and _REMARK_NAME.fullmatch(spoken)
    ):
        return FREE_TEXT
    if _INDEX_NAME.fullmatch(spoken) and distinct == rows:
        return ROW_INDEX
    return IDENTIFIER if _identifies(name, distinct, rows) or (distinct >= 8 and distinct > 0.8 * rows) else None
