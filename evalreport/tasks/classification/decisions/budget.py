"""A budget of rows. It is for all the scored rows together, and any other set of rows gets its share."""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np

from evalreport.config import Config
from evalreport.config.schema import DEFAULT_FOLDS
from evalreport.core.rows import Floats, Mask, rows_by_code
from evalreport.tallies.ranking.ranking import Ranking
from evalreport.tallies.sample import ClassSample
from evalreport.tasks.classification.decisions.choice import threshold_after


@dataclass(frozen=True)
class Plan:
    """What the config foretells of the split. A fit sees only its own rows, and takes its share of a budget by this."""

    rows: int  # that will be scored; groups and tied times can move the true number a little
    validates: bool = False  # a holdout's training rows are cross-validated too

    @classmethod
    def of(cls, config: Config, rows: int, unscored: Mask | None) -> Self:
        """For a table of this many usable rows."""
        split, folds = config.split, config.split and config.split.folds
        if unscored is not None:
            rows -= int(np.count_nonzero(unscored))
        elif split and split.test_size:
            rows = math.ceil(split.test_size * rows)
        elif config.dataset.time and any(isinstance(model.type, str) for model in config.models.values()):
            folds = folds or DEFAULT_FOLDS
            return cls(max(rows // (folds + 1) * folds, 1))  # the earliest only train
        return cls(rows, bool(split and split.has_holdout and folds and config.trains))


def excess(count: int | None, rows: int) -> str | None:
    """Why a budget does not suit the scored rows."""
    if count is None or count <= rows:
        return None
    return f"top asks for {count:,} rows, but only {rows:,} are scored. Give fewer, or a share such as 0.1."


def within_budget(sample: ClassSample, score: Floats, allowed: float) -> float:
    """The lowest threshold that flags no more than the `allowed` weight. Rows that tie are flagged all or none."""
    r = Ranking.of(score, np.asarray(sample.truth == sample.positive), sample.weight)
    return threshold_after(r, int((r.tp + r.fp).searchsorted(allowed * (1 + 1e-12) + 1e-12 * r.weight, "right")) - 1)


def fold_thresholds(sample: ClassSample, score: Floats, share: float) -> Floats:
    """Each row's threshold, when each fold flags its share. What one cannot use goes to the next of its repeat."""
    assert sample.fold is not None
    thresholds, folds, left = np.empty(len(score)), rows_by_code(sample.fold), 0.0
    for number, rows in enumerate(folds):
        fold = sample.take(rows)
        weight = np.ones(len(rows)) if fold.weight is None else fold.weight
        left = share * weight.sum() + (left if number % (len(folds) // sample.repeats) else 0.0)
        thresholds[rows] = threshold = within_budget(fold, score[rows], left)
        left = max(left - weight[score[rows] >= threshold].sum(), 0.0)
    return thresholds
