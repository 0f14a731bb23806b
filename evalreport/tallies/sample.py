"""The truth and the answers where each row has one class. A tag against the rest is a case of two."""

from dataclasses import dataclass

import numpy as np

from evalreport.core.rows import Codes, Floats, Output, Rows


@dataclass(frozen=True)
class ClassSample(Rows):
    """Rows whose strata are their true classes, numbered in the dataset's order."""

    positive: int | None = None  # set for two classes, and only then
    names: tuple[str, ...] = ()  # of the classes; only custom metrics are told them
    # What a mistake costs, if that is known: in a row of each of two classes, or else in each row.
    prices: tuple[float, float] | None = None
    stake: Floats | None = None

    @property
    def truth(self) -> Codes:
        """The class of each row."""
        return self.strata

    @property
    def n_classes(self) -> int:
        """Those without rows included."""
        return self.n_strata

    @property
    def exposure(self) -> Floats:
        """What each row adds to the total cost if it is a mistake."""
        stake = np.array(self.prices)[self.truth] if self.stake is None else self.stake
        return stake if self.weight is None else stake * self.weight

    def class_exposure(self) -> Floats:
        """What each class would cost if all its rows were mistakes."""
        if self.stake is None:
            return np.asarray(self.stratum_weight() * np.array(self.prices))
        return np.bincount(self.truth, self.exposure, 2).astype(float)


@dataclass(frozen=True)
class ClassOutput(Output):
    """Predicted labels, scores or both."""

    predicted: Codes | None = None  # the number of classes stands for an answer that is none of them
    score: Floats | None = None  # finite. Two classes: (rows,), for the positive class. More: (rows, classes)
    is_probability: bool = False
    flagged_at_random: float | None = None  # the baseline under a budget is priced as if it drew this share of rows

    def lacks(self, need: str) -> str | None:
        """A need is labels, scores or probabilities."""
        if need == "labels":
            if self.predicted is None:
                return "The model gives scores but no labels. Add a threshold or a column of predicted labels."
        elif self.score is None:
            return f"The model gives labels only, and this needs {need}."
        elif need == "probabilities" and not self.is_probability:
            return "The model gives scores that rank the rows but are not probabilities."
        return None
