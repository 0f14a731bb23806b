"""Coefficients, measured by changing one column at a time and reading the linear predictor.

So they are in the user's own columns and units whatever scales, encodes, selects or rotates them on the way, and
no name that a step has learnt, such as a word or a rare category, is ever read.
"""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np
import pandas as pd
from msgspec.structs import replace

from evalreport.analyses.coefficients import Coefficient, LinearModel, LinearScale, ModelTerm
from evalreport.analyses.coefficients.contrasts import Contrasts, contrasts_of
from evalreport.analyses.coefficients.predictor import LinearPredictor, linear_predictor
from evalreport.analyses.interventions import REFUSED, UNUSED, batches, strongest_columns, survey, with_values
from evalreport.core.round_numbers import rounded
from evalreport.core.rows import Floats
from evalreport.results.estimates import CONFIDENCE
from evalreport.stats.distributions import critical_value
from evalreport.training.estimators.prepared import PreparedModel
from evalreport.training.fitting import transformed
from evalreport.training.probes import Probe, Trial
from evalreport.training.splitting.folds import Fold
from evalreport.training.trainer import Trainer

MOST_FOLDS = 10
MOST_COLUMNS = 300
MOST_TERMS = 200
MOST_PARTS = 6
ROWS = 12  # a term must be the same in all of them
TOLERANCE = 1e-4  # of the predictor's size, which allows for single precision

CURVED = "an effect that is not a straight line"
ENTANGLED = "an effect that depends on the other columns"


@dataclass
class FoldTerms:
    """One fit's coefficients by column, as (terms, parts), or the reason why a column has none."""

    scale: LinearScale
    is_calibrated: bool
    columns: dict[str, Floats | str] = field(default_factory=dict)


def plan(trainer: Trainer, model: PreparedModel, folds: list[Fold]) -> Probe | None:
    """Whether a model is linear shows only once it is fitted."""
    if not model.columns:
        return None
    task, surveyed = trainer.dataset.task, survey(trainer, model, strongest_columns(trainer, model, MOST_COLUMNS))
    found = {name: it if isinstance(it, str) else contrasts_of(it, bool(model.style)) for name, it in surveyed.items()}
    contrasts = {name: it for name, it in found.items() if isinstance(it, Contrasts)}
    omitted = {name: it for name, it in found.items() if isinstance(it, str)}
    labels = list(task.classes if task.positive is None else [task.classes[task.positive]])
    tested = sum(len(fold.test) for fold in folds)
    blocks = len(folds) if all(len(fold.train) + len(fold.test) == tested for fold in folds) else None
    return Contrasting(range(len(folds[:MOST_FOLDS])), contrasts, omitted, len(model.columns), labels, blocks)


