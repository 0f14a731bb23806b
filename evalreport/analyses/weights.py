"""Weights for a stratified subsample."""

from dataclasses import replace
from typing import TypeVar

from evalreport.core.rows import Rows

_AnyRows = TypeVar("_AnyRows", bound=Rows)


def reweighted(some: _AnyRows, whole: Rows) -> _AnyRows:
    """Some rows, post-stratified: each stratum weighs what it does in the whole."""
    weight = whole.stratum_weight()[some.strata] / some.stratum_weight()[some.strata]
    return replace(some, weight=weight if some.weight is None else weight * some.weight)
