"""Parameters that go by column, such as monotone constraints.

Users mean the columns of their table, by name or by position. An estimator sees a matrix in which those are
reordered, dropped and spread over several, so the parameters are rewritten for each fit.
"""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from evalreport.core.errors import ModelError, did_you_mean
from evalreport.core.spelling import fold, quoted, quoted_list
from evalreport.results.inputs import ColumnInfo
from evalreport.training.estimators.inspection import is_a, is_sampler, members
from evalreport.training.estimators.trust import library_of

MONOTONE = ("monotonic_cst", "monotone_constraints")
# A value for each column, with that of a column that is not named.
_VECTORS: dict[str, Any] = dict.fromkeys(MONOTONE, 0) | {"feature_weights": 1.0, "feature_contri": 1.0}
_VECTORS |= {"first_feature_use_penalties": 0.0, "per_object_feature_penalties": 0.0, "feature_types": "q"}
_CATEGORICAL = ("categorical_features", "categorical_feature", "cat_features")
_SETS = (*_CATEGORICAL, "ignored_features", "text_features")
_FAMILIES = ("interaction_cst", "interaction_constraints")  # lists of sets
_NEED_CELLS = ("cat_features", "text_features", "feature_types")  # which preprocessing has turned into numbers
_KEYWORDS = ("auto", "from_dtype", "pairwise", "no_interactions", "")


class Derived(NamedTuple):
    """Where one column of a preprocessed matrix came from."""

    column: str
    treatment: str  # "numbers", "gaps", "categories", "crowded", "text", "elapsed" or a field of a date


@dataclass(frozen=True)
class ColumnParameters:
    """Rewrites the parameters of one model."""

    features: list[str]  # the model's columns, which positions count
    described: list[ColumnInfo]  # those and the columns that were left out
    is_preprocessed: bool
    is_from_config: bool  # an estimator object keeps its library's idea of which class a constraint is about

    def rewrite(self, estimator: Any, matrix: Sequence[Derived] | None = None, direction: int = 1) -> None:
        """Set them in place, for a matrix of these columns or else for the features as they are.

        `direction` is -1 if the estimator's second class is the one that is not to be detected.
        """
        matrix = [Derived(name, "numbers") for name in self.features] if matrix is None else matrix
        for part, key, value, obstacle in _settings(estimator, None):
            if obstacle:
                raise ModelError(f"{key} goes by column, but {obstacle} changes the columns first. Remove one of them.")
            if key in _NEED_CELLS and self.is_preprocessed:
                raise ModelError(f"{key} needs the cells as they are. Add preprocess: false, or remove it.")
            rewritten: Any
            if key in _VECTORS:
                rewritten = self._vector(key, value, matrix, direction if self.is_from_config else 1)
            elif key in _SETS:
                rewritten = self._places(key, value, matrix)
            else:
                sets = _read(key, value) if isinstance(value, str) else value
                rewritten = [places for each in sets if (places := self._places(key, each, matrix))]
            if library_of(type(part)) == "xgboost" and key in (*MONOTONE, *_FAMILIES):
                rewritten = tuple(rewritten) if key in MONOTONE else json.dumps(rewritten)
            if library_of(type(part)) == "catboost":  # `clone` fails on its lists
                rewritten = f"({','.join(map(str, rewritten))})" if key in MONOTONE else tuple(rewritten)
            part.set_params(**{key: rewritten or None})

    def _vector(self, key: str, value: Any, matrix: Sequence[Derived], direction: int) -> list[Any]:
        value = _read(key, value) if isinstance(value, str) else value
        if isinstance(value, Mapping):
            by_column = {self._column(key, column): item for column, item in value.items()}
        else:
            by_column = dict(zip(self._counted(key, value), value, strict=True))
        if key not in MONOTONE:
            return [by_column.get(each.column, _VECTORS[key]) for each in matrix]
        kinds = {info.name: info.kind for info in self.described}
        for column, sign in by_column.items():
            if sign not in (-1, 0, 1):
                raise ModelError(f"{key} takes 1, -1 or 0 for each column, not {sign}.")
            if sign and self.is_preprocessed and kinds[column] not in ("number", "boolean"):
                raise ModelError(f"{key} constrains {quoted(column)}, which does not hold numbers. Give it 0.")
        return [int(by_column.get(it.column, 0)) * direction * (it.treatment == "numbers") for it in matrix]

    def _places(self, key: str, value: Any, matrix: Sequence[Derived]) -> list[int]:
        items = [value] if isinstance(value, str | int) else list(value)
        if items and all(isinstance(item, bool | np.bool_) for item in items):
            columns = {column for column, is_in in zip(self._counted(key, items), items, strict=True) if is_in}
        else:
            columns = {self._column(key, item) for item in items}
        quantities = ("crowded", "text", "elapsed") if key in _CATEGORICAL else ()  # whatever they were made from
        return [at for at, each in enumerate(matrix) if each.column in columns and each.treatment not in quantities]

    def _counted(self, key: str, values: Any) -> list[str]:
        """The columns that a list has one entry for."""
        for names in (self.features, [info.name for info in self.described]):
            if np.ndim(values) == 1 and len(values) == len(names):
                return names
        raise ModelError(
            f"{key} needs an entry for each of the model's {len(self.features):,} columns, in this order: "
            f"{quoted_list(self.features, 20)}. Or give it by name."
        )

    def _column(self, key: str, written: Any) -> str:
        names = [info.name for info in self.described]
        if isinstance(written, int | np.integer):
            if not 0 <= written < len(self.features):
                raise ModelError(f"{key} has position {written}, but they run from 0 to {len(self.features) - 1}.")
            if (column := self.features[written]) != names[written]:
                either = f"{quoted(column)} or, counting the columns that were left out, {quoted(names[written])}"
                raise ModelError(f"position {written} in {key} could be {either}. Give the columns by name.")
            return column
        alike = [name for name in names if name == written] or [
            name for name in names if fold(name) == fold(str(written))
        ]
        if not alike or alike[0] not in self.features:
            hint = did_you_mean(str(written), self.features)
            raise ModelError(f"{key} names {quoted(str(written))}, which is not among the model's columns. {hint}")
        return alike[0]


