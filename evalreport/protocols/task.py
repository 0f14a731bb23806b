"""A kind of prediction problem. Other code never asks which one it has, only what that one provides."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from importlib import import_module
from pkgutil import iter_modules
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from evalreport.config import ModelConfig
from evalreport.core.rows import Codes, Mask, MetricSpec, Output, Rows
from evalreport.protocols.estimator import Adapter, DecisionRule, ModelEntry
from evalreport.results.inputs import ModelInfo
from evalreport.sources.builtin import Builtin
from evalreport.stats.catalogue import Catalogue
from evalreport.stats.measure import point_value
from evalreport.stats.metric import Metric
from evalreport.stats.scored import Scored

if TYPE_CHECKING:  # checking a config needs none of these, and they are slow to import
    from evalreport.columns.kinds.inference import Columns
    from evalreport.sources.opening import Source
    from evalreport.sources.table import Table

DEFAULT_TASK = "classification"
_PACKAGE = "evalreport.tasks"


@dataclass(frozen=True)
class Target:
    """A target column as its task has read it."""

    task: "Task"
    sample: Rows  # the truth and the strata of every row, without the rest of the design
    stored: dict[str, Output]  # each stored model's answers, before any decision
    stored_columns: set[str]
    values: list[NDArray[Any] | None]  # of the truth, then of the answers, for the data's fingerprint


class Task(ABC):
    """The class holds what is known before any data is read. An instance is the task of one dataset.

    Samples and outputs are of its own subclasses of `Rows` and `Output`, so other code passes them on as `Any`.
    """

    name: ClassVar[str]  # of its folder, and the value of `dataset.task`
    provides: ClassVar[frozenset[str]]  # the tallies of its `Scored`, which analyses may need
    keys: ClassVar[frozenset[str]] = frozenset()  # those of `TASK_KEYS` that it takes; the others are refused
    catalogue: ClassVar[Catalogue]
    models: ClassVar[Mapping[str, ModelEntry]]  # by short name
    datasets: ClassVar[Mapping[str, Builtin]] = {}
    estimator_type: ClassVar[str]  # as in scikit-learn's tags
    stratum_noun: ClassVar[str] = "stratum"
    # Metrics by name. Of each, the first that a model can give is used.
    chance: ClassVar[
        Mapping[str, float]
    ]  # those that show skill, each with its value by chance; the last is of final decisions
    robust_metrics: ClassVar[Sequence[str]]  # unmoved by the shares of the strata, with 1 for perfect
    stand_ins: ClassVar[Sequence[str]]  # for a leading metric that a model cannot give; the last is the quickest
    part_metrics: ClassVar[Sequence[str]] = ()  # reported for each part, listed or not
    described_metrics: ClassVar[Sequence[str]] = ()  # that sections name, listed or not

    stratum_names: Sequence[str]
    classes: Sequence[str] = ()  # the names of the parts
    positive: int | None = None  # the part to detect, if there is one
    labels: Mapping[str, str] = {}  # display names of the parts
    decisions = DecisionRule()

    @classmethod
    @abstractmethod
    def screen(cls, source: "Source", columns: "Columns") -> "tuple[Columns, dict[str, Mask]]":
        """The data rows, and those of them whose target is of no use, by reason. "no target" comes first."""

    @classmethod
    @abstractmethod
    def read(cls, source: "Source", columns: "Columns", unscored: Mask | None) -> Target:
        """The target and the stored predictions of the usable rows. Those `unscored` need no prediction."""

    @classmethod
    def propose(cls, table: "Table", target: str, path: str) -> list[str] | None:
        """The lines of a config for `init`; None if the target does not look like one of this task."""
        return None

    @classmethod
    def objective_problem(cls, metric: Metric) -> str | None:
        """Why `threshold.maximize` cannot name a metric."""
        return "this task has no threshold."

    @abstractmethod
    def score(self, sample: Any, output: Any, is_refitted: bool = True) -> Scored:
        """Answers beside the truth."""

    @abstractmethod
    def default_metrics(self) -> list[str]:
        """For a config that lists none. The first leads."""

    @abstractmethod
    def baseline(self, known: Any, rows: int, whose: str) -> tuple[ModelInfo, Output]:
        """The no-skill model, and its one answer for each of `rows` rows. `whose` is a word for the `known` rows."""

    @abstractmethod
    def adapt(self, variants: Sequence[Any]) -> Adapter:
        """For an estimator to train, given with each candidate of its search. Raises `ModelError`."""

    @abstractmethod
    def adapt_fitted(self, estimator: Any, settings: ModelConfig) -> Adapter:
        """For an estimator that came fitted. Raises `ModelError`."""

    @abstractmethod
    def stored_abilities(self, output: Any) -> set[str]:
        """The needs that stored predictions meet, once they are decided."""

    @abstractmethod
    def canonical_truth(self, sample: Any) -> NDArray[Any]:
        """The truth in a form that no setting changes, by which a later run knows the same rows."""

    def sorted_strata(self, sample: Any) -> Codes:
        """Each row's stratum, in the order in which scikit-learn would number them."""
        return np.asarray(sample.strata)

    def answer_columns(self, sample: Any, outputs: Sequence[Any]) -> list[dict[str, Any]]:
        """For the table of predictions: the truth and each model's answers, in the user's terms."""
        return [{"truth": self.canonical_truth(sample), **output.arrays} for output in outputs]

    def support(self, sample: Any) -> list[int]:
        """The rows of each part."""
        return []

    def stratum(self, code: Any) -> str:
        """How a message names a stratum."""
        return f'{self.stratum_noun} "{self.stratum_names[code]}"'

    def metric(self, spec: MetricSpec) -> Metric:
        """The metric for a name or a function."""
        return self.catalogue.find(spec)

    def first_usable(self, specs: Iterable[MetricSpec], can: Callable[[str], bool]) -> Metric:
        """The first of some metrics whose need is met, or else the last."""
        metrics = [self.metric(spec) for spec in specs]
        return next((metric for metric in metrics if can(metric.needs)), metrics[-1])

    def value(self, metric: Metric, sample: Any, output: Any) -> float:
        """A metric's value alone; NaN if it is undefined."""
        return point_value(metric, self.score(sample, output))


def tasks() -> dict[str, type[Task]]:
    """Every task, by the name of its folder."""
    names = [module.name for module in iter_modules(import_module(_PACKAGE).__path__) if module.ispkg]
    return {name: task_named(name) for name in sorted(names, key=lambda name: name != DEFAULT_TASK)}


def task_named(name: str | None, builtin: str | None = None) -> type[Task]:
    """The task of this name; without one, that of a built-in dataset, or else the default."""
    task: type[Task] = import_module(f"{_PACKAGE}.{name or DEFAULT_TASK}").TASK
    if name or builtin is None or builtin in task.datasets:
        return task
    return next((other for other in tasks().values() if builtin in other.datasets), task)