@dataclass(frozen=True)
class Contrasting(Probe):
    """What to try for one model."""

    contrasts: dict[str, Contrasts]
    omitted: dict[str, str]
    all_columns: int
    labels: list[str]  # of the parts that have coefficients; none if the task has no parts
    blocks: int | None  # the number of folds, if each fit leaves out just one. Folds in time order do not

    def measure(self, trial: Trial) -> FoldTerms | str:
        """Or the reason why the fit has no coefficients."""
        fit, rows = trial.fit, trial.random().permutation(trial.test.index)[:ROWS]
        if isinstance(predictor := linear_predictor(fit.estimator), str):
            return predictor
        inputs = trial.work.inputs(fit.model, rows)
        found = FoldTerms(predictor.scale(transformed(fit.model, fit.preprocessing, inputs)), predictor.is_calibrated)
        if found.scale == "log_odds" and len(self.labels) > 1:  # it saw only two of many classes
            found.scale = "multinomial"
        names, read = list(self.contrasts), _reader(trial, predictor, found.scale)
        for at in batches(inputs, [len(self.contrasts[name].cells) for name in names]):
            found.columns |= self._terms(read, inputs, names[at])
        return found

    def _terms(
        self, read: Callable[[pd.DataFrame], Floats], inputs: pd.DataFrame, names: list[str]
    ) -> dict[str, Floats | str]:
        changes = [(name, self.contrasts[name].cells.repeat(len(inputs))) for name in names]
        try:
            values = read(with_values(inputs, changes))
        except MemoryError:
            raise
        except Exception:  # as an encoder does for a value that it has not seen
            if len(names) == 1:
                return {names[0]: REFUSED}
            return {name: self._terms(read, inputs, [name])[name] for name in names}
        parts = np.split(values, np.cumsum([len(cells) for _, cells in changes])[:-1])
        return {
            name: _contrasted(self.contrasts[name], part.reshape(-1, len(inputs), part.shape[1]))
            for name, part in zip(names, parts, strict=True)
        }

    def summarise(self, measured: list[FoldTerms | str]) -> LinearModel:
        """Each term's mean and range over the folds."""
        folds = [fold for fold in measured if isinstance(fold, FoldTerms)]
        if len(folds) < len(measured):
            return LinearModel(reason=next(fold for fold in measured if isinstance(fold, str)))
        scale = folds[0].scale if len({fold.scale for fold in folds}) == 1 else "score"
        found = LinearModel(scale=scale, folds=len(folds), before_calibration=folds[0].is_calibrated)
        found.omitted, terms, spreads, values = dict(self.omitted), list[ModelTerm](), list[float](), []
        for name, contrasts in self.contrasts.items():
            each = [fold.columns[name] for fold in folds]
            if reasons := [it for it in each if isinstance(it, str)]:
                found.omitted[name] = reasons[0]
            elif not np.nan_to_num(np.array(each)).any():
                found.omitted[name] = UNUSED
            else:
                terms, spreads = terms + contrasts.terms, spreads + contrasts.spreads
                values.append(np.array(each))
        if terms:
            found.terms = self._largest(terms, np.array(spreads), np.concatenate(values, axis=1))
        if (tried := len(self.contrasts) + len(self.omitted)) < self.all_columns:
            found.notes.append(f"Of {self.all_columns:,} columns, the {tried} that predict best alone were measured.")
        if len(terms) > MOST_TERMS:
            found.notes.append(f"Of {len(terms):,} terms, the {MOST_TERMS} largest are kept.")
        return found

    def _largest(self, terms: list[ModelTerm], spreads: Floats, by_fold: Floats) -> list[ModelTerm]:
        """The terms and parts that move the answers most. `by_fold` is (folds, terms, parts)."""
        known = np.flatnonzero(~np.isnan(by_fold).all(axis=(0, 1)))
        sizes = np.abs(np.nanmean(by_fold[..., known], axis=0)) * spreads[:, None]
        kept = np.sort(np.argsort(-np.square(sizes).sum(axis=0), kind="stable")[:MOST_PARTS])
        return [
            replace(
                terms[at],
                coefficients=[self._coefficient(part, by_fold[:, at, part]) for part in known[kept]],
                unused=int((~np.nan_to_num(by_fold[:, at]).any(axis=1)).sum()),
            )
            for at in np.argsort(-sizes[:, kept].max(axis=1), kind="stable")[:MOST_TERMS]
        ]

    def _coefficient(self, part: int, by_fold: Floats) -> Coefficient:
        known = by_fold[~np.isnan(by_fold)]
        mean, low, high = rounded(np.array([known.mean(), known.min(), known.max()]), 6)
        found = Coefficient(label=self.labels[part] if self.labels else None, mean=mean)
        if len(known) > 1:
            found.low, found.high = low, high
        if len(known) > 1 and self.blocks:  # the delete-a-group jackknife (Kott, 2001)
            error = (self.blocks - 1) * known.std(ddof=1) / self.blocks**0.5
            found.margin = float(f"{critical_value(CONFIDENCE, len(known) - 1) * error:.6g}")
        return found


def _reader(trial: Trial, predictor: LinearPredictor, scale: LinearScale) -> Callable[[pd.DataFrame], Floats]:
    """From a model's columns to its linear predictor, by the task's parts. One that the fit never saw is NaN."""
    fit, task = trial.fit, trial.work.task

    def read(inputs: pd.DataFrame) -> Floats:
        values = predictor(transformed(fit.model, fit.preprocessing, inputs))
        if (known := getattr(fit.adapter, "classes", None)) is None:
            return values
        if task.positive is not None:
            return values if known[-1] == task.positive else -values
        values = np.hstack([-values, values]) / 2 if values.shape[1] == 1 else values
        by_part = np.full((len(values), len(task.classes)), np.nan)
        by_part[:, known] = values - values.mean(axis=1, keepdims=True) if scale == "multinomial" else values
        return by_part

    return read


def _contrasted(contrasts: Contrasts, values: Floats) -> Floats | str:
    """From the predictor as (values, rows, parts)."""
    size, effects = float(np.nanmax(np.abs(values))), values - values[0]
    if np.nanmax(np.ptp(effects, axis=1)) > TOLERANCE * size:
        return ENTANGLED
    effect = effects.mean(axis=1)
    if contrasts.bends and np.nanmax(np.abs(np.array(contrasts.bends) @ effect)) > TOLERANCE * size:
        return CURVED
    terms = np.array(contrasts.weights) @ effect
    return np.where(np.abs(terms) < 1e-12 * size, 0.0, terms)
