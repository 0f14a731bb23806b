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
from evalreport.training.fitted.boosters import matches_by_code
from evalreport.training.fitted.graph import objects_in
from evalreport.training.fitted.trial import TrialError, TrialRun

_MOST_STARTS = 64


@dataclass(frozen=True)
class Readings:
    """The ways to give one column, the likeliest first."""

    options: list[pd.Series]
    is_ranked: bool = True  # the first is right if it works, even if another works too


@dataclass(frozen=True)
class Hints:
    """What the parts behind an estimator's opaque steps show of their input."""

    categories: list[set[str]]  # the texts that each encoded column held
    takes_categoricals: bool  # it holds a model that takes text only as a pandas categorical

    @classmethod
    def of(cls, estimator: Any) -> "Hints":
        """Look at every part."""
        parts = [(part, vars(part)) for _, _, part in objects_in(estimator) if hasattr(part, "__dict__")]
        lists = [it for _, own in parts for it in own.get("categories_", own.get("pandas_categorical")) or ()]
        boosters = [part for part, own in parts if "_Booster" in own or "_bin_mapper" in own]
        by_code = any(hasattr(part, "get_booster") and matches_by_code(part) for part in boosters)
        texts = [{it for it in known if isinstance(it, str)} for known in lists if isinstance(known, list | np.ndarray)]
        return cls(list(filter(None, texts)), bool(boosters) and not by_code)

    def texts_like(self, cells: pd.Series) -> set[str]:
        """The categories of the encoders that know most of a column's first texts."""
        texts = set(cells[:10_000].dropna()) if self.categories else set()
        return {text for known in self.categories if 2 * len(known & texts) > len(texts) for text in known}

    def share_known(self, cells: pd.Series) -> float:
        """The greatest share of a column's first values, as text, that one encoder knows."""
        texts = set(map(str, cells[:10_000].dropna().unique()))
        return max((len(known & texts) / max(len(texts), 1) for known in self.categories), default=0)


def readings_of(originals: Originals, name: str, hints: Hints) -> Readings:
    """The ways in which a user may have read a column for training."""
    usual, is_listed = originals.as_pandas(name), name in originals.categorical
    is_text = usual.dtype.kind == "O"
    options, is_ranked = [usual], True
    if originals.is_untyped(name):
        cells, parsed = originals.cells(name), originals.parsed(name)
        known = hints.texts_like(cells.mask(usual.isna()))
        written = cells.mask(usual.isna() & ~cells.isin(known))  # "NA" stays where it is a category
        if is_text and pd.api.types.infer_dtype(usual) != "boolean":
            options, is_ranked = [written, *([] if parsed is None else [parsed])], is_listed or parsed is None
        elif not is_listed and parsed is not None and _differ(usual, parsed):  # marks between thousands
            options = [parsed]
        elif is_listed or known or parsed is None:  # the last are codes with leading zeros
            options = sorted([written, usual] if is_listed else [usual, written], key=hints.share_known, reverse=True)
            is_ranked = is_listed or parsed is not None or hints.share_known(usual) != hints.share_known(written)
    if hints.takes_categoricals and (is_text or is_listed) and usual.dtype != "category":
        options += [each.astype("category") for each in options if is_listed or each.dtype.kind == "O"]
    return Readings(options, is_ranked)


def _differ(usual: pd.Series, parsed: pd.Series) -> bool:
    numbers, others = usual.to_numpy(float), parsed.to_numpy(float)
    return not np.isclose(numbers, others)[np.isfinite(numbers) & np.isfinite(others)].all()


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
        if not (heeded and each.is_ranked) and not all(_alike(tried[choice[name]], tried[at]) for at in others):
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
    changes = [(name, at) for name in doubts for at in range(1, last[name] + 1)]
    for count in range(1, len(doubts) + 1):
        yield from (first | dict(some) for some in combinations(changes, count))


def _alike(scores: Any, others: Any) -> bool:
    return others is not None and bool(np.allclose(scores, others, rtol=0, atol=1e-9))
