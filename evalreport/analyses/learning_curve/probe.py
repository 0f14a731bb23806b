"""One point of a learning curve."""

from evalreport.training.estimators.prepared import PreparedModel
from evalreport.training.probes import Probe, Trial
from evalreport.training.splitting.folds import Fold
from evalreport.training.trainer import Trainer

MOST_FOLDS = 5  # the last, which in time order have the most training rows


class CurvePoint(Probe):
    """The training rows, and the leading metric on them and on the test rows."""

    def measure(self, trial: Trial) -> tuple[int, float, float]:
        task = trial.work.task
        test = task.value(task.metric(trial.work.metric), trial.test.sample, trial.output)
        return len(trial.train.index), trial.training_score(), test


def plan(trainer: Trainer, model: PreparedModel, folds: list[Fold]) -> Probe | None:
    return CurvePoint(range(len(folds))[-MOST_FOLDS:]) if trainer.can_score_training(model) else None
