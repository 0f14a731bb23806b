"""What a task tells the training loop about its estimators."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from numpy.typing import NDArray

from evalreport.config.values import CalibrationMethod
from evalreport.core.rows import Output


@dataclass(frozen=True)
class ModelEntry:
    """A model with a short name."""

    description: str
    path: str
    defaults: dict[str, Any] = field(default_factory=dict)
    # Encoded categories are collinear, and often constant within a stratum. With preprocessing, the first of these
    # that the installed estimator takes applies, unless the config sets a parameter of any.
    safeguards: tuple[dict[str, Any], ...] = ()
    # Roughly the microseconds that a fit takes for each cell. It orders models where a report may depend on the order,
    # and stands in for an estimator that `training/costs` does not know.
    effort: float = 5.0
    lighter: tuple[dict[str, Any], ...] = ()  # parameters to suggest when it is too costly, the mildest first
    stand_in: int = 0  # its rank, from 1, among the models to suggest in place of a costly one
    slow_to_apply: bool = False  # a prediction costs more, the more training rows there were


class Adapter(ABC):
    """Tells one estimator the truth, and reads its answers. Samples and outputs are of the task's own kinds."""

    abilities: set[str]  # the needs of metrics that its answers meet

    @abstractmethod
    def for_fit(self, estimator: Any, sample: Any) -> tuple["Adapter", NDArray[Any]]:
        """The adapter of one fit, and that fit's `y`. It may set parameters of the estimator, which is a copy."""

    @abstractmethod
    def answer(self, estimator: Any, matrix: Any, need: str | None = None) -> Output:
        """The fitted estimator's answers: all that it has, or what one need takes."""

    @abstractmethod
    def without_features(self) -> tuple[Any, str]:
        """The estimator to fit when no column varies, and a sentence on it."""

    @property
    def direction(self) -> int:
        """1 if what the estimator's own constraints call a rise is a rise in the task's score, else -1."""
        return 1

    def for_export(self, estimator: Any) -> "Adapter":
        """The adapter for a fit that will be used without evalreport."""
        return self

    def exported(self, estimator: Any, threshold: float | None) -> Any:
        """That fit, made to give the user's own kind of answer, at the threshold if there is one."""
        return estimator

    def remarks(self, folds: Iterable[tuple[Any, Any]]) -> list[str]:
        """Sentences for the report, from the training and test sample of each fold."""
        return []

    def explain(self, failure: str, sample: Any) -> str:
        """An estimator's error on a training sample, in the user's terms."""
        return failure


class Decision(NamedTuple):
    """Final answers, with how they were reached."""

    output: Output
    threshold: float | None = None  # the one to use from now on
    sentence: str | None = None


Ties = Iterable[NDArray[Any]]  # further columns by which the report tells equal rows apart


class DecisionRule:
    """How a model's scores become decisions. This one leaves every answer as it is."""

    def learns(self, abilities: Collection[str]) -> bool:
        """Whether, for a model with these abilities, it must be tuned on held-out rows."""
        return False

    def learn(self, sample: Any, output: Any) -> float | None:
        """The threshold, from held-out answers."""
        return None

    def source_of(self, need: str) -> str:
        """What to ask of an estimator, so that `apply` can meet a need."""
        return need

    def apply(self, sample: Any, output: Any, threshold: float | None) -> Any:
        """One fit's decisions."""
        return output

    def of_trained(self, sample: Any, output: Any, thresholds: list[float | None]) -> Decision:
        """For the applied answers of all folds together, with what each fit learnt."""
        return Decision(output)

    def calibrated(
        self, sample: Any, output: Any, method: CalibrationMethod, relabel: bool, ties: Ties, seed: int
    ) -> tuple[Any, str]:
        """A stored or fitted model's answers after `calibrate`, and a sentence on it. `relabel` drops its labels."""
        return output, ""

    def of_given(self, sample: Any, output: Any, is_stored: bool, ties: Ties, seed: int) -> Decision:
        """For a stored or fitted model, whose threshold can only be learnt from the scored rows themselves."""
        return Decision(output)

    def problem(self, abilities: Sequence[Collection[str]]) -> str | None:
        """Why it does not suit models with these abilities."""
        return None

    def obstacle(self, sample: Any, has_given: bool) -> str | None:
        """Why it cannot work on these scored rows. `has_given` says that some model is stored or fitted."""
        return None
