"""A confusion matrix read as one class against the rest."""

from dataclasses import dataclass
from typing import Self

from evalreport.formats import ratio
from evalreport.results import Results


@dataclass(frozen=True)
class Outcomes:
    """The four counts, and the shares that the page works out from them in front of the reader."""

    tp: float
    fp: float
    fn: float
    tn: float

    @classmethod
    def of(cls, results: Results, model: str, label: str) -> Self:
        """Of a model's decisions for a class."""
        matrix, place = results.confusion[model], results.classes.index(label)
        others = matrix[:place] + matrix[place + 1 :]
        return cls(
            tp=matrix[place][place],
            fp=sum(row[place] for row in others),
            fn=sum(matrix[place][:place] + matrix[place][place + 1 :]),
            tn=sum(sum(row) - row[place] for row in others),
        )

    @property
    def precision(self) -> float | None:
        return ratio(self.tp, self.tp + self.fp)

    @property
    def recall(self) -> float | None:
        return ratio(self.tp, self.tp + self.fn)

    @property
    def f1(self) -> float | None:
        return ratio(2 * self.tp, 2 * self.tp + self.fp + self.fn)

    @property
    def flagged(self) -> float | None:
        return ratio(self.tp + self.fp, self.tp + self.fp + self.fn + self.tn)
