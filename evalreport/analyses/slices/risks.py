"""Observed against predicted risk in each slice, for a task that provides probabilities."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from evalreport.analyses.slices.subgroups import Subgroups
from evalreport.stats.intervals import Spread
from evalreport.tallies.probability.calibration import positive_share
from evalreport.tallies.scored import ClassScored
from evalreport.training.predictions import ModelRun

LEAST_MISCALIBRATION = 0.01


@dataclass
class Risks:
    """The share of positives or, above two classes, of right answers. It is empty for a model without probabilities."""

    subgroups: Subgroups

    @cached_property
    def observed(self) -> dict[str, Spread]:
        """By value."""
        scored = self.subgroups.scored.items()
        return {name: positive_share(each.top_label.sample) for name, each in scored if each.output.is_probability}

    @cached_property
    def predicted(self) -> dict[str, float]:
        """The mean probability."""
        tops = {name: self.subgroups.scored[name].top_label for name in self.observed}
        return {name: float(np.average(top.score, weights=top.sample.weight)) for name, top in tops.items()}

    def residuals(self) -> dict[str, Spread]:
        """Observed less predicted (calibration in the large), with the interval of the observed share."""
        return {
            name: replace(own, value=own.value - by, minimum=-by, maximum=1 - by)
            for name, own in self.observed.items()
            for by in [self.predicted[name]]
        }

    def explain(self, name: str, whole: ClassScored) -> bool:
        """Whether prevalence differs between slices, and the probabilities follow it in this one and rank as well.

        One threshold then catches less there, although the model is as good.
        """
        subgroups = self.subgroups

        def beyond(spreads: dict[str, Spread], of: str = name) -> float:
            """How far the slice's interval lies above the mean of the others, or below; 0 if it holds it."""
            others = subgroups.others(spreads)[of][0]
            return float(np.clip(others, *spreads[of].bounds()) - others)

        if whole.is_binary:
            aucs, shares = subgroups.spreads(subgroups.task.metric("roc_auc")), self.observed
        else:
            own, overall = (each.stratum_weight / each.stratum_weight.sum() for each in (subgroups.scored[name], whole))
            most_uneven, aucs = int(np.abs(own - overall).argmax()), self._aucs_at_equal_priors
            shares = {value: positive_share(each.parts[most_uneven].sample) for value, each in subgroups.scored.items()}
        ranks_as_well = name in aucs and len(aucs) > 1 and beyond(aucs) >= 0
        differs = beyond(shares) != 0 or beyond(shares, max(shares, key=lambda each: shares[each].value)) != 0
        return ranks_as_well and differs and abs(beyond(self.residuals())) < LEAST_MISCALIBRATION

    @cached_property
    def _aucs_at_equal_priors(self) -> dict[str, Spread]:
        """The one-against-one ROC AUC, once each value's own class shares are divided out of its probabilities."""
        levelled = {}
        for name, each in self.subgroups.scored.items():
            ratios = each.score_matrix / np.maximum(each.score_matrix.mean(axis=0), 1e-12)
            levelled[name] = each.of(
                each.sample, replace(each.output, score=ratios / ratios.sum(axis=1, keepdims=True))
            )
        return replace(self.subgroups, scored=levelled).spreads(self.subgroups.task.metric("roc_auc_ovo"))


def labels_are_cut(run: ModelRun) -> bool:
    """Whether a model's labels come from its scores: by a threshold or, above two classes, as the likeliest."""
    score, predicted = run.output.score, run.output.predicted
    if predicted is None or score.ndim == 1:
        return run.threshold is not None
    return bool(np.mean(score.argmax(axis=1) == predicted) > 0.99)
