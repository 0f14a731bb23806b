"""The leading metric on the rows that a model was fitted to."""

from evalreport.stats.measure import defined_mean
from evalreport.training.estimators.prepared import PreparedModel
from evalreport.training.probes import Probe, Trial
from evalreport.training.splitting.folds import Fold
from evalreport.training.trainer import Trainer


class TrainingScore(Probe):
    """Its mean over the folds."""

    def measure(self, trial: Trial) -> float:
        return trial.training_score()

    def summarise(self, measured: list[float]) -> float | None:
        return defined_mean(measured)


def plan(trainer: Trainer, model: PreparedModel, folds: list[Fold]) -> Probe | None:
    return TrainingScore(range(len(folds))) if trainer.can_score_training(model) else None
