"""The task's answers to what other code asks. Readers and estimators are imported when they are first needed."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from evalreport.config import ModelConfig, ThresholdConfig
from evalreport.config.schema import NUMBER_KEYS
from evalreport.core.display import price
from evalreport.core.labels import Labels
from evalreport.core.rows import Codes, Mask, MetricSpec
from evalreport.protocols.estimator import Adapter
from evalreport.protocols.task import Target, Task
from evalreport.results.inputs import ModelInfo
from evalreport.stats.metric import AVERAGES, Metric
from evalreport.tallies.confusion.formulas import LabelFormula
from evalreport.tallies.cost import COST
from evalreport.tallies.sample import ClassOutput, ClassSample
from evalreport.tallies.scored import ClassScored
from evalreport.tasks.classification.baseline import baseline
from evalreport.tasks.classification.datasets import BUILTINS
from evalreport.tasks.classification.decisions.rule import ThresholdRule
from evalreport.tasks.classification.estimators.catalogue import MODELS
from evalreport.tasks.classification.metrics.catalogue import CATALOGUE

if TYPE_CHECKING:
    from evalreport.columns.kinds.inference import Columns
    from evalreport.sources.opening import Source
    from evalreport.sources.table import Table


class Classification(Task):
    """Of two classes, one is positive."""

    name = "classification"
    provides = frozenset({"confusion", "ranking", "probability"})
    keys = frozenset({"positive", "classes", "labels", "threshold", "calibrate", "examples", *NUMBER_KEYS})
    catalogue = CATALOGUE
    models = MODELS
    datasets = BUILTINS
    estimator_type = "classifier"
    stratum_noun = "class"
    chance: ClassVar = {"roc_auc": 0.5, "mcc": 0.0}
    robust_metrics = ("roc_auc", "balanced_accuracy")
    stand_ins = ("roc_auc", "accuracy")
    part_metrics = ("precision", "recall", "f1", "specificity", "roc_auc")
    described_metrics = (
        *(f"{name}_{average}" for average in AVERAGES for name in ("precision", "recall", "f1", "specificity")),
        *("ece", "calibration_slope", "calibration_intercept", "brier", "average_precision"),
        *("selection_rate", "false_positive_rate", "false_negative_rate", "accuracy", "balanced_accuracy"),
    )

    is_text = False  # the source has types, and holds the target as text

    def __init__(
        self,
        known: Labels,
        positive: int | None,
        labels: dict[str, str],
        rule: ThresholdConfig | None,
        decisions: ThresholdRule,
        builtin: str | None,
    ) -> None:
        self.known, self.positive, self.labels, self.rule, self.builtin = known, positive, labels, rule, builtin
        self.classes = self.stratum_names = known.names
        self.decisions: ThresholdRule = decisions

    @classmethod
    def screen(cls, source: "Source", columns: "Columns") -> "tuple[Columns, dict[str, Mask]]":
        from evalreport.tasks.classification.target.reading import screen

        return screen(source, columns)

    @classmethod
    def read(cls, source: "Source", columns: "Columns", unscored: Mask | None) -> Target:
        from evalreport.tasks.classification.target.reading import read_target

        return read_target(cls, source, columns, unscored)

    @classmethod
    def propose(cls, table: "Table", target: str, path: str) -> list[str]:
        from evalreport.tasks.classification.proposal.config import propose

        return list(propose(table, target).lines(path))

    @classmethod
    def objective_problem(cls, metric: Metric) -> str | None:
        if isinstance(metric.definition.formula, LabelFormula) and metric.definition.better == "higher":
            return None
        if metric.definition is COST:
            return "to make the cost least, give costs and remove maximize."
        return f"a threshold cannot maximize {metric.name}. Use f1, f2, mcc, kappa, accuracy or balanced_accuracy."

    def score(self, sample: ClassSample, output: ClassOutput, is_refitted: bool = True) -> ClassScored:
        return ClassScored(sample, output, is_refitted)

    def metric(self, spec: MetricSpec) -> Metric:
        """The formula of the cost names its prices, by which history knows whether two runs' costs compare."""
        metric = super().metric(spec)
        if metric.definition is not COST or self.rule is None or (costs := self.rule.costs) is None:
            return metric
        alarm, miss = price(costs.false_positive), price(costs.false_negative)
        equation = f"({alarm} for each false alarm + {miss} for each miss) / all rows"
        return replace(metric, definition=replace(COST, equation=equation))

    def default_metrics(self) -> list[str]:
        if self.positive is None:
            return ["accuracy", "balanced_accuracy", "f1_macro", "roc_auc", "log_loss"]
        usual = ["roc_auc", "average_precision", "accuracy", "precision", "recall", "f1", "log_loss"]
        return ["cost", *usual] if self.rule and self.rule.costs else usual

    def baseline(self, known: ClassSample, rows: int, whose: str) -> tuple[ModelInfo, ClassOutput]:
        plan = self.decisions.plan
        scored = rows if whose == "training" else plan.rows if plan.validates else known.size
        return baseline(known, rows, whose, self.rule, self.rule.share(scored) if self.rule else None)

    def adapt(self, variants: Sequence[Any]) -> Adapter:
        from evalreport.tasks.classification.estimators.adapter import ClassifierAdapter

        return ClassifierAdapter.to_train(self, variants)

    def adapt_fitted(self, estimator: Any, settings: ModelConfig) -> Adapter:
        from evalreport.tasks.classification.estimators.adapter import ClassifierAdapter

        return ClassifierAdapter.of_fitted(self, estimator, settings.classes)

    def stored_abilities(self, output: ClassOutput) -> set[str]:
        is_cut = output.is_probability or self.rule is not None
        return {need for need in ("labels", "scores", "probabilities") if output.meets(need)} | (
            {"labels"} if is_cut else set()
        )

    def canonical_truth(self, sample: ClassSample) -> Codes:
        """Numbered by the names of the classes, so that listing them in another order changes nothing."""
        ranks = np.array(self.classes, dtype=object).argsort().argsort().astype(np.min_scalar_type(sample.n_classes))
        is_in_order = (np.diff(ranks.astype(int)) > 0).all()
        return sample.truth.astype(ranks.dtype, copy=False) if is_in_order else ranks[sample.truth]

    def sorted_strata(self, sample: ClassSample) -> Codes:
        return self.sorted_classes.argsort()[sample.truth]

    def answer_columns(self, sample: ClassSample, outputs: Sequence[ClassOutput]) -> list[dict[str, Any]]:
        from evalreport.tasks.classification.exports import answer_columns

        return answer_columns(self.classes, self.own_labels, sample, outputs)

    @cached_property
    def own_labels(self) -> NDArray[Any]:
        """The classes as the user's table has them."""
        from evalreport.tasks.classification.exports import own_labels

        return own_labels(self.classes, self.is_text)

    def support(self, sample: ClassSample) -> list[int]:
        return [int(rows) // sample.repeats for rows in sample.stratum_rows()]

    @cached_property
    def sorted_classes(self) -> Codes:
        """The classes in the order that scikit-learn would number them. Its holdouts and its ties depend on that."""
        if self.builtin == "breast_cancer":  # the one loader whose numbers do not follow its names
            return np.argsort([code != self.known.find("malignant") for code in range(len(self.classes))])
        try:
            return np.array(self.classes, dtype=float).argsort(kind="stable")
        except ValueError:
            return np.array(self.classes).argsort(kind="stable")
