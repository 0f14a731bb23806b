"""Test sets drawn from populations whose true metrics are known."""

from dataclasses import dataclass, replace

import numpy as np

from evalreport.tallies.sample import ClassOutput, ClassSample
from evalreport.tallies.scored import ClassScored

# How far a row's own class stands out, in standard deviations. With two classes: ROC AUC 0.64, 0.86 and 0.99.
SKILLS = {"weak": 0.5, "good": 1.5, "nearly perfect": 3.3}
GROUP_SIZE = 5


@dataclass(frozen=True)
class Population:
    """A calibrated model on normal evidence."""

    classes: int
    prevalence: float  # of the last class; the others share the rest evenly
    skill: str
    design: str = "plain"  # or weights, or groups

    def draw(self, rows: int, rng: np.random.Generator, models: int = 1) -> list[ClassScored]:
        """Equally good models on one test set. Half of their noise is shared."""
        prior = np.append(np.full(self.classes - 1, (1 - self.prevalence) / (self.classes - 1)), self.prevalence)
        truth = rng.choice(self.classes, rows, p=prior)
        sample = ClassSample(truth, self.classes, 1 if self.classes == 2 else None)
        if self.design == "groups":  # half of a group's rows take its class, and all share half of their noise
            group = rng.permutation(np.arange(rows) // GROUP_SIZE)
            truth = np.where(rng.random(rows) < 0.5, rng.choice(self.classes, rows, p=prior)[group], truth)
            sample = replace(sample, strata=truth, group=group)
        shared = self._noise(sample, rng)
        outputs = [self._output(truth, prior, (shared + self._noise(sample, rng)) / np.sqrt(2)) for _ in range(models)]
        if self.design == "weights":  # skewed, and twice as heavy in the last class
            sample = replace(sample, weight=rng.lognormal(0, 0.7, rows) * (1 + (truth == self.classes - 1)))
        return [ClassScored(sample, output) for output in outputs]

    def _noise(self, sample: ClassSample, rng: np.random.Generator) -> np.ndarray:
        own, of_group = rng.normal(size=(2, len(sample.truth), self.classes))
        return own if sample.group is None else (own + of_group[sample.group]) / np.sqrt(2)

    def _output(self, truth: np.ndarray, prior: np.ndarray, noise: np.ndarray) -> ClassOutput:
        shift = SKILLS[self.skill] / np.sqrt(2) * (1 + 0.25 * np.log(self.classes / 2))
        evidence = noise + shift * (truth[:, None] == np.arange(self.classes))
        odds = np.exp(shift * evidence + np.log(prior))
        probability = odds / odds.sum(axis=1, keepdims=True)
        # Labels ignore the prior, as those of a class-weighted model do, so that rare classes get predicted.
        return ClassOutput(
            evidence.argmax(axis=1), probability[:, 1].copy() if self.classes == 2 else probability, True
        )
