"""Columns that identify repeated subjects, known by what they hold and, failing that, by what they are called."""

import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from evalreport.columns.kinds.dates import may_be_dates
from evalreport.columns.kinds.distinct import Distinct
from evalreport.columns.kinds.inference import Columns, Typed
from evalreport.columns.roles.design import group_codes
from evalreport.columns.roles.identifiers import (
    FEWEST_SUBJECTS,
    IDENTIFIER,
    is_named_as_category,
    is_named_as_identifier,
    is_named_as_person,
    is_named_as_subject,
    may_identify,
    numbers_identify,
    text_identifies,
)
from evalreport.config import Config
from evalreport.core.errors import DataError
from evalreport.core.rows import Codes, Floats
from evalreport.sources.arrays import matches
from evalreport.sources.table import Scan

MOST_ROWS = 200_000  # that are looked at; of more, a random sample
FEWEST_TWINS = 0.04  # other rows of the same subject, for the average row. Fewer are slips in a unique key.
FEWEST_REPEATED = 20  # values that several rows share, for a column whose name and form say nothing
LARGEST_SHARE = 0.1  # of the rows that one value of such a column may hold
LEAST_AGREEMENT = 0.2  # the intraclass correlation of the outcome within it
STRONG_AGREEMENT = 0.4  # from which names and evenly scattered numbers count as well as codes,
MANY_REPEATED = 50  # if this many repeat, and most do

_PERSONAL = r"[^@\s]+@[^@\s]+\.[^@\s]+|[0-9a-f]{8}(-?[0-9a-f]{4}){3}-?[0-9a-f]{12}|[0-9a-f]{16,}|\+[0-9][0-9 ()-]{8,}"
_CODE = r"\S*[0-9]\S*|[a-z]+[._][a-z._]+"
_BY_OUTCOME, _BY_FORM, _BY_NAME, _OF_A_PERSON, _KNOWN = range(1, 6)  # the evidence, from weak to strong


@dataclass(frozen=True, eq=False)
class Subjects:
    """A column that identifies repeated subjects, although the config does not name it as the group."""

    column: str
    codes: Codes
    blank_rows: int  # each of which stands alone


def find_subjects(columns: Columns, names: Sequence[str], strata: Codes, known: str | None) -> list[Subjects]:
    """Those of some columns that identify repeated subjects, surest first. `known` was found in an earlier run."""
    size = columns.table.size
    looked_at = np.ones(size, np.bool_)
    if size > MOST_ROWS and names:
        looked_at = np.random.default_rng(0).random(size, np.float32) < MOST_ROWS / size
    ranks: dict[str, tuple[int, int]] = {}
    for name, typed in _readable(columns.aside(looked_at), names):
        candidate = _SubjectCandidate(name, typed, strata[looked_at], size, name == _id_column(columns))
        if evidence := _KNOWN if name == known and len(candidate.counts) > 1 else candidate.evidence():
            ranks[name] = -evidence, len(candidate.counts)  # customers come before the accounts that they hold
    ordered = sorted(ranks, key=ranks.__getitem__)
    # Beside a surer column, one that merely goes with the outcome is an attribute of its subjects.
    kept = ordered[:1] + [name for name in ordered[1:] if -ranks[name][0] >= _BY_NAME]
    read = {name: columns.categories(name) for name in kept}
    return [Subjects(name, group_codes(it), int(np.count_nonzero(it.codes < 0))) for name, it in read.items()]


def row_keys(columns: Columns, names: Sequence[str]) -> NDArray[np.uint32] | None:
    """A checksum of each row's identifier, if there is one. In a larger table noise is too small for it to matter."""
    if columns.table.size > MOST_ROWS:
        return None
    key = _id_column(columns)
    for name, typed in _readable(columns.aside(), sorted(names) if key is None else [key]):
        if isinstance(typed.values, Distinct):
            kind = text_identifies(name, typed.values)
        else:
            kind = numbers_identify(name, np.asarray(typed.values[~typed.gaps], np.float64))
        if kind == IDENTIFIER or key is not None:
            column = columns.written(name)
            return column.spread(np.array([zlib.crc32(text.encode()) for text in column.names], np.uint32), 0)
    return None


def _id_column(columns: Columns) -> str | None:
    return next(iter(columns.table.header.find(columns.options.id)), None) if columns.options.id else None


def _readable(columns: Columns, names: Sequence[str]) -> Iterator[tuple[str, Typed]]:
    """The columns of text or whole numbers that have a value."""
    for name in filter(columns.is_plain, names):
        try:
            typed = columns.typed(name)
        except DataError:  # such as numbers with a few words among them
            typed = Typed("category", columns.categories(name))
        if typed.kind == "number" and (np.abs(np.asarray(typed.values)) >= 2**53).any():  # a float merges long ids
            typed = Typed("category", columns.categories(name))
        values = typed.values
        is_code = isinstance(values, Distinct) or (typed.kind == "number" and not (values % 1 > 0).any())  # type: ignore[operator]
        if is_code and not typed.gaps.all():
            yield name, typed


