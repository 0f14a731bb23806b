"""A threshold on the positive class's score. One that is chosen is never scored on the rows that chose it."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

import numpy as np

from evalreport.config import ThresholdConfig
from evalreport.config.values import CalibrationMethod
from evalreport.core.errors import ConfigError
from evalreport.core.rows import Codes, Floats
from evalreport.protocols.estimator import Decision, DecisionRule, Ties
from evalreport.stats.sampling import stratified_ranks
from evalreport.tallies.sample import ClassOutput, ClassSample
from evalreport.tasks.classification.decisions.budget import Plan, excess, fold_thresholds, within_budget
from evalreport.tasks.classification.decisions.choice import choose_threshold
from evalreport.tasks.classification.decisions.guarantee import fewest_rows
from evalreport.tasks.classification.decisions.sentences import describe, where_unsure

CROSS_FIT_FOLDS = 5
DEFAULT_CUT = 0.5


@dataclass(frozen=True)
class ThresholdRule(DecisionRule):
    """The config's `threshold` or, without one, each model's own labels."""

    rule: ThresholdConfig | None
    classes: Sequence[str]
    plan: Plan

    @property
    def _looks_at_truth(self) -> bool:
        return self.rule is not None and self.rule.aim not in ("value", "top")

    def learns(self, abilities: Collection[str]) -> bool:
        """Costs, aims and objectives do."""
        return self._looks_at_truth and "scores" in abilities

    def learn(self, sample: ClassSample, output: ClassOutput) -> float:
        """The threshold that best meets the rule on these rows."""
        assert self.rule is not None and output.score is not None
        rule = self.rule.model_copy(update={"top": self.rule.share(self.plan.rows)})
        return choose_threshold(rule, sample, output.score)

    def source_of(self, need: str) -> str:
        """Under a threshold, labels come from scores."""
        return "scores" if self.rule and need == "labels" else need

    def apply(self, sample: ClassSample, output: ClassOutput, threshold: float | None) -> ClassOutput:
        """A rule that needs no tuning is applied to the rows themselves."""
        if self.rule is None or output.score is None:
            return output
        return cut(output, self.learn(sample, output) if threshold is None else threshold, sample)

    def of_trained(self, sample: ClassSample, output: ClassOutput, thresholds: list[float | None]) -> Decision:
        """The threshold is that of the one fit, or else is chosen on all the held-out scores."""
        if self.rule is None or output.score is None:
            return _by_predict(sample, output)
        if self.rule.count is not None:
            return self._spend(sample, output)
        sentence = describe(self.rule, ", inside the training rows of each fit" * self._looks_at_truth)
        sentence += where_unsure(self.rule, thresholds, output.score, "fit")
        if len(thresholds) == 1 and thresholds[0] is not None:
            return Decision(output, thresholds[0], sentence)
        return Decision(output, self.learn(replace(sample, fold=None), output), sentence)

    def calibrated(
        self, sample: ClassSample, output: ClassOutput, method: CalibrationMethod, relabel: bool, ties: Ties, seed: int
    ) -> tuple[ClassOutput, str]:
        """Cross-fitted, in whole groups."""
        from evalreport.tallies.probability.recalibration import recalibrated

        assert output.score is not None
        fold = _order_free_folds(sample, output.score, ties, seed)
        mended = replace(recalibrated(sample, output, method, fold), predicted=None if relabel else output.predicted)
        how = f"each of {CROSS_FIT_FOLDS} parts of the rows on the others"
        return mended, f"Its scores are calibrated ({method}), {how}, and any threshold is on that new scale."

    def of_given(self, sample: ClassSample, output: ClassOutput, is_stored: bool, ties: Ties, seed: int) -> Decision:
        """A threshold that looks at the truth is cross-fitted."""
        if self.rule is None or output.score is None:
            return _of_stored(sample, output) if is_stored else _by_predict(sample, output)
        if self.rule.count is not None:
            return self._spend(sample, output)
        threshold = self.learn(sample, output)
        if not self._looks_at_truth:
            return Decision(cut(output, threshold, sample), threshold, describe(self.rule))
        fold = _order_free_folds(sample, output.score, ties, seed)
        others = (np.flatnonzero(fold != number) for number in range(CROSS_FIT_FOLDS))
        chosen = np.array([choose_threshold(self.rule, sample.take(rows), output.score[rows]) for rows in others])
        where = f". Each of {CROSS_FIT_FOLDS} parts of the rows is cut at a threshold chosen on the others"
        sentence = describe(self.rule, where) + where_unsure(self.rule, chosen.tolist(), output.score, "part")
        return Decision(cut(output, chosen[fold], sample), threshold, sentence)

    def _spend(self, sample: ClassSample, output: ClassOutput) -> Decision:
        """A budget of rows, on all the scored rows or on the folds that validate a holdout's model."""
        assert self.rule is not None and output.score is not None
        rows = self.plan.rows if self.plan.validates and sample.fold is not None else sample.size
        if problem := excess(self.rule.count, rows):
            raise ConfigError(f"threshold: {problem}")
        share = self.rule.share(rows) or 0.0
        threshold = within_budget(sample, output.score, share * sample.stratum_weight().sum())
        if sample.fold is None:
            return Decision(cut(output, threshold, sample), threshold, describe(self.rule))
        decided = cut(output, fold_thresholds(sample, output.score, share), sample)
        return Decision(decided, threshold, describe(self.rule, ", of which each fold gets its share"))

    def problem(self, abilities: Sequence[Collection[str]]) -> str | None:
        """A threshold needs two classes, and scores that it can divide. Costs alone can price given labels."""
        if (rule := self.rule) is None:
            return None
        if len(self.classes) != 2:
            return f"a threshold needs two classes, but the data has {len(self.classes)}. Remove it."
        if not (scoring := [able for able in abilities if "scores" in able]) and rule.aim != "costs":
            remedy = f"remove {rule.aim}, so that the costs price the labels" if rule.costs else "remove the threshold"
            return f"no model gives a probability or a score to cut. Add one, or {remedy}."
        if rule.value is not None and not 0 <= rule.value <= 1 and all("probabilities" in able for able in scoring):
            return f"probabilities run from 0 to 1, so {rule.value:g} cannot divide them. Write 30% as 0.3."
        return None

    def obstacle(self, sample: ClassSample, has_given: bool) -> str | None:
        """Choosing on some rows and scoring on others needs each class in two places. A budget needs its rows."""
        count_of_rows = self.rule.count if self.rule else None
        for code, name in enumerate(self.classes if self._looks_at_truth and has_given else ()):
            is_member, unit = sample.truth == code, "row" if sample.group is None else "group"
            count = np.count_nonzero(is_member if sample.group is None else np.bincount(sample.group[is_member]))
            if count < 2:
                return (
                    f'class "{name}" has {f"only one {unit}" if count else "no rows"}, so a threshold cannot be chosen '
                    "on some rows and scored on others. Give a number, such as threshold: 0.5."
                )
        return self.shortage(sample, sample.size) if has_given else excess(count_of_rows, sample.size)

    def shortage(self, sample: ClassSample, scored: int) -> str | None:
        """Why there are too few rows: `scored` ones for a budget, or positives in `sample` to be sure of a rate."""
        if (rule := self.rule) is None or sample.positive is None:
            return None
        if rule.sure and (found := sample.stratum_rows()[sample.positive]) < fewest_rows(
            aim := getattr(rule, rule.aim)
        ):
            return (
                f"to be sure of a {rule.aim} of {aim:g} takes at least {fewest_rows(aim):,} rows of class "
                f'"{self.classes[sample.positive]}", and there are {found:,.0f}. Aim lower, add rows or remove sure.'
            )
        return excess(rule.count, scored)


