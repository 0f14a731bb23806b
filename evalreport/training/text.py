"""A column of free text as TF-IDF."""

import re
from operator import methodcaller
from typing import Any

import pandas as pd
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.feature_selection import SelectKBest, chi2
from sklearn.preprocessing import FunctionTransformer

from evalreport.training.widths import MOST_DENSE_TERMS, MOST_TERMS

AS_TEXTS = (methodcaller("astype", "string"), methodcaller("fillna", ""))  # any cells, with "" for a gap

_SAMPLE = 200
# The scripts of India, South-East Asia and East Asia, in which `\w+` does not find the words.
_UNSPACED = re.compile("[\u0900-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff]")


def text_steps(cells: "pd.Series[Any]", is_sparse: bool) -> list[Any]:
    """The steps from a column's cells to its terms; none if its training rows have nothing to tell apart."""
    texts = pd.Series(cells.dropna().unique(), dtype=object).astype(str)
    if cells.nunique(dropna=False) < 2 or not any(re.search(r"\w", text) for text in texts):
        return []
    sample = "".join(texts[:: max(len(texts) // _SAMPLE, 1)].str[:1000])
    terms: dict[str, Any] = {"token_pattern": r"\w+"}
    if len(_UNSPACED.findall(sample)) > len(sample) / 4:
        terms = {"analyzer": "char", "ngram_range": (1, 2)}
    return [
        *map(FunctionTransformer, AS_TEXTS),
        TfidfVectorizer(max_features=MOST_TERMS, sublinear_tf=True, **terms),
        *([] if is_sparse else [SelectKBest(chi2, k=MOST_DENSE_TERMS)]),
    ]
