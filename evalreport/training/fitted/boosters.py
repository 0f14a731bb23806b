"""What XGBoost, LightGBM and CatBoost recorded of their columns."""

from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd

from evalreport.core.errors import ModelError
from evalreport.training.fitted.uses import ColumnUse, is_gap

BY_CODE = (
    "it was fitted by XGBoost before 3.1, which knows categories by their position and does not record their names. "
    "Fit it again with XGBoost 3.1 or later or, in Python, pass the column with the categories that it had in training."
)

ColumnView = Callable[[int], pd.Series | None]  # the cells at a place of its input; None if an earlier step hides them
Affinity = Callable[[int, list[Any]], float]  # how well the column at a place fits a list of categories


def xgboost_uses(model: Any, cells: ColumnView, is_given: Callable[[int], bool]) -> list[ColumnUse]:
    """XGBoost matches a pandas categorical by name since 3.1, and by code before."""
    booster = model.get_booster()
    numbers = ColumnUse("numbers", marker=None if is_gap(model.missing) else model.missing)
    uses = [numbers] * booster.num_features()
    if not (places := [at for at, kind in enumerate(booster.feature_types or ()) if kind == "c"]):
        return uses
    recorded = _recorded_categories(booster)
    for at in places:
        column = cells(at)
        if (names := recorded.get(at)) is not None:
            known = list(names.to_numpy()) if "int" in str(names.type) else _mended(names, column)
            uses[at] = ColumnUse("categories", known, as_dtype=True, is_closed=True)
        elif column is not None and is_given(at) and column.dtype == "category":
            uses[at] = ColumnUse("categories", list(column.cat.categories), as_dtype=True, is_closed=True)
        elif matches_by_code(model):
            raise ModelError(BY_CODE)
    return uses


def matches_by_code(model: Any) -> bool:
    """Whether an XGBoost model may have been fitted on pandas categoricals, of which it has no record."""
    booster = model.get_booster()
    kinds = booster.feature_types or ()
    was_given_codes = "q" in kinds or booster.feature_names is None  # neither comes of a frame's types
    return "c" in kinds and not was_given_codes and not _recorded_categories(booster)


def _recorded_categories(booster: Any) -> dict[int, Any]:
    if not hasattr(booster, "get_categories") or (categories := booster.get_categories(export_to_arrow=True)).empty():
        return {}
    return {at: names for at, (_, names) in enumerate(categories.to_arrow()) if names is not None}


def _mended(names: Any, column: pd.Series | None) -> list[str]:
    """XGBoost 3.2 counts characters where it means bytes, so beyond ASCII it cuts the last names short.

    They are completed from the column, where only one of its values fits.
    """
    offsets = np.frombuffer(names.buffers()[1], np.int32, len(names) + 1)
    stored = bytes(names.buffers()[2] or b"")[: offsets[-1]]
    texts = sorted(map(str, [] if column is None else column.dropna().unique()))
    for whole in (texts, [text for text in texts if text]):
        if list(map(len, whole)) == np.diff(offsets).tolist() and "".join(whole).encode().startswith(stored):
            return whole
    joined, mended = stored.decode(errors="ignore"), list[str]()
    for start, end in pairwise(offsets):
        name = joined[start:end]
        if len(name) < end - start:
            fitting = [it for it in texts if len(it) == end - start and it.startswith(name) and it not in mended]
            if len(fitting) != 1:
                raise ModelError(
                    "XGBoost did not record in full its categories that are not ASCII, and the data does not hold "
                    "them all. Score it on rows with every category, or fit it on ASCII names."
                )
            name = fitting[0]
        mended.append(name)
    return mended


def lightgbm_uses(model: Any, affinity: Affinity) -> list[ColumnUse]:
    """LightGBM records the categories of each pandas categorical, in order, but not whose they are."""
    booster = model.booster_
    uses = [ColumnUse("numbers")] * booster.num_feature()
    if not (lists := booster.pandas_categorical):
        return uses
    header = booster.model_to_string(num_iteration=1).partition("\nfeature_infos=")[2]
    infos = header.partition("\n")[0].split()
    evidence = np.array([[_evidence(info, len(known)) for info in infos] for known in lists])
    possible = np.flatnonzero(np.isfinite(evidence).any(axis=0))
    scores, slack = evidence[:, possible], len(possible) - len(lists)
    for at, known in enumerate(lists if slack > 0 else ()):
        for rank in (rank for rank in range(at, at + slack + 1) if np.isfinite(scores[at, rank])):
            scores[at, rank] += affinity(int(possible[rank]), known)
    first = _best_order(scores)
    last = [len(possible) - 1 - rank for rank in reversed(_best_order(scores[::-1, ::-1]))]
    for known, rank, other in zip(lists, first, last, strict=True):
        if rank != other and known != list(range(len(known))):  # else the values are their own codes
            names = " or ".join(f'"{booster.feature_name()[possible[it]]}"' for it in (rank, other))
            raise ModelError(
                f"LightGBM did not record whether {names} held its categories. List that one in dataset.categorical."
            )
        uses[possible[rank]] = ColumnUse("categories", known, as_dtype=True)
    return uses


def _evidence(info: str, count: int) -> float:
    """That a feature held the codes of this many categories. An ordered categorical is recorded as a range."""
    if info == "none":  # it was constant
        return 0
    values = np.array(info.strip("[]").split(":"), float)
    if values.max() >= count or (values % 1).any() or values.min() < (0 if info.startswith("[") else -1):
        return -np.inf
    return (not info.startswith("[")) + 0.25 * bool(values.max() == count - 1)


def _best_order(scores: Any) -> Sequence[int]:
    """A column for each row, in rising order, with the highest sum: sequence alignment. Ties go to the earliest."""
    rows, columns = scores.shape
    totals = np.full((rows + 1, columns + 1), -np.inf)
    totals[0] = 0
    for row in range(rows):
        totals[row + 1, 1:] = np.maximum.accumulate(np.round(totals[row, :-1] + scores[row], 9))
    if not np.isfinite(totals[-1, -1]):
        raise ModelError("its list of categories does not fit its features. Save the model again.")
    chosen = [columns]
    for row in range(rows, 0, -1):
        chosen.append(int(totals[row, : chosen[-1] + 1].argmax()) - 1)
    return chosen[:0:-1]


def catboost_uses(model: Any) -> list[ColumnUse]:
    """CatBoost keeps only hashes of its categories."""
    uses = [ColumnUse("numbers")] * len(model.feature_names_)
    for at in model.get_cat_feature_indices():
        uses[at] = ColumnUse("hashed")
    for at in model.get_text_feature_indices():
        uses[at] = ColumnUse("documents")
    return uses