def _by_predict(sample: ClassSample, output: ClassOutput) -> Decision:
    can_be_cut = output.is_probability and sample.n_classes == 2
    is_default_cut = can_be_cut and np.all(cut(output, DEFAULT_CUT, sample).predicted == output.predicted)
    return Decision(output, DEFAULT_CUT if is_default_cut else None, "The model's own predict method decides.")


def _of_stored(sample: ClassSample, output: ClassOutput) -> Decision:
    if output.predicted is not None:
        return Decision(output, None, "The predicted labels are used as given.")
    if output.score is None or not output.is_probability:
        remedy = "predicted or threshold" if sample.n_classes == 2 else "predicted"
        return Decision(
            output, None, f"A score only ranks, so there are no predicted labels. Give {remedy} to get them."
        )
    if sample.n_classes == 2:
        return Decision(
            cut(output, DEFAULT_CUT, sample), DEFAULT_CUT, describe(ThresholdConfig.model_validate(DEFAULT_CUT))
        )
    return Decision(
        replace(output, predicted=output.score.argmax(axis=1)), None, "The most probable class is predicted."
    )


def cut(output: ClassOutput, threshold: float | Floats, sample: ClassSample) -> ClassOutput:
    """The output with the positive class predicted wherever the score reaches the threshold."""
    assert output.score is not None
    is_second_class = output.score >= threshold if sample.positive == 1 else output.score < threshold
    return replace(output, predicted=is_second_class.view(np.int8))


def _order_free_folds(sample: ClassSample, score: Floats, ties: Ties, seed: int) -> Codes:
    """Random folds that depend on what the rows hold, and not on their order."""
    rng = np.random.default_rng(seed)
    if sample.group is not None:
        return stratified_ranks(sample, rng) % CROSS_FIT_FOLDS
    if score.ndim > 1:
        ties, score = [key for each in (*ties, score) for key in np.atleast_2d(each.T)], score.max(axis=1)
    order = score.argsort()
    if not np.diff(score[order]).all():
        own = [column for column in (sample.stake, sample.weight) if column is not None]
        order = np.lexsort([*ties, *own, sample.truth, score])
    fold = np.empty(len(score), dtype=np.int8)
    fold[order] = stratified_ranks(sample.take(order), rng) % CROSS_FIT_FOLDS
    return fold
