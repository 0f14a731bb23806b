"""A confusion matrix read as one class against the rest."""

from dataclasses import dataclass
from typing import Self

from evalreport.analyses.confusion import Confusions
from evalreport.core.display import ratio
from evalreport.results.envelope import Results


@dataclass(frozen=True)
class ClassCounts:
    """The four counts. Precision and recall are not worked out again: the results hold them."""

    tp: float
    fp: float
    fn: float
    tn: float
    unanswered: float = 0.0  # rows outside the class whose answer is no class; those within it are in `fn`

    @classmethod
    def of(cls, results: Results, model: str, label: str) -> Self:
        """Of a model's decisions for a class."""
        matrix, place = results.of(Confusions).confusion[model], results.classes.index(label)
        others = matrix[:place] + matrix[place + 1 :]
        invalid = results.of(Confusions).unanswered.get(model) or [0] * len(matrix)
        return cls(
            tp=matrix[place][place],
            fp=sum(row[place] for row in others),
            fn=sum(matrix[place][:place] + matrix[place][place + 1 :]) + invalid[place],
            tn=sum(sum(row) - row[place] for row in others),
            unanswered=sum(invalid) - invalid[place],
        )

    @property
    def flagged(self) -> float | None:
        return ratio(self.tp + self.fp, self.tp + self.fp + self.fn + self.tn + self.unanswered)
