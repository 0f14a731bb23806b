"""McNemar's exact test of two accuracies, with an interval that never contradicts it."""

import math
from dataclasses import dataclass

import numpy as np

from evalreport.core.rows import Mask
from evalreport.results.estimates import CONFIDENCE
from evalreport.stats.distributions import clopper_pearson, sign_test_p


@dataclass(frozen=True)
class McNemar:
    """The rows on which only the first model is right, and only the second."""

    wins: int
    losses: int
    rows: int
    test = "mcnemar"

    @classmethod
    def of(cls, first_right: Mask, second_right: Mask) -> "McNemar":
        """Count the discordant rows."""
        wins, losses = np.count_nonzero(first_right > second_right), np.count_nonzero(second_right > first_right)
        return cls(int(wins), int(losses), len(first_right))

    @property
    def value(self) -> float:
        """The difference in accuracy."""
        return (self.wins - self.losses) / self.rows

    @property
    def variance(self) -> float:
        """Of that difference between equal models, with one more discordant row so that it is never 0."""
        return (self.wins + self.losses + 1) / self.rows**2

    @property
    def p_value(self) -> float:
        """Of the sign test."""
        return sign_test_p(self.wins, self.losses)

    def bounds(self, confidence: float = CONFIDENCE) -> tuple[float, float]:
        """The difference is the share of discordant rows times the balance of wins among them.

        Each factor has an exact interval, and the two are combined by MOVER (Zou and Donner, 2008). A bound has the
        sign of the balance's bound, which is the sign test.
        """
        discordant = self.wins + self.losses
        share, (least, most) = discordant / self.rows, clopper_pearson(discordant, self.rows, confidence)
        if not discordant:
            return -most, most

        def lower(wins: int) -> float:
            balance, bound = 2 * wins / discordant - 1, 2 * clopper_pearson(wins, discordant, confidence)[0] - 1
            slack = share - least if bound > 0 else most - share
            return max(share * balance - math.hypot(share * (balance - bound), bound * slack), -1.0)

        return lower(self.wins), -lower(self.losses)
