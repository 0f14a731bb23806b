"""Columns that pass through a step that cannot be looked into, such as a user's function.

Each is given as pandas would read it. Where it can also be read in another way, trials decide: a reading is wrong if
the model fails on it, or if the column then makes no difference to its answers.
"""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import combinations, islice
from typing import Any

import numpy as np
import pandas as pd

from evalreport.core.errors import ModelError
from evalreport.core.spelling import quoted
from evalreport.dataset.originals import Originals
from evalreport.training.fitted.trial import TrialError, TrialRun

_MOST_STARTS = 64


@dataclass(frozen=True)
class Readings:
    """The ways to give one column, the likeliest first."""

    options: list[pd.Series]
    is_ranked: bool = True  # the first is right if it works, even if another works too


def readings_of(originals: Originals, name: str, known_texts: set[str], may_be_categorical: bool) -> Readings:
    """`known_texts` are the categories of the encoders behind the opaque steps."""
    usual = originals.as_pandas(name)
    is_text = usual.dtype.kind == "O" and usual.dtype != "category"
    categorical = [usual.astype("category")] if is_text and may_be_categorical else []
    if not originals.is_untyped(name):
        return Readings([usual, *categorical])
    written, parsed = originals.cells(name).mask(usual.isna()), originals.parsed(name)
    if name in originals.categorical:
        others = [usual] if not is_text else [] if parsed is None else [parsed]
        return Readings([written, *others, *categorical])
    if is_text:
        is_plain = parsed is None or pd.api.types.infer_dtype(usual) == "boolean"
        return Readings([usual, *categorical]) if is_plain or parsed is None else Readings([usual, parsed], False)
    if parsed is None:  # codes with leading zeros
        return Readings([usual, written], False)
    if not np.allclose(usual.to_numpy(float), parsed.to_numpy(float), equal_nan=True) and np.isfinite(usual).all():
        return Readings([parsed])  # marks between thousands
    return Readings([usual, written] if known_texts and written.isin(known_texts).any() else [usual])


def settled(frame: pd.DataFrame, readings: dict[str, Readings], trial: TrialRun) -> dict[str, pd.Series]:
    """The reading of each column that the model takes. `frame` holds the first of each."""
    doubts = {name: each for name, each in readings.items() if each.options[1:]}
    if not doubts:
        return {}
    rows = trial.rows([option for each in doubts.values() for option in each.options])
    sample = frame.take(rows)
    order = np.random.default_rng(0).permutation(rows)

    def answers(choice: dict[str, int], shuffled: str | None = None) -> Any:
        inputs = sample.copy()
        for name, at in choice.items():
            inputs[name] = doubts[name].options[at].take(order if name == shuffled else rows).set_axis(sample.index)
        with suppress(TrialError, ModelError):
            return trial.scores(inputs)
        return None

    choice = next((each for each in islice(_starts(doubts), _MOST_STARTS) if answers(each) is not None), None)
    if choice is None:
        return {}  # the trial that follows says why
    for name, each in doubts.items():
        tried = {at: answers(choice | {name: at}) for at in range(len(each.options))}
        working = [at for at, scores in tried.items() if scores is not None]
        heeded = [at for at in working if working[1:] and not _alike(tried[at], answers(choice | {name: at}, name))]
        choice[name], *others = heeded or working
        if heeded and not each.is_ranked and not all(_alike(tried[choice[name]], tried[at]) for at in others):
            raise ModelError(
                f"it takes column {quoted(name)} both as text and as numbers or dates, with different answers. "
                "For text, list it in dataset.categorical. Otherwise give the table as Parquet, or from Python."
            )
    return {name: doubts[name].options[at] for name, at in choice.items()}


def _starts(doubts: dict[str, Readings]) -> Iterator[dict[str, int]]:
    """The first readings, then the others of all columns, of all of a type, and of ever more columns."""
    first = dict.fromkeys(doubts, 0)
    last = {name: len(each.options) - 1 for name, each in doubts.items()}
    kinds = {name: each.options[-1].dtype.name for name, each in doubts.items()}
    yield first
    for count in range(len(set(kinds.values())), 0, -1):
        for chosen in combinations(dict.fromkeys(kinds.values()), count):
            yield first | {name: last[name] for name in doubts if kinds[name] in chosen}
    for count in range(1, len(doubts) + 1):
        for names in combinations(doubts, count):
            yield first | dict.fromkeys(names, 1)


def _alike(scores: Any, others: Any) -> bool:
    return others is not None and bool(np.allclose(scores, others, rtol=0, atol=1e-9))
