"""The sampling design: how far a test set is from equal, independent rows."""

from dataclasses import dataclass

import numpy as np

from evalreport.core.rows import Codes, Floats, Rows

TIME_BLOCKS = 8
FEWEST_TIMES = 4  # fewer cannot show how the score varies over time


@dataclass(frozen=True)
class Clustering:
    """A partition of the rows into clusters that are taken to be independent: groups, or blocks of time."""

    codes: Codes  # from 0, with none left out
    count: int
    stratum_effect: float  # Kish's design effect of the stratum: 1 + (cluster size − 1) × intraclass correlation
    is_serial: bool  # the clusters follow each other in time

    @classmethod
    def of(cls, codes: Codes, sample: Rows, stratum_rows: Floats, is_serial: bool) -> "Clustering":
        """The clusters that hold a row, in their order."""
        place = (np.bincount(codes) > 0).cumsum() - 1
        return cls(place[codes], int(place[-1]) + 1, _stratum_effect(codes, sample, stratum_rows), is_serial)


@dataclass(frozen=True)
class Design:
    """The weights, repeats and clusters of a sample."""

    unevenness: float  # Kish's design effect of the weights within a stratum: 1 when they are equal
    repeats: int
    clusterings: list[Clustering]

    @classmethod
    def of(cls, sample: Rows, stratum_rows: Floats) -> "Design":
        """The design of a sample."""
        blocks = None if sample.period is None else time_blocks(sample.period, TIME_BLOCKS)
        clusterings = [
            Clustering.of(codes, sample, stratum_rows, is_serial=codes is blocks)
            for codes in (sample.group, blocks)
            if codes is not None
        ]
        return cls(_unevenness(sample, stratum_rows), sample.repeats, clusterings)

    @property
    def pad(self) -> float:
        """How many times the usual pseudo-counts are due."""
        return self.unevenness * self.repeats

    @property
    def is_simple(self) -> bool:
        """Whether the rows are independent, and equal within each stratum."""
        return not self.clusterings and self.pad < 1 + 1e-9


def time_blocks(period: Codes, count: int) -> Codes | None:
    """Up to `count` consecutive blocks of about equal size, for the method of batch means. Ties stay together."""
    rows = np.bincount(period)
    if np.count_nonzero(rows) < FEWEST_TIMES:
        return None
    block = ((rows.cumsum() - rows / 2) * count / len(period)).astype(np.int16)
    return block[period] if np.count_nonzero(np.bincount(block, rows)) >= FEWEST_TIMES else period


def _unevenness(sample: Rows, stratum_rows: Floats) -> float:
    if sample.weight is None:
        return 1.0
    weight, square = (np.bincount(sample.strata, part, sample.n_strata) for part in (sample.weight, sample.weight**2))
    return float(np.average(stratum_rows * square / np.where(weight > 0, weight, 1) ** 2, weights=stratum_rows))


def _stratum_effect(codes: Codes, sample: Rows, stratum_rows: Floats) -> float:
    rows, sizes = len(sample.strata), np.bincount(codes)
    keys = np.sort(codes.astype(np.int64) * sample.n_strata + sample.strata)
    alike = np.diff(np.flatnonzero(np.diff(keys, prepend=-1, append=-1)))
    size, chance = float(sizes @ sizes) / rows, float(stratum_rows @ stratum_rows) / rows**2
    if size == 1 or chance == 1:
        return size
    agreement = (float(alike @ alike) / rows - 1) / (size - 1)
    return 1 + (size - 1) * max(0.0, (agreement - chance) / (1 - chance))
