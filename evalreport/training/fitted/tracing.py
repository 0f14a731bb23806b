"""Following each column through a fitted estimator, to the steps that read its values."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from sklearn.compose import ColumnTransformer
from sklearn.dummy import DummyClassifier
from sklearn.impute import SimpleImputer
from sklearn.pipeline import FeatureUnion, Pipeline
from sklearn.preprocessing import FunctionTransformer
from sklearn.utils.validation import check_array

from evalreport.core.errors import ModelError
from evalreport.core.versions import ESTIMATOR_LIBRARIES
from evalreport.dataset.originals import Originals
from evalreport.training.estimators.inspection import input_tags
from evalreport.training.estimators.trust import library_of
from evalreport.training.fitted.boosters import BY_CODE, catboost_uses, lightgbm_uses, matches_by_code, xgboost_uses
from evalreport.training.fitted.encoded import share_known
from evalreport.training.fitted.inspection import fitted_members
from evalreport.training.fitted.uses import ColumnUse, is_gap

_OPAQUE, _NUMBERS = ColumnUse("opaque"), ColumnUse("numbers")


@dataclass(frozen=True)
class _Strand:
    """A column whose values no step has changed yet, but for filling its gaps."""

    column: str
    imputer: Any = None
    fill: Any = None


_Strands = Sequence[_Strand | None]  # a step's input or output; None stands for a column that was computed


def trace_columns(estimator: Any, columns: list[str], originals: Originals) -> dict[str, list[ColumnUse]]:
    """The uses of each column. One that the estimator drops has none."""
    tracer = _Tracer(originals, {name: [] for name in columns})
    tracer.follow(estimator, [_Strand(name) for name in columns])
    return tracer.uses


@dataclass
class _Tracer:
    originals: Originals
    uses: dict[str, list[ColumnUse]]

    def follow(self, step: Any, strands: _Strands) -> _Strands:
        """Record a step's uses of its input, and give its output. That is empty if it holds no column any more."""
        if step is None or isinstance(step, str):
            return [] if step == "drop" else strands
        if isinstance(step, DummyClassifier):
            return []
        if library_of(type(step)) not in ESTIMATOR_LIBRARIES:
            return self._record(strands, _OPAQUE)
        if isinstance(step, Pipeline):
            for _, each in step.steps:
                strands = self.follow(each, strands)
            return strands
        if hasattr(step, "fit_resample"):  # samplers act in training only
            return strands
        if any(strands):
            return self._transformed(step, strands)
        for member, _ in fitted_members(step):
            self.follow(member, [])
        if library_of(type(step)) == "xgboost" and matches_by_code(step):
            raise ModelError(BY_CODE)
        return []

    def _transformed(self, step: Any, strands: _Strands) -> _Strands:
        if isinstance(step, ColumnTransformer):
            return self._by_column(step, strands)
        if isinstance(step, FeatureUnion):
            return self._side_by_side(step, strands)
        if isinstance(step, FunctionTransformer):
            if step.validate or isinstance(step.func, np.ufunc) or getattr(step.func, "func", None) is check_array:
                return self._record(strands, _NUMBERS)
            return strands if step.func is None else self._record(strands, _OPAQUE)
        if isinstance(step, SimpleImputer):
            return self._imputed(step, strands)
        if hasattr(step, "get_support"):
            strands = [strands[at] for at in step.get_support(indices=True)]
            return strands if hasattr(step, "transform") and not hasattr(step, "predict") else self._last(step, strands)
        return self._last(step, strands)

    def _last(self, step: Any, strands: _Strands) -> _Strands:
        if inner := fitted_members(step):
            outputs = [self.follow(it, strands if at is None else [strands[k] for k in at]) for it, at in inner]
            if getattr(step, "passthrough", False):
                self._record(strands, _NUMBERS)
            return outputs[0] if len(outputs) == 1 else []
        for strand, use in zip(strands, self._uses_of(step, strands), strict=False):
            self._record([strand], use)
        return []

    def _uses_of(self, step: Any, strands: _Strands) -> list[ColumnUse]:
        def cells(place: int) -> pd.Series | None:
            return self.originals.cells(strand.column) if (strand := strands[place]) else None

        def is_given(place: int) -> bool:
            return bool((strand := strands[place]) and self.originals.is_given(strand.column))

        def affinity(place: int, known: list[Any]) -> float:
            if (strand := strands[place]) is None:
                return 0.5
            column, originals = strand.column, self.originals
            is_marked = column in originals.categorical or originals.cells(column).dtype == "category"
            return share_known(originals, column, known) + 0.5 * is_marked

        match library_of(type(step)):
            case "xgboost":
                return xgboost_uses(step, cells, is_given)
            case "lightgbm":
                return lightgbm_uses(step, affinity)
            case "catboost":
                return catboost_uses(step)
        if hasattr(step, "_bin_mapper"):
            return _histogram_uses(step)
        if hasattr(step, "categories_"):
            return list(map(_encoded, step.categories_))
        if not (tags := input_tags(step)).two_d_array:
            return [ColumnUse("documents") if tags.string else _OPAQUE] * len(strands)
        marker = getattr(step, "missing_values", None)
        use = _OPAQUE if tags.string else ColumnUse("numbers", marker=None if is_gap(marker) else marker)
        return [use] * len(strands)

    def _by_column(self, step: Any, strands: _Strands) -> _Strands:
        output: list[_Strand | None] = []
        for name, transformer, _ in step.transformers_:
            chosen = [strands[at] for at in step._transformer_to_input_indices.get(name, ())]
            place = step.output_indices_[name]
            output += (self.follow(transformer, chosen) if chosen else []) or [None] * (place.stop - place.start)
        return output

    def _side_by_side(self, step: Any, strands: _Strands) -> _Strands:
        output: list[_Strand | None] = []
        is_placed = True  # the width of all that went before is known
        for _, transformer in (each for each in step.transformer_list if each[1] != "drop"):
            part = self.follow(transformer, strands)
            output += part if is_placed else self._record(part, _OPAQUE)
            is_placed = is_placed and bool(part)
        return output if is_placed else self._record(output, _OPAQUE)

    def _imputed(self, step: Any, strands: _Strands) -> _Strands:
        output: list[_Strand | None] = []
        for strand, fill in zip(strands, step.statistics_, strict=True):
            filled = strand if strand is None or strand.imputer else _Strand(strand.column, step, fill)
            if step.strategy in ("mean", "median"):
                self._record([filled], _NUMBERS)
            if step.keep_empty_features or not is_gap(fill):
                output.append(filled)
        return output + [None] * (len(step.indicator_.features_) if step.add_indicator else 0)

    def _record(self, strands: _Strands, use: ColumnUse) -> _Strands:
        for strand in filter(None, strands):
            self.uses[strand.column].append(_after_imputer(use, strand) if strand.imputer else use)
        return []


