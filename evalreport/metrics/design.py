"""How far a test set is from equal, independent rows."""

from dataclasses import dataclass

import numpy as np

from evalreport.predictions import Floats, Sample


@dataclass(frozen=True)
class Design:
    """What weights, groups and repeats imply for the mistakes that a test set did not happen to hold."""

    unevenness: float  # Kish's design effect of the weights within a class: 1 when they are equal
    clump: float  # how many rows one such mistake is taken to strike at once
    groups: float  # how many equal groups the real ones are worth; infinite without groups

    @classmethod
    def of(cls, sample: Sample, class_rows: Floats) -> "Design":
        """The design of a sample."""
        unevenness = _unevenness(sample, class_rows)
        if sample.group is None:
            return cls(unevenness, sample.repeats, np.inf)
        sizes = np.bincount(sample.group, sample.weight)
        groups = max(2.0, float(sizes.sum() ** 2 / (sizes @ sizes)))
        return cls(unevenness, max(sample.repeats, _clump(sample, class_rows)), groups)

    @property
    def pad(self) -> float:
        """How many times the usual padding is due."""
        return self.unevenness * self.clump


def _unevenness(sample: Sample, class_rows: Floats) -> float:
    if sample.weight is None:
        return 1.0
    weight, square = (np.bincount(sample.truth, part, sample.n_classes) for part in (sample.weight, sample.weight**2))
    return float(np.average(class_rows * square / np.where(weight > 0, weight, 1) ** 2, weights=class_rows))


def _clump(sample: Sample, class_rows: Floats) -> float:
    """A whole group, if its rows share their class. If they share it no more than by chance, the root of its size."""
    assert sample.group is not None
    rows, sizes = len(sample.truth), np.bincount(sample.group)
    keys = np.sort(sample.group.astype(np.int64) * sample.n_classes + sample.truth)
    alike = np.diff(np.flatnonzero(np.diff(keys, prepend=-1, append=-1)))
    size, chance = float(sizes @ sizes) / rows, float(class_rows @ class_rows) / rows**2
    if size == 1 or chance == 1:
        return size
    agreement = (float(alike @ alike) / rows - 1) / (size - 1)
    return float(np.sqrt(size * (1 + (size - 1) * max(0.0, (agreement - chance) / (1 - chance)))))