@dataclass
class _SubjectCandidate:
    name: str
    column: Typed
    strata: Codes
    all_rows: int
    is_id: bool  # the config says that it names the row, so a value that repeats is one case scored again

    @cached_property
    def _distinct(self) -> tuple[Floats | None, Codes]:
        """The different numbers, if it holds numbers, and the code of each row that has a value."""
        values, known = self.column.values, ~self.column.gaps
        if isinstance(values, Distinct):
            return None, values.codes[known].astype(np.intp)
        return np.unique(np.asarray(values[known], np.float64), return_inverse=True)

    @cached_property
    def counts(self) -> Codes:
        return np.bincount(self._distinct[1])

    def evidence(self) -> int:
        """How sure it is that the column identifies repeated subjects; 0 if it does not."""
        counts, name, values = self.counts, self.name, self.column.values
        twins = counts @ (counts - 1) / counts.sum() * self.all_rows / len(self.strata)
        if len(counts) < FEWEST_SUBJECTS or twins < FEWEST_TWINS:
            return 0
        if self.is_id or is_named_as_category(name):
            return _BY_NAME * self.is_id
        if (
            not isinstance(values, Distinct)
            and (np.diff(counts) <= 0).all()
            and counts[0] > 3 * counts[-1]
            and len(counts) < 30
        ):
            return 0  # such as a birth order or the number of a visit
        if is_named_as_person(name) or (isinstance(values, Distinct) and _mostly(values, _PERSONAL)):
            return _OF_A_PERSON
        if is_named_as_subject(name):
            return _BY_NAME
        repeated = np.count_nonzero(counts > 1)
        # As many values as strata are the strata under other names.
        fewest = max(FEWEST_REPEATED, 3 * int(np.count_nonzero(np.bincount(self.strata))))
        if repeated < fewest or counts.max() > LARGEST_SHARE * counts.sum() or self._is_quantity():
            return 0
        if self._is_code():
            return _BY_FORM if self._sure_agreement() >= LEAST_AGREEMENT else 0
        numbers = self._distinct[0]
        is_even = numbers is None or abs(np.median(numbers) - numbers[0] - np.ptp(numbers) / 2) < 0.15 * np.ptp(numbers)
        is_roster = is_even and repeated >= max(MANY_REPEATED, 0.8 * len(counts))
        return _BY_OUTCOME if is_roster and self._sure_agreement() >= STRONG_AGREEMENT else 0

    @cached_property
    def _strata(self) -> Codes:
        return self.strata[~self.column.gaps].astype(np.intp)

    def _is_quantity(self) -> bool:
        """Neighbouring values of a quantity have similar outcomes (von Neumann's ratio). Those of an identifier do not,
        unless subjects were numbered stratum by stratum: then their rows stand together.
        """
        numbers, codes = self._distinct
        if numbers is None or is_named_as_identifier(self.name):
            return False
        if numbers[0] < 0 or np.mean(numbers % 10 == 0) > 0.5:
            return True
        rates = np.bincount(codes, self._strata == np.bincount(self._strata).argmax()) / self.counts
        is_in_runs = np.count_nonzero(np.diff(codes)) < len(numbers) and np.ptp(self.counts) == 0
        return bool(np.mean(np.diff(rates) ** 2) < 1.4 * rates.var() and not is_in_runs)

    def _is_code(self) -> bool:
        """Whether the values are such as `P-0412`, serial numbers, or long numbers of one length."""
        values, numbers = self.column.values, self._distinct[0]
        if is_named_as_identifier(self.name):
            return True
        if numbers is None:
            return isinstance(values, Distinct) and _mostly(values, _CODE)
        filled = len(numbers) / (np.ptp(numbers) + 1)
        is_serial = filled >= 0.9 or (filled >= 0.5 and numbers[0] < 0.05 * numbers[-1])
        return bool(is_serial or (numbers[0] >= 10**5 and numbers[-1] < 10 * numbers[0]))

    def _sure_agreement(self) -> float:
        """How far the rows of a value agree on the stratum (Fleiss' kappa); 0 if under three standard errors."""
        codes, strata, counts = self._distinct[1], self._strata, self.counts
        shares = np.bincount(strata) / len(strata)
        cells, alike = np.unique(codes * len(shares) + strata, return_counts=True)
        pairs, is_repeated = np.bincount(cells // len(shares), alike * (alike - 1)), counts > 1
        # Each value's agreement, less what its own strata would give by chance, so that rare strata count.
        expected, chance = np.bincount(codes, shares[strata])[is_repeated] / counts[is_repeated], shares @ shares
        excess = pairs[is_repeated] / (counts * (counts - 1))[is_repeated] - 2 * expected + chance
        is_sure = chance < 1 and excess.mean() > 3 * excess.std() / np.sqrt(len(excess))
        return float(excess.mean() / (1 - chance)) if is_sure else 0.0


def _mostly(column: Distinct, pattern: str) -> bool:
    return bool(matches(column.texts[:2000], pattern).mean() > 0.9)


def scan_for(config: Config, known_subjects: str | None) -> Scan | None:
    """Reads the columns that may be the group or the time, where the config leaves those to be found."""
    finds_subjects, finds_time = config.dataset.group is None, config.dataset.time is None and config.trains

    def scan(name: str, first_cells: Sequence[object]) -> bool:
        if finds_time and may_be_dates(first_cells):
            return True
        return finds_subjects and (name == known_subjects or may_identify(name, first_cells))

    return scan if finds_subjects or finds_time else None