def _encoded(categories: Any) -> ColumnUse:
    return ColumnUse("categories", list(categories), as_objects=categories.dtype == object)


def _after_imputer(use: ColumnUse, strand: _Strand) -> ColumnUse:
    marker = strand.imputer.missing_values
    # A constant among the categories shows that training had gaps, and how they were marked.
    had_gaps = strand.imputer.strategy == "constant" and strand.fill != "" and strand.fill in use.known
    known = [*use.known, marker] if had_gaps or (use.known and (marker is None or not is_gap(marker))) else use.known
    return replace(use, known=known, marker=None if is_gap(marker) else marker, is_imputed=True)


def _histogram_uses(model: Any) -> list[ColumnUse]:
    """scikit-learn's histogram gradient boosting encodes its categories itself, and moves them to the front."""
    uses = [ColumnUse("numbers", is_single=_is_single(edges)) for edges in model._bin_mapper.bin_thresholds_]
    if model._preprocessor is None:
        return uses
    categories = model._preprocessor.named_transformers_["encoder"].categories_
    encoded, others = map(_encoded, categories), iter(uses[len(categories) :])
    return [next(encoded if is_categorical else others) for is_categorical in model.is_categorical_]


def _is_single(edges: Any) -> bool:
    """Whether bin edges are float32 values or their midpoints, which leave the last bits of a float64 empty."""
    edges = np.asarray(edges, np.float64)
    bits = edges[np.isfinite(edges)].view(np.uint64)
    return bool(len(bits) and np.mean(bits % 2**24 == 0) > 0.9 and np.mean(bits % 2**36 != 0) > 0.5)