def _settings(estimator: Any, obstacle: str | None) -> Iterator[tuple[Any, str, Any, str | None]]:
    """Each parameter that goes by column, with its estimator and with the step before it that mixes the columns."""
    own = estimator.get_params(deep=False) if hasattr(estimator, "get_params") else {}
    for key in (*_VECTORS, *_SETS, *_FAMILIES):
        if (value := own.get(key)) is not None and not (isinstance(value, str) and value in _KEYWORDS):
            yield estimator, key, value, obstacle
    takes_all = isinstance(share := own.get("max_features"), float) and share == 1 and not own.get("bootstrap_features")
    if is_a(estimator, "BaseBagging") and not takes_all:
        obstacle = obstacle or f"{type(estimator).__name__}, which draws among them,"
    for name, member in members(estimator).items():
        if name != "final_estimator":  # a stack's last model sees scores, not columns
            yield from _settings(member, obstacle)
        if is_a(estimator, "Pipeline") and not (is_sampler(member) or is_a(member, "OneToOneFeatureMixin")):
            obstacle = obstacle or type(member).__name__


def _read(key: str, text: str) -> Any:
    """The boosting libraries' own spellings: `(1,0,-1)`, `[0,1],[2,3]` and `age:1,debt:-1`."""
    inner = text.strip().strip("()")
    try:
        if ":" in inner:
            pairs = (pair.rsplit(":", 1) for pair in inner.split(","))
            return {int(name) if name.strip().isdecimal() else name.strip(): float(item) for name, item in pairs}
        is_whole = re.match(r"\[\s*\[" if key in _FAMILIES else r"\[", inner)
        return json.loads(inner if is_whole else f"[{inner.rstrip(',')}]")
    except ValueError:
        raise ModelError(f"{key} cannot be read. Give a list, or a mapping by column.") from None
