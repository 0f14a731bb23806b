"""What is known of a table while its predictions are sought, and what has been found so far."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from evalreport.core.labels import Labels
from evalreport.core.rows import Codes, Floats, Mask
from evalreport.scaffold.survey import Doubt, Spotted, Survey
from evalreport.tasks.classification.proposal.vocabulary import names_logits
from evalreport.tasks.classification.target.association import rank_test
from evalreport.tasks.classification.target.classes import conventional_pair
from evalreport.tasks.classification.target.numbers import are_shares, wrong_sums

FEW_COLUMNS = 8  # a table of no more is likelier to be an export of predictions than data to train on
BY_ORDER = "Its numbers were matched to the classes by their order, which is a guess."


@dataclass(eq=False, kw_only=True)
class FoundModel(Spotted):
    """A stored model, with its answers in the rows that are judged."""

    scores: Floats | None = None  # class by class
    is_lone: bool = False  # its numbers are one column, of one number a row
    positive: int | None = None  # the class that must be the positive one, since its keys name none
    absent: list[str] = field(default_factory=list)  # the classes without rows to which it gives numbers

    @property
    def is_probability(self) -> bool:
        """Whether it holds probabilities as they stand."""
        return bool(self.keys.keys() & {"probability", "confidence"})


@dataclass
class Evidence:
    """A table's columns beside its truth."""

    survey: Survey
    classes: Labels
    all_truth: Codes
    models: list[FoundModel] = field(default_factory=list)
    doubts: list[Doubt] = field(default_factory=list)
    taken: set[str] = field(default_factory=set)  # the columns of these models and doubts

    @cached_property
    def rows(self) -> Mask:
        """The rows that are judged: those that would be scored, since the others need no prediction."""
        return self.survey.test_rows()

    @cached_property
    def truth(self) -> Codes:
        """The class of each row that is judged."""
        return self.all_truth[self.rows]

    @property
    def target(self) -> str:
        """The name of the column of true classes."""
        return self.survey.columns.options.target or ""

    @cached_property
    def usable(self) -> list[str]:
        """The columns that would be trained on, if none held predictions."""
        return [name for name, info in self.survey.described.items() if info.left_out is None]

    @cached_property
    def all_numbers(self) -> dict[str, Floats]:
        """The columns of numbers, taken or not."""
        described, rows = self.survey.described, slice(None) if self.rows.all() else self.rows
        names = [name for name, info in described.items() if info.kind == "number" and not info.identifier]
        return {name: np.asarray(self.survey.typed[name].values, np.float64)[rows] for name in names}

    @cached_property
    def _gappy(self) -> set[str]:
        return {name for name, values in self.all_numbers.items() if np.isnan(values).any()}

    def numbers(self, with_gaps: bool = False) -> dict[str, Floats]:
        """The columns of numbers that are not yet taken."""
        passed = self.taken if with_gaps else self.taken | self._gappy
        return {name: values for name, values in self.all_numbers.items() if name not in passed}

    def add(self, found: FoundModel | Doubt) -> None:
        """Keep a model or a doubt, and take its columns."""
        self.taken |= set(found.columns)
        if isinstance(found, Doubt):
            self.doubts.append(found)
        else:
            self.models.append(found)

    def conventional_positive(self) -> int | None:
        """The positive class of a pair such as no and yes."""
        pair = conventional_pair(self.classes.names) if len(self.classes) == 2 else None
        return pair and self.classes.find(pair[1])

    def assumed_class(self, values: Floats) -> int:
        """Of two classes, the one that a bare column stands for: the positive one, or else the one that it favours."""
        settled = (self.conventional_positive(), *(model.positive for model in self.models))
        positive = next((at for at in settled if at is not None), None)
        return self.favoured_classes(np.stack([values, 0 * values]))[0] if positive is None else positive

    def favoured_classes(self, scores: Floats) -> list[int]:
        """For each of some columns, the class in whose rows it is highest."""
        rows = np.bincount(self.truth, minlength=len(self.classes))
        totals = (np.bincount(self.truth, values, len(rows)) for values in scores - scores.mean(axis=0))
        return [int(np.where(rows, total / rows.clip(1), -np.inf).argmax()) for total in totals]

    def follow_classes(self, scores: Floats) -> bool:
        """Whether some columns are in the order of the classes: each is at its highest in the rows of its own."""
        present = np.unique(self.truth).tolist()
        return len(scores) == len(self.classes) and self.favoured_classes(scores[present]) == present

    def are_one_model(self, scores: Floats) -> bool:
        """Of two classes, `pred_0` and `pred_1` may as well be two models. Those would rise with the same class."""
        if len(scores) > 2:
            return True
        is_second = self.truth == 1
        if is_second.all() or not is_second.any():
            return False
        rises = scores[:, is_second].mean(axis=1) - scores[:, ~is_second].mean(axis=1)
        return bool(rises[0] <= 0 <= rises[1])

    def tell_classes(self, scores: Floats) -> bool:
        """Whether a column for each class plainly tells the classes apart, as a model's would."""
        tests = [rank_test(values, self.truth == at) for at, values in enumerate(scores[:10] - scores.mean(axis=0))]
        return self.follow_classes(scores) and all(test.auc >= 0.7 and test.z > 3 for test in tests)


def are_probabilities(scores: Floats) -> bool:
    """Whether some numbers, given class by class, lie from 0 to 1 and add up to 1."""
    return are_shares(scores) and not wrong_sums(scores).any()


def key_for(name: str, scores: Floats) -> tuple[str, list[str]]:
    """The key that suits a number for each class, with the other reading if there is one."""
    if are_probabilities(scores) and not (names_logits(name) and not np.ptp(scores, axis=1).any()):
        return "probability", []
    if names_logits(name) or (scores.max() <= 0 and are_probabilities(np.exp(scores))):
        return "logits", []
    if scores.min() < 0:
        return "score", ["These numbers only rank. If they are logits, write logits in place of score."]
    return "score", ["These numbers do not add up to 1, so they only rank."]
