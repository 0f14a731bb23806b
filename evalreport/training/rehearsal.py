"""For `check`: a fit on a few rows, which finds what only fitting shows, such as a sampler that lacks neighbours."""

import numpy as np

from evalreport.stats.sampling import balanced_rows
from evalreport.training.jobs import Job, perform
from evalreport.training.splitting.folds import Fold
from evalreport.training.trainer import Trainer

ROWS = 300
ROWS_OF_A_STRATUM = 20  # enough for five inner folds, each with a sampler's five neighbours
MOST_SECONDS, MOST_BYTES = 20, 500e6  # as a forest of a thousand classes would pass, even on few rows


def rehearse(trainer: Trainer, folds: list[Fold]) -> None:
    """Raise what the run would. A failure on few rows is confirmed on the whole fold, so it is never one of size."""
    rows, rng = trainer.work.rows, np.random.default_rng(trainer.work.seed)

    def rarest(fold: Fold) -> float:
        counts = rows.sample.take(fold.train).stratum_rows()
        return float(counts[counts > 0].min())

    whole = min(folds, key=rarest)
    count = max(ROWS, ROWS_OF_A_STRATUM * rows.sample.n_strata)
    few = Fold(whole.train[balanced_rows(rows.sample.strata[whole.train], count, rng)], whole.test[:ROWS])
    for name, model in trainer.models.items():
        (cost,) = trainer.dispatcher.forecaster.costs(model, [job := Job(name, few)])
        if cost.seconds < MOST_SECONDS and cost.memory < MOST_BYTES and not perform(trainer.work, job).succeeded:
            trainer.perform([Job(name, whole)], "Fitting", must_succeed=True)
