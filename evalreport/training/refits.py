"""Cross-validation without each of five blocks of rows in turn, from ten fits: one for each pair of blocks left out."""

from dataclasses import dataclass
from itertools import combinations
from typing import TYPE_CHECKING

import numpy as np

from evalreport.core.rows import Codes, Output
from evalreport.stats.sampling import stratified_ranks
from evalreport.training.splitting.folds import Fold, Subset

if TYPE_CHECKING:
    from evalreport.training.trainer import Trainer

BLOCKS = 5


@dataclass(frozen=True)
class Refits:
    """Cross-validation run again without each of a few blocks of rows, for a jackknife."""

    places: list[Codes]  # for each block, the places in the sample of the other rows
    outputs: dict[str, list[Output]]  # by model, on those rows. A model that could not be refitted is absent.


def refit(trainer: "Trainer", models: list[str]) -> Refits:
    """Each model's held-out answers for the other rows, when a block neither trains nor tests."""
    rows, scored = trainer.work.rows, trainer.layout.distinct
    assert scored is not None
    block = np.full(len(rows.index), -1)  # the earliest rows in time are never scored, and always train
    block[scored] = of_scored = _blocks(rows.take(scored), trainer.work.seed)
    numbers = np.unique(of_scored).tolist()
    folds: dict[tuple[int, ...], Fold] = {}
    for pair in combinations(numbers, 2):
        is_out = np.isin(block, pair)
        folds[pair] = rows.fold(~is_out, is_out)
    jobs = [(model, pair) for model in models for pair in folds]
    answers = trainer.try_folds([(model, folds[pair]) for model, pair in jobs], "Confirming a lead")
    outputs = {job: output for job, output in zip(jobs, answers, strict=True) if output is not None}

    def without(model: str, left_out: int) -> Output:
        pairs = {other: tuple(sorted((left_out, other))) for other in numbers if other != left_out}
        parts = [outputs[model, pair].take(np.flatnonzero(block[folds[pair].test] == of)) for of, pair in pairs.items()]
        return Output.join(parts)

    places = [np.concatenate([np.flatnonzero(of_scored == it) for it in numbers if it != out]) for out in numbers]
    complete = [model for model in models if len(numbers) > 2 and all((model, pair) in outputs for pair in folds)]
    return Refits(places, {model: [without(model, out) for out in numbers] for model in complete})


def _blocks(rows: Subset, seed: int) -> Codes:
    """Consecutive in time, or else random, stratified and of whole groups."""
    if rows.time is not None:
        return rows.time_blocks(BLOCKS)
    return stratified_ranks(rows.sample, np.random.default_rng([seed, BLOCKS])) % BLOCKS
