"""The spelling in which CatBoost knows each category.

It keeps only their hashes, so it is asked: a spelling is known if it changes the answer from that for an unseen text.
"""

from typing import Any

import numpy as np
import pandas as pd

from evalreport.core.spelling import tidy
from evalreport.dataset.originals import Originals
from evalreport.sources.arrays import cell_text
from evalreport.training.fitted.categories import GAP_TEXTS, Matching, Vocabulary
from evalreport.training.fitted.trial import TrialRun
from evalreport.training.fitted.uses import is_gap

UNSEEN = "\x1f unseen \x1f"
_ROWS_OF_A_VALUE = 200


def as_text(cells: pd.Series) -> pd.Series:
    """A column in a form that CatBoost takes, until its spellings are settled."""
    codes, distinct = pd.factorize(cells)
    return pd.Series(np.array([*map(cell_text, distinct), UNSEEN], object)[codes], dtype=object)


def as_hashed(
    originals: Originals, name: str, is_imputed: bool, frame: pd.DataFrame, trial: TrialRun
) -> tuple[pd.Series, list[str]]:
    """A column in the spellings that the model knows, with notes. `frame` holds all of its columns."""
    plain = Matching(originals, name, Vocabulary([]))
    spellings = [_spellings(*each) for each in zip(plain.distinct, plain.keys, plain.is_gap, strict=True)]
    if all(len(each) == 1 for each in spellings):
        return frame[name], []
    rows = np.flatnonzero(pd.Series(plain.codes).groupby(plain.codes).cumcount() < _ROWS_OF_A_VALUE)
    sample, codes = frame.take(rows).reset_index(drop=True), plain.codes[rows]

    def answers(texts: list[str]) -> Any:
        return trial.scores(sample.assign(**{name: pd.Series(np.array(texts, object)[codes], dtype=object)}))

    unseen, known = answers([UNSEEN] * len(spellings)), list[str]()
    for rank in range(max(map(len, spellings))):
        texts = [each[rank] if rank < len(each) else UNSEEN for each in spellings]
        known += [texts[at] for at in np.unique(codes[(answers(texts) != unseen).any(axis=1)])]
    if not known:  # the column makes no difference
        return frame[name], []
    matching = Matching(originals, name, Vocabulary(known))
    values = matching.values()
    for at in (at for at, value in enumerate(values) if is_gap(value) and not is_imputed):
        if "" not in known:
            raise matching.error(
                at, "but CatBoost takes no gap among categories. Fill it as it was filled in training."
            )
        values[at] = ""
    return pd.Series(np.array(values, object)[matching.codes], dtype=object), matching.notes


def _spellings(cell: Any, key: Any, is_missing: bool) -> list[str]:
    """The texts that a cell may have been in training."""
    texts = [] if is_gap(cell) else [cell_text(cell), tidy(cell_text(cell))]
    if isinstance(key, int | float):
        texts += [str(key), str(float(key)), *([str(bool(key))] if key in (0, 1) else [])]
    if isinstance(key, pd.Timestamp) and not isinstance(cell, str):
        texts.append(str(key.date()))
    return list(dict.fromkeys([*texts, *(GAP_TEXTS if is_missing else ())]))
